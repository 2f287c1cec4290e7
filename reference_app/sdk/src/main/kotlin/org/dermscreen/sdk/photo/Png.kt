package org.dermscreen.sdk.photo

import android.graphics.ImageDecoder
import androidx.exifinterface.media.ExifInterface
import java.io.DataInputStream
import java.io.EOFException
import java.io.InputStream
import java.io.OutputStream
import java.nio.ByteBuffer
import java.util.Base64

// Two ways in which Android reads a PNG differently from the desktop.

private const val SIGNATURE_BYTES = 8
private const val WORD_BYTES = 4

/**
 * Returns the places of the gamma and chromaticity chunks. Common converters add them to plain sRGB pictures. The
 * desktop ignores them, and Android would move dark tones by 8 levels.
 */
internal fun gammaChunks(png: InputStream): List<LongRange> = buildList {
    val input = DataInputStream(png)
    var position = input.skipBytes(SIGNATURE_BYTES).toLong()
    try {
        do {
            val length = input.readInt()
            val type = ByteArray(WORD_BYTES).also(input::readFully).decodeToString()
            val end = position + 2 * WORD_BYTES + input.skipBytes(length + WORD_BYTES)
            if (type == "gAMA" || type == "cHRM") add(position until end)
            position = end
        } while (type != "IDAT")
    } catch (_: EOFException) {
        // The decoder will refuse the file.
    }
}

internal fun InputStream.copyWithout(places: List<LongRange>, output: OutputStream) {
    var position = 0L
    for (place in places) {
        for (index in position..place.last) read().let { if (index !in place) output.write(it) }
        position = place.last + 1
    }
    copyTo(output)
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
