# BUNDLE is the bundle that goes into the app and that the tests screen with. By default the shipped model is exported.
VENV ?= ../.venv
BUNDLE ?= build/pretrained.dermscreen
GRADLE ?= scripts/gradle

gradle = $(GRADLE) -Pdermscreen.python="$(abspath $(VENV))/bin/python"
gradle_with_bundle = $(gradle) -Pdermscreen.bundle="$$(realpath "$(BUNDLE)")"
jvm_runner = sdk/build/jvm-runner/arguments

.PHONY: setup app aar apk jvm-runner test check format benchmark
.NOTPARALLEL:

setup: ## Find or fetch Gradle, a JDK, an Android SDK and the ARM64 kernels
	scripts/setup

app: $(BUNDLE) ## Build the app into app/build/outputs/apk/debug
	$(gradle_with_bundle) :app:assembleDebug

aar: ## Publish the SDK into sdk/build/repository
	$(gradle) :sdk:publish

apk: ## Build the instrumentation APK for `conformance --runtime android`
	$(gradle) :sdk:assembleDebugAndroidTest

jvm-runner: $(jvm_runner) ## Build what `conformance --runtime jvm` runs

test: $(BUNDLE) ## Run the Kotlin tests
	$(gradle_with_bundle) testDebugUnitTest

check: $(BUNDLE) ## Lint, test, build every artifact and inspect it
	$(gradle_with_bundle) ktlintCheck testDebugUnitTest :sdk:lintDebug :app:lintDebug \
		:sdk:publish :sdk:jvmRunner :sdk:assembleDebugAndroidTest :app:assembleDebug :app:assembleRelease
	$(VENV)/bin/python scripts/check_artifacts.py
	touch $(jvm_runner)

format: ## Format the Kotlin
	$(gradle) ktlintFormat

# The heap is fixed and touched at the start, so that the collector's own growth is not taken for a leak.
benchmark: $(BUNDLE) $(jvm_runner) ## Measure memory growth, and a 12-megapixel photo; PHOTO gives the picture
	bash -c 'source tools.env && "$$JAVA_HOME/bin/java" "$$@"' java @$(jvm_runner) -Xms256m -Xmx256m -XX:+AlwaysPreTouch \
		-Ddermscreen.bundle="$(BUNDLE)" $(if $(PHOTO),-Ddermscreen.photo="$(PHOTO)") \
		org.junit.runner.JUnitCore org.dermscreen.conformance.Benchmark

build/pretrained.dermscreen: $(shell find ../toolkit ../mobile_export -type f -not -name '*.pyc')
	mkdir -p build
	rm -f $@
	$(VENV)/bin/mobile-export pretrained --target executorch --out $@

# Gradle knows better what is stale, but takes half a minute to start.
$(jvm_runner): $(shell find sdk/src host/src gradle -type f) $(wildcard *.kts sdk/*.kts host/*.kts)
	$(gradle) :sdk:jvmRunner
	touch $@
