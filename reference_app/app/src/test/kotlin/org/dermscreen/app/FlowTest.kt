package org.dermscreen.app

import android.Manifest
import android.app.Activity
import android.content.Intent
import android.content.pm.PackageManager
import android.graphics.BitmapFactory
import android.net.Uri
import android.view.WindowManager
import androidx.compose.ui.geometry.Offset
import androidx.compose.ui.semantics.SemanticsActions
import androidx.compose.ui.test.assertIsDisplayed
import androidx.compose.ui.test.hasClickAction
import androidx.compose.ui.test.hasContentDescription
import androidx.compose.ui.test.hasScrollAction
import androidx.compose.ui.test.hasText
import androidx.compose.ui.test.isEnabled
import androidx.compose.ui.test.junit4.v2.createAndroidComposeRule
import androidx.compose.ui.test.onNodeWithContentDescription
import androidx.compose.ui.test.onNodeWithText
import androidx.compose.ui.test.performScrollToNode
import androidx.compose.ui.test.performSemanticsAction
import androidx.compose.ui.test.performTouchInput
import androidx.compose.ui.test.swipe
import androidx.core.content.IntentCompat
import androidx.lifecycle.ViewModelProvider
import androidx.test.ext.junit.runners.AndroidJUnit4
import kotlinx.coroutines.asExecutor
import org.dermscreen.app.history.Outcome
import org.dermscreen.app.history.toScreening
import org.dermscreen.app.model.ModelStore
import org.dermscreen.app.photo.Frame
import org.dermscreen.app.ui.title
import org.dermscreen.sdk.BundleException
import org.dermscreen.sdk.Photo
import org.dermscreen.sdk.Screener
import org.json.JSONObject
import org.junit.Assert.assertEquals
import org.junit.Assert.assertFalse
import org.junit.Assert.assertThrows
import org.junit.Assert.assertTrue
import org.junit.Before
import org.junit.Rule
import org.junit.Test
import org.junit.rules.TemporaryFolder
import org.junit.runner.RunWith
import org.robolectric.RuntimeEnvironment
import org.robolectric.Shadows.shadowOf
import java.io.File
import java.security.MessageDigest
import java.util.concurrent.CountDownLatch
import java.util.zip.ZipEntry
import java.util.zip.ZipFile
import java.util.zip.ZipOutputStream

private const val PATIENCE_MILLIS = 60_000L

/** The real activity, SDK, kernels and bundle. The test plays the camera, and Android's pickers and dialogs. */
@RunWith(AndroidJUnit4::class)
class FlowTest {
    @get:Rule
    val compose = createAndroidComposeRule<MainActivity>()

    @get:Rule
    val folder = TemporaryFolder()

    private val app = RuntimeEnvironment.getApplication() as TestApplication
    private val bundle = File(checkNotNull(System.getProperty("dermscreen.bundle")) { "Give -Pdermscreen.bundle=FILE" })
    private val state get() = ViewModelProvider(compose.activity)[AppViewModel::class.java].state.value
    private val frame get() = (state.screen as Screen.Framing).frame

    @Before
    fun awaitModel() {
        compose.waitUntil(PATIENCE_MILLIS) { state.model != ModelState.Opening }
        assertTrue("${state.model}", state.model is ModelState.Ready)
    }

    @Test
    fun `a photo is taken, framed, screened, shared without EXIF, found in the history and deleted`() {
        val scene = lesion(1200, 900).inDisc().also { app.camera.scene = it }
        shadowOf(app).grantPermissions(Manifest.permission.CAMERA)
        tap("Take a photo")
        tap("Capture")
        await("Frame the lesion")
        assertTrue("The surround is framed out", frame.size < 0.6f)
        val crop = frame.cropIn(scene.width, scene.height)
        tap("Screen this lesion")
        await("Result")

        val shown = (state.screen as Screen.Result).screening
        val photo = Photo.of(scene.saveAsCameraDoes(folder.newFile()))
        val expected = Screener.open(bundle).use { it.screen(photo, crop).toScreening(it.bundle, shown.epochMillis) }
        assertEquals(expected.copy(id = shown.id), shown)
        val headline = app.getString(shown.outcome.title)
        await(headline)

        tap("Share a referral summary")
        compose.waitUntil(PATIENCE_MILLIS) { compose.runOnIdle { shadowOf(app).peekNextStartedActivity() != null } }
        val chooser = shadowOf(app).nextStartedActivity
        val send = IntentCompat.getParcelableExtra(chooser, Intent.EXTRA_INTENT, Intent::class.java)!!
        val uri = IntentCompat.getParcelableExtra(send, Intent.EXTRA_STREAM, Uri::class.java)!!
        val jpeg = app.contentResolver.openInputStream(uri)!!.use { it.readBytes() }
        assertTrue(headline in send.getStringExtra(Intent.EXTRA_TEXT)!!)
        assertEquals(crop.width, BitmapFactory.decodeByteArray(jpeg, 0, jpeg.size).width)
        assertEquals("One photo in the history, one shared, and no original", 2, storedPhotos().size)
        for (bytes in storedPhotos().map { it.readBytes() } + jpeg) {
            assertFalse(String(bytes, Charsets.ISO_8859_1).let { "Exif" in it || CAMERA_MAKE in it })
        }
        assertTrue(storedPhotos().all { it.startsWith(app.noBackupFilesDir) || it.startsWith(app.cacheDir) })

        tap("Back")
        tap("History")
        tap(headline)
        tap("Delete this screening")
        assertEquals(shown, (state.screen as Screen.Result).screening)
        tap("Delete")
        await("No screenings yet")
        assertEquals(emptyList<File>(), storedPhotos())
    }

