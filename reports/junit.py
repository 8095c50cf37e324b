"""What we add to pytest's JUnit file."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

import pytest

from pytest_ascend_diag._files.writing import write_atomically
from pytest_ascend_diag._model.skills import Report, Skill
from pytest_ascend_diag._model.text import one_line

from . import terminal
from .entries import Entry, most_urgent_first

_NOT_XML = re.compile("[\ufffe\uffff]")


def add_verdict(config: pytest.Config, report: Report, skill: Skill) -> None:
    """As properties of the test suite, since xunit2 allows none on a test case."""
    # The `record_testsuite_property` fixture does the same, but only for a test, and not on xdist.
    for plugin in config.pluginmanager.get_plugins():
        if add_property := getattr(plugin, "add_global_property", None):
            facts = {"skill": report.skill, **skill.pinned(report.verdict)}
            for name, value in _flattened(facts):
                add_property(f"{report.case}::{name}", value)


def lead_with_diagnoses(config: pytest.Config, cases: Sequence[Entry], language: str) -> None:
    """Puts a test for each case's diagnosis first, and drops the checks that did not apply."""
    for plugin in config.pluginmanager.get_plugins():
        if not hasattr(plugin, "add_global_property"):
            continue
        path, here = Path(plugin.logfile), config.invocation_params.dir
        # A pipe or a device cannot be read back.
        if not path.is_file():
            return
        root = ElementTree.parse(path).getroot()
        for suite in root.iter("testsuite"):
            checks = suite.findall("testcase")
            diagnoses = [
                _diagnosis(c, plugin.prefix, here, language) for c in most_urgent_first(cases)
            ]
            tests = [*diagnoses, *(test for check in checks for test in _if_it_applied(check))]
            suite[:] = [*(child for child in suite if child.tag != "testcase"), *tests]
            suite.attrib |= {"tests": str(len(tests)), "skipped": "0"}
            suite.set("failures", str(sum(test.find("failure") is not None for test in tests)))
        write_atomically(path.resolve(), ElementTree.tostring(root, "utf-8", xml_declaration=True))


def _diagnosis(case: Entry, prefix: str | None, here: Path, language: str) -> ElementTree.Element:
    classname = ".".join(filter(None, (prefix, one_line(case.heading).replace("/", "."))))
    test = ElementTree.Element("testcase", classname=classname, name="diagnosis", time="0")
    lines = [_NOT_XML.sub("", line.render(language)) for line in terminal.lines(case, here)]
    if case.is_red:
        message = terminal.MOVED.render(language) if case.standing == "moved" else lines[0]
        ElementTree.SubElement(test, "failure", message=message).text = "\n".join(lines)
    ElementTree.SubElement(test, "system-out").text = "\n".join(lines)
    return test


def _if_it_applied(check: ElementTree.Element) -> list[ElementTree.Element]:
    """A finding that a known case pins is as it should be, so it passes."""
    skipped = check.find("skipped")
    if skipped is None:
        return [check]
    if skipped.get("type") != "pytest.xfail":
        return []
    check.remove(skipped)
    ElementTree.SubElement(check, "system-out").text = skipped.get("message")
    return [check]


def _flattened(facts: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, str]]:
    for name, value in facts.items():
        if isinstance(value, dict):
            yield from _flattened(value, f"{prefix}{name}.")
        else:
            shown = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
            yield f"{prefix}{name}", shown
