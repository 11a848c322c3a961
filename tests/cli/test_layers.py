"""src/ keeps to the table of layers in docs/architecture.md."""

import re
import unittest

from support import ROOT

SRC = ROOT / "src"
INCLUDE = re.compile(r'^\s*#\s*include\s*(["<])([^">]+)[">]', re.M)
COMMENT_OR_LITERAL = re.compile(r"""//[^\n]*|/\*.*?\*/|"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'""", re.S)
ALLOCATOR = re.compile(r"(?<![\w.>])(malloc|calloc|realloc|reallocarray|aligned_alloc|"
                       r"posix_memalign|strdup|strndup|v?asprintf|free)\s*\(")


def read_layers():
    """Return each layer, in the table's order, with the layers that its row lists."""
    layers = {}
    for line in (ROOT / "docs" / "architecture.md").read_text(encoding="utf-8").splitlines():
        cells = [cell.strip() for cell in line.strip().split("|")[1:-1]]
        if len(cells) == 3 and cells[0] != "`src/`" and re.fullmatch(r"(`\w+/`,? ?)+", cells[0]):
            uses = set(layers if "above" in cells[2] else re.findall(r"\w+", cells[2]))
            layers.update((name, uses) for name in re.findall(r"\w+", cells[0]))
    return layers


def sources():
    """Yield each file's layer, its name for messages, and its text."""
    for path in sorted(SRC.rglob("*.[ch]")):
        yield (path.relative_to(SRC).parts[0], path.relative_to(ROOT),
               path.read_text(encoding="utf-8"))


class Layers(unittest.TestCase):
    def assert_none(self, offences):
        self.assertFalse(offences, "\n" + "\n".join(offences))

    def test_every_folder_has_a_row(self):
        self.assertEqual({layer for layer, _, _ in sources()} - set(read_layers()), set())

    def test_the_table_has_no_cycle(self):
        left = read_layers()
        while free := [layer for layer, uses in left.items() if not uses & set(left)]:
            for layer in free:
                del left[layer]
        self.assertEqual(left, {})

    def test_a_layer_includes_only_what_its_row_lists(self):
        layers = read_layers()
        offences = []
        for layer, name, text in sources():
            allowed = {"base", layer, *layers.get(layer, ())}
            for quote, header in INCLUDE.findall(text):
                is_ours = quote == '"' or (SRC / header).exists()
                if is_ours and (header.split("/")[0] not in allowed or ".." in header):
                    offences.append(f"{name} includes {header}")
        self.assert_none(offences)

    def test_only_base_calls_the_allocator(self):
        self.assert_none([f"{name} calls {function}"
                          for layer, name, text in sources() if layer != "base"
                          for function in ALLOCATOR.findall(COMMENT_OR_LITERAL.sub(" ", text))])
