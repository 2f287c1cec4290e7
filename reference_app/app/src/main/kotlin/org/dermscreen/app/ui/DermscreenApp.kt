package org.dermscreen.app.ui

import androidx.activity.compose.BackHandler
import androidx.compose.foundation.layout.Arrangement
import androidx.compose.foundation.layout.Box
import androidx.compose.foundation.layout.Column
import androidx.compose.foundation.layout.WindowInsets
import androidx.compose.foundation.layout.fillMaxSize
import androidx.compose.foundation.layout.padding
import androidx.compose.foundation.layout.safeDrawing
import androidx.compose.foundation.layout.wrapContentSize
import androidx.compose.material3.AlertDialog
import androidx.compose.material3.CircularProgressIndicator
import androidx.compose.material3.Icon
import androidx.compose.material3.MaterialTheme
import androidx.compose.material3.NavigationBar
import androidx.compose.material3.NavigationBarItem
import androidx.compose.material3.Scaffold
import androidx.compose.material3.Surface
import androidx.compose.material3.Text
import androidx.compose.material3.TextButton
import androidx.compose.runtime.Composable
import androidx.compose.ui.Alignment
import androidx.compose.ui.Modifier
import androidx.compose.ui.graphics.Color
import androidx.compose.ui.res.stringResource
import androidx.compose.ui.semantics.clearAndSetSemantics
import androidx.compose.ui.semantics.paneTitle
import androidx.compose.ui.semantics.semantics
import androidx.compose.ui.text.style.TextAlign
import androidx.compose.ui.unit.dp
import org.dermscreen.app.AppState
import org.dermscreen.app.Problem
import org.dermscreen.app.R
import org.dermscreen.app.Screen
import org.dermscreen.app.Tab
import org.dermscreen.app.Task

/** The whole app, as a function of its [state]. */
@Composable
fun DermscreenApp(state: AppState, actions: Actions, viewfinder: @Composable (Modifier) -> Unit) {
    DermscreenTheme {
        BackHandler(enabled = state.screen != Tab.START, onBack = actions.back)
        Scaffold(
            // The screen stays under a task's cover, so that the camera keeps running. A screen reader must not see it.
            modifier = if (state.task == null) Modifier else Modifier.clearAndSetSemantics {},
            bottomBar = { if (state.screen is Tab) TabBar(state.screen, actions.select) },
            contentWindowInsets = WindowInsets.safeDrawing,
        ) { padding ->
            Box(Modifier.padding(padding)) { CurrentScreen(state, actions, viewfinder) }
        }
        state.task?.let { TaskCover(it) }
        state.problem?.let { ProblemDialog(it, actions.dismissProblem) }
    }
}

@Composable
private fun CurrentScreen(state: AppState, actions: Actions, viewfinder: @Composable (Modifier) -> Unit) {
    when (val screen = state.screen) {
        Tab.START -> StartScreen(state.model, state.camera, actions.takePhoto, actions.pickPhoto, actions.openSettings)

        Tab.HISTORY -> HistoryScreen(state.history, actions.thumbnail, actions.open, actions.deleteHistory)

        Tab.MODEL -> ModelScreen(state.model, actions.importModel, actions.useBuiltInModel)

        Screen.Camera -> CameraScreen(viewfinder, actions.capture, actions.back)

        is Screen.Framing -> FramingScreen(
            preview = screen.preview.bitmap,
            frame = screen.frame,
            onAdjust = actions.adjustFrame,
            onScreen = { actions.screen(screen) },
            onBack = actions.back,
        )

        is Screen.Result -> ResultScreen(
            screening = screen.screening,
            photo = screen.photo,
            onNewPhoto = { actions.select(Tab.START) },
            onShare = { actions.share(screen) },
            onDelete = { actions.delete(screen) },
            onBack = actions.back,
        )
    }
}

@Composable
private fun TabBar(selected: Tab, onSelect: (Tab) -> Unit) {
    NavigationBar {
        for (tab in Tab.entries) {
            val (label, icon) = when (tab) {
                Tab.START -> R.string.tab_start to Icons.Lens
                Tab.HISTORY -> R.string.tab_history to Icons.Clock
                Tab.MODEL -> R.string.tab_model to Icons.Document
            }
            NavigationBarItem(
                selected = tab == selected,
                onClick = { onSelect(tab) },
                icon = { Icon(icon, contentDescription = null) },
                label = { Text(stringResource(label)) },
            )
        }
    }
}

@Composable
private fun TaskCover(task: Task) {
    val label = stringResource(task.label)
    Surface(Modifier.fillMaxSize().semantics { paneTitle = label }, color = Color.Black.copy(alpha = 0.5f)) {
        Surface(Modifier.padding(32.dp).wrapContentSize(), MaterialTheme.shapes.extraLarge) {
            Column(Modifier.padding(24.dp), Arrangement.spacedBy(20.dp), Alignment.CenterHorizontally) {
                CircularProgressIndicator()
                Text(label, style = MaterialTheme.typography.titleMedium, textAlign = TextAlign.Center)
            }
        }
    }
}

@Composable
private fun ProblemDialog(problem: Problem, onDismiss: () -> Unit) {
    AlertDialog(
        onDismissRequest = onDismiss,
        title = { Text(stringResource(R.string.problem_title)) },
        text = { DialogText(problem.message) },
        confirmButton = { TextButton(onDismiss) { Text(stringResource(R.string.close)) } },
    )
}
