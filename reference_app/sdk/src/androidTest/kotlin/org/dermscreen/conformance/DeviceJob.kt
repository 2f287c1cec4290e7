package org.dermscreen.conformance

import androidx.test.ext.junit.runners.AndroidJUnit4
import androidx.test.platform.app.InstrumentationRegistry
import org.junit.Test
import org.junit.runner.RunWith

/** The `android` runtime's way in. The job lies in a private folder that backups skip and uninstalling erases. */
@RunWith(AndroidJUnit4::class)
class DeviceJob {
    @Test
    fun run() = runJob(InstrumentationRegistry.getInstrumentation().targetContext.noBackupFilesDir)
}
