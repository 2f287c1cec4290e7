package org.dermscreen.app.ui

import android.graphics.Bitmap
import androidx.compose.foundation.Image
import androidx.compose.foundation.layout.Arrangement
import androidx.compose.foundation.layout.Column
import androidx.compose.foundation.layout.PaddingValues
import androidx.compose.foundation.layout.Row
import androidx.compose.foundation.layout.fillMaxWidth
import androidx.compose.foundation.layout.padding
import androidx.compose.foundation.layout.size
import androidx.compose.foundation.lazy.LazyColumn
import androidx.compose.foundation.lazy.items
import androidx.compose.material3.Icon
import androidx.compose.material3.MaterialTheme
import androidx.compose.material3.Surface
import androidx.compose.material3.Text
import androidx.compose.runtime.Composable
import androidx.compose.runtime.getValue
import androidx.compose.runtime.produceState
import androidx.compose.ui.Alignment
import androidx.compose.ui.Modifier
import androidx.compose.ui.graphics.asImageBitmap
import androidx.compose.ui.layout.ContentScale
import androidx.compose.ui.platform.LocalResources
import androidx.compose.ui.res.stringResource
import androidx.compose.ui.unit.dp
import org.dermscreen.app.R
import org.dermscreen.app.history.Screening

@Composable
fun HistoryScreen(
    history: List<Screening>,
    thumbnail: suspend (Screening) -> Bitmap?,
    onOpen: (Screening) -> Unit,
    onDeleteAll: () -> Unit,
) {
    Page(
        title = R.string.history_title,
        action = {
            if (history.isNotEmpty()) {
                DeleteButton(R.string.delete_history, R.string.delete_history_question, onDeleteAll)
            }
        },
    ) {
        LazyColumn(
            modifier = Modifier.readableWidth(),
            contentPadding = PaddingValues(horizontal = 16.dp, vertical = 8.dp),
            verticalArrangement = Arrangement.spacedBy(8.dp),
        ) {
            item {
                if (history.isEmpty()) {
                    Panel(stringResource(R.string.history_empty_title), Icons.Clock) {
                        Text(stringResource(R.string.history_empty_body))
                    }
                } else {
                    Caption(stringResource(R.string.history_privacy))
                }
            }
            items(history, key = { it.id }) { screening ->
                val photo by produceState<Bitmap?>(null) { value = thumbnail(screening) }
                HistoryRow(screening, photo, onClick = { onOpen(screening) })
            }
        }
    }
}

@Composable
private fun HistoryRow(screening: Screening, photo: Bitmap?, onClick: () -> Unit) {
    val signal = screening.signal()
    Surface(
        onClick = onClick,
        modifier = Modifier.fillMaxWidth(),
        shape = MaterialTheme.shapes.large,
        color = MaterialTheme.colorScheme.surfaceContainer,
    ) {
        Row(Modifier.padding(12.dp), Arrangement.spacedBy(12.dp), Alignment.CenterVertically) {
            Surface(Modifier.size(64.dp), MaterialTheme.shapes.medium, MaterialTheme.colorScheme.outlineVariant) {
                if (photo != null) Image(photo.asImageBitmap(), null, contentScale = ContentScale.Crop)
            }
            Column(Modifier.weight(1f)) {
                if (screening.isSynthetic) {
                    Text(stringResource(R.string.synthetic_title), style = MaterialTheme.typography.labelLarge)
                }
                Text(stringResource(screening.outcome.title), style = MaterialTheme.typography.titleMedium)
                Caption(screening.time(LocalResources.current))
            }
            Surface(shape = MaterialTheme.shapes.medium, color = signal.fill, contentColor = signal.ink) {
                Icon(signal.icon, contentDescription = null, Modifier.padding(6.dp))
            }
        }
    }
}
