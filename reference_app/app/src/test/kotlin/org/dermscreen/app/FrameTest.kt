package org.dermscreen.app

import android.graphics.Color
import android.graphics.Paint
import androidx.core.graphics.applyCanvas
import androidx.test.ext.junit.runners.AndroidJUnit4
import org.dermscreen.app.photo.Frame
import org.dermscreen.app.photo.suggestFrame
import org.dermscreen.sdk.Crop
import org.junit.Assert.assertEquals
import org.junit.Assert.assertTrue
import org.junit.Test
import org.junit.runner.RunWith
import kotlin.math.hypot
import kotlin.random.Random

@RunWith(AndroidJUnit4::class)
class FrameTest {
    @Test
    fun `no drag or pinch takes the crop outside the photo`() {
        val random = Random(0)
        var frame = Frame.WHOLE
        repeat(2000) {
            val (size, dx, dy) = List(3) { random.nextFloat() }
            frame = frame.resizedTo(size * 1.5f).movedBy(dx - 0.5f, dy - 0.5f)
            val (width, height) = List(2) { random.nextInt(1, 8192) }
            val crop = frame.cropIn(width, height)
            assertTrue("$crop", crop.left + crop.width <= width && crop.top + crop.height <= height)
        }
    }

    @Test
    fun `the suggested frame lies inside the lit disc and nearly fills it, even round a black lesion`() {
        val photo = lesion().applyCanvas { drawCircle(300f, 225f, 90f, Paint().apply { color = Color.BLACK }) }
        for ((x, y, radius) in listOf(Triple(300f, 225f, 215f), Triple(350f, 200f, 170f), Triple(300f, 225f, 270f))) {
            val (left, top, width, height) = suggestFrame(photo.inDisc(x, y, radius)).cropIn(600, 450)
            val farthestCorner = hypot(maxOf(x - left, left + width - x), maxOf(y - top, top + height - y))

            assertTrue("$farthestCorner of $radius", farthestCorner <= radius)
            assertTrue("$width of $radius", hypot(width / 2f, height / 2f) > 0.9f * radius)
        }
    }

    @Test
    fun `a photo is left whole if it has no surround, only dark corners, or no light at all`() {
        for (photo in listOf(lesion(), lesion().inDisc(radius = 330f), lesion().inDisc(radius = 0f))) {
            assertEquals(Crop(0, 0, 600, 450), suggestFrame(photo).cropIn(600, 450))
        }
    }
}
