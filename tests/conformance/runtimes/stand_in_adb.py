"""Answers the adb commands that the android runtime gives, with a folder for a device.

PHONE names the folder. In it, `devices` is what `adb devices` lists, `data` is the installed
package's private folder, and `fault` names a way to misbehave. Instrumentation runs the JVM runner.
Streams and exit statuses are those of adb with Android 9 or later. A shell's input is read as
on Windows, where it is text that ends at a Ctrl-Z.
"""

import os
import shlex
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

PACKAGE = "org.dermscreen.sdk.test"
RUNNER = f"{PACKAGE}/androidx.test.runner.AndroidJUnitRunner"
TEST = "org.dermscreen.conformance.DeviceJob"
CURRENT_USER = "10"  # Not the owner, whose files are the only ones that run-as reaches.

phone = Path(os.environ["PHONE"])
data = phone / "data"
job = data / "no_backup"
faults = (phone / "fault").read_text().split()


def instrument(options):
    """Like the real one, it exits with 0 whatever becomes of the test."""
    shutil.copytree(job, phone / "received")
    user = options[options.index("--user") + 1] if "--user" in options else CURRENT_USER
    if "unplugged" in faults:
        (phone / "devices").write_text("")
    if name := next((fault for fault in faults if fault.startswith("SIG")), None):
        os.kill(os.getppid(), signal.Signals[name])
        time.sleep(10)
    if "unplugged" in faults:
        sys.exit(255)
    if "class" in options and options[options.index("class") + 1] != TEST:
        fail_test("java.lang.ClassNotFoundException")
    elif user != "0" or "exception" in faults:
        fail_test(f"java.io.FileNotFoundException: /data/user/{user}/{PACKAGE}/no_backup/job.json")
    elif "crash" in faults:
        print(
            "INSTRUMENTATION_RESULT: shortMsg=Process crashed.", "INSTRUMENTATION_CODE: 0", sep="\n"
        )
    elif "replay" in faults:
        shutil.copy(phone / "answers.jsonl", job)
        print(f"\n{TEST}:.\n\nTime: 1.2\n\nOK (1 test)\n")
    else:
        script = Path(__file__).parents[3] / "reference_app/scripts/robolectric"
        properties = [f"-Ddermscreen.job={job}", "-Drobolectric.enabledSdks=36"]
        subprocess.run([script, "org.dermscreen.conformance.JvmJob", *properties])


def fail_test(exception):
    stack = "\tat org.junit.runners.ParentRunner.run(ParentRunner.java)\n" * 30
    print(f"\nError in run({TEST}):\n{exception}\n{stack}\nFAILURES!!!\nTests run: 1,  Failures: 1")


def shell(words):
    # adb joins its arguments without quoting them, and the phone's shell splits them again.
    match shlex.split(" ".join(words)):
        case ["run-as", package, *_] if package != PACKAGE or not data.exists():
            sys.exit(f"run-as: unknown package: {package}")
        case ["run-as", _, *program]:
            time.sleep(60 if "hang" in faults and "sh" in program else 0)
            given = sys.stdin.buffer.read().partition(b"\x1a")[0].replace(b"\r\n", b"\n")
            sys.exit(subprocess.run(program, cwd=data, input=given).returncode)
        case ["am", "instrument", *options, runner] if runner == RUNNER and "-w" in options:
            instrument(options)
        case _:
            sys.exit(f"The stand-in has no {words}")


def on_device(command):
    match command:
        case ["install", "-t", apk] if "32-bit" in faults:
            print("Performing Streamed Install")
            sys.exit(f"adb: failed to install {apk}: Failure [INSTALL_FAILED_NO_MATCHING_ABIS]")
        case ["install", "-t", _]:
            data.mkdir(exist_ok=True)
            print("Performing Streamed Install", "Success", sep="\n")
        case ["uninstall", package] if (
            package == PACKAGE and data.exists() and "stuck" not in faults
        ):
            shutil.rmtree(data)
            print("Success")
        case ["uninstall", _]:
            print("Failure [DELETE_FAILED_INTERNAL_ERROR]")
            sys.exit(1)
        case ["shell", "-T", *words] | ["shell", *words]:
            shell(words)
        case _:
            sys.exit(f"The stand-in has no {command}")


listing = (phone / "devices").read_text()
match sys.argv[1:]:
    case ["devices"]:
        print("* daemon started successfully", file=sys.stderr)
        print("List of devices attached", listing, sep="\n")
    case ["-s", serial, *command] if f"{serial}\tdevice" in listing.splitlines():
        (phone / "chosen").write_text(serial)
        on_device(command)
    case _:
        sys.exit("adb: device not found")
