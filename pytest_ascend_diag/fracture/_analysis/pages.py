"""One page of documentation: its prototype, parameters, statements and examples."""

from __future__ import annotations

import functools
import re
from dataclasses import dataclass, field
from typing import NamedTuple

_SECTIONS = {
    name: re.compile(pattern, re.I)
    for name, pattern in {
        "example": r"example|sample|usage|示例|样例|用法",
        "prototype": r"prototype|signature|syntax|原型",
        "parameters": r"parameter|argument|\bargs\b|参数",
        "returns": r"return|返回",
        "constraints": r"constraint|restriction|limit|\bnotes?\b|约束|限制|注意",
        "products": r"product|产品",
    }.items()
}
HEADING = re.compile(r"(#{1,6}) +(.*)")
_LINE_NUMBER = re.compile(r"\n *\d+(?:→|\t|: ?|\| ?)")
_SENTENCE_END = re.compile(r"[。；;]|\.(?=\s|$)|<br ?/?>")
_NOTHING = re.compile(r"\W*(todo|tbd|待补充|略)?\W*$", re.I)
_LONGEST_LINE = 1000


class Statement(NamedTuple):
    line: int
    text: str
    section: str
    # The parameter whose row of the table it stands in.
    parameter: str = ""


@dataclass(eq=False)
class Page:
    path: str
    line: int = 1
    text: str = ""
    prototype: Statement | None = None
    statements: list[Statement] = field(default_factory=list)
    # Each example's first line, and its lines.
    examples: list[tuple[int, list[str]]] = field(default_factory=list)

    @functools.cached_property
    def parameters(self) -> list[str]:
        return parameters_in(self.prototype.text) if self.prototype else []

    @property
    def title(self) -> str:
        return self.text.lstrip().partition("\n")[0]

    def explanation(self, parameter: str) -> Statement | None:
        word = re.compile(rf"(?<!\w){re.escape(parameter)}(?!\w)", re.A)
        about = (s for s in self.statements if s.parameter == parameter or word.search(s.text))
        return next(about, None)

    def has(self, section: str) -> bool:
        return any(statement.section == section for statement in self.statements)


def without_line_numbers(shown: str) -> str:
    """A file's content, from what a read tool showed."""
    if "<content>" in shown:
        shown = shown.partition("<content>")[2].rpartition("\n(End of file")[0] or shown
    # A header may stand above the first line.
    lines = f"\n{shown}"
    numbered = _LINE_NUMBER.match(lines) or _LINE_NUMBER.match(lines, lines.find("\n", 1))
    return _LINE_NUMBER.sub("\n", lines)[1:] if numbered else shown


def parameters_in(signature: str) -> list[str]:
    inner = signature.partition("(")[2].rpartition(")")[0]
    inner = re.sub(r"\[[^\[\]]*\]|\([^()]*\)", "", re.sub(r"\[[^\[\]]*\]", "", inner))
    names = (re.match(r"\s*([A-Za-z_]\w*)", part) for part in inner.split(","))
    return [name[1] for name in names if name and name[1] not in ("self", "cls")]


def parse_page(path: str, text: str, first_line: int = 1) -> Page:
    page, section = Page(path, first_line, text.replace("\\_", "_")), ""
    block: list[str] | None = None
    for number, line in enumerate(page.text.split("\n"), first_line):
        if line.lstrip().startswith(("```", "~~~")):
            if block is not None:
                _add_block(page, section, number - len(block), block)
            block = [] if block is None else None
        elif block is not None:
            block.append(line)
        elif heading := HEADING.match(line):
            section = section_of(heading[2]) or (section if len(heading[1]) > 2 else "")
        elif section != "products":
            page.statements += _statements(number, line[:_LONGEST_LINE].strip(), section)
    return page


def section_of(heading: str) -> str:
    return next((name for name, words in _SECTIONS.items() if words.search(heading)), "")


def _add_block(page: Page, section: str, line: int, block: list[str]) -> None:
    if section == "prototype":
        signature = " ".join(part.strip() for part in block)
        page.prototype = page.prototype or Statement(line, signature, section)
    elif any("(" in part for part in block):
        page.examples.append((line, block))


def _statements(number: int, line: str, section: str) -> list[Statement]:
    parameter = ""
    if line.startswith("|"):
        first, _, line = line.strip("| ").partition("|")
        parameter = first.strip(" `*")
    return [
        Statement(number, sentence.strip(" |-*"), section, parameter)
        for sentence in _SENTENCE_END.split(line)
        if not _NOTHING.match(sentence)
    ]
