package org.dermscreen.app.ui

import android.content.res.Resources
import org.dermscreen.app.R
import org.dermscreen.app.history.LikelyClass
import org.dermscreen.app.history.Outcome
import org.dermscreen.app.history.Screening
import org.dermscreen.sdk.Reason
import org.dermscreen.sdk.Risk
import java.text.DateFormat
import java.util.Date
import kotlin.math.roundToInt

// The screens and the shared summary both take their words from here, so they can't disagree.

val Outcome.title: Int
    get() = when (this) {
        Outcome.NO_CONCERN -> R.string.no_concern_title
        Outcome.MALIGNANT, Outcome.PRECANCEROUS, Outcome.UNKNOWN_RISK -> R.string.specialist_title
        Outcome.UNCERTAIN, Outcome.UNCERTAIN_MALIGNANT -> R.string.uncertain_title
        Outcome.RETAKE -> R.string.retake_title
    }

val Outcome.advice: Int
    get() = when (this) {
        Outcome.NO_CONCERN -> R.string.no_concern_advice
        Outcome.MALIGNANT -> R.string.specialist_malignant_advice
        Outcome.PRECANCEROUS -> R.string.specialist_precancerous_advice
        Outcome.UNKNOWN_RISK -> R.string.specialist_unknown_advice
        Outcome.UNCERTAIN -> R.string.uncertain_advice
        Outcome.UNCERTAIN_MALIGNANT -> R.string.uncertain_malignant_advice
        Outcome.RETAKE -> R.string.retake_advice
    }

val Reason.explanation: Int
    get() = when (this) {
        Reason.HIGH_ENTROPY -> R.string.reason_high_entropy
        Reason.SERIOUS_NOT_RULED_OUT -> R.string.reason_serious_not_ruled_out
        Reason.UNFAMILIAR_PICTURE -> R.string.reason_unfamiliar_picture
        Reason.NOT_DERMOSCOPY -> R.string.reason_not_dermoscopy
        Reason.BLUR -> R.string.reason_blur
        Reason.UNDER_EXPOSURE -> R.string.reason_under_exposure
        Reason.OVER_EXPOSURE -> R.string.reason_over_exposure
        Reason.BLANK -> R.string.reason_blank
        Reason.NON_FINITE -> R.string.reason_non_finite
        Reason.TOO_SMALL -> R.string.reason_too_small
    }

fun LikelyClass.riskNote(resources: Resources): String {
    val risk = resources.getString(
        when (label.risk) {
            Risk.BENIGN -> R.string.risk_benign
            Risk.PRECANCEROUS -> R.string.risk_precancerous
            Risk.MALIGNANT -> R.string.risk_malignant
            Risk.UNKNOWN -> R.string.risk_unknown
        },
    )
    return if (isOpenConcern) resources.getString(R.string.not_ruled_out, risk) else risk
}

/** Never 0% or 100%: rounding must not turn a probability into a promise. */
fun LikelyClass.percent(resources: Resources): String = when {
    probability < 0.01f -> resources.getString(R.string.percent_under_one)
    probability > 0.99f -> resources.getString(R.string.percent_over_ninety_nine)
    else -> resources.getString(R.string.percent, (probability * 100).roundToInt())
}

fun Screening.time(resources: Resources): String = DateFormat
    .getDateTimeInstance(DateFormat.MEDIUM, DateFormat.SHORT, resources.configuration.locales[0])
    .format(Date(epochMillis))

fun Screening.provenance(resources: Resources): String =
    resources.getString(R.string.screened_with, time(resources), model)
