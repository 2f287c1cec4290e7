plugins {
    alias(libs.plugins.android.application)
    alias(libs.plugins.kotlin.compose)
    alias(libs.plugins.kotlin.serialization)
}

// An APK compiled against :host has no ExecuTorch for a phone, so its file name, id and launcher label all say so.
val isBuildCheck = providers.gradleProperty("dermscreen.hostRuntime").orNull.toBoolean()

base.archivesName = if (isBuildCheck) "build-check-cannot-screen" else "dermscreen"

android {
    namespace = "org.dermscreen.app"
    defaultConfig {
        applicationId = if (isBuildCheck) "org.dermscreen.app.buildcheck" else "org.dermscreen.app"
        manifestPlaceholders["appLabel"] = if (isBuildCheck) "@string/app_name_build_check" else "@string/app_name"
        targetSdk = 36
        versionCode = 1
        versionName = "0.1.0"
        // ExecuTorch has no 32-bit build, so the app should not install on such a phone.
        ndk.abiFilters += listOf("arm64-v8a", "x86_64")
    }
    buildTypes.named("release") {
        isMinifyEnabled = true
        isShrinkResources = true
        // The app needs no rules of its own: the SDK and kotlinx.serialization bring theirs.
        proguardFiles(getDefaultProguardFile("proguard-android-optimize.txt"))
    }
    buildFeatures.compose = true
    androidResources.noCompress += "dermscreen"
    testOptions.unitTests.isIncludeAndroidResources = true
}

/** Puts the bundle among the assets, under the name that the app opens. */
abstract class BundleAsset : DefaultTask() {
    @get:InputFile
    @get:Optional
    @get:PathSensitive(PathSensitivity.NONE)
    abstract val bundle: RegularFileProperty

    @get:OutputDirectory
    abstract val assets: DirectoryProperty

    @TaskAction
    fun copy() {
        check(bundle.isPresent) {
            "The app needs a model. Write one with `mobile-export pretrained --target executorch --out FILE`, " +
                "and give Gradle its absolute path with -Pdermscreen.bundle=FILE."
        }
        bundle.get().asFile.copyTo(assets.file("model.dermscreen").get().asFile, overwrite = true)
    }
}

androidComponents.onVariants { variant ->
    val task = tasks.register<BundleAsset>("${variant.name}BundleAsset") {
        providers.gradleProperty("dermscreen.bundle").orNull?.let { bundle.set(rootDir.resolve(it)) }
    }
    variant.sources.assets?.addGeneratedSourceDirectory(task, BundleAsset::assets)
}

tasks.withType<Test>().configureEach {
    val screenshots = layout.buildDirectory.dir("screenshots").get().asFile
    systemProperty("dermscreen.screenshots", screenshots)
    outputs.dir(screenshots)
}

dependencies {
    implementation(project(":sdk"))
    implementation(platform(libs.androidx.compose.bom))
    implementation(libs.androidx.activity.compose)
    implementation(libs.androidx.camera.camera2)
    implementation(libs.androidx.camera.lifecycle)
    implementation(libs.androidx.camera.view)
    implementation(libs.androidx.compose.material3)
    implementation(libs.androidx.lifecycle.runtime.compose)
    implementation(libs.androidx.lifecycle.viewmodel.compose)
    implementation(libs.commonmark)
    implementation(libs.commonmark.tables)
    implementation(libs.kotlinx.serialization.json)

    debugImplementation(libs.androidx.compose.ui.test.manifest)

    testImplementation(libs.androidx.compose.ui.test.junit4)
    testImplementation(libs.androidx.exifinterface)
    testImplementation(libs.androidx.test.junit)
    testImplementation(libs.junit)
    testImplementation(libs.robolectric)
}
