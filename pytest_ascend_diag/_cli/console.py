"""What the commands say, in the user's language."""

from __future__ import annotations

import argparse
import itertools
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from typing import Any, TypeAlias

from .._files.secrets import masked_text
from .._model.errors import InputError
from .._model.text import Text, say
from .._model.translation import translate
from ..plugin import LANGUAGES, language_of_locale

Commands: TypeAlias = "argparse._SubParsersAction[argparse.ArgumentParser]"
Command = Callable[[argparse.Namespace], int]
_OPTION = "--diag-lang"
_language: ContextVar[str] = ContextVar("language", default="en")


def language() -> str:
    return _language.get()


def words(text: Text) -> str:
    return text.render(language())


def tell(text: Text) -> None:
    print(words(text))


def complain(text: Text) -> None:
    print(f"ascend-diag: {masked_text(words(text))}", file=sys.stderr)


def object_to(error: InputError) -> None:
    complain(say("{problem} {remedy}", problem=error.finding().text, remedy=error.remedy))


def add_command(
    commands: Commands, name: str, purpose: Text, command: Command | None = None, **options: Any
) -> argparse.ArgumentParser:
    parser = commands.add_parser(name, help=words(purpose), description=words(purpose), **options)
    parser.set_defaults(command=command)
    return parser


def add_verbs(commands: Commands, name: str, purpose: Text, metavar: str = "VERB") -> Commands:
    """A command that only groups others."""
    return add_command(commands, name, purpose).add_subparsers(required=True, metavar=metavar)


def add(parser: argparse._ActionsContainer, names: str, meaning: Text, **options: Any) -> None:
    parser.add_argument(*names.split(), help=words(meaning), **options)


def mention_language(parser: argparse.ArgumentParser) -> None:
    """For every command's help: `speaking` has taken the option out."""
    meaning = say("the language of messages and reports; default: the locale's")
    # A plugin's command may have declared it already.
    with suppress(argparse.ArgumentError):
        add(parser, _OPTION, meaning, choices=LANGUAGES)
    parser.set_defaults(diag_lang=language())
    for command in commands_of(parser).values():
        mention_language(command)


def commands_of(parser: argparse.ArgumentParser) -> dict[str, argparse.ArgumentParser]:
    groups = (a for a in parser._actions if isinstance(a, argparse._SubParsersAction))
    return {name: command for group in groups for name, command in group.choices.items()}


@contextmanager
def speaking(arguments: Sequence[str]) -> Iterator[list[str]]:
    """Gives the arguments without `--diag-lang`, which the help texts need before parsing."""
    # What follows "--" is a command of the user's.
    ours = list(itertools.takewhile(lambda argument: argument != "--", arguments))
    parser = argparse.ArgumentParser("ascend-diag", add_help=False, allow_abbrev=False)
    parser.add_argument(_OPTION, choices=LANGUAGES, default=language_of_locale())
    chosen, others = parser.parse_known_args(ours)
    earlier, gettext = _language.set(chosen.diag_lang), vars(argparse)["_"]
    # argparse's own words go through gettext, for which Python ships no catalogue.
    vars(argparse)["_"] = lambda message: translate(message, chosen.diag_lang)
    try:
        yield [*others, *arguments[len(ours) :]]
    finally:
        vars(argparse)["_"] = gettext
        _language.reset(earlier)
