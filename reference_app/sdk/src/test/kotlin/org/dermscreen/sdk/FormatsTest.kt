package org.dermscreen.sdk

import org.junit.Assert.assertEquals
import org.junit.Assert.assertTrue
import org.junit.Test
import org.junit.runner.RunWith
import org.robolectric.RobolectricTestRunner
import java.io.File

@RunWith(RobolectricTestRunner::class)
class FormatsTest {
    @Test
    fun `the bundles of every released format pass their self-test and screen`() {
        val bundles = File("../../tests/formats").listFiles { it.name.startsWith("v") }.orEmpty()
            .flatMap { version -> version.listFiles { it.extension == "dermscreen" }.orEmpty().asList() }

        assertTrue("There is no tests/formats/v*/*.dermscreen", bundles.isNotEmpty())
        for (bundle in bundles) {
            Screener.open(bundle).use { released ->
                val result = released.screen(Photo.of(lesion()))

                assertEquals("$bundle", released.bundle.labels.map { it.label }, result.probabilities.keys.toList())
                assertEquals("$bundle", 1f, result.probabilities.values.sum(), 1e-4f)
                val benign = released.bundle.labels.filter { it.risk == Risk.BENIGN }.map { it.label }
                val rest = 1 - benign.map(result.probabilities::getValue).sum()
                assertEquals("$bundle", rest, result.concern, 1e-4f)
            }
        }
    }
}
