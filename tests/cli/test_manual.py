"""The manual's links lead somewhere, and its commands and options exist."""

import functools
import re

import support

PAGES = [support.ROOT / "README.md", support.ROOT / "CONTRIBUTING.md",
         *sorted((support.ROOT / "docs").glob("*.md"))]


@functools.cache
def prose(page):
    return re.sub(r"^```.*?^```$", "", page.read_text(encoding="utf-8"), flags=re.M | re.S)


def anchors(page):
    """As GitHub derives them from headings."""
    return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-")
            for heading in re.findall(r"^#+ (.*)$", prose(page), re.M)}


def links(page):
    """The file and anchor of each relative link."""
    for link in re.findall(r"\]\(([^)\s]+)\)", re.sub(r"`[^`]*`", "", prose(page))):
        if not re.match(r"[a-z]+:", link):
            path, _, anchor = link.partition("#")
            yield (page.parent / path).resolve() if path else page, anchor


class Manual(support.TestCase):
    def commands(self):
        return re.findall(r"^  ([a-z]+)  ", self.text("--help"), re.M)

    def test_every_relative_link_and_anchor_resolves(self):
        found = [(page, *link) for page in PAGES for link in links(page)]
        self.assertGreater(len(found), 50)
        broken = [f"{page.name}: {target.name}#{anchor}" for page, target, anchor in found
                  if not target.exists() or (anchor and anchor not in anchors(target))]
        self.assertEqual(broken, [])

    def test_the_readme_names_every_page_and_command(self):
        linked = {target for target, _ in links(PAGES[0])}
        self.assertEqual(set(PAGES[1:]) - linked, set())
        self.assertEqual([name for name in self.commands() if f"`{name}`" not in prose(PAGES[0])],
                         [])

    def test_the_reference_has_every_command_in_the_order_of_help(self):
        text = "".join(prose(support.ROOT / "docs" / name)
                       for name in ("reports.md", "commands.md"))
        self.assertEqual(re.findall(r"^## (\w+)$", text, re.M), self.commands())

    def test_every_option_that_is_shown_exists(self):
        helps = {name: self.text(name, "--help") for name in self.commands()}
        shown = [(page.name, name, option) for page in PAGES
                 for name, rest in re.findall(rf"tracegist ({'|'.join(helps)}) ([^\n`|#)]*)",
                                              page.read_text(encoding="utf-8"))
                 for option in re.findall(r"(?<!\S)--[a-z-]+", rest.split("-- ")[0])]
        self.assertGreater(len(shown), 30)
        self.assertEqual([(page, name, option) for page, name, option in shown
                          if not re.search(rf"^  (-\w+, )?{option} ", helps[name], re.M)], [])
