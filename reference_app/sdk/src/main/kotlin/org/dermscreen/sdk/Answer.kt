package org.dermscreen.sdk

/** The part of a photo's result that [LesionResult.of] looks at. An app's own stored results may implement it. */
public interface Answer {
    public val kind: Decision.Kind

    /** The risk of the top class. It may be null unless the photo was accepted. */
    public val risk: Risk?

    /** The calibrated probability of any serious class. */
    public val concern: Float

    /** True only for an accepted benign label: the one result that may be shown as good news. */
    public val isCleared: Boolean get() = kind == Decision.Kind.ACCEPT && risk == Risk.BENIGN
}
