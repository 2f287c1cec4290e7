package org.dermscreen.app.ui

import androidx.annotation.StringRes
import androidx.compose.material3.AlertDialog
import androidx.compose.material3.Text
import androidx.compose.material3.TextButton
import androidx.compose.runtime.Composable
import androidx.compose.ui.platform.LocalResources
import androidx.compose.ui.res.pluralStringResource
import androidx.compose.ui.res.stringResource
import org.dermscreen.app.Notice
import org.dermscreen.app.R
import org.dermscreen.app.model.Rollback

@Composable
fun NoticeDialog(notice: Notice, onRollBack: (Rollback) -> Unit, onDismiss: () -> Unit) {
    when (notice) {
        is Notice.Failed -> Message(R.string.problem_title, stringResource(notice.problem.message), onDismiss)

        is Notice.Exported -> {
            val text = pluralStringResource(R.plurals.exported_cases, notice.cases, notice.cases)
            if (notice.leftOut == 0) {
                Message(R.string.exported_title, text, onDismiss)
            } else {
                val warning = pluralStringResource(R.plurals.left_out_cases, notice.leftOut, notice.leftOut)
                Message(R.string.exported_in_part_title, "$warning\n\n$text", onDismiss)
            }
        }

        is Notice.OlderModel -> {
            val offered = notice.rollback.offered.title(LocalResources.current)
            val current = notice.rollback.current.title(LocalResources.current)
            Question(
                title = R.string.older_title,
                text = stringResource(R.string.older_body, offered, current),
                confirm = R.string.older_confirm,
                onConfirm = { onRollBack(notice.rollback) },
                onDismiss = onDismiss,
            )
        }
    }
}

@Composable
private fun Message(@StringRes title: Int, text: String, onDismiss: () -> Unit) {
    AlertDialog(
        onDismissRequest = onDismiss,
        title = { Text(stringResource(title)) },
        text = { DialogText(text) },
        confirmButton = { TextButton(onDismiss) { Text(stringResource(R.string.close)) } },
    )
}
