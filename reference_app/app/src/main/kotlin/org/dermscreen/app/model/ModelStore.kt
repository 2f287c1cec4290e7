package org.dermscreen.app.model

import android.content.Context
import android.net.Uri
import org.dermscreen.app.erase
import org.dermscreen.app.writeWhole
import org.dermscreen.sdk.BundleInfo
import org.dermscreen.sdk.Screener
import java.io.FileNotFoundException

private const val BUILT_IN = "model.dermscreen"

/** What the app shows of an open bundle. */
data class Model(val bundle: BundleInfo, val card: List<CardBlock> = parseModelCard(bundle.modelCard))

/** Holds the process's one open screener. Every call blocks, and calls must not overlap. */
class ModelStore(private val context: Context) {
    private val imported by lazy { context.noBackupFilesDir.resolve("imported.dermscreen") }
    private var open: Screener? = null

    val isImported: Boolean get() = imported.exists()

    /** An imported bundle that no longer opens is an error: another model must never answer in its place unasked. */
    fun screener(): Screener =
        open ?: (if (isImported) Screener.open(imported) else Screener.openAsset(context, BUILT_IN)).also { open = it }

    /** Keeps the bundle at [uri] for later starts too. If it fails any check, nothing changes. */
    fun import(uri: Uri): Model = switchTo(read(uri).use { Screener.open(it) }) {
        // Only now, so that a file of any size is refused by the SDK's limits before it can fill the phone.
        read(uri).use { source -> imported.writeWhole { source.copyTo(it) } }
    }

    fun useBuiltIn(): Model = switchTo(Screener.openAsset(context, BUILT_IN)) { imported.erase() }

    private fun switchTo(next: Screener, remember: () -> Unit): Model {
        val model = runCatching { Model(next.bundle).also { remember() } }.onFailure { next.close() }.getOrThrow()
        open?.close()
        open = next
        return model
    }

    private fun read(uri: Uri) = context.contentResolver.openInputStream(uri) ?: throw FileNotFoundException("$uri")
}
