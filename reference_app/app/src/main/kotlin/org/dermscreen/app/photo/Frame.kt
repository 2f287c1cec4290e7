package org.dermscreen.app.photo

import android.graphics.Bitmap
import org.dermscreen.sdk.Crop
import kotlin.math.roundToInt

/**
 * The part of a photo to screen. It has the photo's own shape.
 *
 * All three numbers are fractions of the upright photo's sides, so one frame fits the preview and the original alike.
 */
data class Frame(val left: Float, val top: Float, val size: Float) {
    fun movedBy(dx: Float, dy: Float): Frame = around(left + size / 2 + dx, top + size / 2 + dy, size)

    fun resizedTo(newSize: Float): Frame = around(left + size / 2, top + size / 2, newSize)

    /** The frame's pixels in a picture of this size: never empty, and never outside it. */
    fun cropIn(width: Int, height: Int): Crop {
        val columns = (size * width).roundToInt().coerceIn(1, width)
        val rows = (size * height).roundToInt().coerceIn(1, height)
        val x = (left * width).roundToInt().coerceAtMost(width - columns)
        val y = (top * height).roundToInt().coerceAtMost(height - rows)
        return Crop(x, y, columns, rows)
    }

    fun cutFrom(picture: Bitmap): Bitmap =
        cropIn(picture.width, picture.height).let { Bitmap.createBitmap(picture, it.left, it.top, it.width, it.height) }

    companion object {
        const val MIN_SIZE = 0.15f
        val WHOLE = Frame(left = 0f, top = 0f, size = 1f)

        /** The nearest frame to this centre and size that lies inside the photo. */
        fun around(x: Float, y: Float, size: Float): Frame {
            val side = size.coerceIn(MIN_SIZE, 1f)
            return Frame((x - side / 2).coerceIn(0f, 1 - side), (y - side / 2).coerceIn(0f, 1 - side), side)
        }
    }
}
