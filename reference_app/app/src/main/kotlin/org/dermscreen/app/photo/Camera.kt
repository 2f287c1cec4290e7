package org.dermscreen.app.photo

import android.annotation.SuppressLint
import android.content.Context
import android.content.pm.PackageManager
import androidx.camera.core.ImageCapture
import androidx.camera.core.ImageCapture.OutputFileOptions
import androidx.camera.core.ImageCapture.OutputFileResults
import androidx.camera.core.ImageCaptureException
import androidx.camera.view.CameraController
import androidx.camera.view.LifecycleCameraController
import androidx.camera.view.PreviewView
import androidx.compose.runtime.Composable
import androidx.compose.runtime.DisposableEffect
import androidx.compose.runtime.remember
import androidx.compose.ui.Modifier
import androidx.compose.ui.viewinterop.AndroidView
import androidx.lifecycle.compose.LocalLifecycleOwner
import java.io.File
import kotlin.coroutines.resume
import kotlin.coroutines.suspendCoroutine

/** The one part of the app that needs a phone's hardware. */
interface Camera {
    val isPresent: Boolean

    @Composable
    fun Viewfinder(modifier: Modifier)

    /** Saves what the viewfinder shows as a JPEG, and says whether that worked. Call it on the main thread. */
    suspend fun capture(file: File): Boolean
}

/** The back camera through CameraX, whose controller brings tap to focus, pinch to zoom and the photo's rotation. */
class BackCamera(private val context: Context) : Camera {
    private var active: CameraController? = null

    @SuppressLint("UnsupportedChromeOsCameraSystemFeature") // A dermatoscope clips on to the back camera only.
    override val isPresent = context.packageManager.hasSystemFeature(PackageManager.FEATURE_CAMERA)

    @Composable
    override fun Viewfinder(modifier: Modifier) {
        val lifecycleOwner = LocalLifecycleOwner.current
        val camera =
            remember {
                LifecycleCameraController(context).apply {
                    setEnabledUseCases(CameraController.IMAGE_CAPTURE)
                    imageCaptureMode = ImageCapture.CAPTURE_MODE_MAXIMIZE_QUALITY
                }
            }
        DisposableEffect(lifecycleOwner) {
            camera.bindToLifecycle(lifecycleOwner)
            active = camera
            onDispose {
                active = null
                camera.unbind()
            }
        }
        AndroidView(
            factory = {
                PreviewView(it).apply {
                    // The default fills the view, and then crops the photo to match.
                    scaleType = PreviewView.ScaleType.FIT_CENTER
                    controller = camera
                }
            },
            modifier = modifier,
        )
    }

    override suspend fun capture(file: File): Boolean {
        val camera = active ?: return false
        return suspendCoroutine { continuation ->
            val callback = object : ImageCapture.OnImageSavedCallback {
                override fun onImageSaved(outputFileResults: OutputFileResults) = continuation.resume(true)

                override fun onError(exception: ImageCaptureException) = continuation.resume(false)
            }
            try {
                camera.takePicture(OutputFileOptions.Builder(file).build(), context.mainExecutor, callback)
            } catch (_: IllegalStateException) {
                // The camera has not started yet, or could not.
                continuation.resume(false)
            }
        }
    }
}
