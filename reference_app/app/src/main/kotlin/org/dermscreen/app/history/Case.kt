package org.dermscreen.app.history

import kotlinx.serialization.Serializable
import org.dermscreen.sdk.Decision
import org.dermscreen.sdk.LesionResult
import org.dermscreen.sdk.Reason
import org.dermscreen.sdk.Risk
import java.util.UUID

private const val MAX_PHOTOS_PER_CASE = 10

/** Usable photos' findings, from the one that least calls for a specialist to the one that most does. */
private val BY_SERIOUSNESS = listOf(
    Finding.NO_CONCERN,
    Finding.UNCERTAIN,
    Finding.UNKNOWN_RISK,
    Finding.PRECANCEROUS,
    Finding.UNCERTAIN_MALIGNANT,
    Finding.MALIGNANT,
)

/**
 * One lesion, with every photo that was screened of it, oldest first.
 * A photo can be added but never removed, so that no case is cleared by dropping the photo that referred it.
 *
 * @property revision Rises with each change, so that a reader of two exports knows the later copy.
 * @property clinic The phone's, when the case was opened.
 * @property patient The clinic's own reference.
 */
@Serializable
data class Case(
    val screenings: List<Screening>,
    val clinic: Clinic,
    val id: String = UUID.randomUUID().toString(),
    val code: String = caseCode(UUID.fromString(id)),
    val revision: Int = 1,
    val patient: String? = null,
    val bodySite: BodySite? = null,
) {
    init {
        require(screenings.isNotEmpty()) { "A case needs a photo" }
    }

    val lesion: LesionResult get() = LesionResult.of(screenings)

    /** The photo that stands for the case: the most serious, and of several retakes the last. */
    val deciding: Screening
        get() = screenings.filter { it.kind != Decision.Kind.RETAKE }
            .maxWithOrNull(compareBy({ BY_SERIOUSNESS.indexOf(it.finding) }, { it.concern })) ?: screenings.last()

    val advice: Advice
        get() {
            val worst = deciding.finding
            val isMalignant = worst.risk == Risk.MALIGNANT
            val finding = when {
                lesion.decision != Decision.Kind.REFER -> worst
                worst == Finding.RETAKE -> Finding.NO_USABLE_PHOTO
                isMalignant -> Finding.UNCERTAIN_MALIGNANT
                else -> Finding.UNCERTAIN
            }
            return Advice(
                finding = finding,
                isUrgent = lesion.isUrgent || isMalignant,
                isSynthetic = screenings.any { it.model.synthetic },
                retakeReason = deciding.retakeReason.takeIf { finding == Finding.RETAKE },
            )
        }

    /** Once its retakes have failed a case stays referred, or trying on and on would clear it. */
    val acceptsPhoto: Boolean
        get() = screenings.size < MAX_PHOTOS_PER_CASE && advice.finding != Finding.NO_USABLE_PHOTO

    val row: CaseRow get() = CaseRow(id, code, patient, screenings.first().epochMillis, advice, deciding.file)

    fun withPhoto(screening: Screening) = copy(screenings = screenings + screening, revision = revision + 1)

    fun withDetails(patient: String, bodySite: BodySite?) =
        copy(patient = patient.toField(), bodySite = bodySite, revision = revision + 1)
}

/**
 * What the health worker is told about a case.
 *
 * @property retakeReason What to put right, if the next step is another photo.
 */
data class Advice(
    val finding: Finding,
    val isUrgent: Boolean,
    val isSynthetic: Boolean,
    val retakeReason: Reason? = null,
) {
    val needsReferral: Boolean get() = finding != Finding.NO_CONCERN && finding != Finding.RETAKE
}

/** What the list shows of a case. Thousands of these fit in memory, where whole cases would not. */
data class CaseRow(
    val id: String,
    val code: String,
    val patient: String?,
    val epochMillis: Long,
    val advice: Advice,
    val photoFile: String,
) {
    fun matches(query: String): Boolean =
        codeSymbols(query) in codeSymbols(code) || patient?.contains(query.trim(), ignoreCase = true) == true
}

enum class BodySite {
    SCALP,
    FACE,
    EAR,
    NECK,
    CHEST,
    ABDOMEN,
    BACK,
    UPPER_EXTREMITY,
    HAND,
    LOWER_EXTREMITY,
    FOOT,
    GENITAL,
}
