"""record, diff --exec and doctor, against a stand-in for xctrace."""

import json
import os
import pty
import shutil
import signal
import subprocess
import sys
import time
import unittest
from pathlib import Path

import bundle
import support

STAND_IN = Path(__file__).with_name("xctrace_record_stand_in.py")


class StandInCase(support.TestCase):
    def setUp(self):
        self.tools = self.folder / "tools"
        tool = self.write("tools/xctrace", f"#!{sys.executable} -S\n{STAND_IN.read_text()}")
        (self.folder / tool).chmod(0o755)
        self.files = bundle.Bundle([bundle.example()]).files()
        bundle.save(self.tools / "good", self.files)

    def script(self, files=None, **script):
        if files is not None:
            bundle.save(self.tools / "other", files)
        script.setdefault("bundle", str(self.tools / ("good" if files is None else "other")))
        return {"PATH": f"{self.tools}:{os.environ['PATH']}", "STAND_IN": json.dumps(script)}

    def recordings(self):
        calls = map(json.loads, (self.tools / "calls.jsonl").read_text().splitlines())
        return [call for call in calls if call[0] == "record"]

    def left(self):
        return sorted(path.name for path in self.folder.iterdir() if path != self.tools)


class Record(StandInCase):
    def test_a_launch_is_recorded_and_summarised(self):
        text = self.text("record", "--template", "CPU Profiler", "--time-limit", "1.5s", "--json",
                         "--", "true", "a b", "--json", env=self.script(noise=3_000_000))
        self.assertEqual(json.loads(text)["samples"], 10)
        call, = self.recordings()
        self.assertEqual(call[:6], ["record", "--template", "CPU Profiler", "--time-limit",
                                    "1500ms", "--no-prompt"])
        self.assertEqual(call[-5:], ["--launch", "--", shutil.which("true"), "a b", "--json"])
        self.assertEqual(self.left(), ["true.trace"])

    def test_attaching_on_a_device(self):
        self.tracegist("record", "--device", "My iPhone", "--pid", 77, env=self.script())
        call, = self.recordings()
        self.assertEqual(call[1:5], ["--template", "Time Profiler", "--device", "My iPhone"])
        self.assertEqual(call[-2:], ["--attach", "77"])
        self.assertNotIn("--target-stdout", call)

    def test_input_output_and_status_are_the_programs(self):
        text = self.text("record", "-o", "a.trace", "--quiet", "--", "sh", "-c", "cat; exit 7",
                         stdin="hello\n", status=7, env=self.script(status=54))
        self.assertEqual(text, "hello\n")

    def test_the_time_limit_is_no_failure(self):
        self.tracegist("record", "-o", "a.trace", "--time-limit", "1s", "--", "sh", "-c", "exit 9",
                       env=self.script(status=54, reason="Time limit reached"))

    def test_a_good_bundle_is_a_success_whatever_the_status(self):
        for status in 54, 2:
            self.assertIn("blur", self.text("record", "-o", "a.trace/", "--", "true",
                                            env=self.script(status=status)))

    def test_a_good_bundle_replaces_the_old_one(self):
        self.write("a.trace/old", "old")
        self.tracegist("record", "-o", "a.trace", "--", "true", env=self.script())
        self.assertFalse((self.folder / "a.trace/old").exists())
        self.assertEqual(self.left(), ["a.trace"])

    def test_a_failure_leaves_the_old_bundle(self):
        self.write("a.trace/old", "old")
        for script, words in ([self.script(bundle=None, says="No luck"), "said: .*No luck"],
                              [self.script(bundle=None, status=28), "list devices"],
                              [self.script({"Trace1.run/part": b"x"}), "cut off"]):
            with self.subTest(words):
                output = self.tracegist("record", "-o", "a.trace", "--", "true", status=4,
                                        env=script)
                self.assertRegex(output.stderr, words)
                self.assertEqual(os.listdir(self.folder / "a.trace"), ["old"])
                self.assertEqual(self.left(), ["a.trace"])

    def test_a_saved_bundle_that_cannot_be_read_is_kept_beside_the_old_one(self):
        self.write("a.trace/old", "old")
        output = self.tracegist("record", "-o", "a.trace", "--", "true", status=3,
                                env=self.script({"form.template": b"unknown"}))
        kept, = self.folder.glob("a.trace.*/new.trace")
        self.assertIn(str(kept.relative_to(self.folder)), output.stderr)
        self.assertEqual(os.listdir(self.folder / "a.trace"), ["old"])

    def test_further_runs_are_appended(self):
        self.tracegist("record", "-o", "a.trace", "--runs", 3, "--", "true", env=self.script())
        self.assertEqual(["--append-run" in call for call in self.recordings()],
                         [False, True, True])

    def finish_with(self, stop, *prefix, **options):
        command = [*prefix, support.BINARY, "record", "-o", "a.trace", "--pid", "77"]
        with subprocess.Popen(command, cwd=self.folder, stdout=subprocess.PIPE, text=True,
                              env=support.environment(**self.script(waits=True, status=54)),
                              **options) as process:
            while not (self.tools / "ready").exists() and process.poll() is None:
                time.sleep(0.01)
            stop(process)
            self.assertIn("blur", process.communicate(timeout=60)[0])
        self.assertEqual(process.returncode, 0)

    def test_a_signal_to_us_alone_finishes_the_recording(self):
        self.finish_with(lambda process: process.send_signal(signal.SIGTERM))

    @unittest.skipUnless(shutil.which("setsid"), "needs setsid")
    def test_ctrl_c_finishes_the_recording(self):
        ours, theirs = pty.openpty()
        self.addCleanup(os.close, ours)
        self.addCleanup(os.close, theirs)
        self.finish_with(lambda _: os.write(ours, b"\x03"), "setsid", "--ctty", stdin=theirs,
                         preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL))

    def test_what_cannot_work_is_refused_before_recording(self):
        for arguments, status, words in (
                [["--template", "Leaks", "-o", "a.tgist", "--", "true"], 2, "end in .trace"],
                [["-o", "a.trace", "--sampler", "perf", "--", "true"], 2, "--template"],
                [["-o", "a.trace", "--", "./absent"], 4, "cannot start ./absent"],
                [["-o", "absent/a.trace", "--", "true"], 4, "cannot write absent/a.trace"]):
            with self.subTest(arguments):
                self.assertIn(words, self.tracegist("record", *arguments, status=status,
                                                    env=self.script()).stderr)
                self.assertEqual(self.left(), [])

    def test_without_xctrace_the_remedy_is_xcode(self):
        self.assertIn("Xcode", self.tracegist("record", "-o", "a.trace", "--", "true", status=4,
                                              env={"PATH": str(self.folder)}).stderr)


