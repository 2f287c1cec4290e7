package org.dermscreen.sdk.bundle

import kotlinx.serialization.json.Json
import kotlinx.serialization.json.JsonObject
import kotlinx.serialization.json.JsonPrimitive
import kotlinx.serialization.json.decodeFromJsonElement
import org.dermscreen.sdk.BundleException.Problem.DAMAGED
import org.dermscreen.sdk.BundleException.Problem.UNSUPPORTED
import org.dermscreen.sdk.BundleInfo
import org.dermscreen.sdk.sha256
import org.dermscreen.sdk.withTemporaryFile
import java.io.Closeable
import java.io.File

private const val MANIFEST = "manifest.json"
private const val SEAL = "seal.json"
private const val MODEL_CARD = "MODEL_CARD.md"
private const val SELF_TEST = "self_test/cases.json"

private val json = Json { ignoreUnknownKeys = true }

/** A bundle whose version, members, hashes and seal have been checked. */
internal class Bundle private constructor(private val archive: Archive, val manifest: Manifest) : Closeable by archive {
    fun info() = BundleInfo(
        model = manifest.model,
        labels = manifest.labels,
        canvasWidth = manifest.canvas.width,
        canvasHeight = manifest.canvas.height,
        minSide = manifest.minSide,
        precision = manifest.precision,
        runtimeVersion = manifest.runtimeVersion,
        metrics = manifest.metrics,
        isSynthetic = manifest.synthetic,
        licence = manifest.licence,
        modelCard = archive.read(MODEL_CARD).decodeToString(),
    )

    fun selfTest(): SelfTest = parsing(SELF_TEST) { json.decodeFromString(archive.read(SELF_TEST).decodeToString()) }

    fun picture(name: String): ByteArray = archive.read(name)

    /** ExecuTorch loads from a path only. It keeps the file open, so the model outlives the file's name. */
    fun <T> withModelFile(use: (File) -> T): T = withTemporaryFile(use) { archive.pour(manifest.modelFile, it::write) }

    companion object {
        fun open(file: File): Bundle {
            val archive = Archive.open(file)
            return runCatching { Bundle(archive, verifiedManifest(archive)) }.onFailure { archive.close() }.getOrThrow()
        }
    }
}

private fun verifiedManifest(archive: Archive): Manifest = parsing(MANIFEST) {
    val stated = archive.readObject(MANIFEST)
    val version = stated["format_version"] ?: throw Refusal(DAMAGED, "$MANIFEST has no format_version")
    refuseUnless(version == JsonPrimitive(Manifest.FORMAT_VERSION), UNSUPPORTED) {
        "it has format version $version, and this SDK reads version ${Manifest.FORMAT_VERSION}"
    }
    val manifest = json.decodeFromJsonElement<Manifest>(stated)
    checkMembers(archive, manifest.members)
    refuseUnless(archive.readObject(SEAL) == stated - "members", DAMAGED) { "$MANIFEST was edited after export" }
    manifest.apply { checkUsable() }
}

private fun checkMembers(archive: Archive, hashes: Map<String, String>) {
    val unlisted = archive.names - hashes.keys - MANIFEST
    refuseUnless(unlisted.isEmpty(), DAMAGED) { "its manifest does not list ${unlisted.first()}" }
    for ((name, expected) in hashes) {
        val actual = sha256 { archive.pour(name, ::update) }
        refuseUnless(actual == expected, DAMAGED) { "$name does not match its hash" }
    }
}

private fun Archive.readObject(name: String): JsonObject =
    parsing(name) { json.decodeFromString(read(name).decodeToString()) }

private inline fun <T> parsing(name: String, parse: () -> T): T = try {
    parse()
} catch (error: IllegalArgumentException) {
    throw Refusal(DAMAGED, "$name is not valid (${error.message?.lineSequence()?.first()})", error)
} catch (error: StackOverflowError) {
    throw Refusal(DAMAGED, "$name is nested too deeply", error)
}
