package org.dermscreen.sdk.photo.jpeg

import java.io.DataInputStream
import java.io.EOFException
import java.io.InputStream

private const val ESCAPE = 0xff
private const val NO_MARKER = 0
private const val END_OF_DATA = -1

/** Some encoders leave a few bytes after a scan. The desktop refuses 100, and counts them a little differently. */
private const val MOST_SPARE_BYTES = 80

private const val LONGEST_CODE = 16
private const val SHORT_CODE = 10

/** A JPEG as markers, segments, and the bits between them. Reading past the end of any is an [EOFException]. */
internal class JpegInput(private val stream: InputStream) {
    private val buffer = ByteArray(1 shl 16)
    private var position = 0
    private var limit = 0

    /** The marker that ends the data, once it has been met. */
    private var marker = NO_MARKER

    /** The next [windowBits] bits of data, from the top. */
    private var window = 0L
    private var windowBits = 0

    fun nextMarker(): Int {
        skipData()
        return marker.also { marker = NO_MARKER }
    }

    fun segment(): DataInputStream {
        val length = (byte() shl 8 or byte()) - Short.SIZE_BYTES
        return DataInputStream(ByteArray(maxOf(0, length)) { byte().toByte() }.inputStream())
    }

    /** Returns the next [count] bits, at most 16. */
    fun bits(count: Int): Int {
        if (windowBits < count) fillWindow()
        if (windowBits < count) throw EOFException()
        val value = (window ushr 1 ushr (Long.SIZE_BITS - 1 - count)).toInt()
        window = window shl count
        windowBits -= count
        return value
    }

    fun symbol(table: HuffmanTable): Int {
        if (windowBits < LONGEST_CODE) fillWindow()
        val entry = table.entry((window ushr (Long.SIZE_BITS - LONGEST_CODE)).toInt())
        require(entry != 0)
        bits(entry shr 8)
        return entry and 0xff
    }

    /** Requires that the data is used up. If it is not, the codes were misread. */
    fun endData() = require(skipData() <= MOST_SPARE_BYTES)

    /** Returns how many bytes were skipped. */
    private fun skipData(): Int {
        window = 0
        windowBits = 0
        var spare = 0
        while (marker == NO_MARKER) if (dataByte() != END_OF_DATA) spare += 1
        return spare
    }

    private fun fillWindow() {
        while (windowBits <= Long.SIZE_BITS - Byte.SIZE_BITS && marker == NO_MARKER) {
            val value = dataByte()
            if (value == END_OF_DATA) return
            windowBits += Byte.SIZE_BITS
            window = window or (value.toLong() shl (Long.SIZE_BITS - windowBits))
        }
    }

    /** In data, an escape stands for itself if a zero follows it, and otherwise starts a marker. */
    private fun dataByte(): Int {
        val value = byte()
        if (value != ESCAPE) return value
        do marker = byte() while (marker == ESCAPE)
        return if (marker == NO_MARKER) ESCAPE else END_OF_DATA
    }

    private fun byte(): Int {
        while (position == limit) {
            position = 0
            limit = stream.read(buffer)
            if (limit < 0) throw EOFException()
        }
        return buffer[position++].toInt() and 0xff
    }
}

/** A Huffman code, read from its [definition]: how many codes have each length, and then their symbols. */
internal class HuffmanTable(definition: DataInputStream) {
    private val entries = ShortArray(1 shl LONGEST_CODE).apply {
        var next = 0
        List(LONGEST_CODE) { definition.readUnsignedByte() }.forEachIndexed { index, count ->
            val length = index + 1
            repeat(count) {
                val end = next + (size shr length)
                require(end <= size)
                fill((length shl 8 or definition.readUnsignedByte()).toShort(), next, end)
                next = end
            }
        }
    }

    // Nearly all codes are short, and this table fits the processor's nearest cache.
    private val shortEntries = ShortArray(1 shl SHORT_CODE) { prefix ->
        entries[prefix shl (LONGEST_CODE - SHORT_CODE)].takeIf { it.toInt() shr 8 <= SHORT_CODE } ?: 0
    }

    /** Returns the code that starts these 16 [bits], as its length * 256 + its symbol, or 0 if none does. */
    fun entry(bits: Int): Int {
        val entry = shortEntries[bits shr (LONGEST_CODE - SHORT_CODE)].toInt()
        return if (entry != 0) entry else entries[bits].toInt()
    }

    companion object {
        /** It has no codes. */
        val NONE = HuffmanTable(DataInputStream(ByteArray(LONGEST_CODE).inputStream()))
    }
}