    @Test
    fun `the bundle's own pictures are shown with the answers that Python recorded`() = ZipFile(bundle).use { zip ->
        val cases = JSONObject(zip.read("self_test/cases.json").decodeToString()).getJSONArray("cases")
        for (case in List(cases.length(), cases::getJSONObject)) {
            val outputs = case.getJSONObject("outputs")
            pick(folder.newFile().apply { writeBytes(zip.read(case.getString("picture"))) })
            await("Frame the lesion")
            resizeFrame(1f)
            tap("Screen this lesion")
            await("Result")

            when (listOf("accept", "refer", "retake")[outputs.getJSONArray("decision").getInt(0)]) {
                "accept" -> compose.onNode(hasText("No concern found") or hasText("See a specialist"))
                "refer" -> compose.onNodeWithText("Uncertain: a specialist must look")
                else -> compose.onNodeWithText("Retake the photo")
            }.assertIsDisplayed()
            val shown = (state.screen as Screen.Result).screening
            if (shown.outcome != Outcome.RETAKE) {
                val top = outputs.getJSONArray("probabilities").getDouble(outputs.getJSONArray("label").getInt(0))
                assertEquals(top, shown.classes.first().probability.toDouble(), 1e-3)
                compose.onNodeWithText(shown.classes.first().label.name).assertExists()
                compose.onNodeWithContentDescription("with a heatmap", substring = true).assertExists()
                tap("Show heatmap")
                compose.onNodeWithContentDescription("The screened photo").assertExists()
            }
            tap("Back")
        }
    }

    @Test
    fun `the frame and a screening in progress survive rotation, and the frame decides what is screened`() {
        pick(lesion(200, 150).saveAsCameraDoes(folder.newFile()))
        await("Frame the lesion")
        assertEquals(Frame.WHOLE, frame)
        resizeFrame(Frame.MIN_SIZE)
        compose.onNodeWithContentDescription("The photo", substring = true)
            .performTouchInput { swipe(center, Offset(-width.toFloat(), centerY)) }
        val dragged = frame
        assertEquals(0f to Frame.MIN_SIZE, dragged.left to dragged.size)
        rotate("+land")
        assertEquals(dragged, frame)

        val gate = CountDownLatch(1)
        app.worker.asExecutor().execute(gate::await)
        tap("Screen this lesion")
        rotate("+port")
        compose.onNodeWithText("Screening on this phone…").assertExists()
        gate.countDown()

        await("Retake the photo")
        await("too few pixels")
        compose.onNodeWithText("Likely classes").assertDoesNotExist()
        assertEquals(1, app.history.list().size)
    }

    @Test
    fun `a refused camera leaves the picker, and the whole history can be deleted`() {
        tap("Take a photo")
        val request = shadowOf(compose.activity).lastRequestedPermission
        val refusal = intArrayOf(PackageManager.PERMISSION_DENIED)
        @Suppress("DEPRECATION")
        compose.activity.onRequestPermissionsResult(request.requestCode, request.requestedPermissions, refusal)
        await("The camera is not allowed")

        pick(lesion().saveAsCameraDoes(folder.newFile()))
        tap("Screen this lesion")
        await("Result")
        tap("Back")
        tap("History")
        tap("Delete all screenings")
        tap("Cancel")
        assertEquals(1, storedPhotos().size)
        tap("Delete all screenings")
        tap("Delete")
        await("No screenings yet")
        assertEquals(emptyList<File>(), storedPhotos())
    }

