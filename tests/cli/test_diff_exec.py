"""diff --exec: how the commands are run. What it finds on real runs is a benchmark's matter."""

import shlex
import sys
import unittest

import support


def logger(name):
    work = f"open('log', 'a').write({name!r}); print('noise'); sum(range(10**6))"
    return shlex.join([sys.executable, "-S", "-c", work])


@unittest.skipUnless(sys.platform == "linux", "needs the Linux recorder")
class DiffExec(support.TestCase):
    def test_commands_warm_up_and_then_take_turns_in_balanced_order(self):
        report = self.json("diff", "--exec", logger("A"), logger("B"), "--runs", "4", "-o", "kept")
        self.assertEqual((self.folder / "log").read_text(), "AB" + "ABBAABBA")
        self.assertEqual((report["paired"], report["runs_before"], report["runs_after"]),
                         (True, 4, 4))
        again = self.json("diff", "kept/before.tgist", "kept/after.tgist")
        self.assertEqual((again["runs_after"], again["after"]), (4, report["after"]))

    def test_no_shell_runs_and_no_recording_is_left(self):
        work = "import sys; open('words', 'w').write(repr(sys.argv[1:])); sum(range(10**6))"
        command = shlex.join([sys.executable, "-c", work]) + r''' $HOME 'a b' "c\"d" e\ f '' >x'''
        (self.folder / "tmp").mkdir()
        self.tracegist("diff", "--exec", command, command, "--runs", "1",
                       env={"TMPDIR": str(self.folder / "tmp")})
        self.assertEqual((self.folder / "words").read_text(),
                         repr(["$HOME", "a b", 'c"d', "e f", "", ">x"]))
        self.assertEqual(sorted(path.name for path in self.folder.rglob("*")), ["tmp", "words"])

    def test_a_command_that_fails_in_any_run_is_an_error(self):
        later = "sh -c 'if [ -e ran ]; then echo it broke >&2; exit 1; fi; touch ran'"
        self.assertIn("it broke", self.tracegist("diff", "--exec", "true", later, status=3).stderr)
        self.tracegist("diff", "--exec", "true", "./absent", status=4)
        self.tracegist("diff", "--exec", "true", "'open", status=2)
