package org.dermscreen.sdk

import kotlinx.serialization.json.JsonArray
import kotlinx.serialization.json.JsonObject
import kotlinx.serialization.json.JsonPrimitive
import kotlinx.serialization.json.buildJsonObject
import kotlinx.serialization.json.put

/**
 * The answer for one photo, with the names that the desktop's JSON uses.
 *
 * @property model A short hash of the weights and calibration that gave this answer.
 * @property probabilities Calibrated, by [Label.label], in the bundle's order. Never show them after a retake.
 * @property entropy In nats: the sum of [aleatoric] and [epistemic].
 * @property predictionSet The [Label.label]s that can't be ruled out.
 * @property concern The calibrated probability of any serious class. A graph of format 1 does not give it, so it is
 * then the sum of the serious labels' probabilities.
 * @property crop The part of the upright photo that was screened. The [heatmap] and [lesionMask] cover it.
 */
public data class ScreeningResult(
    val model: String,
    val decision: Decision,
    val probabilities: Map<String, Float>,
    val entropy: Float,
    val aleatoric: Float,
    val epistemic: Float,
    val predictionSet: List<String>,
    val heatmap: Heatmap,
    override val concern: Float,
    val crop: Crop,
    val lesionMask: LesionMask = LesionMask.NONE,
) : Answer {
    override val kind: Decision.Kind get() = decision.kind

    /** The top class, or null on a retake. */
    val label: Label?
        get() = when (decision) {
            is Decision.Accept -> decision.label
            is Decision.Refer -> decision.label
            is Decision.Retake -> null
        }

    /** The risk of the top class, or null on a retake. */
    override val risk: Risk? get() = label?.risk

    /** Why the photo was not accepted; empty if it was. */
    val reasons: List<Reason>
        get() = when (decision) {
            is Decision.Accept -> emptyList()
            is Decision.Refer -> decision.reasons
            is Decision.Retake -> decision.reasons
        }

    /** Returns the object that `toolkit predict --json` prints for a photo named [image]. */
    public fun toJson(image: String): String = buildJsonObject {
        put("image", image)
        put("decision", decision.code)
        put("model", model)
        put("reasons", JsonArray(reasons.map { JsonPrimitive(it.code) }))
        put("label", label?.label)
        put("risk", risk?.code)
        put("probabilities", JsonObject(probabilities.mapValues { jsonNumber(it.value) }))
        put("concern", jsonNumber(concern))
        put("entropy", jsonNumber(entropy))
        put("aleatoric", jsonNumber(aleatoric))
        put("epistemic", jsonNumber(epistemic))
        put("prediction_set", JsonArray(predictionSet.map(::JsonPrimitive)))
        put("crop", JsonArray(crop.run { listOf(left, top, left + width, top + height) }.map(::JsonPrimitive)))
    }.toString()
}

/** JSON has no NaN or infinity. */
private fun jsonNumber(value: Float) = JsonPrimitive(value.takeIf { it.isFinite() })

/** Where the model looked: a coarse grid over the crop, with [values] from 0 to 1, row by row. */
public data class Heatmap(val width: Int, val height: Int, val values: List<Float>) {
    init {
        require(values.size == width * height) { "A $width x $height heatmap can't hold ${values.size} values" }
    }

    /** The value in column [x] of row [y]. */
    public operator fun get(x: Int, y: Int): Float = values[y * width + x]
}
