// The few ExecuTorch classes that the SDK calls, over the kernels in Python's executorch wheel, for a Linux JVM.

plugins { alias(libs.plugins.android.library) }

android { namespace = "org.dermscreen.host" }

dependencies {
    // Unused here. The official library depends on it, so a minified build proves that the keep rules hold.
    implementation(libs.fbjni)
}

tasks.register<Exec>("compileJni") {
    description = "Links the JNI library against the executorch wheel. Only the tests need it."
    val python = providers.gradleProperty("dermscreen.python").orElse("$rootDir/../.venv/bin/python").get()
    val library = layout.buildDirectory.file("jni/libexecutorch_host.so")
    inputs.dir("src/main/cpp")
    inputs.property("executorch", libs.versions.executorch)
    outputs.file(library)
    commandLine("sh", "src/main/cpp/compile.sh", python, System.getProperty("java.home"), library.get().asFile)
}
