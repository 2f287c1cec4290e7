package org.dermscreen.app

import android.app.Activity
import android.content.Intent
import android.net.Uri
import androidx.compose.ui.semantics.SemanticsActions
import androidx.compose.ui.test.hasClickAction
import androidx.compose.ui.test.hasContentDescription
import androidx.compose.ui.test.hasSetTextAction
import androidx.compose.ui.test.hasText
import androidx.compose.ui.test.isEnabled
import androidx.compose.ui.test.junit4.v2.createAndroidComposeRule
import androidx.compose.ui.test.onNodeWithText
import androidx.compose.ui.test.performSemanticsAction
import androidx.compose.ui.test.performTextReplacement
import androidx.core.content.FileProvider
import androidx.core.content.IntentCompat
import androidx.lifecycle.ViewModelProvider
import org.junit.Assert.assertTrue
import org.junit.Before
import org.junit.Rule
import org.junit.rules.TemporaryFolder
import org.robolectric.RuntimeEnvironment
import org.robolectric.Shadows.shadowOf
import org.robolectric.util.ReflectionHelpers
import org.robolectric.util.ReflectionHelpers.ClassParameter
import java.io.File

const val PATIENCE_MILLIS = 60_000L

/** Uses the real activity, SDK and kernels as a health worker would, and answers for Android's pickers and dialogs. */
abstract class AppDriver {
    @get:Rule
    val compose = createAndroidComposeRule<MainActivity>()

    @get:Rule
    val folder = TemporaryFolder()

    protected val app = RuntimeEnvironment.getApplication() as TestApplication
    protected val state get() = ViewModelProvider(compose.activity)[AppViewModel::class.java].state.value
    protected val result get() = state.screen as Screen.Result
    protected val model get() = (state.model as ModelState.Ready).model.bundle

    @Before
    fun awaitModel() {
        compose.waitUntil(PATIENCE_MILLIS) { state.model != ModelState.Opening }
        assertTrue("${state.model}", state.model is ModelState.Ready)
    }

    /** Adds the asset that a build with `-Pdermscreen.publicKey` has. */
    protected fun buildInKey(pem: String) {
        val apk = folder.newFile().apply { writeZip(mapOf("assets/public-key.pem" to pem.toByteArray())) }
        val path = ClassParameter.from(String::class.java, apk.path)
        ReflectionHelpers.callInstanceMethod<Int>(app.assets, "addAssetPath", path)
    }

    protected fun await(text: String) = compose.waitUntil("'$text' is shown", PATIENCE_MILLIS) {
        compose.onAllNodes(hasText(text, substring = true)).fetchSemanticsNodes().isNotEmpty() && state.task == null
    }

    protected fun awaitIdle() = compose.waitUntil(PATIENCE_MILLIS) { state.task == null }

    protected fun tap(name: String) {
        val control = (hasText(name) or hasContentDescription(name)) and hasClickAction() and isEnabled()
        compose.waitUntil("'$name' can be tapped", PATIENCE_MILLIS) {
            compose.onAllNodes(control).fetchSemanticsNodes().isNotEmpty()
        }
        compose.onNode(control).performSemanticsAction(SemanticsActions.OnClick)
    }

    protected fun type(field: String, text: String) {
        await(field)
        compose.onNode(hasText(field) and hasSetTextAction()).performTextReplacement(text)
    }

    /** Answers the picker that the [button] opens with this [file], and returns what the picker was asked. */
    protected fun choose(button: String, file: File): Intent {
        tap(button)
        val activity = shadowOf(compose.activity)
        val picker = generateSequence { activity.nextStartedActivityForResult }.toList()
            .single { it.intent.type != null }
        activity.receiveResult(picker.intent, Activity.RESULT_OK, Intent().setData(Uri.fromFile(file)))
        return picker.intent
    }

    protected fun import(bundle: File) {
        choose("Import a model bundle", bundle)
        awaitIdle()
    }

    /** Adds the photo to the case on the screen, or else opens a new case with it. */
    protected fun screen(photo: File) {
        choose(if (state.screen is Screen.Result) "Choose another photo" else "Choose a photo", photo)
        tap("Screen this lesion")
        await("Result")
    }

    protected fun nameClinic(name: String, healthWorker: String) {
        tap("Clinic")
        type("Clinic name", name)
        type("Health worker", healthWorker)
        tap("Save")
        await("Screen a skin lesion")
    }

    protected fun enterDetails(patient: String, bodySite: String?) {
        tap("Patient and body site")
        type("Patient reference", patient)
        bodySite?.let { compose.onNodeWithText(it).performSemanticsAction(SemanticsActions.OnClick) }
        tap("Save")
        await("Result")
    }

    /** Returns what the share sheet was given. */
    protected fun shareReferral(): Intent {
        // FileProvider would remember the cache folder of an earlier test.
        ReflectionHelpers.getStaticField<MutableMap<*, *>>(FileProvider::class.java, "sCache").clear()
        shadowOf(app).clearNextStartedActivities()
        tap("Share a referral summary")
        compose.waitUntil(PATIENCE_MILLIS) { compose.runOnIdle { shadowOf(app).peekNextStartedActivity() != null } }
        val chooser = shadowOf(app).nextStartedActivity
        return IntentCompat.getParcelableExtra(chooser, Intent.EXTRA_INTENT, Intent::class.java)!!
    }

    /** Returns the name that was offered for the file. */
    protected fun export(file: File): String? {
        tap("Cases")
        val picker = choose("Export cases", file)
        await("Exported")
        tap("Close")
        return picker.getStringExtra(Intent.EXTRA_TITLE)
    }
}
