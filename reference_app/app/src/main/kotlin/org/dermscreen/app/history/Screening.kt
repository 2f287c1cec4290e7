package org.dermscreen.app.history

import kotlinx.serialization.Serializable
import org.dermscreen.sdk.BundleInfo
import org.dermscreen.sdk.Decision
import org.dermscreen.sdk.Label
import org.dermscreen.sdk.Reason
import org.dermscreen.sdk.Risk
import org.dermscreen.sdk.ScreeningResult
import java.util.UUID

private const val CLASSES_ALWAYS_SHOWN = 3

/**
 * A result as the health worker sees it. It names its own classes, so it still reads the same after a change of model.
 *
 * @property classes Most likely first. Empty on a retake, like [heatmap]: an unusable photo suggests no diagnosis.
 * @property heatmap Rows of values from 0 to 1, over the whole framed photo.
 */
@Serializable
data class Screening(
    val id: String,
    val epochMillis: Long,
    val model: String,
    val isSynthetic: Boolean,
    val outcome: Outcome,
    val reasons: List<Reason>,
    val classes: List<LikelyClass>,
    val heatmap: List<List<Float>>,
)

/** @property isOpenConcern Not the top class, and neither benign nor ruled out. */
@Serializable
data class LikelyClass(val label: Label, val probability: Float, val isOpenConcern: Boolean)

/** The decision and the top class's risk together: neither alone says whether the news is good. */
enum class Outcome { NO_CONCERN, MALIGNANT, PRECANCEROUS, UNKNOWN_RISK, UNCERTAIN, UNCERTAIN_MALIGNANT, RETAKE }

fun ScreeningResult.toScreening(bundle: BundleInfo, epochMillis: Long): Screening {
    val isJudged = decision !is Decision.Retake && Reason.NON_FINITE !in reasons
    return Screening(
        id = UUID.randomUUID().toString(),
        epochMillis = epochMillis,
        model = model,
        isSynthetic = bundle.isSynthetic,
        outcome = decision.toOutcome(),
        reasons = reasons,
        classes = if (isJudged) likelyClasses(bundle.labels) else emptyList(),
        heatmap = if (isJudged) heatmap.values.chunked(heatmap.width) else emptyList(),
    )
}

private fun Decision.toOutcome(): Outcome = when (this) {
    is Decision.Accept -> when (label.risk) {
        Risk.BENIGN -> Outcome.NO_CONCERN
        Risk.PRECANCEROUS -> Outcome.PRECANCEROUS
        Risk.MALIGNANT -> Outcome.MALIGNANT
        Risk.UNKNOWN -> Outcome.UNKNOWN_RISK
    }

    is Decision.Refer -> if (label.risk == Risk.MALIGNANT) Outcome.UNCERTAIN_MALIGNANT else Outcome.UNCERTAIN

    is Decision.Retake -> Outcome.RETAKE
}

/** The top few, and however many more the model could not rule out. */
private fun ScreeningResult.likelyClasses(labels: List<Label>): List<LikelyClass> = labels
    .map {
        val isOpenConcern = it != label && it.risk != Risk.BENIGN && it.label in predictionSet
        LikelyClass(it, probabilities.getValue(it.label), isOpenConcern)
    }
    .sortedByDescending { it.probability }
    .filterIndexed { rank, likely -> rank < CLASSES_ALWAYS_SHOWN || likely.label.label in predictionSet }
