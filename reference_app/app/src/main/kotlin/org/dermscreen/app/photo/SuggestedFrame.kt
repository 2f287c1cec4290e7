package org.dermscreen.app.photo

import android.graphics.Bitmap
import androidx.core.graphics.blue
import androidx.core.graphics.get
import androidx.core.graphics.green
import androidx.core.graphics.red
import androidx.core.graphics.scale

private const val GRID = 100
private const val BRIGHTEST_BLACK = 32

/** Dark corners under this share of a photo are ordinary in dermoscopy, and cutting them off could cut the lesion. */
private const val SMALLEST_SURROUND = 0.15

/** The largest frame inside the lit disc that a clip-on dermatoscope leaves, or else the whole photo. */
fun suggestFrame(photo: Bitmap): Frame {
    val grid = photo.scale(GRID, GRID)
    val spans = List(GRID) { y -> grid.litSpan(y) }
    val area = spans.sumOf { it.count() }
    val cornersAreDark = listOf(spans.first(), spans.last()).none { 0 in it || GRID - 1 in it }
    if (!cornersAreDark || area == 0 || area > (1 - SMALLEST_SURROUND) * GRID * GRID) return Frame.WHOLE

    val x = (spans.sumOf { it.sum() }.toFloat() / area + 0.5f) / GRID
    val y = (spans.withIndex().sumOf { (row, span) -> row * span.count() }.toFloat() / area + 0.5f) / GRID
    return (GRID downTo 1).map { Frame.around(x, y, it.toFloat() / GRID) }.firstOrNull { frame ->
        val (left, top, width, height) = frame.cropIn(GRID, GRID)
        // One cell of margin on each side keeps the disc's dim rim out.
        spans.subList(top, top + height).all { span -> left - 1 in span && left + width in span }
    } ?: Frame.WHOLE
}

/** From a row's first lit pixel to its last, so that a black lesion between them is not taken for the surround. */
private fun Bitmap.litSpan(y: Int): IntRange {
    val lit = (0 until width).filter { x -> this[x, y].let { maxOf(it.red, it.green, it.blue) } > BRIGHTEST_BLACK }
    return if (lit.isEmpty()) IntRange.EMPTY else lit.first()..lit.last()
}
