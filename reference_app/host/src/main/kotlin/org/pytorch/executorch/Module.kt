package org.pytorch.executorch

import java.io.Closeable
import java.io.File
import java.nio.ByteBuffer
import java.util.concurrent.locks.ReentrantLock
import kotlin.concurrent.withLock

/** A loaded `.pte`. It keeps the official class's signatures, and its traps: see [close] and [FloatTensor]. */
open class Module private constructor(private var handle: Long) : Closeable {
    private val lock = ReentrantLock()

    open fun forward(vararg inputs: EValue): Array<EValue> = execute("forward", *inputs)

    open fun execute(methodName: String, vararg inputs: EValue): Array<EValue> = lock.withLock {
        check(handle != 0L) { "The module is closed" }
        val input = inputs.single().toTensor()
        Native.execute(handle, methodName, input.data, input.shape()).map(EValue::from).toTypedArray()
    }

    /** Throws during a run, as on Android. */
    override fun close() {
        check(lock.tryLock()) { "The module can't be closed while it runs" }
        try {
            Native.destroy(handle)
            handle = 0
        } finally {
            lock.unlock()
        }
    }

    companion object {
        /** [loadMode] is 0 to read the file and 1 to map it. [numThreads] is 0 for the default. */
        @JvmStatic
        fun load(modelPath: String, loadMode: Int, numThreads: Int): Module =
            Module(Native.load(modelPath, loadMode, numThreads))
    }
}

internal object Native {
    init {
        val library = System.getProperty("dermscreen.hostLibrary")
            ?: throw UnsatisfiedLinkError("This build has the host module in place of ExecuTorch, so it can't screen")
        // A library file belongs to one class loader, and Robolectric has one for each API level.
        val copy = File(library).copyTo(File.createTempFile("executorch", ".so"), overwrite = true)
        @Suppress("UnsafeDynamicallyLoadedCode")
        System.load(copy.path)
        copy.delete()
    }

    external fun load(path: String, mode: Int, threads: Int): Long

    external fun execute(handle: Long, method: String, input: ByteBuffer, shape: LongArray): Array<FloatTensor>

    external fun destroy(handle: Long)
}
