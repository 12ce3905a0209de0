"""The mechanical mistakes that can be made in a source file."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

from .statements import Source, Statement

Edit = tuple[int, int, str]  # from, to, and what goes there
Mistake = tuple[str, int, str, list[Edit]]  # its kind, where, the code that it is about, and how

_LOCK = re.compile(r"rf_(un)?lock\((.*)\);")
_SIGNAL = re.compile(r"pthread_cond_(signal|broadcast)\(")
# These are no deed that could be left out: declarations, casts to void, and giving a value back.
_NO_DEED = re.compile(r"\w+[ *]+\(?\**\w|\(void\)|return\b[^;]|;")


@dataclass(frozen=True)
class Mutant:
    file: str
    line: int
    name: str  # it has no line number, so it outlasts edits elsewhere
    text: str  # of the whole file


def _words(source: Source, statement: Statement) -> str:
    return source.words(statement.start, statement.end)


def _drop(statement: Statement) -> Edit:
    return statement.start, statement.end, ";"


def _is_deed(source: Source, statement: Statement) -> bool:
    words = _words(source, statement)
    return bool(statement.keyword) or not (_NO_DEED.match(words) or _LOCK.fullmatch(words))


def _dropped_locks(source: Source, body: Statement) -> Iterator[Mistake]:
    """A lock goes with every unlock of it, up to where it is next locked."""
    calls = [(each, _LOCK.fullmatch(_words(source, each))) for each in body.walk()]
    locking = [(each, bool(call[1]), call[2]) for each, call in calls if call]
    for index, (lock, is_unlock, mutex) in enumerate(locking):
        unlocks = []
        for later, later_is_unlock, later_mutex in locking[index + 1 :]:
            if later_mutex == mutex and not later_is_unlock:
                break
            if later_mutex == mutex:
                unlocks.append(later)
        if unlocks and not is_unlock:
            edits = [_drop(each) for each in (lock, *unlocks)]
            yield "drop-lock", lock.start, _words(source, lock), edits


def _moved_past_unlock(source: Source, block: Statement) -> Iterator[Mistake]:
    held: list[Statement] = []
    for statement in block.inner:
        call = _LOCK.fullmatch(_words(source, statement))
        if call is None:
            held.append(statement)
            continue
        for moved in (each for each in held if call[1] and _is_deed(source, each)):
            after = (statement.end, statement.end, source.text[moved.start : moved.end])
            words = _words(source, moved).partition(" {")[0]
            yield "past-unlock", moved.start, words, [_drop(moved), after]
        held = []


def _mistakes_in(source: Source, body: Statement) -> Iterator[Mistake]:
    yield from _dropped_locks(source, body)
    for statement in body.walk():
        if statement.keyword == "{":
            yield from _moved_past_unlock(source, statement)
        elif statement.condition is not None:
            start, end = statement.condition
            edit = (start, end, f"!({source.text[start:end]})")
            yield "negate", start, source.words(start, end), [edit]
        elif not statement.keyword and _is_deed(source, statement):
            words = _words(source, statement)
            kind = "drop-signal" if _SIGNAL.match(words) else "drop-statement"
            yield kind, statement.start, words, [_drop(statement)]


def _edited(text: str, edits: list[Edit]) -> str:
    for start, end, new in sorted(edits, reverse=True):
        text = text[:start] + new + text[end:]
    return text


def mutants_of(file: str, text: str) -> Iterator[Mutant]:
    source = Source(text)
    seen: Counter[str] = Counter()
    for function, body in source.functions():
        for kind, at, words, edits in _mistakes_in(source, body):
            name = f"{file} {function} {kind}: {words[:60].rstrip()}"
            seen[name] += 1
            name += f" #{seen[name]}" if seen[name] > 1 else ""
            yield Mutant(file, text.count("\n", 0, at) + 1, name, _edited(text, edits))
