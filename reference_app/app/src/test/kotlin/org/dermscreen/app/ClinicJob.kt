package org.dermscreen.app

import android.content.Intent
import androidx.test.ext.junit.runners.AndroidJUnit4
import kotlinx.serialization.ExperimentalSerializationApi
import kotlinx.serialization.Serializable
import kotlinx.serialization.json.Json
import kotlinx.serialization.json.JsonNamingStrategy
import org.dermscreen.app.history.BodySite
import org.dermscreen.app.ui.title
import org.junit.Test
import org.junit.runner.RunWith
import org.robolectric.annotation.Config
import java.io.File
import java.time.OffsetDateTime

@OptIn(ExperimentalSerializationApi::class)
private val json = Json { namingStrategy = JsonNamingStrategy.SnakeCase }

/**
 * What to do on a new phone. Paths are absolute.
 *
 * @property publicKey A PEM file, as if the app had been built with it.
 * @property bundles Imported in turn. Asked about going back to an older one, the job agrees.
 * @property export Where the [cases] are exported to, once they are screened with the last bundle that was accepted.
 * @property history Where the phone's history is copied to at the end, as the fixture of a new format.
 */
@Serializable
private class Order(
    val publicKey: String? = null,
    val bundles: List<String> = emptyList(),
    val clinic: String = "",
    val cases: List<Visit> = emptyList(),
    val export: String? = null,
    val history: String? = null,
)

/** @property time ISO 8601 with an offset, or null for now. */
@Serializable
private class Visit(
    val photos: List<String>,
    val healthWorker: String = "",
    val patient: String = "",
    val bodySite: String? = null,
    val time: String? = null,
)

/** @property referrals The text that was shared for each case. */
@Serializable
private class Report(val imports: List<Import>, val referrals: List<String>)

/** @property model The one in use afterwards. */
@Serializable
private class Import(val accepted: Boolean, val askedAboutOlder: Boolean, val problem: String?, val model: String)

/**
 * The Python tests' way into the app: does the [Order] in `job.json`, and writes a [Report] to `report.json` beside it.
 * It is a test only because Robolectric starts from one; Gradle leaves it out. After `make app-runner`:
 *
 * ```
 * scripts/robolectric org.dermscreen.app.ClinicJob -Ddermscreen.job=DIR
 * ```
 */
@RunWith(AndroidJUnit4::class)
@Config(sdk = [36])
class ClinicJob : AppDriver() {
    @Test
    fun run() {
        val job = File(checkNotNull(System.getProperty("dermscreen.job")))
        val order = json.decodeFromString<Order>(job.resolve("job.json").readText())
        order.publicKey?.let { buildInKey(File(it).readText()) }
        val report = Report(order.bundles.map(::tryImport), order.cases.map { makeCase(order.clinic, it) })
        order.export?.let { export(File(it)) }
        order.history?.let { app.noBackupFilesDir.resolve("history").copyRecursively(File(it)) }
        job.resolve("report.json").writeText(json.encodeToString(report))
    }

    private fun tryImport(bundle: String): Import {
        tap("Model")
        import(File(bundle))
        val isOlder = state.notice is Notice.OlderModel
        if (isOlder) tap("Use the older one")
        awaitIdle()
        val problem = (state.notice as? Notice.Failed)?.problem
        if (problem != null) tap("Close")
        return Import(problem == null, isOlder, problem?.name?.lowercase(), model.model)
    }

    private fun makeCase(clinic: String, visit: Visit): String {
        if (state.clinic.name != clinic || state.clinic.healthWorker.orEmpty() != visit.healthWorker) {
            nameClinic(clinic, visit.healthWorker)
        }
        app.time = visit.time?.let(OffsetDateTime::parse)
        visit.photos.forEach { screen(File(it)) }
        enterDetails(visit.patient, visit.bodySite?.let { app.getString(BodySite.valueOf(it.uppercase()).title) })
        val referral = shareReferral().getStringExtra(Intent.EXTRA_TEXT)!!
        app.time = null
        tap("Back")
        return referral
    }
}
