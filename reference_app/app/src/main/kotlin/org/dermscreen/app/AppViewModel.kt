package org.dermscreen.app

import android.graphics.Bitmap
import android.net.Uri
import androidx.lifecycle.ViewModel
import androidx.lifecycle.viewModelScope
import kotlinx.coroutines.Dispatchers
import kotlinx.coroutines.flow.MutableStateFlow
import kotlinx.coroutines.flow.StateFlow
import kotlinx.coroutines.flow.asStateFlow
import kotlinx.coroutines.flow.update
import kotlinx.coroutines.launch
import kotlinx.coroutines.withContext
import org.dermscreen.app.history.Screening
import org.dermscreen.app.history.toScreening
import org.dermscreen.app.model.Model
import org.dermscreen.app.photo.Frame
import org.dermscreen.app.photo.suggestFrame
import org.dermscreen.sdk.Photo
import org.dermscreen.sdk.PhotoException

/** For showing, keeping and sharing. The model is always given the original. */
private const val PREVIEW_SIDE = 2000
private const val THUMBNAIL_SIDE = 240

/** Turns the user's actions into one stream of [AppState]. Its work outlives a rotation of the screen. */
class AppViewModel(private val app: DermscreenApplication) : ViewModel() {
    private val current =
        MutableStateFlow(AppState(camera = if (app.camera.isPresent) CameraAccess.OFFERED else CameraAccess.ABSENT))
    val state: StateFlow<AppState> = current.asStateFlow()

    /** The camera's original, with its EXIF data. It is kept only while it is being framed. */
    private val capture by lazy { app.cacheDir.resolve("capture.jpg") }

    init {
        viewModelScope.launch(app.worker) {
            // A kill can leave the capture behind, or CameraX's or the SDK's temporary copy of a photo.
            app.cacheDir.listFiles { it.isFile }?.forEach { it.delete() }
            report(problemOf(::refreshHistory))
            problemOf { use(Model(app.models.screener().bundle)) }?.let { problem ->
                current.update { it.copy(model = ModelState.Unusable(problem, app.models.isImported)) }
            }
        }
    }

    fun select(tab: Tab) = show(tab)

    fun back() {
        if (current.value.task != null) return
        show((current.value.screen as? Screen.Result)?.openedFrom ?: Tab.START)
        viewModelScope.launch(app.worker) { capture.delete() }
    }

    fun onCameraPermission(isGranted: Boolean) = current.update {
        if (isGranted) {
            it.copy(screen = Screen.Camera, camera = CameraAccess.OFFERED)
        } else {
            it.copy(screen = Tab.START, camera = CameraAccess.REFUSED)
        }
    }

    fun capture() = perform(Task.CAPTURE) {
        val file = capture
        val isSaved = withContext(Dispatchers.Main) { app.camera.capture(file) }
        if (isSaved) startFraming(Photo.of(file)) else report(Problem.CAPTURE)
    }

    fun openPhoto(uri: Uri) = perform(Task.PHOTO) { startFraming(Photo.of(app.contentResolver, uri)) }

    fun adjustFrame(change: (Frame) -> Frame) = current.update {
        if (it.screen is Screen.Framing) it.copy(screen = it.screen.copy(frame = change(it.screen.frame))) else it
    }

    fun screen(framing: Screen.Framing) = perform(Task.SCREENING) {
        val (photo, preview, frame) = framing
        val screener = app.models.screener()
        val result = screener.screen(photo, frame.cropIn(preview.width, preview.height))
        val screening = result.toScreening(screener.bundle, System.currentTimeMillis())
        val framed = frame.cutFrom(preview.bitmap)
        // Shown before it is saved, so that a full phone still gives its answer.
        show(Screen.Result(screening, framed, openedFrom = Tab.START))
        capture.delete()
        app.history.add(screening, framed)
        refreshHistory()
    }

    fun open(screening: Screening) = perform(Task.PHOTO) {
        show(Screen.Result(screening, app.history.photo(screening, PREVIEW_SIDE), openedFrom = Tab.HISTORY))
    }

    suspend fun thumbnail(screening: Screening): Bitmap? = withContext(app.worker) {
        try {
            app.history.photo(screening, THUMBNAIL_SIDE)
        } catch (_: PhotoException) {
            null
        }
    }

    fun share(result: Screen.Result) = perform(Task.STORAGE) {
        val referral = app.referrals.prepare(result.screening, result.photo)
        current.update { it.copy(referral = referral) }
    }

    fun onReferralShared() = current.update { it.copy(referral = null) }

    fun delete(result: Screen.Result) = perform(Task.STORAGE) {
        app.referrals.delete(result.screening)
        app.history.delete(result.screening)
        refreshHistory()
        show(result.openedFrom)
    }

    fun deleteHistory() = perform(Task.STORAGE) {
        app.referrals.deleteAll()
        app.history.deleteAll()
        refreshHistory()
    }

    fun importModel(uri: Uri) = perform(Task.MODEL) {
        show(Tab.MODEL)
        use(app.models.import(uri))
    }

    fun useBuiltInModel() = perform(Task.MODEL) { use(app.models.useBuiltIn()) }

    fun dismissProblem() = current.update { it.copy(problem = null) }

    /** Runs [work] off the main thread. A second tap while it runs is ignored. */
    private fun perform(task: Task, work: suspend () -> Unit) {
        if (current.value.task != null) return
        current.update { it.copy(task = task) }
        viewModelScope.launch(app.worker) {
            report(problemOf { work() })
            current.update { it.copy(task = null) }
        }
    }

    private fun startFraming(photo: Photo) {
        val preview = photo.preview(PREVIEW_SIDE)
        show(Screen.Framing(photo, preview, suggestFrame(preview.bitmap)))
    }

    private fun refreshHistory() {
        val history = app.history.list()
        current.update { it.copy(history = history) }
    }

    private fun use(model: Model) = current.update { it.copy(model = ModelState.Ready(model, app.models.isImported)) }

    private fun show(screen: Screen) = current.update { it.copy(screen = screen) }

    private fun report(problem: Problem?) = current.update { it.copy(problem = problem ?: it.problem) }
}
