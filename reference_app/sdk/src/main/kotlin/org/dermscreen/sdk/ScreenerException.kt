package org.dermscreen.sdk

/** Anything that stops the SDK from giving an answer. The message names the cause and the next step, in English. */
public sealed class ScreenerException(message: String, cause: Throwable?) : Exception(message, cause)

/** A bundle can't be used. */
public class BundleException(public val problem: Problem, message: String, cause: Throwable? = null) :
    ScreenerException(message, cause) {
    public enum class Problem {
        /** The file is missing or can't be read, or there is no room to unpack it. */
        UNREADABLE,

        /** It is no bundle, or it was cut short or changed after export. */
        DAMAGED,

        /** It is past the limits on size or members. */
        TOO_LARGE,

        /** It is for another format version or another target, such as Core ML. */
        UNSUPPORTED,

        /** It is intact, but this device does not give the answers that the desktop gave. */
        SELF_TEST_FAILED,

        /** It was opened with a [BundleKey], and is not signed with that key. */
        UNTRUSTED,
    }
}

/** A photo can't be screened. */
public class PhotoException(public val problem: Problem, message: String, cause: Throwable? = null) :
    ScreenerException(message, cause) {
    public enum class Problem {
        /** The file is missing or can't be read. */
        UNREADABLE,

        /** It is empty, cut short or corrupt. */
        DAMAGED,

        /** It is no picture, or in a format that this device can't decode, such as TIFF. */
        UNSUPPORTED_FORMAT,

        /** It has more than [Photo.MAX_PIXELS] pixels, or does not fit in memory. */
        TOO_LARGE,

        /** The crop reaches outside it. */
        CROP_OUTSIDE,
    }
}

/** ExecuTorch can't start on this device, or failed to load or run the model. */
public class ModelException(message: String, cause: Throwable? = null) : ScreenerException(message, cause)
