package org.dermscreen.app

import android.graphics.Bitmap
import androidx.annotation.StringRes
import org.dermscreen.app.history.Referral
import org.dermscreen.app.history.Screening
import org.dermscreen.app.model.Model
import org.dermscreen.app.photo.Frame
import org.dermscreen.sdk.Photo
import org.dermscreen.sdk.PhotoPreview

/**
 * Everything that the app shows.
 *
 * @property task Work that the user is waiting for.
 * @property referral Waiting to be handed to Android's share sheet.
 */
data class AppState(
    val screen: Screen = Tab.START,
    val model: ModelState = ModelState.Opening,
    val camera: CameraAccess = CameraAccess.OFFERED,
    val history: List<Screening> = emptyList(),
    val task: Task? = null,
    val problem: Problem? = null,
    val referral: Referral? = null,
)

sealed interface Screen {
    data object Camera : Screen

    data class Framing(val photo: Photo, val preview: PhotoPreview, val frame: Frame) : Screen

    /** The [photo] is the framed part only. Going back leads to [openedFrom]. */
    data class Result(val screening: Screening, val photo: Bitmap, val openedFrom: Tab) : Screen
}

enum class Tab : Screen { START, HISTORY, MODEL }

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
    STORAGE(R.string.busy_storage),
}
