"""Folders of libFuzzer inputs. Only a file named for its own SHA-1 is ever pruned."""

import hashlib
import os
import tempfile
from collections.abc import Iterable
from pathlib import Path

from .build import UNJUDGED, Stop, Target, run

Inputs = dict[str, bytes]  # by SHA-1


def name_of(content: bytes) -> str:
    return hashlib.sha1(content).hexdigest()


def _read(folder: Path, generated: bool) -> Inputs:
    found = {}
    for file in sorted(folder.glob("[!.]*")):
        try:
            content = file.read_bytes()
        except (FileNotFoundError, IsADirectoryError):  # another shard may be pruning
            continue
        if (file.name == name_of(content)) == generated:
            found[name_of(content)] = content
    return found


def generated_in(*folders: Path) -> Inputs:
    return {name: content for each in folders for name, content in _read(each, True).items()}


def hand_written_in(folder: Path) -> Inputs:
    return _read(folder, False)


def add_to(folder: Path, inputs: Inputs) -> None:
    for name, content in inputs.items():
        if (folder / name).exists():
            continue
        folder.mkdir(parents=True, exist_ok=True)
        draft = folder / f".draft-{os.getpid()}"
        try:
            draft.write_bytes(content)
            draft.replace(folder / name)
        finally:
            draft.unlink(missing_ok=True)


def settle(folder: Path, weighed: Iterable[str], kept: Inputs) -> None:
    """Adds `kept`, then prunes the rest of those that were weighed against it."""
    add_to(folder, kept)
    for name in generated_in(folder).keys() & weighed - kept.keys():
        (folder / name).unlink(missing_ok=True)


def minimise(
    target: Target, candidates: Inputs, given: Inputs, *, edges_only: bool = False
) -> Inputs:
    """The candidates that libFuzzer's merge needs on top of `given`, and any that fail."""
    with tempfile.TemporaryDirectory(prefix="riffle-merge-") as name:
        scratch = Path(name)
        for folder, inputs in (("kept", given), ("new", candidates), ("failing", {})):
            (scratch / folder).mkdir()
            add_to(scratch / folder, inputs)
        flags = ["-set_cover_merge=1", "-use_counters=0"] if edges_only else ["-merge=1"]
        flags += ["-artifact_prefix=failing/", "-timeout=60", "-merge_control_file=control"]
        binary = target.binary("none")
        done = run([binary, *flags, "kept", "new"], scratch)
        if done.returncode != 0:
            raise Stop(UNJUDGED, f"{binary} could not merge:\n{done.stderr[-2000:]}")
        kept = generated_in(scratch / "kept").keys() | _unfinished(scratch / "control")
    return {name: content for name, content in candidates.items() if name in kept}


def _unfinished(control: Path) -> set[str]:
    """The merge drops an input that fails, though no other is worth as much."""
    lines = control.read_text().splitlines() if control.exists() else ["0"]
    files = lines[2 : 2 + int(lines[0])]
    finished = {int(line.split()[1]) for line in lines if line.startswith("FT ")}
    return {Path(file).name for index, file in enumerate(files) if index not in finished}
