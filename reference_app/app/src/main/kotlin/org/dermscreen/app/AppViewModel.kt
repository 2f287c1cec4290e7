package org.dermscreen.app

import android.graphics.Bitmap
import android.net.Uri
import androidx.lifecycle.SavedStateHandle
import androidx.lifecycle.ViewModel
import androidx.lifecycle.viewModelScope
import kotlinx.coroutines.Dispatchers
import kotlinx.coroutines.flow.MutableStateFlow
import kotlinx.coroutines.flow.StateFlow
import kotlinx.coroutines.flow.asStateFlow
import kotlinx.coroutines.flow.update
import kotlinx.coroutines.launch
import kotlinx.coroutines.withContext
import org.dermscreen.app.history.BodySite
import org.dermscreen.app.history.Case
import org.dermscreen.app.history.CaseRow
import org.dermscreen.app.history.Clinic
import org.dermscreen.app.history.Export
import org.dermscreen.app.history.Screening
import org.dermscreen.app.history.toField
import org.dermscreen.app.history.toScreening
import org.dermscreen.app.model.Model
import org.dermscreen.app.photo.Frame
import org.dermscreen.sdk.Photo
import java.io.FileNotFoundException

/** For showing, keeping and sharing. The model is always given the original. */
private const val PREVIEW_SIDE = 2000
private const val THUMBNAIL_SIDE = 240

private const val ADDING_TO = "addingTo"

/** Turns the user's actions into one stream of [AppState]. Its work outlives a rotation of the screen. */
class AppViewModel(private val app: DermscreenApplication, private val saved: SavedStateHandle) : ViewModel() {
    private val current =
        MutableStateFlow(AppState(camera = if (app.camera.isPresent) CameraAccess.OFFERED else CameraAccess.ABSENT))
    val state: StateFlow<AppState> = current.asStateFlow()

    /** The camera's original, with its EXIF data. It is kept only while it is being framed. */
    private val capture by lazy { app.cacheDir.resolve("capture.jpg") }

    init {
        viewModelScope.launch(app.worker) {
            // A kill can leave the capture behind, or CameraX's or the SDK's temporary copy of a photo.
            app.cacheDir.listFiles { it.isFile }?.forEach { it.delete() }
            current.update { it.copy(clinic = app.clinics.clinic) }
            report(problemOf { updateHistory { app.history.cases().map(Case::row).toList() } })
            problemOf(::showModel)?.let { problem ->
                current.update { it.copy(model = ModelState.Unusable(problem, app.models.isImported)) }
            }
        }
    }

    fun show(screen: Screen) = current.update { it.copy(screen = screen) }

    fun back() {
        if (current.value.task != null) return
        show(current.value.screen.previous)
        viewModelScope.launch(app.worker) { capture.delete() }
    }

    /** Call before each picker or permission dialog for a photo: Android may kill the app while that is open. */
    fun rememberCase() {
        saved[ADDING_TO] = addingTo()?.case?.id
    }

    fun onCameraPermission(isGranted: Boolean) = performInRememberedCase(Task.STORAGE) {
        current.update { it.copy(camera = if (isGranted) CameraAccess.OFFERED else CameraAccess.REFUSED) }
        if (isGranted) show(Screen.Camera(addingTo()))
    }

    fun capture() = perform(Task.CAPTURE) {
        val file = capture
        val isSaved = withContext(Dispatchers.Main) { app.camera.capture(file) }
        if (isSaved) startFraming(Photo.of(file)) else report(Problem.CAPTURE)
    }

    fun openPhoto(uri: Uri) = performInRememberedCase(Task.PHOTO) { startFraming(Photo.of(app.contentResolver, uri)) }

    fun adjustFrame(change: (Frame) -> Frame) = current.update {
        if (it.screen is Screen.Framing) it.copy(screen = it.screen.copy(frame = change(it.screen.frame))) else it
    }

    fun screen(framing: Screen.Framing) = perform(Task.SCREENING) {
        val (photo, _, frame, _, addingTo) = framing
        val framed = photo.preview(PREVIEW_SIDE, frame.crop).bitmap
        val screener = app.models.screener()
        val trace = screener.trace(photo, frame.crop)
        val screening = trace.result.toScreening(screener.bundle, app.now())
        val case = addingTo?.case?.withPhoto(screening) ?: Case(listOf(screening), current.value.clinic)
        // Saved first, so that a kill can't undo a referral that was shown. A full phone still gives its answer.
        try {
            save(case)
        } finally {
            show(Screen.Result(case, screening, framed, addingTo?.previous ?: Tab.START))
            capture.delete()
        }
        app.history.savePictures(case, framed, trace.canvasBitmap())
    }

