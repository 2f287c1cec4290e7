package org.dermscreen.app

import android.Manifest
import android.content.Intent
import android.net.Uri
import android.os.Bundle
import android.provider.Settings
import android.view.WindowManager
import androidx.activity.ComponentActivity
import androidx.activity.compose.setContent
import androidx.activity.enableEdgeToEdge
import androidx.activity.result.PickVisualMediaRequest
import androidx.activity.result.contract.ActivityResultContracts.CreateDocument
import androidx.activity.result.contract.ActivityResultContracts.OpenDocument
import androidx.activity.result.contract.ActivityResultContracts.PickVisualMedia
import androidx.activity.result.contract.ActivityResultContracts.RequestPermission
import androidx.activity.viewModels
import androidx.compose.runtime.LaunchedEffect
import androidx.compose.runtime.getValue
import androidx.lifecycle.compose.collectAsStateWithLifecycle
import androidx.lifecycle.createSavedStateHandle
import androidx.lifecycle.viewmodel.initializer
import androidx.lifecycle.viewmodel.viewModelFactory
import org.dermscreen.app.history.exportFileName
import org.dermscreen.app.ui.Actions
import org.dermscreen.app.ui.DermscreenApp
import org.dermscreen.app.ui.shareIntent

/** Connects the screens to the view model, and both to Android's pickers, permission dialog and share sheet. */
class MainActivity : ComponentActivity() {
    private val app get() = application as DermscreenApplication
    private val viewModel: AppViewModel by viewModels {
        viewModelFactory { initializer { AppViewModel(app, createSavedStateHandle()) } }
    }

    private val cameraPermission = registerForActivityResult(RequestPermission()) { viewModel.onCameraPermission(it) }
    private val photoPicker = registerForActivityResult(PickVisualMedia()) { it?.let(viewModel::openPhoto) }
    private val bundlePicker = registerForActivityResult(OpenDocument()) { it?.let(viewModel::changeModel) }
    private val exportPicker =
        registerForActivityResult(CreateDocument("application/zip")) { it?.let(viewModel::export) }

    override fun onCreate(savedInstanceState: Bundle?) {
        super.onCreate(savedInstanceState)
        enableEdgeToEdge()
        // Or the app switcher would keep the last patient's photo, and a screenshot would put it in the gallery.
        window.addFlags(WindowManager.LayoutParams.FLAG_SECURE)
        val actions = actions()
        setContent {
            val state by viewModel.state.collectAsStateWithLifecycle()
            DermscreenApp(state, actions, app.camera)
            state.referral?.let { referral ->
                LaunchedEffect(referral) {
                    startActivity(referral.shareIntent(resources))
                    viewModel.onReferralShared()
                }
            }
        }
    }

    private fun actions() = Actions(
        show = viewModel::show,
        back = viewModel::back,
        takePhoto = {
            viewModel.rememberCase()
            cameraPermission.launch(Manifest.permission.CAMERA)
        },
        pickPhoto = {
            viewModel.rememberCase()
            photoPicker.launch(PickVisualMediaRequest(PickVisualMedia.ImageOnly))
        },
        openSettings = {
            val thisApp = Uri.fromParts("package", packageName, null)
            startActivity(Intent(Settings.ACTION_APPLICATION_DETAILS_SETTINGS, thisApp))
        },
        capture = viewModel::capture,
        adjustFrame = viewModel::adjustFrame,
        screen = viewModel::screen,
        showPhoto = viewModel::showPhoto,
        saveDetails = viewModel::saveDetails,
        share = viewModel::share,
        delete = viewModel::delete,
        open = viewModel::open,
        thumbnail = viewModel::thumbnail,
        export = { clinic -> exportPicker.launch(exportFileName(clinic, app.now())) },
        deleteHistory = viewModel::deleteHistory,
        saveClinic = viewModel::saveClinic,
        // A bundle has no registered media type.
        importModel = { bundlePicker.launch(arrayOf("*/*")) },
        useBuiltInModel = { viewModel.changeModel(source = null) },
        rollBack = { viewModel.changeModel(it.source, allowOlder = true) },
        dismissNotice = viewModel::dismissNotice,
    )
}
