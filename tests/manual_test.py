"""The man page and the shells' completion, against each command's own help."""

import re
import shutil

from support import BUILD, RIFFLE, RiffleTest


class ManualTest(RiffleTest):
    def options(self):
        """Of each command that has any."""
        commands = re.findall(r"(?m)^  (\S+) ", self.riffle("--help", expect=0).stdout)
        self.assertIn("nightly", commands)
        helps = {name: self.riffle(name, "--help", expect=0).stdout for name in commands}
        return {name: re.findall(r"(?m)^  (--[a-z-]+) ", text) for name, text in helps.items()}

    def offered(self, *words):
        """By bash, with the last word being typed."""
        script = """source "$0"; COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1))
            _riffle "$1"; printf '%s\\n' "${COMPREPLY[@]}" """
        installed = BUILD / "share/bash-completion/completions/riffle"
        return self.command(
            "bash", "-c", script, installed, RIFFLE, *words, expect=0
        ).stdout.split()

    def test_the_page_is_clean_roff_with_every_option_under_its_command(self):
        self.need(shutil.which("groff"), "groff")
        page = BUILD / "share/man/man1/riffle.1"
        run = self.command("groff", "-man", "-ww", "-Tutf8", "-P-cbou", page, expect=0)
        self.assertEqual(run.stderr, "")
        parts = {part.split()[0]: part for part in re.split(r"(?m)^   riffle ", run.stdout)[1:]}
        for command, options in self.options().items():
            self.assertLessEqual(set(options), set(parts[command].split()), command)

    def test_bash_offers_every_command_and_option(self):
        options = self.options()
        self.assertEqual(self.offered(""), list(options))
        for command in (name for name in options if options[name]):
            self.assertEqual(self.offered(command, "--"), [*options[command], "--help"])

    def test_bash_offers_values_and_leaves_files_and_programs_to_the_shell(self):
        self.assertEqual(self.offered("fuzz", "--sanitizer", "th"), ["thread"])
        self.assertEqual(self.offered("fuzz", "--sanitizer", "=", "th"), ["thread"])
        self.assertIn("error-lost", self.offered("run", "--only", "err"))
        self.assertIn("merge-lost-error", self.offered("fuzz", "--fresh", "merge-l"))
        self.assertEqual(self.offered("fuzz", "--out", "m"), [])
        self.assertEqual(self.offered("run", "--", "./tool", "--"), [])
