package org.dermscreen.app

import org.dermscreen.app.model.CardBlock
import org.dermscreen.app.model.parseModelCard
import org.junit.Assert.assertEquals
import org.junit.Test

class ModelCardTest {
    @Test
    fun `a card keeps its words and loses its markup`() {
        val expected = listOf(
            CardBlock.Title("Model card"),
            CardBlock.Prose("Made up for tests, with a link and code."),
            CardBlock.Row("Macro AUROC", listOf("Value" to "0.50", "Interval" to "0.40 to 0.60")),
            CardBlock.Item("One limit"),
        )

        assertEquals(expected, parseModelCard(BUNDLE.modelCard))
    }
}
