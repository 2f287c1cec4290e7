package org.dermscreen.app.history

import android.graphics.Bitmap
import android.util.AtomicFile
import androidx.core.util.tryWrite
import androidx.core.util.writeText
import kotlinx.serialization.SerializationException
import kotlinx.serialization.json.Json
import org.dermscreen.sdk.Photo
import java.io.File
import java.io.IOException

private const val RECORD = "screening.json"
private const val PHOTO = "photo.jpg"
private const val JPEG_QUALITY = 95

/** One folder under [root] for each screening. Every call blocks, and calls must not overlap. */
class HistoryStore(private val root: File) {
    /** Newest first. A damaged record is passed over, so that it can't hide the others. */
    fun list(): List<Screening> {
        val (finished, unfinished) = root.listFiles().orEmpty().partition { it.resolve(RECORD).exists() }
        // A save that was cut short must not leave a photo that no one can see or delete.
        unfinished.forEach { it.deleteRecursively() }
        return finished.mapNotNull(::read).sortedByDescending { it.epochMillis }
    }

    fun add(screening: Screening, photo: Bitmap) {
        val folder = root.resolve(screening.id)
        folder.resolve(PHOTO).writeJpeg(photo)
        AtomicFile(folder.resolve(RECORD)).writeText(Json.encodeToString(screening))
    }

    fun photo(screening: Screening, longestSide: Int): Bitmap =
        Photo.of(root.resolve(screening.id).resolve(PHOTO)).preview(longestSide).bitmap

    fun delete(screening: Screening) = root.resolve(screening.id).erase()

    fun deleteAll() = root.erase()

    private fun read(folder: File): Screening? = try {
        Json.decodeFromString<Screening>(folder.resolve(RECORD).readText())
    } catch (_: SerializationException) {
        null
    }
}

/** Encodes from pixels, so nothing of the original file's EXIF data can come along. */
internal fun File.writeJpeg(photo: Bitmap) {
    parentFile?.mkdirs()
    AtomicFile(this).tryWrite { stream ->
        if (!photo.compress(Bitmap.CompressFormat.JPEG, JPEG_QUALITY, stream)) throw IOException("Can't write $this")
    }
}

internal fun File.erase() {
    if (!deleteRecursively()) throw IOException("Can't delete $this")
}
