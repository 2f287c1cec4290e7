package org.dermscreen.sdk

import org.dermscreen.sdk.bundle.Manifest

/** What one run of the graph gave, by name. The graph has decided everything: this only looks its indices up. */
internal class Outputs(
    private val manifest: Manifest,
    val values: Map<String, FloatArray>,
    private val shapes: Map<String, LongArray>,
) {
    fun toResult(crop: Crop): ScreeningResult {
        val labels = manifest.labels.map { it.label }
        val isFormat1 = manifest.formatVersion == 1
        return ScreeningResult(
            model = manifest.model,
            decision = decision(isTooSmall = minOf(crop.width, crop.height) < manifest.minSide),
            probabilities = labels.zip(vector("probabilities", labels.size)).toMap(),
            entropy = scalar("entropy"),
            aleatoric = scalar("aleatoric"),
            epistemic = scalar("epistemic"),
            predictionSet = flagged("prediction_set", labels),
            heatmap = grid("heatmap", ::Heatmap),
            concern = if (isFormat1) seriousProbability() else scalar("concern"),
            crop = crop,
            lesionMask = if (isFormat1) LesionMask.NONE else grid("lesion_mask", ::LesionMask),
        )
    }

    /** A graph of format 1 has no output for it. */
    private fun seriousProbability(): Float = manifest.labels.zip(vector("probabilities", manifest.labels.size))
        .filter { (label, _) -> label.risk != Risk.BENIGN }
        .sumOf { (_, probability) -> probability.toDouble() }
        .toFloat()

    private fun decision(isTooSmall: Boolean): Decision {
        // The graph's doubts about so few pixels would only distract from the one thing to put right.
        if (isTooSmall) return Decision.Retake(listOf(Reason.TOO_SMALL))
        val reasons = flagged("reasons", manifest.reasons).map { code -> Reason.entries.first { it.code == code } }
        return when (chosen("decision", manifest.decisions)) {
            "accept" -> Decision.Accept(chosen("label", manifest.labels))
            "refer" -> Decision.Refer(chosen("label", manifest.labels), reasons)
            else -> if (reasons.any { it.callsForRetake }) Decision.Retake(reasons) else throw misfit("reasons")
        }
    }

    private fun <T> flagged(output: String, choices: List<T>): List<T> =
        choices.zip(vector(output, choices.size)).filter { (_, flag) -> flag != 0f }.map { (choice, _) -> choice }

    /** Compares floats, since converting a NaN to an index would give 0, which is "accept". */
    private fun <T> chosen(output: String, choices: List<T>): T =
        choices.filterIndexed { index, _ -> index.toFloat() == scalar(output) }.singleOrNull() ?: throw misfit(output)

    private fun <T> grid(output: String, create: (width: Int, height: Int, values: List<Float>) -> T): T {
        val (_, height, width) = shapes.getValue(output).takeIf { it.size == 3 }?.map(Long::toInt)
            ?: throw misfit(output)
        return create(width, height, vector(output, width * height))
    }

    private fun scalar(output: String): Float = vector(output, 1).single()

    private fun vector(output: String, size: Int): List<Float> =
        values.getValue(output).takeIf { it.size == size }?.asList() ?: throw misfit(output)

    private fun misfit(output: String) =
        ModelException("The model's output '$output' does not fit the bundle's manifest. Export the bundle again.")

    companion object {
        /** The outputs that a result is made of. A graph may have more. */
        fun required(formatVersion: Int) = listOf(
            "probabilities", "entropy", "aleatoric", "epistemic", "label", "decision", "reasons", "prediction_set",
            "heatmap",
        ) + if (formatVersion == 1) emptyList() else listOf("concern", "lesion_mask")
    }
}
