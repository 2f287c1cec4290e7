package org.dermscreen.app

import android.graphics.Bitmap
import android.graphics.BlurMaskFilter
import android.graphics.Canvas
import android.graphics.Color
import android.graphics.Matrix
import android.graphics.Paint
import android.graphics.Path
import androidx.core.graphics.applyCanvas
import androidx.core.graphics.createBitmap
import androidx.exifinterface.media.ExifInterface
import org.dermscreen.sdk.BundleInfo
import org.dermscreen.sdk.Crop
import java.io.File
import java.util.Random

const val CAMERA_MAKE = "TellTaleCamera"

val BundleInfo.wholeCanvas: Crop get() = Crop(0, 0, canvasWidth, canvasHeight)

/** A drawn mole in the middle of drawn skin. */
fun lesion(width: Int = 600, height: Int = 450): Bitmap = createBitmap(width, height).applyCanvas {
    val random = Random(1)
    val unit = minOf(width, height) / 100f
    fun dots(count: Int, spread: Float, radius: Float, argb: Long) {
        val paint = Paint(Paint.ANTI_ALIAS_FLAG).apply {
            color = argb.toInt()
            maskFilter = BlurMaskFilter(maxOf(0.5f, radius * unit / 3), BlurMaskFilter.Blur.NORMAL)
        }
        repeat(count) {
            val x = width / 2 + random.nextGaussian().toFloat() * spread * unit * 1.25f
            val y = height / 2 + random.nextGaussian().toFloat() * spread * unit
            drawCircle(x, y, radius * unit, paint)
        }
    }
    drawColor(0xFFDDAA9B.toInt())
    dots(count = 1500, spread = 40f, radius = 0.7f, argb = 0x22A05A50)
    dots(count = 120, spread = 8f, radius = 7f, argb = 0x38804A2A)
    dots(count = 30, spread = 5f, radius = 4f, argb = 0x40402014)
    dots(count = 300, spread = 7f, radius = 0.6f, argb = 0x70381C10)
}

/** The picture through a clip-on dermatoscope: black outside a disc, whose centre and radius are in pixels. */
fun Bitmap.inDisc(x: Float = width / 2f, y: Float = height / 2f, radius: Float = minOf(x, y) * 0.96f): Bitmap =
    copy(Bitmap.Config.ARGB_8888, true).also {
        Canvas(it).apply {
            clipOutPath(Path().apply { addCircle(x, y, radius, Path.Direction.CW) })
            drawColor(Color.rgb(9, 7, 8))
        }
    }

fun Bitmap.saveAsCameraDoes(file: File): File {
    val onItsSide = Bitmap.createBitmap(this, 0, 0, width, height, Matrix().apply { setRotate(-90f) }, false)
    file.outputStream().use { onItsSide.compress(Bitmap.CompressFormat.JPEG, 95, it) }
    ExifInterface(file).apply {
        setAttribute(ExifInterface.TAG_ORIENTATION, ExifInterface.ORIENTATION_ROTATE_90.toString())
        setAttribute(ExifInterface.TAG_MAKE, CAMERA_MAKE)
        setLatLong(12.5, 34.5)
        saveAttributes()
    }
    return file
}
