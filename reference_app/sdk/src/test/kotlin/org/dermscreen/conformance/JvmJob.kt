package org.dermscreen.conformance

import org.junit.Test
import org.junit.runner.RunWith
import org.robolectric.RobolectricTestRunner
import java.io.File

/** The `jvm` runtime's way in. It is a test only because Robolectric starts from one; Gradle leaves it out. */
@RunWith(RobolectricTestRunner::class)
class JvmJob {
    @Test
    fun run() = runJob(File(checkNotNull(System.getProperty("dermscreen.job"))))
}
