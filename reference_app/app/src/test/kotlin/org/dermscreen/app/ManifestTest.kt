package org.dermscreen.app

import android.Manifest
import android.content.pm.ApplicationInfo
import android.content.pm.PackageManager
import androidx.test.ext.junit.runners.AndroidJUnit4
import org.junit.Assert.assertEquals
import org.junit.Test
import org.junit.runner.RunWith
import org.robolectric.RuntimeEnvironment

/** Robolectric reads the merged manifest, so these see what the libraries add. */
@RunWith(AndroidJUnit4::class)
class ManifestTest {
    private val app = RuntimeEnvironment.getApplication()

    @Test
    fun `the camera is the only permission that Android is asked for`() {
        val asked = app.packageManager.getPackageInfo(app.packageName, PackageManager.GET_PERMISSIONS)
            .requestedPermissions.orEmpty().filterNot { it.startsWith(app.packageName) }

        assertEquals(listOf(Manifest.permission.CAMERA), asked)
    }

    @Test
    fun `backups are off`() {
        assertEquals(0, app.applicationInfo.flags and ApplicationInfo.FLAG_ALLOW_BACKUP)
    }
}
