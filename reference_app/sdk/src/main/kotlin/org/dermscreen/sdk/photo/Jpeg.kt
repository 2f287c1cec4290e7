package org.dermscreen.sdk.photo

import android.graphics.ImageDecoder
import java.io.ByteArrayOutputStream
import java.io.IOException
import java.nio.ByteBuffer

private const val ESCAPE = 0xff
private const val END_OF_IMAGE = 0xd9
private const val START_OF_SCAN = 0xda

/** The markers of a scan and of its tables. */
private val BEFORE_A_SCAN = setOf(START_OF_SCAN, 0xc4, 0xdb, 0xdd)
private val RESTARTS = 0xd0..0xd7

/** Some encoders leave a few bytes after a scan. More than this is data that no block took. */
private const val MAX_SPARE_BYTES = 100

/** Encoders write about ten, and judging one may take a decoding. */
private const val MAX_SCANS = 100

/** The sample size at which a JPEG decodes quickest. */
private const val SMALL = 8

/** The decoder reads eight bytes ahead. These are all one bits, which stand for no code. */
private val READ_AHEAD = ByteArray(16) { if (it % 2 == 0) -1 else 0 }

/** These do stand for codes, so they change the picture if they are read. */
private val FILLER = ByteArray(16) { 0xaa.toByte() }
private val END = byteArrayOf(ESCAPE.toByte(), END_OF_IMAGE.toByte())

/**
 * Tells whether a JPEG has lost or gained data.
 *
 * Android decodes such a file without complaint, with the rest shifted, discoloured or grey, which can get a melanoma
 * cleared. So we try the decoder on altered copies. In a whole file, each scan's data is just enough: bytes that are
 * added go unread, and bytes that are taken are missed. The desktop's jpeg.py does the same.
 *
 * That takes two or three decodings at an eighth of the size, which Android logs as incomplete. A progressive JPEG
 * takes about seven at full size, and a second bitmap.
 */
internal class Jpeg(private val content: ByteArray) {
    fun isWhole(): Boolean {
        val first = scanAfter(0) ?: return false
        val hasSamsungTrailer = content.decodeToString(content.size - 4) == "SEFT"
        return when {
            markerAt(first.end) in BEFORE_A_SCAN -> scansFit(first)
            hasSamsungTrailer && markerAt(first.end) != END_OF_IMAGE -> decoded(upTo(first.end), SMALL) != null
            first.end == content.size -> false
            else -> setOf(first.end, first.endWithoutPadding).any { scanFits(first.start, it) }
        }
    }

    /** Judges a file's only scan. Without an end marker, the decoder says if it wants more data. */
    private fun scanFits(start: Int, end: Int): Boolean {
        val whole = decoded(upTo(end), SMALL) ?: return false
        if (decoded(content.copyOf(maxOf(start, end - MAX_SPARE_BYTES)), SMALL) != null) return false
        // A decoder recovers at each restart marker, which would hide a loss before it.
        val restarts = generateSequence(nextMarker(start)) { nextMarker(it + 2) }.takeWhile { it < end }.toList()
        if (restarts.withIndex().any { (count, place) -> markerAt(place) != RESTARTS.first + count % 8 }) return false
        return restarts.isEmpty() || decoded(filledAt(restarts, end) + READ_AHEAD, SMALL) == whole
    }

    /** Judges a progressive file. The decoder always wants its end marker, so pixels are compared. */
    private fun scansFit(first: Scan): Boolean {
        val scans = generateSequence(first) { scanAfter(it.end) }.take(MAX_SCANS + 1).toList()
        val end = scans.last().end
        if (scans.size > MAX_SCANS || end == content.size) return false
        val whole = decoded(content.copyOf(end) + END) ?: return false
        if (decoded(filledAt(scans.map { it.end }, end) + END) != whole) return false
        // A scan that only refines the lowest bits may change no pixel even when it is whole.
        return scans.filterNot { it.refines }.none { scan ->
            val cut = scan.endWithoutPadding - MAX_SPARE_BYTES
            val rest = content.copyOfRange(scan.end, end)
            cut > scan.start && decoded(content.copyOf(cut) + FILLER + rest + END) == whole
        }
    }

    /** The coded data that follows a scan's header. Any marker but a restart ends it. */
    private inner class Scan(val start: Int) {
        val end = generateSequence(nextMarker(start)) { nextMarker(it + 2) }.first { markerAt(it) !in RESTARTS }
        val refines get() = byteAt(start - 1) shr 4 > 0

        /** Padding repeats one byte. So may the last of the data, so a few of them are kept. */
        val endWithoutPadding: Int get() {
            val last = (end - 1 downTo start).firstOrNull { content[it] != content[end - 1] } ?: start
            return minOf(end, last + 1 + READ_AHEAD.size)
        }
    }

    /** Steps over segments, such as one with a thumbnail, to the next scan of the picture. */
    private fun scanAfter(place: Int): Scan? {
        var next = nextMarker(place)
        while (next < content.size && markerAt(next) != END_OF_IMAGE) {
            val marker = markerAt(next)
            val hasLength = marker in 0xc0..0xcf || marker in START_OF_SCAN..0xfe
            next += if (marker == ESCAPE) 1 else 2 + if (hasLength) byteAt(next + 2) * 256 + byteAt(next + 3) else 0
            if (marker == START_OF_SCAN && next < content.size) return Scan(next)
            next = nextMarker(next)
        }
        return null
    }

    /** Returns the place of the first marker from [place] on, or else the file's end. */
    private fun nextMarker(place: Int): Int {
        for (index in place until content.size - 1) {
            if (content[index] == ESCAPE.toByte() && markerAt(index) != 0) return index
        }
        return content.size
    }

    private fun markerAt(place: Int) = byteAt(place + 1)

    private fun byteAt(place: Int) = if (place < content.size) content[place].toInt() and 0xff else 0

    private fun upTo(end: Int) = content.copyOf(end + READ_AHEAD.size).also { READ_AHEAD.copyInto(it, end) }

    /** Returns the content up to [end], with filler put in at each of the [places]. */
    private fun filledAt(places: List<Int>, end: Int): ByteArray = ByteArrayOutputStream(end).apply {
        (listOf(0) + places + end).zipWithNext().forEachIndexed { index, (from, to) ->
            if (index > 0) write(FILLER)
            write(content, from, to - from)
        }
    }.toByteArray()
}

/** Returns the hash of the pixels, or null if the decoder fails. */
private fun decoded(content: ByteArray, sampleSize: Int = 1): String? = try {
    val bitmap = ImageDecoder.decodeBitmap(ImageDecoder.createSource(ByteBuffer.wrap(content))) { decoder, _, _ ->
        decoder.allocator = ImageDecoder.ALLOCATOR_SOFTWARE
        decoder.setTargetSampleSize(sampleSize)
    }
    Pixels(bitmap, isOwned = true).use(Pixels::sha256)
} catch (_: IOException) {
    null
}
