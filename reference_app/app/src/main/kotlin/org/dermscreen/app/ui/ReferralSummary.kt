package org.dermscreen.app.ui

import android.content.Intent
import android.content.res.Resources
import org.dermscreen.app.R
import org.dermscreen.app.history.Referral
import org.dermscreen.app.history.Screening

/** Android's share sheet, with the photo and the summary. The chosen app may read that one photo. */
fun Referral.shareIntent(resources: Resources): Intent {
    val send = Intent(Intent.ACTION_SEND)
        .setType("image/jpeg")
        .putExtra(Intent.EXTRA_SUBJECT, resources.getString(R.string.referral_subject))
        .putExtra(Intent.EXTRA_TEXT, screening.summary(resources))
        .putExtra(Intent.EXTRA_STREAM, photo)
        .addFlags(Intent.FLAG_GRANT_READ_URI_PERMISSION)
    return Intent.createChooser(send, null)
}

/** The result as plain text, for a reader who does not have the app. */
fun Screening.summary(resources: Resources): String {
    fun list(title: Int, items: List<String>) =
        if (items.isEmpty()) null else items.joinToString("", resources.getString(title)) { "\n• $it" }

    val likely = classes.map {
        resources.getString(R.string.referral_class, it.label.name, it.percent(resources), it.riskNote(resources))
    }
    return listOfNotNull(
        resources.getString(R.string.referral_subject),
        resources.getString(R.string.referral_synthetic).takeIf { isSynthetic },
        resources.getString(outcome.title) + "\n" + resources.getString(outcome.advice),
        list(R.string.reasons_title, reasons.map { resources.getString(it.explanation) }),
        list(R.string.classes_title, likely),
        provenance(resources) + "\n" + resources.getString(R.string.research_only),
    ).joinToString("\n\n")
}
