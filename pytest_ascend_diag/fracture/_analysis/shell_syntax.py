"""Splits a command line into simple commands. Nothing is expanded, let alone run."""

from __future__ import annotations

import re
from dataclasses import dataclass, field

_HEREDOC = re.compile(r"""(?<!<)<<-?[ \t]*(['"]?)([A-Za-z_]\w*)\1""")
_TOKEN = re.compile(
    r"""(?P<joint> && | \|\| | \|&? | [;\n] | &(?!>) )
    | (?P<ignored> \d?>&[\d-] | \\\n | \#[^\n]* | [()] | [{}](?=\s|$) )
    | (?P<arrow> [\d&]?>>? | <+ )
    | (?P<word> (?: [^\s;&|<>()'"\\]+ | \\[^\n] | '[^']*' | "(?:[^"\\]|\\.)*" )+ )""",
    re.X | re.S,
)
_QUOTED = re.compile(r"""'([^']*)'|"((?:[^"\\]|\\.)*)"|\\(.)""", re.S)
_ESCAPED_IN_QUOTES = re.compile(r'\\(["\\$`])')
_PLAIN_WORDS = re.compile(r"[\w./][\w./=:, -]*")
_BODY = "\x01"


@dataclass(slots=True)
class Command:
    words: list[str] = field(default_factory=list)
    # What follows it: `&&`, `||`, `|`, `;` or `&`, or nothing at the end.
    joint: str = ""
    heredoc: str | None = None
    # Where its output is redirected, and whether that adds to the file.
    target: str | None = None
    appends: bool = False
    discards_errors: bool = False


def split(line: str) -> list[Command]:
    if _PLAIN_WORDS.fullmatch(line):
        return [Command(line.split())]
    line, bodies = _without_heredocs(line) if "<<" in line else (line, [])
    commands, arrow = [Command()], ""
    for token in _TOKEN.finditer(line):
        text, current = token[0], commands[-1]
        if token.lastgroup == "joint" and current.words:
            current.joint = {"\n": ";", "|&": "|"}.get(text, text)
            commands.append(Command())
        elif token.lastgroup == "arrow":
            arrow = text
        elif text == _BODY and bodies:
            current.heredoc = bodies.pop(0)
        elif token.lastgroup == "word":
            quoted = "'" in text or '"' in text or "\\" in text
            _place(current, _QUOTED.sub(_unquoted, text) if quoted else text, arrow)
            arrow = ""
    commands = [command for command in commands if command.words]
    if commands and commands[-1].joint == ";":
        commands[-1].joint = ""
    return commands


def _place(command: Command, word: str, arrow: str) -> None:
    if arrow.startswith("2"):
        command.discards_errors = True
    elif ">" in arrow:
        command.target, command.appends = word, ">>" in arrow
    else:
        command.words.append(word)


def _unquoted(found: re.Match[str]) -> str:
    if found[2] is not None:
        return _ESCAPED_IN_QUOTES.sub(r"\1", found[2])
    return found[1] if found[1] is not None else found[3]


def _without_heredocs(line: str) -> tuple[str, list[str]]:
    kept, bodies, lines = [], [], iter(line.split("\n"))
    for text in lines:
        if found := _HEREDOC.search(text):
            body = []
            for inner in lines:
                if inner.strip() == found[2]:
                    break
                body.append(inner)
            bodies.append("\n".join(body))
            text = f"{text[: found.start()]} {_BODY} {text[found.end() :]}"
        kept.append(text)
    return "\n".join(kept), bodies
