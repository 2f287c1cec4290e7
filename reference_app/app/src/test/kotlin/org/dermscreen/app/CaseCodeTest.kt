package org.dermscreen.app

import org.dermscreen.app.history.caseCode
import org.junit.Assert.assertEquals
import org.junit.Assert.assertFalse
import org.junit.Assert.assertTrue
import org.junit.Test
import java.util.UUID
import kotlin.random.Random

private const val ALPHABET = "0123456789ABCDEFGHJKMNPQRSTVWXYZ"

class CaseCodeTest {
    private val random = Random(3)
    private val codes = List(20_000) { caseCode(UUID.nameUUIDFromBytes(random.nextBytes(16))) }

    /** The reader's check, as docs/app-export.md gives it. */
    private fun isValid(symbols: String) = symbols.fold(0) { state, symbol ->
        (state shl 1) xor (if (state and 16 != 0) 0b100101 else 0) xor ALPHABET.indexOf(symbol)
    } == 0

    @Test
    fun `codes differ, start with a letter, and use the whole alphabet`() {
        val symbolsByPlace = List(11) { place -> codes.map { it[place] }.toSortedSet().joinToString("") }

        assertEquals(codes.size, codes.distinct().size)
        assertEquals(ALPHABET.drop(10), symbolsByPlace.first())
        assertEquals(List(10) { if (it % 4 == 2) "-" else ALPHABET }, symbolsByPlace.drop(1))
    }

    @Test
    fun `every wrong symbol and every swap of two is caught`() {
        for (code in codes.take(200).map { it.replace("-", "") }) {
            assertTrue(code, isValid(code))
            for (i in code.indices) {
                fun withSymbol(symbol: Char) = code.replaceRange(i..i, "$symbol")
                val wrong = ALPHABET.map(::withSymbol)
                val swapped = code.indices.map { j -> withSymbol(code[j]).replaceRange(j..j, "${code[i]}") }

                assertFalse(code, (wrong + swapped).any { it != code && isValid(it) })
            }
        }
    }
}
