package org.dermscreen.app.model

import android.content.Context
import android.net.Uri
import org.dermscreen.app.erase
import org.dermscreen.app.writeWhole
import org.dermscreen.sdk.BundleInfo
import org.dermscreen.sdk.BundleKey
import org.dermscreen.sdk.Screener
import java.io.FileNotFoundException

// app/build.gradle.kts writes these assets.
private const val BUILT_IN = "model.dermscreen"
private const val PUBLIC_KEY = "public-key.pem"

/** What the app shows of an open bundle. */
data class Model(val bundle: BundleInfo, val card: List<CardBlock> = parseModelCard(bundle.modelCard))

/** A change of model that was not made, because the bundle [offered] by [source] is older than the [current] one. */
data class Rollback(val source: Uri?, val offered: BundleInfo, val current: BundleInfo)

/** Holds the process's one open screener. Every call blocks, and calls must not overlap. */
class ModelStore(private val context: Context) {
    private val imported by lazy { context.noBackupFilesDir.resolve("imported.dermscreen") }
    private var open: Screener? = null

    val isImported: Boolean get() = imported.exists()

    /** An imported bundle that no longer opens is an error: another model must never answer in its place unasked. */
    fun screener(): Screener =
        open ?: (if (isImported) Screener.open(imported, key = key()) else builtIn()).also { open = it }

    /**
     * Changes to the bundle at [source], or with null to the built-in one, for later starts too.
     * If it fails any check, nothing changes. Nor does anything if a [Rollback] is returned.
     */
    fun change(source: Uri?, allowOlder: Boolean): Rollback? {
        val next = if (source == null) builtIn() else read(source).use { Screener.open(it, key = key()) }
        var unused: Screener? = next
        try {
            val current = open?.bundle
            // A bundle without a date is of format 1, and so older than any that has one.
            if (!allowOlder && current != null && compareValues(next.bundle.created, current.created) < 0) {
                return Rollback(source, next.bundle, current)
            }
            // Only now, so that a file of any size is refused by the SDK's limits before it can fill the phone.
            if (source == null) imported.erase() else keep(source)
            unused = open
            open = next
            return null
        } finally {
            unused?.close()
        }
    }

    /** It needs no signature of its own: the APK's covers it, as it covers the key. */
    private fun builtIn() = Screener.openAsset(context, BUILT_IN)

    private fun key(): BundleKey? = try {
        context.assets.open(PUBLIC_KEY).use { BundleKey.fromPem(it.reader().readText()) }
    } catch (_: FileNotFoundException) {
        null
    }

    private fun keep(source: Uri) = read(source).use { bundle -> imported.writeWhole { bundle.copyTo(it) } }

    private fun read(uri: Uri) = context.contentResolver.openInputStream(uri) ?: throw FileNotFoundException("$uri")
}
