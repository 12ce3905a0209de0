"""The stream library as its users build it, and the floods that a search seldom draws."""

import re
import shutil

from support import ROOT, RiffleTest


class LibraryTest(RiffleTest):
    def test_gcc_builds_the_manuals_example_with_nothing_of_the_tester(self):
        self.need(shutil.which("gcc"), "gcc")
        manual = (ROOT / "docs" / "streams.md").read_text()
        (self.dir / "example.c").write_text(re.search(r"```c\n(.*?)```", manual, re.DOTALL)[1])
        sources = (ROOT / "src" / "lib" / "stream").glob("*.c")
        library = [file for file in sources if "_test" not in file.name]
        flags = ["-std=c17", "-Wall", "-Wextra", "-Werror", "-D_GNU_SOURCE", "-pthread"]
        includes = [f"-I{ROOT / 'src'}", f"-I{ROOT / 'src' / 'include'}"]
        self.command("gcc", *flags, *includes, "example.c", *library, "-o", "example", expect=0)
        self.assertEqual(self.command("./example", expect=0).stdout, "a\nb\nc\n")


class FloodTest(RiffleTest):
    def flood(self, target, source):
        """Ten thousand ready answers from `source`."""
        case = self.dir / "flood.case"
        draws = f"draw {source}.flood 1\ndraw {source}.flood-thousands 10\n"
        if "merge" in target or target == "scan":
            draws = "draw sources 1\n" + draws
        case.write_text(f"riffle-case 1\ntarget {target}\n{draws}fair 1\nend\n")
        return self.riffle("replay", case, "--json", "--sanitizer", "none")

    def test_ten_thousand_empty_sources_take_constant_stack(self):
        for target in ["merge", "sequenced-merge", "scan"]:
            run = self.flood(target, "outer")
            self.assertEqual((run.code, run.rules), (0, []), run.text)

    def test_ten_thousand_ready_values_take_constant_stack(self):
        for target in ["merge", "map", "readahead", "transfer", "collect", "pipeline"]:
            run = self.flood(target, "source.0")
            self.assertEqual((run.code, run.rules), (0, []), run.text)

    def test_a_recursion_is_named_before_it_overflows_the_stack(self):
        run = self.flood("merge-recursion", "outer")
        self.assertEqual((run.code, run.rules), (1, ["stack-grows"]), run.text)
