package org.dermscreen.app.ui

import android.graphics.Bitmap
import org.dermscreen.app.Screen
import org.dermscreen.app.history.BodySite
import org.dermscreen.app.history.Case
import org.dermscreen.app.history.CaseRow
import org.dermscreen.app.history.Screening
import org.dermscreen.app.model.Rollback
import org.dermscreen.app.photo.Frame

/** What the screens can ask for. With the defaults, any state can be drawn without a view model. */
class Actions(
    val show: (Screen) -> Unit = {},
    val back: () -> Unit = {},
    val takePhoto: () -> Unit = {},
    val pickPhoto: () -> Unit = {},
    val openSettings: () -> Unit = {},
    val capture: () -> Unit = {},
    val adjustFrame: ((Frame) -> Frame) -> Unit = {},
    val screen: (Screen.Framing) -> Unit = {},
    val showPhoto: (Screen.Result, Screening) -> Unit = { _, _ -> },
    val saveDetails: (Screen.Result, patient: String, BodySite?) -> Unit = { _, _, _ -> },
    val share: (Case) -> Unit = {},
    val delete: (Screen.Result) -> Unit = {},
    val open: (CaseRow) -> Unit = {},
    val thumbnail: suspend (CaseRow) -> Bitmap? = { null },
    val export: (clinic: String) -> Unit = {},
    val deleteHistory: () -> Unit = {},
    val saveClinic: (name: String, healthWorker: String) -> Unit = { _, _ -> },
    val importModel: () -> Unit = {},
    val useBuiltInModel: () -> Unit = {},
    val rollBack: (Rollback) -> Unit = {},
    val dismissNotice: () -> Unit = {},
)
