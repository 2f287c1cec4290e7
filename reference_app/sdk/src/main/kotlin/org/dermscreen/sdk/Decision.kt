package org.dermscreen.sdk

import kotlinx.serialization.SerialName
import kotlinx.serialization.Serializable

/** What to do about a photo. A `when` over it must handle every case. */
public sealed class Decision(public val kind: Kind) {
    /** The name in the desktop's JSON. */
    public val code: String get() = kind.code

    /** The [label] can be relied on. That is good news only if its risk is [Risk.BENIGN]. */
    public data class Accept(val label: Label) : Decision(Kind.ACCEPT)

    /** A specialist must look. The [label] is the top class, and can't be relied on. */
    public data class Refer(val label: Label, val reasons: List<Reason>) : Decision(Kind.REFER)

    /** This is not a usable dermoscopic picture, so it has no label. */
    public data class Retake(val reasons: List<Reason>) : Decision(Kind.RETAKE) {
        /** The one thing to put right. Show its advice first and alone. */
        val mainReason: Reason get() = reasons.first { it.callsForRetake }
    }

    /** A decision without its label and reasons. A lesion has one too. */
    public enum class Kind {
        ACCEPT,
        REFER,
        RETAKE,
        ;

        /** The name in the desktop's JSON. */
        public val code: String get() = name.lowercase()
    }
}

/** One of a model's classes: its short [label] ("mel"), its [name] for people ("Melanoma") and its [risk]. */
@Serializable
public data class Label(val label: String, val name: String, val risk: Risk)

/** How serious a class is. */
@Serializable
public enum class Risk {
    @SerialName("benign")
    BENIGN,

    @SerialName("precancerous")
    PRECANCEROUS,

    @SerialName("malignant")
    MALIGNANT,

    @SerialName("unknown")
    UNKNOWN,
    ;

    /** The name in the desktop's JSON. */
    public val code: String get() = name.lowercase()
}
