package org.dermscreen.app.ui

import android.graphics.Bitmap
import org.dermscreen.app.Screen
import org.dermscreen.app.Tab
import org.dermscreen.app.history.Screening
import org.dermscreen.app.photo.Frame

/** What the screens can ask for. With the defaults, any state can be drawn without a view model. */
class Actions(
    val select: (Tab) -> Unit = {},
    val back: () -> Unit = {},
    val takePhoto: () -> Unit = {},
    val pickPhoto: () -> Unit = {},
    val openSettings: () -> Unit = {},
    val capture: () -> Unit = {},
    val adjustFrame: ((Frame) -> Frame) -> Unit = {},
    val screen: (Screen.Framing) -> Unit = {},
    val share: (Screen.Result) -> Unit = {},
    val delete: (Screen.Result) -> Unit = {},
    val open: (Screening) -> Unit = {},
    val thumbnail: suspend (Screening) -> Bitmap? = { null },
    val deleteHistory: () -> Unit = {},
    val importModel: () -> Unit = {},
    val useBuiltInModel: () -> Unit = {},
    val dismissProblem: () -> Unit = {},
)
