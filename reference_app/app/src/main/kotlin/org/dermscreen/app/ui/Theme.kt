package org.dermscreen.app.ui

import androidx.compose.foundation.isSystemInDarkTheme
import androidx.compose.material3.MaterialTheme
import androidx.compose.material3.darkColorScheme
import androidx.compose.material3.lightColorScheme
import androidx.compose.runtime.Composable
import androidx.compose.ui.graphics.Color

// Blue, and never the wallpaper's colours: red, amber and green are kept for results.
private val Light =
    lightColorScheme(
        primary = Color(0xFF1B4F8A),
        onPrimary = Color.White,
        primaryContainer = Color(0xFFD8E6F8),
        onPrimaryContainer = Color(0xFF0A2747),
        secondary = Color(0xFF1B4F8A),
        secondaryContainer = Color(0xFFD8E6F8),
        onSecondaryContainer = Color(0xFF0A2747),
        tertiaryContainer = Color(0xFF4A2C82),
        onTertiaryContainer = Color.White,
        background = Color(0xFFFAFBFD),
        onBackground = Color(0xFF171C22),
        surface = Color(0xFFFAFBFD),
        onSurface = Color(0xFF171C22),
        onSurfaceVariant = Color(0xFF434B56),
        surfaceContainer = Color(0xFFEDF1F6),
        surfaceContainerHigh = Color(0xFFE7ECF2),
        surfaceContainerHighest = Color(0xFFDEE4EC),
        outline = Color(0xFF6F7885),
        outlineVariant = Color(0xFFC2C9D3),
    )

private val Dark =
    darkColorScheme(
        primary = Color(0xFFA5C8F5),
        onPrimary = Color(0xFF06294F),
        primaryContainer = Color(0xFF22405F),
        onPrimaryContainer = Color(0xFFD8E6F8),
        secondary = Color(0xFFA5C8F5),
        secondaryContainer = Color(0xFF22405F),
        onSecondaryContainer = Color(0xFFD8E6F8),
        tertiaryContainer = Color(0xFFD5C2FA),
        onTertiaryContainer = Color(0xFF26104F),
        background = Color(0xFF101419),
        onBackground = Color(0xFFE2E6EC),
        surface = Color(0xFF101419),
        onSurface = Color(0xFFE2E6EC),
        onSurfaceVariant = Color(0xFFBCC4CF),
        surfaceContainer = Color(0xFF1B2129),
        surfaceContainerHigh = Color(0xFF242B34),
        surfaceContainerHighest = Color(0xFF303843),
        outline = Color(0xFF8B94A1),
        outlineVariant = Color(0xFF434B56),
    )

@Composable
fun DermscreenTheme(content: @Composable () -> Unit) {
    MaterialTheme(colorScheme = if (isSystemInDarkTheme()) Dark else Light, content = content)
}
