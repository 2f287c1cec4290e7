package org.dermscreen.sdk

/** The part of a photo's result that [LesionResult.of] looks at. An app's own stored results may implement it. */
public interface Answer {
    public val kind: Decision.Kind

    /** True only for an accepted benign label. */
    public val isCleared: Boolean

    /** The calibrated probability of any serious class. */
    public val concern: Float
}
