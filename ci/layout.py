"""Checks that each source file includes only what its folder may."""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

# The table in docs/architecture.md. Every folder may also include itself and these.
EVERYWHERE = {"include", "base"}
ALLOWED: dict[str, set[str]] = {
    "include": set(),
    "base": set(),
    "lib": set(),
    "protocol": set(),
    "worker": {"protocol"},
    "server": {"protocol"},
    "fuzz": {"worker", "protocol"},
    "stress": {"worker", "protocol"},
    "suite": {"lib", "worker", "server", "stress", "protocol"},
    "supervisor": {"server", "protocol"},
}
ALLOWED["bench"] = {*ALLOWED}
# Above the executor seam, no file may know what kind of subject it has.
ABOVE_SEAM = Path("src/supervisor/search")
BELOW_SEAM = re.compile(r"(^|/)(process|program|client|cli)/|(^|/)options\.h$")
INCLUDE = re.compile(r'\s*#\s*include\s*["<]([^">]+)[">]')


def folder_of(path: Path) -> str | None:
    """The row of the table that a file falls under, or None for a file outside the source."""
    if not path.resolve().is_relative_to(Path.cwd()):
        return None
    parts = path.resolve().relative_to(Path.cwd()).parts
    if parts[0] == "src":
        return parts[1]
    return parts[0] if parts[0] in ALLOWED else None


def included_folder(source: Path, name: str) -> str | None:
    """Looks where the compiler does, so that a relative path is no way round the table."""
    for root in (source.parent, Path("src/include"), Path("src"), Path()):
        if (root / name).is_file():
            return folder_of(root / name)
    return None


def faults(source: Path) -> Iterator[str]:
    folder = folder_of(source)
    if folder is None:
        return
    if folder not in ALLOWED:
        yield f"{source}: src/{folder} is not in the table of ci/layout.py"
        return
    allowed = {folder, *EVERYWHERE, *ALLOWED[folder]}
    is_above_seam = source.resolve().parent == ABOVE_SEAM.resolve()
    for number, line in enumerate(source.read_text().splitlines(), 1):
        match = INCLUDE.match(line)
        other = included_folder(source, match[1]) if match else None
        if match and other is not None and other not in allowed:
            yield f"{source}:{number}: {folder}/ may not include {other}/, as in {match[1]}"
        elif match and is_above_seam and BELOW_SEAM.search(match[1]):
            yield f"{source}:{number}: search/ may not look below the executor, at {match[1]}"


def main() -> int:
    found = [fault for name in sys.argv[1:] for fault in faults(Path(name))]
    for fault in found:
        print(fault, file=sys.stderr)
    return 1 if found else 0


if __name__ == "__main__":
    sys.exit(main())
