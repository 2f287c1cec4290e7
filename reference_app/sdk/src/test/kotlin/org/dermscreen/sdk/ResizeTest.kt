package org.dermscreen.sdk

import android.graphics.Bitmap
import android.graphics.Color
import org.junit.Assert.assertArrayEquals
import org.junit.Assert.assertEquals
import org.junit.Test
import org.junit.runner.RunWith
import org.robolectric.RobolectricTestRunner
import kotlin.random.Random

@RunWith(RobolectricTestRunner::class)
class ResizeTest {
    private val w = screener.bundle.canvasWidth
    private val h = screener.bundle.canvasHeight

    @Test
    fun `the canvas follows the format's formula at any size`() {
        val random = Random(1)
        val edgeCases = listOf(1 to 1, w to h, w + 1 to h - 1, 2 * w to 3 * h, 3 to 2999, 2999 to 3)
        for ((width, height) in edgeCases + List(12) { random.nextInt(1, 700) to random.nextInt(1, 700) }) {
            val source = noise(width, height, random)

            val canvas = screener.trace(Photo.of(source), Crop(0, 0, width, height)).canvas

            assertArrayEquals("$width x $height", byFormula(source), canvas)
        }
    }

    @Test
    fun `white stays white at the largest sizes, where sums could overflow`() {
        for ((width, height) in listOf(8192 to 6144, 16 to Photo.MAX_SIDE, Photo.MAX_SIDE to 16)) {
            val white = Bitmap.createBitmap(width, height, Bitmap.Config.RGB_565).apply { eraseColor(Color.WHITE) }

            val canvas = screener.trace(Photo.of(white)).canvas
            white.recycle()

            assertEquals(setOf(255.toByte()), canvas.toSet())
        }
    }

    /** docs/bundle-format.md, word for word: a sum over both axes at once. */
    private fun byFormula(source: Bitmap): ByteArray {
        val pixels = IntArray(source.width * source.height)
        source.getPixels(pixels, 0, source.width, 0, 0, source.width, source.height)
        val columns = weights(source.width, w)
        val rows = weights(source.height, h)
        val area = source.width.toLong() * source.height
        return ByteArray(w * h * 3) { index ->
            val shift = 16 - 8 * (index % 3)
            val sum = rows[index / 3 / w].sumOf { (i, rowWeight) ->
                columns[index / 3 % w].sumOf { (j, columnWeight) ->
                    rowWeight * columnWeight * (pixels[i * source.width + j] shr shift and 0xff)
                }
            }
            ((sum + area / 2) / area).toByte()
        }
    }

    private fun weights(from: Int, to: Int): List<List<Pair<Int, Long>>> = List(to) { x ->
        List(from) { j -> j to (minOf((x + 1) * from, (j + 1) * to) - maxOf(x * from, j * to)).toLong() }
            .filter { (_, weight) -> weight > 0 }
    }
}