    fun open(row: CaseRow) = perform(Task.PHOTO) {
        val case = app.history.case(row.id)
        showResult(case, case.deciding, Tab.HISTORY)
    }

    fun showPhoto(result: Screen.Result, screening: Screening) =
        perform(Task.PHOTO) { showResult(result.case, screening, result.previous) }

    suspend fun thumbnail(row: CaseRow): Bitmap? =
        withContext(app.worker) { app.history.photo(row.id, row.photoFile, THUMBNAIL_SIDE) }

    fun saveDetails(result: Screen.Result, patient: String, bodySite: BodySite?) = perform(Task.STORAGE) {
        val case = result.case.withDetails(patient, bodySite)
        save(case)
        show(result.copy(case = case))
    }

    fun share(case: Case) = perform(Task.STORAGE) {
        val referral = app.referrals.prepare(case, app.history.pictureFile(case.id, case.deciding.file))
        current.update { it.copy(referral = referral) }
    }

    fun onReferralShared() = current.update { it.copy(referral = null) }

    fun delete(result: Screen.Result) = perform(Task.STORAGE) {
        app.referrals.delete(result.case)
        app.history.delete(result.case)
        updateHistory { rows -> rows.filter { it.id != result.case.id } }
        show(result.previous)
    }

    fun deleteHistory() = perform(Task.STORAGE) {
        app.referrals.deleteAll()
        app.history.deleteAll()
        updateHistory { emptyList() }
    }

    fun export(uri: Uri) = perform(Task.EXPORT) {
        val export = Export(checkNotNull(app.clinics.clinic.name), app.history::pictureFile)
        // Without the t, newer Androids leave the end of a longer file in place.
        val output = app.contentResolver.openOutputStream(uri, "wt") ?: throw FileNotFoundException("$uri")
        var leftOut = 0
        val cases = app.history.cases(onDamaged = { leftOut += 1 })
        val written = output.use { export.write(cases, app.now(), it) }
        announce(Notice.Exported(written, leftOut))
    }

    fun saveClinic(name: String, healthWorker: String) = perform(Task.STORAGE) {
        val clinic = Clinic(name.toField(), healthWorker.toField())
        app.clinics.clinic = clinic
        current.update { it.copy(clinic = clinic, screen = Tab.START) }
    }

    /** A null [source] is the built-in model. */
    fun changeModel(source: Uri?, allowOlder: Boolean = false) = perform(Task.MODEL) {
        current.update { it.copy(screen = Tab.MODEL, notice = null) }
        val rollback = app.models.change(source, allowOlder)
        if (rollback == null) showModel() else announce(Notice.OlderModel(rollback))
    }

    fun dismissNotice() = announce(null)

    /** Runs [work] off the main thread. A second tap while it runs is ignored. */
    private fun perform(task: Task, work: suspend () -> Unit) {
        if (current.value.task != null) return
        current.update { it.copy(task = task) }
        viewModelScope.launch(app.worker) {
            report(problemOf { work() })
            current.update { it.copy(task = null) }
        }
    }

    /** Reopens the case first if a kill closed it. If it can't be read, [work] is not run, so no new case opens. */
    private fun performInRememberedCase(task: Task, work: () -> Unit) {
        val id = saved.get<String>(ADDING_TO)
        perform(task) {
            if (id != null && addingTo() == null) {
                val case = app.history.case(id)
                showResult(case, case.deciding, Tab.START)
            }
            work()
        }
    }

    /** The case that a photo taken or chosen now would join. */
    private fun addingTo(): Screen.Result? =
        current.value.screen.let { if (it is Screen.Camera) it.addingTo else it as? Screen.Result }

    private fun startFraming(photo: Photo) {
        val screener = app.models.screener()
        val frame = Frame(field = screener.findCrop(photo))
        show(Screen.Framing(photo, photo.preview(PREVIEW_SIDE), frame, screener.bundle.hasFieldCrop, addingTo()))
    }

    private fun showResult(case: Case, shown: Screening, previous: Tab) =
        show(Screen.Result(case, shown, app.history.photo(case.id, shown.file, PREVIEW_SIDE), previous))

    private fun showModel() {
        val model = ModelState.Ready(Model(app.models.screener().bundle), app.models.isImported)
        current.update { it.copy(model = model) }
    }

    private fun save(case: Case) {
        app.history.save(case)
        updateHistory { rows -> rows.filter { it.id != case.id } + case.row }
    }

    private fun updateHistory(change: (List<CaseRow>) -> List<CaseRow>) {
        val history = change(current.value.history).sortedByDescending { it.epochMillis }
        current.update { it.copy(history = history) }
    }

    private fun announce(notice: Notice?) = current.update { it.copy(notice = notice) }

    private fun report(problem: Problem?) {
        if (problem != null) announce(Notice.Failed(problem))
    }
}
