package org.dermscreen.sdk

import org.junit.Assert.assertEquals
import org.junit.Assert.assertTrue
import org.junit.Test
import org.junit.runner.RunWith
import org.robolectric.RobolectricTestRunner

@RunWith(RobolectricTestRunner::class)
class FormatsTest {
    private val framed = Photo.of(surrounded(Crop(64, 64, 128, 128), 256, 256))

    @Test
    fun `the bundle of every released format passes its self-test and screens`() {
        val versions = FORMATS.listFiles { it.isDirectory }.orEmpty()

        assertTrue("$FORMATS lacks a format", versions.map { it.name }.containsAll(listOf("v1", "v2")))
        for (version in versions) {
            Screener.open(version.resolve("tiny.dermscreen")).use { released ->
                val result = released.screen(Photo.of(lesion()))

                assertEquals("$version", released.bundle.labels.map { it.label }, result.probabilities.keys.toList())
                assertEquals("$version", 1f, result.probabilities.values.sum(), 1e-4f)
                val benign = released.bundle.labels.filter { it.risk == Risk.BENIGN }.map { it.label }
                val rest = 1 - benign.map(result.probabilities::getValue).sum()
                assertEquals("$version", rest, result.concern, 1e-4f)
            }
        }
    }

    @Test
    fun `format 1 screens the whole frame, and has no mask`() {
        Screener.open(FORMATS.resolve("v1/tiny.dermscreen")).use { released ->
            val result = released.screen(framed)

            assertEquals(Crop(0, 0, 256, 256), released.findCrop(framed))
            assertEquals(Crop(0, 0, 256, 256) to LesionMask.NONE, result.crop to result.lesionMask)
        }
    }

    @Test
    fun `format 2 screens the lit field, and gives the graph's mask`() {
        val trace = Screener.open(FORMATS.resolve("v2/tiny.dermscreen")).use { it.trace(framed) }

        assertEquals(Crop(64, 64, 128, 128), trace.result.crop)
        assertEquals(trace.outputs.getValue("lesion_mask").asList(), trace.result.lesionMask.values)
        assertTrue(trace.result.lesionMask.width > 1)
    }
}
