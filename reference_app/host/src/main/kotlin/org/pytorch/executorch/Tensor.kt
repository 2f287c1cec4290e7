package org.pytorch.executorch

import java.nio.ByteBuffer
import java.nio.ByteOrder

/** A uint8 input or a float32 output. */
abstract class Tensor internal constructor(private val shape: LongArray) {
    internal abstract val data: ByteBuffer

    open val dataAsFloatArray: FloatArray
        get() = throw IllegalStateException("This tensor does not hold float32")

    fun shape(): LongArray = shape.copyOf()

    companion object {
        @JvmStatic
        fun fromBlobUnsigned(data: ByteBuffer, shape: LongArray): Tensor {
            require(data.isDirect && data.order() == ByteOrder.nativeOrder()) { "Use a direct buffer in native order" }
            require(data.capacity().toLong() == shape.fold(1L, Long::times)) { "The data does not fill the shape" }
            return UnsignedTensor(data, shape)
        }
    }
}

private class UnsignedTensor(override val data: ByteBuffer, shape: LongArray) : Tensor(shape)

/** Made by the JNI library. As on Android, [data] is native memory that the next run overwrites. */
internal class FloatTensor(override val data: ByteBuffer, shape: LongArray) : Tensor(shape) {
    override val dataAsFloatArray: FloatArray
        get() {
            val floats = data.order(ByteOrder.nativeOrder()).asFloatBuffer()
            return FloatArray(floats.remaining()).also(floats::get)
        }
}
