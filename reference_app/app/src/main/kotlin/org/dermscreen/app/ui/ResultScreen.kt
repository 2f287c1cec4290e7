package org.dermscreen.app.ui

import android.graphics.Bitmap
import androidx.compose.foundation.layout.Arrangement
import androidx.compose.foundation.layout.Column
import androidx.compose.foundation.layout.Row
import androidx.compose.foundation.layout.fillMaxWidth
import androidx.compose.foundation.layout.padding
import androidx.compose.foundation.layout.size
import androidx.compose.material3.Icon
import androidx.compose.material3.LinearProgressIndicator
import androidx.compose.material3.MaterialTheme
import androidx.compose.material3.Surface
import androidx.compose.material3.Text
import androidx.compose.runtime.Composable
import androidx.compose.ui.Alignment
import androidx.compose.ui.Modifier
import androidx.compose.ui.platform.LocalResources
import androidx.compose.ui.res.stringResource
import androidx.compose.ui.semantics.clearAndSetSemantics
import androidx.compose.ui.semantics.heading
import androidx.compose.ui.semantics.semantics
import androidx.compose.ui.text.font.FontWeight
import androidx.compose.ui.unit.dp
import org.dermscreen.app.R
import org.dermscreen.app.history.LikelyClass
import org.dermscreen.app.history.Outcome
import org.dermscreen.app.history.Screening

/** The next step comes first, and the evidence under it. */
@Composable
fun ResultScreen(
    screening: Screening,
    photo: Bitmap,
    onNewPhoto: () -> Unit,
    onShare: () -> Unit,
    onDelete: () -> Unit,
    onBack: () -> Unit,
) {
    val needsReferral = screening.outcome != Outcome.NO_CONCERN && screening.outcome != Outcome.RETAKE
    Page(
        title = R.string.result_title,
        onBack = onBack,
        action = { DeleteButton(R.string.delete_screening, R.string.delete_screening_question, onDelete) },
    ) {
        ScrollingColumn {
            if (screening.isSynthetic) SyntheticWarning()
            NextStep(screening)
            if (screening.reasons.isNotEmpty()) {
                Panel(stringResource(R.string.reasons_title)) {
                    screening.reasons.forEach { Bullet(stringResource(it.explanation)) }
                }
            }
            if (screening.outcome == Outcome.RETAKE) WideButton(R.string.new_photo, Icons.Camera, onNewPhoto)
            HeatmapPhoto(photo, screening.heatmap)
            if (screening.classes.isNotEmpty()) {
                Panel(stringResource(R.string.classes_title)) { screening.classes.forEach { ClassRow(it) } }
            }
            WideButton(R.string.share_referral, Icons.Share, onShare, primary = needsReferral)
            Caption(stringResource(R.string.share_caption))
            Caption(screening.provenance(LocalResources.current))
        }
    }
}

@Composable
private fun NextStep(screening: Screening) {
    val signal = screening.signal()
    Surface(Modifier.fillMaxWidth(), MaterialTheme.shapes.large, signal.fill, signal.ink) {
        Column(Modifier.padding(16.dp), verticalArrangement = Arrangement.spacedBy(8.dp)) {
            Row(horizontalArrangement = Arrangement.spacedBy(12.dp), verticalAlignment = Alignment.CenterVertically) {
                Icon(signal.icon, contentDescription = null, Modifier.size(36.dp))
                Text(
                    text = stringResource(screening.outcome.title),
                    modifier = Modifier.semantics { heading() },
                    style = MaterialTheme.typography.headlineSmall,
                    fontWeight = FontWeight.Bold,
                )
            }
            Text(stringResource(screening.outcome.advice))
        }
    }
}

@Composable
private fun ClassRow(likely: LikelyClass) {
    val resources = LocalResources.current
    Column(Modifier.padding(vertical = 4.dp).semantics(mergeDescendants = true) {}) {
        Row(horizontalArrangement = Arrangement.spacedBy(12.dp)) {
            Text(likely.label.name, Modifier.weight(1f))
            Text(likely.percent(resources), fontWeight = FontWeight.Bold)
        }
        Caption(likely.riskNote(resources))
        LinearProgressIndicator(
            progress = { likely.probability },
            modifier = Modifier.padding(top = 6.dp).fillMaxWidth().clearAndSetSemantics {},
            gapSize = 0.dp,
            drawStopIndicator = {},
        )
    }
}
