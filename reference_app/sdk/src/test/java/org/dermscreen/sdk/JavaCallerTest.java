package org.dermscreen.sdk;

import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertFalse;
import static org.junit.Assert.assertTrue;
import static org.junit.Assert.fail;

import android.graphics.Bitmap;
import java.io.File;
import org.junit.Test;
import org.junit.runner.RunWith;
import org.robolectric.RobolectricTestRunner;

@RunWith(RobolectricTestRunner.class)
public class JavaCallerTest {
    private final File bundle = BundlesKt.getExportedBundle();

    @Test
    public void screensWithTryWithResources() throws ScreenerException {
        try (Screener screener = Screener.open(bundle)) {
            Photo photo = Photo.of(Bitmap.createBitmap(300, 300, Bitmap.Config.ARGB_8888));

            ScreeningResult result = screener.screen(photo, new Crop(0, 0, 8, 8));

            assertTrue(result.getDecision() instanceof Decision.Retake);
            assertTrue(result.getReasons().contains(Reason.TOO_SMALL));
            assertFalse(result.isCleared());
        }
    }

    @Test
    public void catchesTypedErrors() throws ScreenerException {
        try (Screener screener = Screener.open(bundle)) {
            screener.screen(Photo.of(new File("missing.jpg")));
            fail("A missing file was screened");
        } catch (PhotoException error) {
            assertEquals(PhotoException.Problem.UNREADABLE, error.getProblem());
        }
    }
}
