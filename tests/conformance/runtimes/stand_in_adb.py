"""Answers the adb commands that the android runtime gives, with a folder for a device.

PHONE names the folder. In it, `devices` is what `adb devices` lists, `data` is the installed
package's private folder, and `fault` names a way to misbehave. Instrumentation runs the JVM runner.
"""

import os
import shutil
import subprocess
import sys
import time
from pathlib import Path

PACKAGE = "org.dermscreen.sdk.test"
RUNNER = f"{PACKAGE}/androidx.test.runner.AndroidJUnitRunner"

phone = Path(os.environ["PHONE"])
data = phone / "data"
job = data / "no_backup"
fault = (phone / "fault").read_text()


def instrument():
    shutil.copytree(job, phone / "received")
    if fault == "crash":
        print("INSTRUMENTATION_RESULT: shortMsg=Process crashed.")
    elif fault == "unplugged":
        (phone / "devices").write_text("")
        sys.exit("error: closed")
    elif fault == "replay":
        shutil.copy(phone / "answers.jsonl", job)
        print("OK (1 test)")
    else:
        script = Path(__file__).parents[3] / "reference_app/scripts/robolectric"
        options = [f"-Ddermscreen.job={job}", "-Drobolectric.enabledSdks=36"]
        subprocess.run([script, "org.dermscreen.conformance.JvmJob", *options])


def on_device(command):
    match command:
        case ["install", "-t", apk] if fault == "32-bit":
            sys.exit(f"adb: failed to install {apk}: Failure [INSTALL_FAILED_NO_MATCHING_ABIS]")
        case ["install", "-t", _]:
            data.mkdir(exist_ok=True)
        case ["uninstall", package] if package == PACKAGE and data.exists():
            shutil.rmtree(data)
        case ["shell", "-T", "run-as", package, *program] if package == PACKAGE:
            time.sleep(60 if fault == "hang" and "dd" in program else 0)
            sys.exit(subprocess.run(program, cwd=data).returncode)
        case ["shell", "am", "instrument", "-w", runner] if runner == RUNNER:
            instrument()
        case _:
            sys.exit(f"Failure: {command}")


match sys.argv[1:]:
    case ["devices"]:
        print("List of devices attached", (phone / "devices").read_text(), sep="\n")
    case ["-s", serial, *command] if f"{serial}\tdevice" in (phone / "devices").read_text():
        (phone / "chosen").write_text(serial)
        on_device(command)
    case _:
        sys.exit("adb: device not found")
