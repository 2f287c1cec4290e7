package org.dermscreen.sdk

import android.graphics.Bitmap
import org.dermscreen.sdk.photo.rgbBitmap

/**
 * One screening stage by stage, to find where a device departs from the desktop or spends its time.
 *
 * @property width Of the upright photo, like [height]: after a crop of your own, but before the field crop.
 * @property pixelsSha256 Of those pixels' RGB bytes, row by row, in hex.
 * @property canvas The graph's input: RGB bytes, row by row.
 * @property outputs The graph's outputs by name, flattened.
 * @property resizeNanos With the search for the lit field.
 */
public class Trace internal constructor(
    public val result: ScreeningResult,
    public val width: Int,
    public val height: Int,
    public val pixelsSha256: String,
    public val canvas: ByteArray,
    private val canvasWidth: Int,
    public val outputs: Map<String, FloatArray>,
    public val decodeNanos: Long,
    public val resizeNanos: Long,
    public val graphNanos: Long,
) {
    /** Returns the [canvas] as a picture. Saved as a PNG and screened whole, it gives the same outputs again. */
    public fun canvasBitmap(): Bitmap = rgbBitmap(canvas, canvasWidth, canvas.size / 3 / canvasWidth)
}
