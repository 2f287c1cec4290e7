// Assembles the least Android SDK that the Android Gradle plug-in accepts, for machines that can't
// download Google's. It holds signatures only: it compiles code and runs none.

plugins { java }

repositories { mavenCentral() }

val framework: Configuration by configurations.creating { isTransitive = false }

dependencies {
    implementation("org.ow2.asm:asm:9.9")
    framework("org.robolectric:android-all:16-robolectric-13921718")
}

tasks.register<JavaExec>("assembleSdk") {
    classpath = sourceSets.main.get().runtimeClasspath
    mainClass = "CompileOnlySdk"
    args(framework.singleFile, providers.gradleProperty("into").get())
}
