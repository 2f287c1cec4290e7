package org.dermscreen.app.ui

import android.content.res.Resources
import org.dermscreen.app.R
import org.dermscreen.app.history.Advice
import org.dermscreen.app.history.BodySite
import org.dermscreen.app.history.Finding
import org.dermscreen.app.history.LikelyClass
import org.dermscreen.app.history.Screening
import org.dermscreen.sdk.BundleInfo
import org.dermscreen.sdk.Decision
import org.dermscreen.sdk.Reason
import org.dermscreen.sdk.Risk
import java.text.DateFormat
import java.util.Date
import kotlin.math.roundToInt

// The screens and the shared summary both take their words from here, so they can't disagree.

val Finding.title: Int
    get() = when (this) {
        Finding.NO_CONCERN -> R.string.no_concern_title
        Finding.MALIGNANT, Finding.PRECANCEROUS, Finding.UNKNOWN_RISK -> R.string.specialist_title
        Finding.UNCERTAIN, Finding.UNCERTAIN_MALIGNANT, Finding.NO_USABLE_PHOTO -> R.string.uncertain_title
        Finding.RETAKE -> R.string.retake_title
    }

fun Advice.text(resources: Resources): String {
    val explanation = resources.getString(
        when (finding) {
            Finding.NO_CONCERN -> R.string.no_concern_advice
            Finding.MALIGNANT -> R.string.specialist_malignant_advice
            Finding.PRECANCEROUS -> R.string.specialist_precancerous_advice
            Finding.UNKNOWN_RISK -> R.string.specialist_unknown_advice
            Finding.UNCERTAIN -> R.string.uncertain_advice
            Finding.UNCERTAIN_MALIGNANT -> R.string.uncertain_malignant_advice
            Finding.RETAKE -> retakeReason?.explanation ?: R.string.retake_caption
            Finding.NO_USABLE_PHOTO -> R.string.no_usable_photo_advice
        },
    )
    if (!needsReferral) return explanation
    return resources.getString(if (isUrgent) R.string.refer_urgently else R.string.refer, explanation)
}

/** A word for one photo among several. It is never the case's good news, which another photo may rule out. */
val Screening.photoNote: Int
    get() = when (kind) {
        Decision.Kind.ACCEPT -> if (isCleared) R.string.photo_benign else R.string.photo_serious
        Decision.Kind.REFER -> R.string.photo_uncertain
        Decision.Kind.RETAKE -> R.string.photo_unusable
    }

val BodySite.title: Int
    get() = when (this) {
        BodySite.SCALP -> R.string.site_scalp
        BodySite.FACE -> R.string.site_face
        BodySite.EAR -> R.string.site_ear
        BodySite.NECK -> R.string.site_neck
        BodySite.CHEST -> R.string.site_chest
        BodySite.ABDOMEN -> R.string.site_abdomen
        BodySite.BACK -> R.string.site_back
        BodySite.UPPER_EXTREMITY -> R.string.site_upper_extremity
        BodySite.HAND -> R.string.site_hand
        BodySite.LOWER_EXTREMITY -> R.string.site_lower_extremity
        BodySite.FOOT -> R.string.site_foot
        BodySite.GENITAL -> R.string.site_genital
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
        Reason.HAZE -> R.string.reason_haze
        Reason.WRONG_COLOUR -> R.string.reason_wrong_colour
        Reason.OBSTRUCTED -> R.string.reason_obstructed
        Reason.ARTEFACTS -> R.string.reason_artefacts
        Reason.LESION_CUT_OFF -> R.string.reason_lesion_cut_off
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

fun localTime(epochMillis: Long, resources: Resources): String = DateFormat
    .getDateTimeInstance(DateFormat.MEDIUM, DateFormat.SHORT, resources.configuration.locales[0])
    .format(Date(epochMillis))

fun Screening.provenance(resources: Resources): String =
    resources.getString(R.string.screened_with, localTime(epochMillis, resources), model.model)

fun BundleInfo.title(resources: Resources): String =
    listOfNotNull(name, created?.let { localTime(it.toEpochMilli(), resources) }, model).joinToString(" · ")