class Diff(StandInCase):
    def test_each_run_is_a_bundle(self):
        report = self.json("diff", "--exec", "true a", "true b", "--runs", 2, "-o", "ab.traces",
                           env=self.script())
        self.assertIn(report["verdict"], ("unchanged", "inconclusive"))
        self.assertEqual([call[-1] for call in self.recordings()], ["a", "b", "b", "a"])
        self.assertEqual(sorted(os.listdir(self.folder / "ab.traces")),
                         ["after-1.trace", "after-2.trace", "before-1.trace", "before-2.trace"])


class Doctor(StandInCase):
    def checks(self, **options):
        return {check["name"]: check for check in self.json("doctor", **options)["checks"]}

    def test_xctrace_is_tried(self):
        self.assertIn("16.0", self.checks(env=self.script())["xctrace"]["detail"])
        broken = self.checks(env=self.script(status=1))["xctrace"]
        self.assertEqual(broken["status"], "unavailable")
        self.assertIn("xcode-select", broken["remedy"])

    def test_whatever_does_not_work_has_a_remedy(self):
        variables = {"PATH": str(self.folder), "TRACEGIST_DEBUG_FOLDER": "absent", "HOME": "absent"}
        checks = self.checks(env=variables)
        self.assertEqual(checks["debug_files"]["status"], "limited")
        text = self.text("doctor", env=variables)
        for check in checks.values():
            self.assertEqual(check["remedy"] is None, check["status"] == "works")
            self.assertIn(check["remedy"] or check["detail"], text)

    @unittest.skipUnless(sys.platform == "linux", "the samplers are Linux's")
    def test_a_sampler_works_if_and_only_if_record_can_use_it(self):
        checks = self.checks()
        for sampler in "perf", "timer":
            self.tracegist("record", "--quiet", "--sampler", sampler, "--", "true",
                           status=0 if checks[f"{sampler}_sampler"]["status"] == "works" else 4)
