package org.dermscreen.app

import androidx.test.ext.junit.runners.AndroidJUnit4
import org.dermscreen.app.history.HistoryStore
import org.dermscreen.sdk.Decision
import org.dermscreen.sdk.Reason
import org.junit.Assert.assertEquals
import org.junit.Assert.assertFalse
import org.junit.Before
import org.junit.Rule
import org.junit.Test
import org.junit.rules.TemporaryFolder
import org.junit.runner.RunWith

@RunWith(AndroidJUnit4::class)
class HistoryStoreTest {
    @get:Rule
    val folder = TemporaryFolder()

    private val older = screening(Decision.Refer(MELANOMA, listOf(Reason.HIGH_ENTROPY)), epochMillis = 1)
    private val newer = screening(Decision.Retake(listOf(Reason.NON_FINITE)), top = Float.NaN, epochMillis = 2)
    private val store get() = HistoryStore(folder.root)

    @Before
    fun addTwo() = listOf(older, newer).forEach { store.add(it, lesion(80, 60)) }

    @Test
    fun `screenings come back whole, newest first`() {
        assertEquals(listOf(newer, older), store.list())
        assertEquals(40 to 30, store.photo(older, 40).run { width to height })
    }

    @Test
    fun `deleting one takes its photo and leaves the other`() {
        store.delete(newer)

        assertEquals(listOf(older), store.list())
        assertEquals(listOf(older.id), folder.root.list()?.toList())
    }

    @Test
    fun `a damaged record does not hide the others`() {
        folder.root.resolve("${newer.id}/screening.json").writeText("{\"id\":")

        assertEquals(listOf(older), store.list())
    }

    @Test
    fun `a save that was cut short leaves no photo behind`() {
        folder.root.resolve("${newer.id}/screening.json").delete()

        assertEquals(listOf(older), store.list())
        assertFalse(folder.root.resolve(newer.id).exists())
    }
}
