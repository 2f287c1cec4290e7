package org.dermscreen.app.ui

import androidx.compose.ui.graphics.Color
import androidx.compose.ui.graphics.SolidColor
import androidx.compose.ui.graphics.StrokeCap
import androidx.compose.ui.graphics.StrokeJoin
import androidx.compose.ui.graphics.vector.ImageVector
import androidx.compose.ui.graphics.vector.addPathNodes
import androidx.compose.ui.unit.dp

/** Line icons on a 24 by 24 grid. */
object Icons {
    private const val RING = "M3,12a9,9 0 1,0 18,0a9,9 0 1,0 -18,0"

    val Back = outline("M20,12H4M10,6l-6,6 6,6", mirrored = true)
    val Camera = outline("M3,7h4l2,-3h6l2,3h4v13H3zM8.5,13a3.5,3.5 0 1,0 7,0a3.5,3.5 0 1,0 -7,0")
    val Check = outline("${RING}M8,12.5l3,3 5,-6")
    val Clinic = outline("M4,21V9l8,-6 8,6v12zM12,10.5v6M9,13.5h6")
    val Clock = outline("${RING}M12,7v5l3.5,2")
    val Delete = outline("M4,7h16M9,7V4h6v3M6,7l1,13h10l1,-13M10,11v5M14,11v5")
    val Document = outline("M6,3h8l5,5v13H6zM14,3v5h5M9.5,13h6M9.5,17h6")
    val Edit = outline("M4,20l1,-5L16,4l4,4L9,19zM13.5,6.5l4,4")
    val Export = outline("M12,15V4M7.5,8.5L12,4l4.5,4.5M4,16v4h16v-4")
    val Flask = outline("M9,3h6M10,3v6L4.5,20h15L14,9V3M7.5,15h9")
    val Import = outline("M12,4v11M7.5,10.5L12,15l4.5,-4.5M4,16v4h16v-4")
    val Info = outline("${RING}M12,11v5.5M12,7.5v0.1")
    val Lens = outline("M3,10.5a7.5,7.5 0 1,0 15,0a7.5,7.5 0 1,0 -15,0M16,16l5,5")
    val Picture = outline("M3,4h18v16H3zM3,17l6,-6 5,5 2.5,-2.5L21,18M16,8.5v0.1")
    val Question = outline("M12,1.5L22.5,12 12,22.5 1.5,12zM9.7,10a2.3,2.3 0 1,1 3.4,2q-1.1,0.6 -1.1,1.5M12,16.7v0.1")
    val Repeat = outline("M20,12a8,8 0 1,1 -2.6,-5.9L20,8.5M20,3.5v5h-5")
    val Share = outline("M12,15V3M8,7l4,-4 4,4M8,11H5v10h14V11h-3")
    val Warning = outline("M12,3L22,20.5H2zM12,10v4.5M12,17.4v0.1")

    private fun outline(path: String, mirrored: Boolean = false): ImageVector = ImageVector
        .Builder("icon", 24.dp, 24.dp, viewportWidth = 24f, viewportHeight = 24f, autoMirror = mirrored)
        .addPath(
            pathData = addPathNodes(path),
            stroke = SolidColor(Color.Black),
            strokeLineWidth = 1.9f,
            strokeLineCap = StrokeCap.Round,
            strokeLineJoin = StrokeJoin.Round,
        ).build()
}
