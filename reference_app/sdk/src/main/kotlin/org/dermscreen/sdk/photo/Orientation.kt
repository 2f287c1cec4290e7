package org.dermscreen.sdk.photo

import android.graphics.ImageDecoder
import android.util.Size
import androidx.exifinterface.media.ExifInterface
import java.io.InputStream
import java.nio.ByteBuffer
import java.util.Base64

/**
 * The eight EXIF orientations, in order, as the way to find an upright row in the stored picture.
 *
 * @property isTransposed The row is a stored column.
 * @property mirrorsX It runs backwards.
 * @property mirrorsY Rows are counted from the far side.
 */
internal enum class Orientation(val isTransposed: Boolean, val mirrorsX: Boolean, val mirrorsY: Boolean) {
    UPRIGHT(false, false, false),
    FLIP_HORIZONTAL(false, true, false),
    ROTATE_180(false, true, true),
    FLIP_VERTICAL(false, false, true),
    TRANSPOSE(true, false, false),
    ROTATE_90(true, true, false),
    TRANSVERSE(true, true, true),
    ROTATE_270(true, false, true),
    ;

    fun upright(stored: Size): Size = if (isTransposed) Size(stored.height, stored.width) else stored
}

/** Returns the turn that a decoded PNG still needs. Android turns JPEG, WebP and HEIC itself, but so far not PNG. */
internal fun pendingPngOrientation(png: InputStream): Orientation {
    if (decoderTurnsPng) return Orientation.UPRIGHT
    val tag = ExifInterface(png).getAttributeInt(ExifInterface.TAG_ORIENTATION, ExifInterface.ORIENTATION_NORMAL)
    return Orientation.entries.getOrElse(tag - 1) { Orientation.UPRIGHT }
}

/** Asked of the decoder, so that a later Android that does turn PNGs won't have them turned twice. */
private val decoderTurnsPng: Boolean by lazy {
    val source = ImageDecoder.createSource(ByteBuffer.wrap(Base64.getDecoder().decode(TURNED_PNG)))
    ImageDecoder.decodeBitmap(source) { decoder, _, _ -> decoder.allocator = ImageDecoder.ALLOCATOR_SOFTWARE }
        .width == 1
}

/** Two pixels by one as stored, with orientation 6. */
private const val TURNED_PNG = "iVBORw0KGgoAAAANSUhEUgAAAAIAAAABCAAAAADRSSBWAAAAGmVYSWZNTQAqAAAACAABAR" +
    "IAAwAAAAEABgAAAAAAANZnS2kAAAALSURBVHicY2BgAAAAAwABuK06YwAAAABJRU5ErkJggg=="
