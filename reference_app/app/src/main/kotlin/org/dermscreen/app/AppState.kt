package org.dermscreen.app

import android.graphics.Bitmap
import androidx.annotation.StringRes
import org.dermscreen.app.history.Case
import org.dermscreen.app.history.CaseRow
import org.dermscreen.app.history.Clinic
import org.dermscreen.app.history.Referral
import org.dermscreen.app.history.Screening
import org.dermscreen.app.model.Model
import org.dermscreen.app.model.Rollback
import org.dermscreen.app.photo.Frame
import org.dermscreen.sdk.Photo
import org.dermscreen.sdk.PhotoPreview

/**
 * Everything that the app shows.
 *
 * @property history Newest first.
 * @property task Work that the user is waiting for.
 * @property referral Waiting to be handed to Android's share sheet.
 */
data class AppState(
    val screen: Screen = Tab.START,
    val model: ModelState = ModelState.Opening,
    val camera: CameraAccess = CameraAccess.OFFERED,
    val clinic: Clinic = Clinic(),
    val history: List<CaseRow> = emptyList(),
    val task: Task? = null,
    val notice: Notice? = null,
    val referral: Referral? = null,
)

sealed interface Screen {
    /** Where going back leads. */
    val previous: Screen get() = Tab.START

    /** The photo will join the case [addingTo], or else open a new one. */
    data class Camera(val addingTo: Result? = null) : Screen {
        override val previous: Screen get() = addingTo ?: Tab.START
    }

    /** @property hasFieldCrop False for a model that was trained on whole frames, and so knows no black surround. */
    data class Framing(
        val photo: Photo,
        val preview: PhotoPreview,
        val frame: Frame,
        val hasFieldCrop: Boolean,
        val addingTo: Result? = null,
    ) : Screen {
        override val previous: Screen get() = addingTo ?: Tab.START
    }

    /** A case, with the evidence of the screening [shown]. The [photo] is its framed part, or null if that is lost. */
    data class Result(val case: Case, val shown: Screening, val photo: Bitmap?, override val previous: Tab) : Screen

    data class Details(override val previous: Result) : Screen
}

enum class Tab : Screen { START, HISTORY, CLINIC, MODEL }

/** What a dialog says. */
sealed interface Notice {
    data class Failed(val problem: Problem) : Notice

    /** @property leftOut The cases whose records could not be read. */
    data class Exported(val cases: Int, val leftOut: Int) : Notice

    data class OlderModel(val rollback: Rollback) : Notice
}

sealed interface ModelState {
    val isImported: Boolean get() = false

    data object Opening : ModelState

    data class Ready(val model: Model, override val isImported: Boolean) : ModelState

    data class Unusable(val problem: Problem, override val isImported: Boolean) : ModelState
}

enum class CameraAccess { OFFERED, REFUSED, ABSENT }

enum class Task(@param:StringRes val label: Int) {
    CAPTURE(R.string.busy_capture),
    PHOTO(R.string.busy_photo),
    SCREENING(R.string.busy_screening),
    MODEL(R.string.busy_model),
    EXPORT(R.string.busy_export),
    STORAGE(R.string.busy_storage),
}
