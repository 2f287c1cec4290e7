package org.dermscreen.app.ui

import android.graphics.Bitmap
import androidx.compose.foundation.Image
import androidx.compose.foundation.layout.Box
import androidx.compose.foundation.layout.Column
import androidx.compose.foundation.layout.aspectRatio
import androidx.compose.foundation.layout.fillMaxWidth
import androidx.compose.foundation.layout.heightIn
import androidx.compose.material3.MaterialTheme
import androidx.compose.runtime.Composable
import androidx.compose.runtime.getValue
import androidx.compose.runtime.mutableStateOf
import androidx.compose.runtime.remember
import androidx.compose.runtime.saveable.rememberSaveable
import androidx.compose.runtime.setValue
import androidx.compose.ui.Alignment
import androidx.compose.ui.Modifier
import androidx.compose.ui.draw.clip
import androidx.compose.ui.graphics.Color
import androidx.compose.ui.graphics.ImageBitmap
import androidx.compose.ui.graphics.asImageBitmap
import androidx.compose.ui.graphics.toArgb
import androidx.compose.ui.layout.ContentScale
import androidx.compose.ui.res.stringResource
import androidx.compose.ui.unit.dp
import org.dermscreen.app.R

// One colour that no skin has, stronger where the value is higher, so reading it takes no telling of hues apart.
private val Glow = Color(0xFF00E5FF)
private const val STRONGEST_GLOW = 0.7f

/** The screened photo, under its [heatmap] if it has one. */
@Composable
fun HeatmapPhoto(photo: Bitmap, heatmap: List<List<Float>>) {
    var isWanted by rememberSaveable { mutableStateOf(true) }
    val isShown = isWanted && heatmap.isNotEmpty()
    val description = stringResource(if (isShown) R.string.result_picture_with_heatmap else R.string.result_picture)
    Column(Modifier.fillMaxWidth(), horizontalAlignment = Alignment.CenterHorizontally) {
        val shape = photo.width.toFloat() / photo.height
        Box(Modifier.heightIn(max = 300.dp).aspectRatio(shape).clip(MaterialTheme.shapes.large)) {
            Image(photo.asImageBitmap(), description, Modifier.matchParentSize())
            if (isShown) {
                val overlay = remember(heatmap) { colour(heatmap) }
                Image(overlay, null, Modifier.matchParentSize(), contentScale = ContentScale.FillBounds)
            }
        }
        if (heatmap.isNotEmpty()) {
            SwitchRow(R.string.heatmap_switch, isWanted) { isWanted = it }
            Box(Modifier.fillMaxWidth()) { Caption(stringResource(R.string.heatmap_caption)) }
        }
    }
}

private fun colour(heatmap: List<List<Float>>): ImageBitmap {
    val pixels = heatmap.flatten().map { Glow.copy(alpha = it * STRONGEST_GLOW).toArgb() }.toIntArray()
    return Bitmap.createBitmap(pixels, heatmap.first().size, heatmap.size, Bitmap.Config.ARGB_8888).asImageBitmap()
}
