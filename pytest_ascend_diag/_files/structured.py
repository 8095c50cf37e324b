"""YAML, JSON and TOML, with errors that name the line. Nothing in them is ever executed."""

from __future__ import annotations

import itertools
import json
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import yaml

from .._model.errors import InputError
from .._model.text import Text, say
from .text import read_text

if sys.version_info >= (3, 11):
    import tomllib
else:
    import tomli as tomllib

_MOST_MIB, _MOST_YAML_VALUES = 16, 2_000_000


class _StrictLoader(yaml.SafeLoader):
    """For files written for us: a repeated key would silently lose its first value."""

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        seen = set()
        for key, _ in node.value:
            if isinstance(key, yaml.ScalarNode):
                if key.value in seen:
                    problem = f"the key {key.value} appears twice"
                    raise yaml.MarkedYAMLError(problem=problem, problem_mark=key.start_mark)
                seen.add(key.value)
        return super().construct_mapping(node, deep)


# A date in one of our files is a note, not a timestamp.
_StrictLoader.add_constructor("tag:yaml.org,2002:timestamp", lambda _, node: node.value)


class _TagBlindLoader(yaml.SafeLoader):
    """For other programs' files, which may tag Python objects: keep the data, drop the tag."""

    def untagged(self, _: str, node: yaml.Node) -> Any:
        if isinstance(node, yaml.MappingNode):
            return self.construct_mapping(node, deep=True)
        if isinstance(node, yaml.SequenceNode):
            return self.construct_sequence(node, deep=True)
        return node.value


_TagBlindLoader.yaml_multi_constructors = {"": _TagBlindLoader.untagged}


def read_yaml(path: Path, *, foreign: bool = False) -> Any:
    try:
        loader = (_TagBlindLoader if foreign else _StrictLoader)(read_text(path, _MOST_MIB))
        root = loader.get_single_node()
        if root and _expanded_size(root, {}) > _MOST_YAML_VALUES:
            problem = say("its aliases expand to more than {most} values.", most=_MOST_YAML_VALUES)
            raise InputError(path, problem, say("Check that this is the right file."))
        return root and loader.construct_document(root)
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else None
        raise _malformed(path, "YAML", error.problem, line) from error
    except (yaml.YAMLError, ValueError, RecursionError) as error:
        raise _malformed(path, "YAML", error) from error


def _expanded_size(node: yaml.Node, known: dict[int, int]) -> int:
    """A node that holds itself ends in a RecursionError."""
    if isinstance(node, yaml.ScalarNode):
        return 1
    if id(node) not in known:
        is_mapping = isinstance(node, yaml.MappingNode)
        children = itertools.chain.from_iterable(node.value) if is_mapping else node.value
        known[id(node)] = 1 + sum(_expanded_size(child, known) for child in children)
    return known[id(node)]


def read_json(
    path: Path,
    object_hook: Callable[[dict[str, Any]], Any] | None = None,
    remedy: Text | None = None,
) -> Any:
    """Also reads the bare `NaN` and `Infinity` that Python programs write."""
    text = read_text(path)
    try:
        return json.loads(text, object_hook=object_hook)
    except json.JSONDecodeError as error:
        cut = "\n" not in text[error.pos :].strip() and not text.rstrip().endswith(("}", "]"))
        cut = cut or not text[error.pos :].strip()
        reason = say("the file ends before its data does") if cut else error.msg
        raise _malformed(path, "JSON", reason, error.lineno, remedy) from error
    except (ValueError, RecursionError) as error:
        raise _malformed(path, "JSON", error, None, remedy) from error


def read_toml(path: Path) -> Any:
    try:
        return tomllib.loads(read_text(path, _MOST_MIB))
    except (ValueError, RecursionError) as error:
        raise _malformed(path, "TOML", error) from error


def yaml_line(path: Path, keys: tuple[str | int, ...]) -> int | None:
    """The line of the deepest of `keys` that the file holds."""
    if not path.is_file() or path.stat().st_size > _MOST_MIB << 16:
        return None
    try:
        # JSON is YAML too, apart from its tabs.
        node, line = yaml.compose(read_text(path).replace("\t", " "), yaml.SafeLoader), None
    except (yaml.YAMLError, RecursionError):
        return None
    for wanted in keys:
        if (
            isinstance(node, yaml.SequenceNode)
            and isinstance(wanted, int)
            and wanted < len(node.value)
        ):
            node = node.value[wanted]
            line = node.start_mark.line + 1
            continue
        for key, value in node.value if isinstance(node, yaml.MappingNode) else ():
            if key.value == wanted:
                node, line = value, key.start_mark.line + 1
                break
    return line


def _malformed(
    path: Path, kind: str, reason: object, line: int | None = None, remedy: Text | None = None
) -> InputError:
    return InputError(
        path,
        say("not valid {kind}: {reason}.", kind=kind, reason=reason),
        remedy or say("Correct the file there, or copy it again if it was cut short."),
        line,
    )
