"""Making a variant of a target with the build's own commands, without touching the build."""

import json
import shlex
import subprocess
from pathlib import Path

from .build import UNJUDGED, Build, Stop, Target, require, run


def _with_output(words: list[str], output: Path) -> list[str]:
    words = [word for word in words if "--dependency-file=" not in word]
    at = words.index("-o") + 1
    return [*words[:at], str(output), *words[at + 1 :]]


class Rebuilder:
    def __init__(self, build: Build) -> None:
        self.build = build
        self._compiles = json.loads((build.folder / "compile_commands.json").read_text())

    def _compile_command(self, source: Path, sanitizer: str) -> tuple[list[str], Path]:
        for entry in self._compiles:
            if f"-{sanitizer}.dir/" in entry["command"] and Path(entry["file"]).resolve() == source:
                words = shlex.split(entry["command"])
                words.remove(entry["file"])
                return words, Path(entry["directory"])
        raise Stop(UNJUDGED, f"{self.build.folder} has no {sanitizer} build of {source}")

    def _link_command(self, binary: str) -> tuple[list[str], Path]:
        folder = self.build.folder
        if (folder / "build.ninja").exists():
            path = f"libexec/riffle/{binary.rpartition('-')[0]}/{binary}"
            words = shlex.split(require(["ninja", "-t", "commands", "-s", path], folder))
            return [word for word in words if word not in (":", "&&")], folder
        script = next(folder.glob(f"src/**/CMakeFiles/{binary}.dir/link.txt"))
        return shlex.split(script.read_text()), script.parents[2]

    def tool(self, name: str) -> str:
        """The LLVM tool that goes with the build's compiler."""
        compiler = shlex.split(self._compiles[0]["command"])[0]
        return require([compiler, f"-print-prog-name={name}"]).strip()

    def compile(
        self, source: Path, sanitizer: str, output: Path, *more: str | Path
    ) -> "subprocess.CompletedProcess[str]":
        """Compiles as the build does `source`. `more` has flags, and the file to read."""
        words, folder = self._compile_command(source, sanitizer)
        return run([*_with_output(words, output), "-Wno-error", *more], folder)

    def link(self, target: Target, sanitizer: str, output: Path, *more: str | Path) -> None:
        """Objects in `more` come first, and so replace the target's own and its libraries'."""
        words, folder = self._link_command(target.binary(sanitizer).name)
        linker, *rest = _with_output(words, output)
        require([linker, "-Wl,--allow-multiple-definition", *more, *rest], folder)
