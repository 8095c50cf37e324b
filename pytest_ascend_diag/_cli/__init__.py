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

from .._files.secrets import masked_text
from .._model.errors import InputError
from . import console, demo, run


def main(argv: Sequence[str] | None = None) -> int:
    if argv is None:
        _collect_less()
    with console.speaking(sys.argv[1:] if argv is None else argv) as arguments:
        return _dispatch(arguments)


def _dispatch(arguments: list[str]) -> int:
    runs_pytest = bool(arguments) and arguments[0] in ("run", "accept", "demo")
    # Loading the skills takes a moment, and pytest will do so itself.
    parser = _parser(with_skills=not runs_pytest)
    if runs_pytest:
        args, options = parser.parse_known_args(arguments)
        args.options = options
        # Before the folders, the value of one of pytest's options would be taken for a folder.
        early = arguments[1 : arguments.index(args.cases[0], 1)] if "cases" in args else []
        if not all("=" in option or re.fullmatch("-[qvxs]+", option) for option in early):
            parser.error("put the folders first, and pytest's options after them")
    else:
        args = parser.parse_args(arguments)
    try:
        return int(args.command(args))
    except BrokenPipeError:
        # As after `| head`. Python would complain once more when it flushes at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 1
    except InputError as error:
        problem = console.words(error.finding().text)
        print(masked_text(f"ascend-diag: {problem} {console.words(error.remedy)}"), file=sys.stderr)
        return pytest.ExitCode.USAGE_ERROR
    except (pytest.UsageError, OSError) as error:
        print(f"ascend-diag: {masked_text(str(error))}", file=sys.stderr)
        return pytest.ExitCode.USAGE_ERROR


def _collect_less() -> None:
    """The process is ours and short-lived, and looking for cycles takes a sixth of a small run."""
    gc.set_threshold(50_000)
    atexit.register(gc.freeze)


def _parser(with_skills: bool) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="ascend-diag", description="Diagnose work on Ascend NPUs from its files."
    )
    parser.add_argument(
        "--version", action="version", version=metadata.version("pytest-ascend-diag")
    )
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    run.add_commands(commands)
    demo.add_commands(commands)
    new = commands.add_parser("new", help="create a case that points at your evidence")
    if with_skills:
        from .._runner.registry import standalone_registry
        from .new import add_skill_commands
        from .reference import add_reference_commands

        registry = standalone_registry(installed_plugins=True)
        add_skill_commands(new, registry.skills.values())
        add_reference_commands(commands, registry)
        for skill in registry.skills.values():
            if skill.commands:
                skill.commands(commands)
    return parser
