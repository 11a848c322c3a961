"""Stands in for `xctrace record`, `export --toc` and `version`, with the faults of the real one.

STAND_IN, in the environment, is JSON: `bundle` is the folder to copy to --output, or null;
`status` is the exit status; `says` and `noise` (bytes) are printed; `waits` records until SIGINT.
Each call's arguments are appended to calls.jsonl, beside this file.
"""

import json
import os
import shutil
import signal
import subprocess
import sys
from pathlib import Path

FOLDER = Path(sys.argv[0]).parent
SCRIPT = json.loads(os.environ.get("STAND_IN", "{}"))
ARGUMENTS = sys.argv[1:]


def option(name):
    return ARGUMENTS[ARGUMENTS.index(name) + 1] if name in ARGUMENTS else None


def launch():
    with open(option("--target-stdout") or os.devnull, "w") as output:
        status = subprocess.call(ARGUMENTS[ARGUMENTS.index("--") + 1:], stdout=output,
                                 stdin=None if option("--target-stdin") else subprocess.DEVNULL)
    reason = SCRIPT.get("reason", "Target app exited")
    (FOLDER / "toc.xml").write_text(
        f'<trace-toc><run number="1"><info><target><process type="launched" '
        f'return-exit-status="{status}" termination-reason="exit({status})"/></target>'
        f'<summary><end-reason>{reason}</end-reason></summary></info></run></trace-toc>')


def record():
    if os.path.exists(option("--output")) != ("--append-run" in ARGUMENTS):
        sys.exit("Trace file already exists at path")
    print("Starting recording. Ctrl-C to stop the recording", flush=True)
    sys.stderr.write("warning\n" * (SCRIPT.get("noise", 0) // 8))
    sys.stderr.flush()
    if SCRIPT.get("waits"):
        signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
        (FOLDER / "ready").touch()
        signal.sigwait([signal.SIGINT])
    elif "--launch" in ARGUMENTS and not option("--device"):
        launch()
    if SCRIPT.get("bundle"):
        shutil.copytree(SCRIPT["bundle"], option("--output"), dirs_exist_ok=True)
    print(SCRIPT.get("says", "Recording completed."))
    return SCRIPT.get("status", 0)


def main():
    with (FOLDER / "calls.jsonl").open("a") as log:
        log.write(json.dumps(ARGUMENTS) + "\n")
    if ARGUMENTS == ["version"]:
        print("xctrace version 16.0 (16A242d)")
        return SCRIPT.get("status", 0)
    if ARGUMENTS[0] == "record":
        return record()
    if "--toc" not in ARGUMENTS or not (FOLDER / "toc.xml").exists():
        return 10
    print((FOLDER / "toc.xml").read_text())
    return 0


sys.exit(main())
