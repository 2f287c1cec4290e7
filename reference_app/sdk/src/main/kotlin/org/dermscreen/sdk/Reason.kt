package org.dermscreen.sdk

/**
 * Why a photo was not accepted. Which of these a model can give depends on its bundle.
 *
 * @property callsForRetake True for a fault of the photo, which another photo may mend. The others call for a referral.
 */
public enum class Reason(public val callsForRetake: Boolean) {
    /** The model is torn between classes. */
    HIGH_ENTROPY(callsForRetake = false),

    /** The top class is benign, but a serious one is too likely. */
    SERIOUS_NOT_RULED_OUT(callsForRetake = false),

    /** The picture is unlike those that the model was trained on. */
    UNFAMILIAR_PICTURE(callsForRetake = false),

    /** The picture does not look like skin through a dermatoscope. */
    NOT_DERMOSCOPY(callsForRetake = true),

    /** The picture is out of focus. */
    BLUR(callsForRetake = true),

    /** The picture is too dark. */
    UNDER_EXPOSURE(callsForRetake = true),

    /** The picture is too bright. */
    OVER_EXPOSURE(callsForRetake = true),

    /** No lesion is in view. */
    BLANK(callsForRetake = true),

    /** The picture is washed out, as through a fogged or smeared lens. */
    HAZE(callsForRetake = true),

    /** The colours are not those of skin, as in black and white or through a filter. */
    WRONG_COLOUR(callsForRetake = true),

    /** Something covers part of the view. */
    OBSTRUCTED(callsForRetake = true),

    /** The picture is grainy or heavily compressed. */
    ARTEFACTS(callsForRetake = true),

    /** Part of the lesion lies outside the crop. */
    LESION_CUT_OFF(callsForRetake = true),

    /** The model's arithmetic overflowed. */
    NON_FINITE(callsForRetake = false),

    /** The crop's shorter side is under [BundleInfo.minSide]. No other reason is then given. */
    TOO_SMALL(callsForRetake = true),
    ;

    /** The name in the desktop's JSON. */
    public val code: String get() = name.lowercase()
}
