package org.dermscreen.app.history

import android.graphics.Bitmap
import kotlinx.serialization.SerializationException
import kotlinx.serialization.json.Json
import org.dermscreen.app.erase
import org.dermscreen.app.writeJpeg
import org.dermscreen.app.writeWhole
import org.dermscreen.sdk.Photo
import java.io.File

private const val RECORD = "screening.json"
private const val PHOTO = "photo.jpg"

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
        folder.resolve(RECORD).writeWhole { it.write(Json.encodeToString(screening).toByteArray()) }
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
