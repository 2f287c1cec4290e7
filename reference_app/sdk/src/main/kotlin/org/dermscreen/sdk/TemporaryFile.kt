package org.dermscreen.sdk

import java.io.File
import java.io.OutputStream

/** Runs [use] on a file written by [fill], in the app's private cache folder, and deletes it. */
internal fun <T> withTemporaryFile(use: (File) -> T, fill: (OutputStream) -> Unit): T {
    val file = File.createTempFile("dermscreen", null)
    try {
        file.outputStream().buffered().use(fill)
        return use(file)
    } finally {
        file.delete()
    }
}
