"""The `ascend-diag` command, with a module for each of its subcommands."""

from __future__ import annotations

import argparse
import atexit
import gc
import os
import re
import sys
from collections.abc import Sequence
from importlib import metadata

import pytest

from .._model.errors import InputError
from .._model.text import as_text, say
from . import agents, console, demo, diagnose, run
from .console import words

_PASS_OPTIONS_ON = ("run", "accept", "demo")


def main(argv: Sequence[str] | None = None) -> int:
    if argv is None:
        _tune_memory()
    with console.speaking(sys.argv[1:] if argv is None else argv) as arguments:
        return _dispatch(arguments)


def _dispatch(arguments: list[str]) -> int:
    if _begins_with_evidence(arguments):
        arguments.insert(0, "diagnose")
    first = arguments[0] if arguments else "--help"
    # Loading the skills takes a moment, and pytest will do so itself.
    parser = _parser(with_skills=first not in (*_PASS_OPTIONS_ON, "diagnose"))
    if first in _PASS_OPTIONS_ON:
        args, options = parser.parse_known_args(arguments)
        args.options = options
        # Before the folders, the value of one of pytest's options would be taken for a folder.
        early = arguments[1 : arguments.index(args.cases[0], 1)] if "cases" in args else []
        if not all("=" in option or re.fullmatch("-[qvxs]+", option) for option in early):
            parser.error(words(say("put the folders first, and pytest's options after them")))
    else:
        args = parser.parse_args(arguments or [first])
    try:
        return int(args.command(args))
    except BrokenPipeError:
        # As after `| head`. Python would complain once more when it flushes at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 1
    except KeyboardInterrupt:
        return pytest.ExitCode.INTERRUPTED
    except InputError as error:
        console.object_to(error)
        return pytest.ExitCode.USAGE_ERROR
    except (pytest.UsageError, OSError) as error:
        console.complain(as_text(str(error)))
        return pytest.ExitCode.USAGE_ERROR


def _tune_memory() -> None:
    """The process is ours and short-lived, and looking for cycles takes a sixth of a small run."""
    gc.set_threshold(50_000)
    atexit.register(gc.freeze)
    # Once it has freed so large a block, glibc keeps smaller ones for reuse. Else each block of a
    # large file gets fresh pages from the kernel, which takes longer than reading it.
    bytes(8 << 20)


def _begins_with_evidence(arguments: list[str]) -> bool:
    """A command wins over a file of the same name."""
    if not arguments or arguments[0] in (
        *_PASS_OPTIONS_ON,
        "diagnose",
        "-h",
        "--help",
        "--version",
    ):
        return False
    if not re.fullmatch(r"[a-z][a-z-]*", arguments[0]):
        return True
    return os.path.lexists(arguments[0]) and arguments[0] not in console.commands_of(_parser(True))


def _parser(with_skills: bool) -> argparse.ArgumentParser:
    description = say(
        "Diagnose work on Ascend NPUs from its files. To begin, give it a log, a dump, a profile, "
        "a transcript, or a folder or archive of them: `ascend-diag PATH…`"
    )
    parser = argparse.ArgumentParser(prog="ascend-diag", description=words(description))
    version, shows_it = metadata.version("pytest-ascend-diag"), say("show the version and exit")
    console.add(parser, "--version", shows_it, action="version", version=version)
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    for module in (diagnose, run, demo, agents):
        module.add_commands(commands)
    if with_skills:
        from .._runner.registry import standalone_registry
        from .new import add_skill_commands
        from .reference import add_reference_commands

        registry = standalone_registry(installed_plugins=True)
        add_skill_commands(commands, registry.skills.values())
        add_reference_commands(commands, registry)
        for skill in registry.skills.values():
            if skill.commands:
                skill.commands(commands)
    console.mention_language(parser)
    return parser
