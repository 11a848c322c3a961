"""The committed example is what its generator writes."""

import subprocess
import sys

import support


class Examples(support.TestCase):
    def test_the_generator_writes_the_committed_files(self):
        subprocess.run([sys.executable, support.EXAMPLES / "make_feed.py", self.folder], check=True)
        for name in ("feed.xml", "feed-toc.xml"):
            same = (self.folder / name).read_bytes() == (support.EXAMPLES / name).read_bytes()
            self.assertTrue(same, f"examples/{name} is stale; run examples/make_feed.py")
