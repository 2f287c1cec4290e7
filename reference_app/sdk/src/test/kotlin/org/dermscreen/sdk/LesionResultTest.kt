package org.dermscreen.sdk

import org.dermscreen.sdk.Decision.Kind.ACCEPT
import org.dermscreen.sdk.Decision.Kind.REFER
import org.dermscreen.sdk.Decision.Kind.RETAKE
import org.junit.Assert.assertEquals
import org.junit.Assert.assertFalse
import org.junit.Assert.assertThrows
import org.junit.Assert.assertTrue
import org.junit.Test
import kotlin.random.Random

class LesionResultTest {
    private data class Stored(override val kind: Decision.Kind, override val risk: Risk?, override val concern: Float) :
        Answer

    private val cleared = Stored(ACCEPT, Risk.BENIGN, 0.01f)
    private val serious = Stored(ACCEPT, Risk.PRECANCEROUS, 0.9f)
    private val referred = Stored(REFER, Risk.BENIGN, 0.1f)
    private val retake = Stored(RETAKE, null, 0.95f)

    private fun lesion(vararg photos: Answer) = LesionResult.of(photos.asList())

    @Test
    fun `a retake counts for nothing beside a usable photo`() {
        assertEquals(LesionResult(ACCEPT, true, 0.01f, isUrgent = false), lesion(retake, retake, cleared))
    }

    @Test
    fun `two failed retakes mean a referral, which is not urgent`() {
        assertEquals(LesionResult(RETAKE, false, 0.95f, isUrgent = false), lesion(retake, retake))
        assertEquals(LesionResult(REFER, false, 0.95f, isUrgent = false), lesion(retake, retake, retake))
    }

    @Test
    fun `one serious or referred photo outweighs any number of cleared ones`() {
        assertEquals(LesionResult(ACCEPT, false, 0.9f, isUrgent = true), lesion(cleared, serious, cleared))
        assertEquals(LesionResult(REFER, false, 0.1f, isUrgent = false), lesion(referred, cleared, cleared))
        assertEquals(LesionResult(REFER, false, 0.9f, isUrgent = true), lesion(referred, serious))
    }

    @Test
    fun `urgency starts at its limit, and a cleared lesion has none`() {
        val limit = LesionResult.URGENT_CONCERN

        assertTrue(lesion(referred.copy(concern = limit)).isUrgent)
        assertFalse(lesion(referred.copy(concern = Math.nextDown(limit))).isUrgent)
        assertFalse(lesion(cleared.copy(concern = limit)).isUrgent)
    }

    @Test
    fun `an accepted cancer is urgent whatever its concern`() {
        assertTrue(lesion(cleared, Stored(ACCEPT, Risk.MALIGNANT, 0.1f)).isUrgent)
        assertFalse(lesion(cleared, Stored(ACCEPT, Risk.PRECANCEROUS, 0.1f)).isUrgent)
    }

    @Test
    fun `the order is of no account, and no further photo clears a lesion that a usable one did not`() {
        val random = Random(7)
        repeat(200) {
            val photos = List(random.nextInt(1, 6)) { listOf(cleared, serious, referred, retake).random(random) }

            assertEquals(LesionResult.of(photos), LesionResult.of(photos.shuffled(random)))
            assertEquals(serious !in photos && referred !in photos, LesionResult.of(photos + cleared).isCleared)
        }
    }

    @Test
    fun `a lesion without photos has no answer`() {
        assertThrows(IllegalArgumentException::class.java) { lesion() }
    }
}
