package org.dermscreen.app

import org.dermscreen.app.photo.Frame
import org.dermscreen.sdk.Crop
import org.junit.Assert.assertEquals
import org.junit.Assert.assertTrue
import org.junit.Test
import kotlin.random.Random

class FrameTest {
    private val random = Random(0)
    private val fields = List(200) {
        Crop(random.nextInt(4000), random.nextInt(4000), random.nextInt(1, 8192), random.nextInt(1, 8192))
    }

    @Test
    fun `a frame at its full size is exactly the field, whatever was done to it before`() {
        for (field in fields) {
            assertEquals(field, Frame(field).crop)
            assertEquals(field, Frame(field).resizedTo(0.3f).movedBy(70f, -900f).resizedTo(1f).movedBy(5f, 5f).crop)
        }
    }

    @Test
    fun `a frame shrinks about its centre, and moves by the pixels that it is dragged`() {
        val halved = Frame(Crop(100, 50, 400, 200)).resizedTo(0.5f)

        assertEquals(Crop(200, 100, 200, 100), halved.crop)
        assertEquals(Crop(230, 80, 200, 100), halved.movedBy(30f, -20f).crop)
    }

    @Test
    fun `no drag or pinch takes the crop outside the field`() {
        for (field in fields) {
            var frame = Frame(field)
            repeat(10) {
                val (size, dx, dy) = List(3) { random.nextFloat() }
                frame = frame.resizedTo(size * 1.5f).movedBy((dx - 0.5f) * field.width, (dy - 0.5f) * field.height)
                val (left, top, width, height) = frame.crop

                assertTrue("$frame", left - field.left in 0..field.width - width)
                assertTrue("$frame", top - field.top in 0..field.height - height)
            }
        }
    }
}
