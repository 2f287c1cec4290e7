rootProject.name = "compile-only-sdk"
