package org.dermscreen.app.ui

import androidx.compose.foundation.layout.Arrangement
import androidx.compose.foundation.layout.Column
import androidx.compose.foundation.layout.FlowRow
import androidx.compose.foundation.layout.Row
import androidx.compose.foundation.layout.fillMaxWidth
import androidx.compose.foundation.layout.padding
import androidx.compose.foundation.layout.size
import androidx.compose.material3.FilterChip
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
import org.dermscreen.app.AppState
import org.dermscreen.app.R
import org.dermscreen.app.Screen
import org.dermscreen.app.history.Advice
import org.dermscreen.app.history.Case
import org.dermscreen.app.history.Finding
import org.dermscreen.app.history.LikelyClass
import org.dermscreen.app.history.Screening

/** The next step for the whole case comes first, and under it the evidence of one photo at a time. */
@Composable
fun ResultScreen(result: Screen.Result, state: AppState, actions: Actions) {
    val (case, shown, photo) = result
    val advice = case.advice
    val needsRetake = advice.finding == Finding.RETAKE
    Page(
        title = R.string.result_title,
        onBack = actions.back,
        action = { DeleteButton(R.string.delete_case, R.string.delete_case_question) { actions.delete(result) } },
    ) {
        ScrollingColumn {
            if (advice.isSynthetic) SyntheticWarning()
            NextStep(advice)
            if (needsRetake) {
                PhotoButtons(R.string.take_another, R.string.pick_another, state, actions)
                Caption(stringResource(R.string.retake_caption))
            }
            CaseDetails(case) { actions.show(Screen.Details(result)) }
            if (case.screenings.size > 1) PhotoChooser(case, shown) { actions.showPhoto(result, it) }
            val isExplainedAbove = needsRetake && shown == case.deciding
            if (shown.reasons.isNotEmpty() && !isExplainedAbove) Reasons(shown)
            if (photo == null) Caption(stringResource(R.string.photo_lost)) else ScreenedPhoto(photo, shown)
            if (shown.classes.isNotEmpty()) {
                Panel(stringResource(R.string.classes_title)) { shown.classes.forEach { ClassRow(it) } }
            }
            WideButton(R.string.share_referral, Icons.Share, { actions.share(case) }, primary = advice.needsReferral)
            Caption(stringResource(R.string.share_caption))
            if (case.acceptsPhoto && !needsRetake) {
                PhotoButtons(R.string.take_another, R.string.pick_another, state, actions, isNextStep = false)
                Caption(stringResource(R.string.another_caption))
            }
            Caption(shown.provenance(LocalResources.current))
        }
    }
}

@Composable
private fun PhotoChooser(case: Case, shown: Screening, onChoose: (Screening) -> Unit) {
    Column {
        Caption(stringResource(R.string.photos_caption))
        FlowRow(horizontalArrangement = Arrangement.spacedBy(8.dp)) {
            case.screenings.forEachIndexed { index, screening ->
                val label = stringResource(R.string.photo_chip, index + 1, stringResource(screening.photoNote))
                FilterChip(selected = screening == shown, onClick = { onChoose(screening) }, label = { Text(label) })
            }
        }
    }
}

@Composable
private fun Reasons(screening: Screening) {
    Panel(stringResource(if (screening.retakeReason == null) R.string.reasons_title else R.string.unusable_title)) {
        screening.shownReasons.forEach { Bullet(stringResource(it.explanation)) }
    }
}

@Composable
private fun CaseDetails(case: Case, onEdit: () -> Unit) {
    Panel(stringResource(R.string.case_code, case.code)) {
        Caption(stringResource(R.string.code_caption))
        case.patient?.let { Text(stringResource(R.string.patient_is, it)) }
        case.bodySite?.let { Text(stringResource(R.string.body_site_is, stringResource(it.title))) }
        WideButton(R.string.details_title, Icons.Edit, onEdit, primary = false)
    }
}

@Composable
private fun NextStep(advice: Advice) {
    val signal = advice.signal()
    Surface(Modifier.fillMaxWidth(), MaterialTheme.shapes.large, signal.fill, signal.ink) {
        Column(Modifier.padding(16.dp), verticalArrangement = Arrangement.spacedBy(8.dp)) {
            Row(horizontalArrangement = Arrangement.spacedBy(12.dp), verticalAlignment = Alignment.CenterVertically) {
                Icon(signal.icon, contentDescription = null, Modifier.size(36.dp))
                Text(
                    text = stringResource(advice.finding.title),
                    modifier = Modifier.semantics { heading() },
                    style = MaterialTheme.typography.headlineSmall,
                    fontWeight = FontWeight.Bold,
                )
            }
            Text(advice.text(LocalResources.current))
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
