"""Inspects what `make check` built: the published SDK and the minified app."""

import json
import struct
import sys
import tomllib
from collections.abc import Iterator
from pathlib import Path
from xml.etree import ElementTree
from zipfile import ZipFile

ROOT = Path(__file__).resolve().parents[1]

# fbjni's native code looks these up by name. Nothing in Java names them, so R8 would drop them.
FBJNI_CLASSES = ["HybridData", "HybridData$Destructor", "CppException", "NativeRunnable"]
LARGEST_PAGE = 16_384


def newest(pattern: str) -> Path:
    """Return the build output that matches `pattern`."""
    return max(ROOT.glob(pattern), key=lambda path: path.stat().st_mtime)


def published(suffix: str) -> Path:
    """Return a file of the published SDK."""
    return newest(f"sdk/build/repository/org/dermscreen/sdk/*/*{suffix}")


def declared_dependencies() -> Iterator[tuple[str, list[str]]]:
    """Yield each place that tells a user's build what the SDK needs at run time, with its list."""
    keys = ("groupId", "artifactId", "version")
    pom = ElementTree.parse(published(".pom")).iterfind(".//{*}dependency")
    yield "the POM", [":".join(node.findtext(f"{{*}}{key}", "") for key in keys) for node in pom]

    variants = json.loads(published(".module").read_text())["variants"]
    [runtime] = [variant for variant in variants if variant["name"].endswith("RuntimePublication")]
    yield (
        "the module file",
        [
            f"{entry['group']}:{entry['module']}:{entry['version']['requires']}"
            for entry in runtime["dependencies"]
        ],
    )


def sdk_faults() -> Iterator[str]:
    """Yield what is wrong with the published SDK."""
    catalog = tomllib.loads((ROOT / "gradle/libs.versions.toml").read_text())
    official = f"org.pytorch:executorch-android:{catalog['versions']['executorch']}"
    for place, dependencies in declared_dependencies():
        if official not in dependencies or any(":host:" in name for name in dependencies):
            yield f"{place} must name {official} and not the host module: {dependencies}"
    with ZipFile(published(".aar")) as aar:
        if b"-keep class com.facebook.jni." not in aar.read("proguard.txt"):
            yield "the AAR has no keep rule for fbjni"
    with ZipFile(published("-sources.jar")) as sources:
        if "org/dermscreen/sdk/Screener.kt" not in sources.namelist():
            yield "the sources jar lacks Screener.kt"


def page_size(library: bytes) -> int:
    """Return the largest memory page, in bytes, with which a 64-bit ELF library can be loaded."""
    start, entry_size, count = struct.unpack_from("<Q14xHH", library, 32)
    segments = (struct.unpack_from("<I44xQ", library, start + i * entry_size) for i in range(count))
    return min(alignment for kind, alignment in segments if kind == 1)  # PT_LOAD


def app_faults() -> Iterator[str]:
    """Yield what is wrong with the minified app."""
    with ZipFile(newest("app/build/outputs/apk/release/*.apk")) as apk:
        code = b"".join(apk.read(name) for name in apk.namelist() if name.endswith(".dex"))
        manifest = apk.read("AndroidManifest.xml")
        for name in apk.namelist():
            if name.endswith(".so") and page_size(apk.read(name)) < LARGEST_PAGE:
                yield f"{name} can't be loaded on a phone with 16 KB pages"
    if b"Lorg/dermscreen/sdk/Screener;" in code:
        yield "the release APK is not minified"
    for name in FBJNI_CLASSES:
        if f"Lcom/facebook/jni/{name};".encode() not in code:
            yield f"R8 dropped or renamed fbjni's {name}"
    permission = "android.permission.{}".format
    if permission("CAMERA").encode("utf-16-le") not in manifest:
        yield "the release APK's permissions can't be read"
    if permission("INTERNET").encode("utf-16-le") in manifest:
        yield "the release APK asks for the INTERNET permission"


if __name__ == "__main__":
    if faults := [*sdk_faults(), *app_faults()]:
        sys.exit("\n".join(faults))
    print("The published SDK and the minified app are in order.")
