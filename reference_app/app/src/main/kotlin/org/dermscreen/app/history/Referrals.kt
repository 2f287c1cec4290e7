package org.dermscreen.app.history

import android.content.Context
import android.graphics.Bitmap
import android.net.Uri
import androidx.core.content.FileProvider
import org.dermscreen.app.erase
import org.dermscreen.app.writeJpeg

/** A screening that is ready to be shared. */
data class Referral(val screening: Screening, val photo: Uri)

/** The copies of photos that other apps may be given. They can reach nothing else, the history included. */
class Referrals(private val context: Context) {
    private val folder get() = context.cacheDir.resolve("referrals")

    fun prepare(screening: Screening, photo: Bitmap): Referral {
        val file = fileOf(screening).apply { writeJpeg(photo) }
        return Referral(screening, FileProvider.getUriForFile(context, "${context.packageName}.referrals", file))
    }

    fun delete(screening: Screening) = fileOf(screening).erase()

    fun deleteAll() = folder.erase()

    // A name of its own, or an app that was given one patient's photo could later read the next one's.
    private fun fileOf(screening: Screening) = folder.resolve("lesion-${screening.id}.jpg")
}
