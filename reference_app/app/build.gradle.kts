import java.security.KeyFactory
import java.security.interfaces.ECPublicKey
import java.security.spec.X509EncodedKeySpec
import java.util.Base64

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
        versionCode = 2
        versionName = project.version.toString()
        // ExecuTorch has no 32-bit build, so the app should not install on such a phone.
        ndk.abiFilters += listOf("arm64-v8a", "x86_64")
    }
    buildTypes.named("release") {
        providers.gradleProperty("dermscreen.keystore").orNull?.let { keystore ->
            signingConfig = signingConfigs.create("release") {
                storeFile = rootDir.resolve(keystore)
                storePassword = providers.environmentVariable("DERMSCREEN_KEYSTORE_PASSWORD").orNull
                    ?: error("Put the password of $keystore in the environment variable DERMSCREEN_KEYSTORE_PASSWORD.")
                keyAlias = "app"
                keyPassword = storePassword
            }
        }
        isMinifyEnabled = true
        isShrinkResources = true
        // The app needs no rules of its own: the SDK and kotlinx.serialization bring theirs.
        proguardFiles(getDefaultProguardFile("proguard-android-optimize.txt"))
    }
    buildFeatures.compose = true
    androidResources.noCompress += "dermscreen"
    testOptions.unitTests.isIncludeAndroidResources = true
}

/** Puts the bundle and any public key among the assets, under the names that the app opens. */
abstract class ModelAssets : DefaultTask() {
    @get:InputFile
    @get:Optional
    @get:PathSensitive(PathSensitivity.NONE)
    abstract val bundle: RegularFileProperty

    @get:InputFile
    @get:Optional
    @get:PathSensitive(PathSensitivity.NONE)
    abstract val publicKey: RegularFileProperty

    @get:OutputDirectory
    abstract val assets: DirectoryProperty

    @TaskAction
    fun copy() {
        check(bundle.isPresent) {
            "The app needs a model. Write one with `mobile-export pretrained --target executorch --out FILE`, " +
                "and give Gradle its absolute path with -Pdermscreen.bundle=FILE."
        }
        bundle.get().asFile.copyTo(assets.file("model.dermscreen").get().asFile, overwrite = true)
        val keyAsset = assets.file("public-key.pem").get().asFile
        if (publicKey.isPresent) keyAsset.writeText(checkedKey(publicKey.get().asFile)) else keyAsset.delete()
    }

    /** Returns the public key alone, so that a private key in the same file can't reach the APK. */
    private fun checkedKey(pem: File): String {
        val (begin, end) = listOf("BEGIN", "END").map { "-----$it PUBLIC KEY-----" }
        val base64 = pem.readText().substringAfter(begin, "").substringBefore(end)
        val key = runCatching {
            KeyFactory.getInstance("EC").generatePublic(X509EncodedKeySpec(Base64.getMimeDecoder().decode(base64)))
        }.getOrNull()
        check(key is ECPublicKey && key.params.curve.field.fieldSize == 256) {
            "$pem is not a P-256 public key. Write one with `openssl pkey -in SIGNING_KEY -pubout -out FILE`."
        }
        return "$begin$base64$end\n"
    }
}

androidComponents.onVariants { variant ->
    val task = tasks.register<ModelAssets>("${variant.name}ModelAssets") {
        providers.gradleProperty("dermscreen.bundle").orNull?.let { bundle.set(rootDir.resolve(it)) }
        providers.gradleProperty("dermscreen.publicKey").orNull?.let { publicKey.set(rootDir.resolve(it)) }
    }
    variant.sources.assets?.addGeneratedSourceDirectory(task, ModelAssets::assets)
}

tasks.withType<Test>().configureEach {
    val screenshots = layout.buildDirectory.dir("screenshots").get().asFile
    systemProperty("dermscreen.screenshots", screenshots)
    outputs.dir(screenshots)
    inputs.files("src/test/history-v1", "src/test/history-v2", "../../tests/formats", "../../docs/app-export.md")
        .withPathSensitivity(PathSensitivity.RELATIVE)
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
