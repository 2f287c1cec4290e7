package org.dermscreen.app

import android.graphics.Bitmap
import androidx.compose.foundation.Image
import androidx.compose.runtime.Composable
import androidx.compose.ui.Modifier
import androidx.compose.ui.graphics.asImageBitmap
import org.dermscreen.app.photo.Camera
import java.io.File

/** The real app, but for its camera. */
class TestApplication : DermscreenApplication() {
    override val camera = FakeCamera()
}

/** Gives what a phone's camera would: a JPEG on its side, with a place in its EXIF data. Fails without a [scene]. */
class FakeCamera(var scene: Bitmap? = null) : Camera {
    override val isPresent = true

    @Composable
    override fun Viewfinder(modifier: Modifier) {
        scene?.let { Image(it.asImageBitmap(), contentDescription = null, modifier) }
    }

    override suspend fun capture(file: File): Boolean = scene?.saveAsCameraDoes(file) != null
}