    @Test
    fun `a truncated photo or a failed capture gives a message and no result`() {
        pick(lesion().saveAsCameraDoes(folder.newFile()).firstHalf())
        await("This photo is damaged")
        tap("Close")

        shadowOf(app).grantPermissions(Manifest.permission.CAMERA)
        tap("Take a photo")
        tap("Capture")
        await("The camera gave no photo")
        assertEquals(emptyList<File>(), storedPhotos())
    }

    @Test
    fun `no photo outlives a kill in the cache, or reaches a screenshot`() {
        lesion().saveAsCameraDoes(app.cacheDir.resolve("CameraX-draft.jpg"))

        val restarted = AppViewModel(app)

        compose.waitUntil(PATIENCE_MILLIS) { restarted.state.value.model != ModelState.Opening }
        assertEquals(emptyList<File>(), storedPhotos())
        assertTrue(compose.activity.window.attributes.flags and WindowManager.LayoutParams.FLAG_SECURE != 0)
    }

    @Test
    fun `an imported bundle shows its card and is kept, and a damaged one changes nothing`() {
        tap("Model")
        await("Built-in model")
        import(bundleWithCard("# Another clinic's card"))
        await("Imported model")
        import(bundle.firstHalf())
        await("This file is damaged")
        tap("Close")
        compose.onNode(hasScrollAction()).performScrollToNode(hasText("Another clinic's card"))
        assertEquals("# Another clinic's card", ModelStore(app).screener().use { it.bundle.modelCard })

        app.noBackupFilesDir.resolve("imported.dermscreen").writeText("damaged since")
        assertThrows(BundleException::class.java) { ModelStore(app).screener() }

        tap("Go back to the built-in model")
        await("Built-in model")
        assertFalse(ModelStore(app).isImported)
    }

    private fun await(text: String) = compose.waitUntil("'$text' is shown", PATIENCE_MILLIS) {
        compose.onAllNodes(hasText(text, substring = true)).fetchSemanticsNodes().isNotEmpty() && state.task == null
    }

    private fun tap(name: String) {
        val control = (hasText(name) or hasContentDescription(name)) and hasClickAction() and isEnabled()
        compose.waitUntil("'$name' can be tapped", PATIENCE_MILLIS) {
            compose.onAllNodes(control).fetchSemanticsNodes().isNotEmpty()
        }
        compose.onNode(control).performSemanticsAction(SemanticsActions.OnClick)
    }

    private fun resizeFrame(size: Float) = compose.onNodeWithContentDescription("Frame size")
        .performSemanticsAction(SemanticsActions.SetProgress) { it(size) }

    private fun pick(photo: File) = choose("Choose a photo", photo)

    private fun import(bundle: File) = choose("Import a model bundle", bundle)

    private fun choose(button: String, file: File) {
        tap(button)
        val activity = shadowOf(compose.activity)
        val picker = generateSequence { activity.nextStartedActivityForResult }.toList()
            .single { it.intent.type != null }
        activity.receiveResult(picker.intent, Activity.RESULT_OK, Intent().setData(Uri.fromFile(file)))
    }

    private fun rotate(qualifiers: String) {
        RuntimeEnvironment.setQualifiers(qualifiers)
        compose.activityRule.scenario.recreate()
    }

    private fun storedPhotos() = listOf(app.dataDir, app.noBackupFilesDir, app.cacheDir)
        .flatMap { it.walk() }.filter { it.extension == "jpg" }.distinct()

    private fun File.firstHalf() = folder.newFile().also { it.writeBytes(readBytes().copyOf(length().toInt() / 2)) }

    private fun ZipFile.read(name: String) = getInputStream(getEntry(name)).readBytes()

    private fun bundleWithCard(card: String): File = folder.newFile().also { file ->
        val members = ZipFile(bundle).use { zip -> zip.entries().toList().associate { it.name to zip.read(it.name) } }
        val (old, new) = listOf(members.getValue("MODEL_CARD.md"), card.toByteArray())
            .map { MessageDigest.getInstance("SHA-256").digest(it).toHexString() }
        val manifest = members.getValue("manifest.json").decodeToString().replace(old, new)
        ZipOutputStream(file.outputStream()).use { zip ->
            val edits = mapOf("MODEL_CARD.md" to card.toByteArray(), "manifest.json" to manifest.toByteArray())
            for ((name, bytes) in members + edits) {
                zip.putNextEntry(ZipEntry(name))
                zip.write(bytes)
            }
        }
    }
}
