package org.dermscreen.sdk

import android.graphics.Bitmap
import android.graphics.Canvas
import android.graphics.Color
import androidx.exifinterface.media.ExifInterface
import org.junit.rules.TemporaryFolder
import java.io.ByteArrayOutputStream
import java.io.File
import kotlin.math.hypot
import kotlin.random.Random

fun picture(width: Int, height: Int, colour: (x: Int, y: Int) -> Int): Bitmap = Bitmap.createBitmap(
    IntArray(width * height) {
        colour(it % width, it / width)
    },
    width,
    height,
    Bitmap.Config.ARGB_8888,
)

fun noise(width: Int, height: Int, random: Random = Random(0)): Bitmap =
    picture(width, height) { _, _ -> random.nextInt() or Color.BLACK }

/** A grainy brown spot on skin, off centre so that every turn and flip differs. */
fun lesion(width: Int = 300, height: Int = 226, seed: Int = 0): Bitmap {
    val random = Random(seed)
    val radius = height * random.nextDouble(0.15, 0.35)
    return picture(width, height) { x, y ->
        val grain = random.nextInt(24)
        val isSpot = hypot(x - 0.4 * width, y - 0.45 * height) < radius
        if (isSpot) Color.rgb(110 + grain, 70 + grain, 50 + grain) else Color.rgb(210 + grain, 160 + grain, 150 + grain)
    }
}

/** A black picture with a [lesion] in its [field]. */
fun surrounded(field: Crop, width: Int, height: Int): Bitmap =
    Bitmap.createBitmap(width, height, Bitmap.Config.ARGB_8888).also {
        it.eraseColor(Color.BLACK)
        Canvas(it).drawBitmap(lesion(field.width, field.height), field.left.toFloat(), field.top.toFloat(), null)
    }

fun Bitmap.encoded(format: Bitmap.CompressFormat): ByteArray =
    ByteArrayOutputStream().also { check(compress(format, 90, it)) }.toByteArray()

fun TemporaryFolder.fileOf(contents: ByteArray): File = newFile().apply { writeBytes(contents) }

fun File.withOrientation(tag: Int): File = apply {
    ExifInterface(this).apply { setAttribute(ExifInterface.TAG_ORIENTATION, "$tag") }.saveAttributes()
}

/** WEBP is deprecated for two constants that API 28 lacks. */
@Suppress("DEPRECATION")
val encodings = listOf(Bitmap.CompressFormat.JPEG, Bitmap.CompressFormat.PNG, Bitmap.CompressFormat.WEBP)
