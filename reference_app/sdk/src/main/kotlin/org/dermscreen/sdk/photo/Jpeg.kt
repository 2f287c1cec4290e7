package org.dermscreen.sdk.photo

import android.graphics.Bitmap
import android.graphics.Color
import java.io.DataInputStream
import java.io.EOFException
import java.io.InputStream

// Two kinds of damaged JPEG that Android decodes without complaint.

private const val MARKER = 0xff
private const val BASELINE_FRAME = 0xc0
private const val END_OF_IMAGE = 0xd9
private val MARKERS_WITHOUT_LENGTH = setOf(0x00, 0x01) + (0xd0..0xd8)

private const val BLOCK_SIDE = 8

/** Level 128, give or take a colour profile. */
private val FILLER_GREYS = (127..130).map { Color.BLACK or it * 0x010101 }

/** Whether a progressive file ends before its last scan does. Android 16 shows the scans that it has. */
internal fun lacksScans(jpeg: InputStream): Boolean = try {
    val input = DataInputStream(jpeg)
    var marker = input.nextMarker()
    // The decoder itself notices a baseline file that ends early, so a camera's files are read no further.
    while (marker != END_OF_IMAGE && marker != BASELINE_FRAME) {
        if (marker !in MARKERS_WITHOUT_LENGTH) input.skipBytes(input.readUnsignedShort() - Short.SIZE_BYTES)
        marker = input.nextMarker()
    }
    false
} catch (_: EOFException) {
    true
}

private fun DataInputStream.nextMarker(): Int {
    var byte = readUnsignedByte()
    while (byte != MARKER) byte = readUnsignedByte()
    while (byte == MARKER) byte = readUnsignedByte()
    return byte
}

/**
 * Whether the decoder ran out of data and painted the rest grey, as it does when a file is cut off and then given an
 * end marker. The picture has been turned, so its last block may be in any corner. Four grey corners are a border.
 */
internal fun endsInFiller(decoded: Bitmap): Boolean {
    val side = minOf(BLOCK_SIDE, decoded.width, decoded.height)
    val block = IntArray(side * side)
    val corners = listOf(0, decoded.width - side).flatMap { x -> listOf(x to 0, x to decoded.height - side) }
    val greyCorners = corners.count { (x, y) ->
        decoded.getPixels(block, 0, side, x, y, side, side)
        block[0] in FILLER_GREYS && block.all { it == block[0] }
    }
    return greyCorners in 1..3
}
