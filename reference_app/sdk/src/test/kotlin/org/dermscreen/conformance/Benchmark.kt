package org.dermscreen.conformance

import android.graphics.Bitmap
import android.graphics.ImageDecoder
import org.dermscreen.sdk.Photo
import org.dermscreen.sdk.encoded
import org.dermscreen.sdk.fileOf
import org.dermscreen.sdk.lesion
import org.dermscreen.sdk.screener
import org.junit.Rule
import org.junit.Test
import org.junit.rules.TemporaryFolder
import org.junit.runner.RunWith
import org.robolectric.RobolectricTestRunner
import org.robolectric.annotation.Config
import java.io.File
import java.util.concurrent.Callable
import java.util.concurrent.Executors
import kotlin.system.measureNanoTime

/** Prints figures and judges none. `make benchmark` runs it, on the system property `dermscreen.photo` if set. */
@RunWith(RobolectricTestRunner::class)
@Config(sdk = [36])
class Benchmark {
    @get:Rule
    val folder = TemporaryFolder()

    @Test
    fun memory() {
        val photo = Photo.of(jpegOfSize(600, 450))
        val pool = Executors.newFixedThreadPool(4)
        fun residentAfter(screenings: Int): Double {
            pool.invokeAll(List(screenings) { Callable { screener.screen(photo).decision } }).forEach { it.get() }
            return processMemory("VmRSS") / 1e6
        }

        val (early, last) = residentAfter(200) to residentAfter(800)
        pool.shutdown()

        val growth = 100 * (last / early - 1)
        println("Resident memory: %.1f MB after 200 screenings, %.1f MB after 1,000 (%+.1f%%)".format(early, last, growth))
    }

    @Test
    fun twelveMegapixels() {
        val file = jpegOfSize(4000, 3000)
        val rounds = List(40) {
            measureNanoTime { decode(file).recycle() } to measureNanoTime { screener.screen(Photo.of(file)) }
        }.drop(10)

        val (decode, screen) = rounds.unzip().toList().map { it.sorted()[it.size / 2] / 1e6 }

        val figures = "%.1f MB: decode alone %.0f ms, file to decision %.0f ms (%.2f times)"
        println("12-megapixel JPEG of " + figures.format(file.length() / 1e6, decode, screen, screen / decode))
    }

    private fun jpegOfSize(width: Int, height: Int): File {
        val source = System.getProperty("dermscreen.photo")?.let { decode(File(it)) } ?: lesion(1200, 900)
        return folder.fileOf(Bitmap.createScaledBitmap(source, width, height, true).encoded(Bitmap.CompressFormat.JPEG))
    }

    private fun decode(file: File): Bitmap = ImageDecoder.decodeBitmap(ImageDecoder.createSource(file)) { decoder, _, _ ->
        decoder.allocator = ImageDecoder.ALLOCATOR_SOFTWARE
    }
}
