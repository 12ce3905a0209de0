"""Just enough of C's grammar to find the functions and statements in riffle's own source."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

_NOT_CODE = re.compile(
    r"""//[^\n]*|/\*.*?\*/|"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|^\#(?:\\\n|[^\n])*""", re.S | re.M
)
_HEAD = re.compile(r"(if|while|for|switch)\s*\(")
_LABEL = re.compile(r"(case\b[^:]*|default):|do\b")
_ELSE = re.compile(r"\s*else\b")
_FUNCTION = re.compile(r"^(?:\w[\w *]*?[ *])(\w+)\([^;{=]*\{$", re.M)


@dataclass
class Statement:
    start: int
    end: int
    keyword: str = ""  # empty for a simple statement; "{" for a block
    condition: tuple[int, int] | None = None
    inner: list["Statement"] = field(default_factory=list)

    def walk(self) -> Iterator["Statement"]:
        yield self
        for statement in self.inner:
            yield from statement.walk()


class Source:
    def __init__(self, text: str) -> None:
        self.text = text
        # The same offsets, with comments, literals and directives blanked.
        self._code = _NOT_CODE.sub(lambda match: re.sub(r"[^\n]", " ", match[0]), text)

    def functions(self) -> Iterator[tuple[str, Statement]]:
        for match in _FUNCTION.finditer(self._code):
            yield match[1], self._statement(match.end() - 1)

    def words(self, start: int, end: int) -> str:
        return " ".join(self.text[start:end].split())

    def _skip_space(self, at: int) -> int:
        while self._code[at].isspace():
            at += 1
        return at

    def _find(self, at: int, wanted: str) -> int:
        """The next `wanted` outside any brackets."""
        depth = 0
        while depth > 0 or self._code[at] != wanted:
            depth += (self._code[at] in "([{") - (self._code[at] in ")]}")
            at += 1
        return at

    def _block(self, start: int) -> Statement:
        inner, at = [], self._skip_space(start + 1)
        while self._code[at] != "}":
            inner.append(self._statement(at))
            at = self._skip_space(inner[-1].end)
        return Statement(start, at + 1, "{", inner=inner)

    def _controlled(self, head: re.Match[str]) -> Statement:
        close = self._find(head.end(), ")")
        condition = (head.end(), close)
        if head[1] == "for":
            first = self._find(head.end(), ";") + 1
            condition = (first, self._find(first, ";"))
        inner = [self._statement(close + 1)]
        if head[1] == "if" and (otherwise := _ELSE.match(self._code, inner[0].end)):
            inner.append(self._statement(otherwise.end()))
        is_test = head[1] != "switch" and self.words(*condition)
        return Statement(
            head.start(), inner[-1].end, head[1], condition if is_test else None, inner
        )

    def _statement(self, at: int) -> Statement:
        at = self._skip_space(at)
        if self._code[at] == "{":
            return self._block(at)
        if head := _HEAD.match(self._code, at):
            return self._controlled(head)
        if label := _LABEL.match(self._code, at):
            return self._statement(label.end())
        return Statement(at, self._find(at, ";") + 1)
