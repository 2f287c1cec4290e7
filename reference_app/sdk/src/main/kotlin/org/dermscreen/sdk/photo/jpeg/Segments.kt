package org.dermscreen.sdk.photo.jpeg

import org.dermscreen.sdk.Photo
import java.io.DataInputStream
import java.io.EOFException
import java.io.InputStream

private const val BASELINE_FRAME = 0xc0
private const val EXTENDED_FRAME = 0xc1
private const val PROGRESSIVE_FRAME = 0xc2
private const val HUFFMAN_TABLES = 0xc4
private const val END_OF_IMAGE = 0xd9
private const val START_OF_SCAN = 0xda
private const val RESTART_INTERVAL = 0xdd
private val MARKERS_WITHOUT_SEGMENT = setOf(0x01) + (0xd0..0xd8)

private const val AC_TABLE = 0x10

/**
 * Whether a JPEG's data holds the blocks that its header promises, no fewer and no more.
 *
 * Android decodes a file that has lost data without complaint, with the rest shifted, discoloured or grey. So this
 * walks the codes as ITU-T T.81 defines them, and computes no pixel. Of a file with arithmetic codes or without its
 * Huffman tables, it checks only that the end is there.
 */
internal fun isWholeJpeg(stream: InputStream): Boolean = try {
    Segments(JpegInput(stream)).walk()
    true
} catch (_: EOFException) {
    false
} catch (_: IllegalArgumentException) {
    false
}

private class Segments(private val input: JpegInput) {
    private val tables = mutableMapOf<Int, HuffmanTable>()
    private var frame: Frame? = null
    private var restartInterval = 0
    private var hasScanned = false

    fun walk() {
        for (marker in generateSequence(input::nextMarker).takeWhile { it != END_OF_IMAGE }) {
            if (marker in MARKERS_WITHOUT_SEGMENT) continue
            val fields = input.segment()
            when (marker) {
                BASELINE_FRAME, EXTENDED_FRAME, PROGRESSIVE_FRAME -> readFrame(fields, marker == PROGRESSIVE_FRAME)
                HUFFMAN_TABLES -> while (fields.available() > 0) tables[fields.read()] = HuffmanTable(fields)
                RESTART_INTERVAL -> restartInterval = fields.readUnsignedShort()
                START_OF_SCAN -> frame?.let { readScan(fields, it) }?.walk(restartInterval)?.also { hasScanned = true }
            }
            // Stray bytes among the first segments do no harm. Later ones are data that no block took.
            if (hasScanned) input.endData()
        }
    }

    private fun readFrame(fields: DataInputStream, isProgressive: Boolean) {
        fields.readByte() // The bits per sample.
        val height = fields.readUnsignedShort()
        val width = fields.readUnsignedShort()
        val components = List(fields.readUnsignedByte()) {
            val id = fields.readUnsignedByte()
            val (across, down) = fields.readNibbles()
            fields.readByte() // Its quantisation table.
            Component(id, across, down)
        }
        require(frame == null && components.size in 1..4 && width.toLong() * height <= Photo.MAX_PIXELS)
        frame = Frame(width, height, components, isProgressive)
    }

    /** Returns null if the scan needs a table that the file leaves to the decoder. */
    private fun readScan(fields: DataInputStream, frame: Frame): Scan? {
        // Some encoders give all components one id, and then their order tells them apart.
        val unnamed = frame.components.toMutableList()
        val parts = List(fields.readUnsignedByte()) {
            val id = fields.readUnsignedByte()
            val component = requireNotNull(unnamed.find { it.id == id }).also(unnamed::remove)
            val (dc, ac) = fields.readNibbles()
            Scan.Part(component, tables[dc] ?: HuffmanTable.NONE, tables[AC_TABLE or ac] ?: HuffmanTable.NONE)
        }
        if (tables.isEmpty()) return null
        // Decoders ignore the remaining fields of a sequential scan, and some phones write them wrongly.
        if (!frame.isProgressive) return Scan(input, frame, parts, 0..LAST_COEFFICIENT, highBit = 0, lowBit = 0)
        val band = fields.readUnsignedByte()..fields.readUnsignedByte()
        val (highBit, lowBit) = fields.readNibbles()
        require(band == 0..0 || (parts.size == 1 && band.first in 1..band.last && band.last <= LAST_COEFFICIENT))
        return Scan(input, frame, parts, band, highBit, lowBit)
    }
}

private fun DataInputStream.readNibbles(): Pair<Int, Int> = readUnsignedByte().let { (it shr 4) to (it and 0xf) }
