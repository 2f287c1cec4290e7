package org.dermscreen.conformance

import kotlinx.serialization.Serializable
import org.dermscreen.sdk.ScreeningResult
import org.dermscreen.sdk.Trace
import java.util.Base64

/** Screen each of so many [images] so many times. */
@Serializable
class Job(val images: Int, val repeats: Int, val threads: Int)

/** Where the job ran, and how long the bundle took to open, its checks and self-test included. */
@Serializable
class Session(val device: String, val hardware: String, val apiLevel: Int, val coldStartNanos: Long)

@Serializable
class Memory(val peakBytes: Long)

/** Why one picture has no answer. */
@Serializable
class Failure(val error: String)

/** Why the job ends here. */
@Serializable
class Refusal(val refusal: String)

/** A picture's [Trace], with the [canvas] in Base64. */
@Serializable
class Screened(
    val result: Answer,
    val width: Int,
    val height: Int,
    val pixelsSha256: String,
    val canvas: String,
    val outputs: Map<String, FloatArray>,
    val timings: List<Timing>,
) {
    constructor(trace: Trace, timings: List<Timing>) : this(
        Answer(trace.result),
        trace.width,
        trace.height,
        trace.pixelsSha256,
        Base64.getEncoder().encodeToString(trace.canvas),
        trace.outputs,
        timings,
    )
}

@Serializable
class Timing(val decodeNanos: Long, val resizeNanos: Long, val graphNanos: Long) {
    constructor(trace: Trace) : this(trace.decodeNanos, trace.resizeNanos, trace.graphNanos)
}

/** A result, as the desktop's JSON has it. */
@Serializable
class Answer(
    val model: String,
    val decision: String,
    val reasons: List<String>,
    val label: String?,
    val risk: String?,
    val probabilities: Map<String, Float>,
    val entropy: Float,
    val aleatoric: Float,
    val epistemic: Float,
    val predictionSet: List<String>,
) {
    constructor(result: ScreeningResult) : this(
        result.model,
        result.decision.code,
        result.reasons.map { it.code },
        result.label?.label,
        result.risk?.code,
        result.probabilities,
        result.entropy,
        result.aleatoric,
        result.epistemic,
        result.predictionSet,
    )
}
