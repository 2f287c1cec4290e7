package org.dermscreen.sdk

import org.junit.Assert.assertEquals
import org.junit.Assert.assertTrue
import org.junit.Test
import kotlin.math.PI
import kotlin.math.hypot

class LesionMaskTest {
    @Test
    fun `a round lesion is outlined all the way round, in its place`() {
        // Cells of 10 pixels. The probability falls through 0.5 at 60 pixels from the point (130, 90).
        val cone = List(28 * 20) { 1 - hypot(it % 28 * 10 + 5f - 130, it / 28 * 10 + 5f - 90) / 120 }

        val lines = LesionMask(28, 20, cone).outline(280f, 200f).asList()

        lines.chunked(2).forEach { (x, y) -> assertEquals(60f, hypot(x - 130, y - 90), 0.3f) }
        val length = lines.chunked(4).map { (x, y, toX, toY) -> hypot(toX - x, toY - y) }.sum()
        assertEquals(2 * PI * 60, length.toDouble(), 2.0)
    }

    @Test
    fun `the edge is interpolated between the cells' centres, and reaches the picture's sides`() {
        val ends = LesionMask(2, 1, listOf(0.2f, 1f)).outline(200f, 80f).asList().chunked(2)

        ends.forEach { (x, _) -> assertEquals(50 + 100 * 0.3f / 0.8f, x, 1e-3f) }
        assertEquals(0f to 80f, ends.minOf { it.last() } to ends.maxOf { it.last() })
    }

    @Test
    fun `there is nothing to draw without a lesion, or if it fills the picture`() {
        for (mask in listOf(LesionMask.NONE, LesionMask(2, 2, List(4) { 0.9f }))) {
            assertTrue(mask.outline(100f, 100f).isEmpty())
        }
    }
}
