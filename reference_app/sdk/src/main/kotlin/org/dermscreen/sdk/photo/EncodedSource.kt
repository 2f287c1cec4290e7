package org.dermscreen.sdk.photo

import android.graphics.ColorSpace
import android.graphics.ImageDecoder
import android.util.Size
import org.dermscreen.sdk.PhotoException
import org.dermscreen.sdk.PhotoException.Problem
import java.io.IOException
import java.io.InputStream

/** A photo file. It goes through [ImageDecoder], because BitmapFactory returns a truncated file as a whole picture. */
internal class EncodedSource(
    override val name: String,
    private val open: () -> InputStream,
    private val source: () -> ImageDecoder.Source,
) : PhotoSource {
    override fun decode(wantedSide: Int): Decoded {
        val format = supportedFormat()
        var size: Size? = null
        val bitmap = try {
            ImageDecoder.decodeBitmap(source()) { decoder, header, _ ->
                size = header.size
                checkSize(header.size.width, header.size.height)
                decoder.allocator = ImageDecoder.ALLOCATOR_SOFTWARE
                decoder.setTargetColorSpace(ColorSpace.get(ColorSpace.Named.SRGB))
                val sampleSize = Integer.highestOneBit(maxOf(header.size.width, header.size.height) / wantedSide)
                if (sampleSize > 1) decoder.setTargetSampleSize(sampleSize)
            }
        } catch (error: IOException) {
            throw if (format == Format.HEIC && size == null) unsupported(format, error) else damaged(format, error)
        }
        val orientation = if (format == Format.PNG) reading(::pendingPngOrientation) else Orientation.UPRIGHT
        return Decoded(Pixels(bitmap, isOwned = true, orientation), orientation.upright(checkNotNull(size)))
    }

    private fun supportedFormat(): Format {
        val header = reading(Format::readHeader)
        if (header.isEmpty()) throw PhotoException(Problem.DAMAGED, "$name is empty. Take or copy the photo again.")
        val format = Format.of(header)
            ?: throw PhotoException(Problem.UNSUPPORTED_FORMAT, "$name is not a picture. Use a JPEG, PNG or WebP file.")
        return if (format.isSupported) format else throw unsupported(format)
    }

    private fun <T> reading(read: (InputStream) -> T): T = try {
        open().buffered().use(read)
    } catch (error: IOException) {
        throw unreadable(error)
    } catch (error: SecurityException) {
        throw unreadable(error)
    }

    private fun unreadable(cause: Exception) = PhotoException(
        Problem.UNREADABLE,
        "$name can't be read (${cause.message}). Check that it exists and that the app may read it.",
        cause,
    )

    private fun unsupported(format: Format, cause: Exception? = null) = PhotoException(
        Problem.UNSUPPORTED_FORMAT,
        "$name is a $format file, which can't be screened on this device. Save it as JPEG or PNG.",
        cause,
    )

    private fun damaged(format: Format, cause: Exception) = PhotoException(
        Problem.DAMAGED,
        "$name is a $format file that is cut short or corrupt. Take or copy the photo again.",
        cause,
    )
}
