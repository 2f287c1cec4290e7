package org.dermscreen.app.ui

import androidx.compose.foundation.layout.fillMaxSize
import androidx.compose.material3.Text
import androidx.compose.runtime.Composable
import androidx.compose.ui.Modifier
import androidx.compose.ui.res.stringResource
import androidx.compose.ui.semantics.contentDescription
import androidx.compose.ui.semantics.semantics
import org.dermscreen.app.R

@Composable
fun CameraScreen(viewfinder: @Composable (Modifier) -> Unit, onCapture: () -> Unit, onBack: () -> Unit) {
    val description = stringResource(R.string.viewfinder)
    val described = Modifier.fillMaxSize().semantics { contentDescription = description }
    Page(R.string.camera_title, onBack) {
        PictureWithControls(picture = { viewfinder(described) }) {
            Text(stringResource(R.string.camera_hint))
            WideButton(R.string.capture, Icons.Camera, onCapture)
        }
    }
}
