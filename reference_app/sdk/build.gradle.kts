plugins {
    alias(libs.plugins.android.library)
    alias(libs.plugins.kotlin.serialization)
    `maven-publish`
}

android {
    namespace = "org.dermscreen.sdk"
    defaultConfig {
        consumerProguardFiles("consumer-rules.pro")
        testInstrumentationRunner = "androidx.test.runner.AndroidJUnitRunner"
    }
    // One conformance runner, for Robolectric and for a phone.
    listOf("test", "androidTest").forEach { sourceSets[it].kotlin.directories += "src/conformance/kotlin" }
    testOptions.targetSdk = 36
    publishing { singleVariant("release") { withSourcesJar() } }
}

kotlin { explicitApi() }

// This names the instrumentation APK. The published AAR is the same either way.
val hostRuntime = providers.gradleProperty("dermscreen.hostRuntime").orNull.toBoolean()
base.archivesName = if (hostRuntime) "build-check-cannot-screen" else "dermscreen"

dependencies {
    implementation(libs.androidx.exifinterface)
    implementation(libs.executorch.android)
    implementation(libs.kotlinx.serialization.json)

    testImplementation(libs.junit)
    testImplementation(libs.robolectric)

    androidTestImplementation(libs.androidx.test.junit)
    androidTestImplementation(libs.androidx.test.runner)
}

tasks.withType<Test>().configureEach {
    include("**/*Test.class")
    // FormatsTest and ManualTest read these.
    inputs.files("../../tests/formats", "../../docs/android.md").withPathSensitivity(PathSensitivity.RELATIVE)
}

publishing {
    publications.register<MavenPublication>("release") {
        groupId = "org.dermscreen"
        artifactId = "sdk"
        version = "0.1.0"
        afterEvaluate { from(components["release"]) }
        pom.description = "Screens dermoscopic photos with a dermscreen bundle, offline"
    }
    repositories.maven(layout.buildDirectory.dir("repository"))
}

tasks.register("jvmRunner") {
    description =
        "Gathers the unit tests' class path and JVM options, so that `java @arguments` runs them without Gradle."
    val test = tasks.getByName<Test>("testDebugUnitTest")
    val classpath = test.classpath
    val properties = test.systemProperties - setOf("dermscreen.bundle", "java.io.tmpdir")
    val options = test.jvmArgs + properties.map { (key, value) -> "-D$key=$value" }
    val folder = layout.buildDirectory.dir("jvm-runner").get().asFile
    dependsOn(":host:compileJni")
    inputs.files(classpath)
    inputs.property("options", options)
    outputs.dir(folder)
    doLast {
        folder.deleteRecursively()
        val copies = classpath.filter { it.exists() }.mapIndexed { index, entry ->
            folder.resolve("$index-${entry.name}").also { entry.copyRecursively(it) }
        }
        val arguments = options + listOf("-cp", copies.joinToString(File.pathSeparator))
        folder.resolve("arguments").writeText(arguments.joinToString("\n") { "\"$it\"" })
    }
}
