package org.dermscreen.sdk

/**
 * One answer for a lesion, from all the photos that were taken of it. A photo is usable unless it is a retake.
 *
 * @property isCleared True only if the lesion has a usable photo, and every usable photo is cleared.
 * @property concern The highest among the usable photos or, with none, among all.
 * @property isUrgent Not cleared, with a usable photo whose concern is at least [URGENT_CONCERN],
 * or that was accepted as malignant.
 */
public data class LesionResult(
    val decision: Decision.Kind,
    val isCleared: Boolean,
    val concern: Float,
    val isUrgent: Boolean,
) {
    public companion object {
        /** A first photo and two retakes. If none of so many is usable, the lesion is referred. */
        public const val MAX_ATTEMPTS: Int = 3

        public const val URGENT_CONCERN: Float = 0.2f

        /** Give every photo, retakes included: leaving one out can clear a lesion that it would have referred. */
        @JvmStatic
        public fun of(photos: List<Answer>): LesionResult {
            require(photos.isNotEmpty()) { "A lesion needs at least one photo" }
            val usable = photos.filter { it.kind != Decision.Kind.RETAKE }
            val decision = when {
                usable.isEmpty() -> if (photos.size < MAX_ATTEMPTS) Decision.Kind.RETAKE else Decision.Kind.REFER
                usable.any { it.kind == Decision.Kind.REFER } -> Decision.Kind.REFER
                else -> Decision.Kind.ACCEPT
            }
            val concern = usable.ifEmpty { photos }.maxOf { it.concern }
            val isCancer = usable.any { it.kind == Decision.Kind.ACCEPT && it.risk == Risk.MALIGNANT }
            return LesionResult(
                decision = decision,
                isCleared = usable.isNotEmpty() && usable.all { it.isCleared },
                concern = concern,
                isUrgent = usable.any { !it.isCleared } && (concern >= URGENT_CONCERN || isCancer),
            )
        }
    }
}
