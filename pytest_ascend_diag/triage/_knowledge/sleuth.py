"""Reads an ascend-sleuth checkout of any of its three generations into our format."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, get_args

from pydantic import ValidationError

from ..._ascend.versions import component
from ..._files.patterns import check_pattern
from ..._files.structured import read_yaml
from ..._files.text import read_lines
from ..._model.errors import InputError
from ..._model.text import say
from .._settings import Category
from .grep import grep_patterns
from .schema import KnowledgeFile

Json = dict[str, Any]

_CATEGORIES = get_args(Category)
# A case's starting confidence, for an investigation of high, medium and low quality.
_PRIORS = {
    "engineer-report": (0.85, 0.7, 0.6),
    "upstream-fix-merged": (0.75, 0.6, 0.5),
    "upstream-official-doc": (0.7, 0.55, 0.45),
    "upstream-maintainer-confirmed": (0.65, 0.5, 0.4),
}
_FIX_TYPES = ("env-var", "config-change", "code-patch", "pending-investigation")


def is_checkout(folder: Path) -> bool:
    """Its cases have the top key `cases`, which no file of ours has."""
    lines = (text for path in _yaml_files(folder / "knowledge") for _, text in read_lines(path))
    return any(text.startswith("cases:") for text in lines)


def read_checkout(root: Path, remarks: list[InputError]) -> Iterator[tuple[Path, KnowledgeFile]]:
    """A file that cannot be used is left out with a remark: it is not the user's to mend."""
    readers: list[tuple[Path, Callable[[Path], Json]]] = [
        *((path, lambda p: _cases(p, root)) for path in _yaml_files(root / "knowledge")),
        *((path, _reference) for path in _yaml_files(root / "references")),
        *((path, _tree) for path in root.glob("triage-tree.yaml")),
        *((path, _gates) for path in root.glob("skills/diagnose/references/collect-gates.yaml")),
    ]
    for path, reader in readers:
        try:
            yield path, KnowledgeFile.model_validate(reader(path))
        except InputError as error:
            remarks.append(error)
        except ValidationError as error:
            first = error.errors()[0]
            problem = say("{reason}.", reason=first["msg"].removeprefix("Value error, "))
            key = ".".join(map(str, first["loc"]))
            remarks.append(InputError(path, problem, say("The file is left out."), key=key))


def _yaml_files(folder: Path) -> list[Path]:
    found = sorted(folder.rglob("*.yaml"))
    return [p for p in found if not any(s.startswith("_") for s in p.relative_to(folder).parts)]


def _text(value: Any) -> str:
    return str(value).strip() if isinstance(value, str | int | float) else ""


def _texts(value: Any) -> list[str]:
    return [
        text for item in (value if isinstance(value, list) else [value]) if (text := _text(item))
    ]


def _map(value: Any) -> Json:
    return value if isinstance(value, dict) else {}


def _maps(value: Any) -> list[Json]:
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []


def _usable(pattern: str) -> bool:
    try:
        return bool(check_pattern(pattern))
    except ValueError:
        return False


def _cases(path: Path, root: Path) -> Json:
    folders = [part for part in path.relative_to(root).parts[1:-1] if part not in _CATEGORIES]
    cases = _maps(_map(read_yaml(path, foreign=True)).get("cases"))
    return {"entries": [_entry(case, "/".join(folders) or "common") for case in cases]}


def _entry(case: Json, namespace: str) -> Json:
    name, checks = _text(case.get("id")), _map(case.get("quickly_check"))
    counters, fix_type = _map(case.get("confidence")), _text(case.get("fix_type"))
    category, primary = _text(case.get("category")), _signals(_map(checks.get("primary")))
    steps = [_step(step, f"{name}.{n}") for n, step in enumerate(_maps(case.get("diagnosis")), 1)]
    return {
        "id": name,
        "category": category or "interrupt",
        "namespace": namespace,
        "primary": primary,
        "fallback": _signals(_map(checks.get("fallback"))),
        # A line in a log cannot single out a precision or performance case: its questions must.
        "diagnosis": [s | {"needed": True} if category != "interrupt" else s for s in steps]
        or [_whole_case(case)] * (category in ("precision", "performance")),
        "versions": _versions(_maps(case.get("compat"))),
        "platforms": _texts(case.get("platforms")),
        "cause": _text(case.get("root_cause")) or _text(case.get("title")) or None,
        "fix": _text(case.get("fix")) or None,
        "fix_type": fix_type if fix_type in _FIX_TYPES else "config-change",
        "rollback": _text(case.get("rollback")) or None,
        "side_effects": _texts(case.get("fix_side_effects")),
        "severity": case.get("severity") or "service-affecting",
        "confidence": _confidence(case),
        "hits": counters.get("hits") or 0,
        "misdiagnoses": counters.get("misdiagnoses") or 0,
        "references": [_text(link.get("ref")) for link in _maps(case.get("ref_knowledge"))],
        "sources": _texts(case.get("references")),
        "source_ref": {_text(k): _text(v) for k, v in _map(case.get("source_ref")).items()},
    }


def _whole_case(case: Json) -> Json:
    about = "; ".join(_texts(case.get("symptoms"))) or _text(case.get("root_cause"))
    ask = {"en": f"Does this describe the job? {about}", "zh": f"请确认现场是否如此：{about}"}
    return {"id": f"{_text(case.get('id'))}.1", "ask": ask}


def _signals(check: Json) -> list[list[Json]]:
    """None for a check that needs a shell, another file or a reader."""
    greps = grep_patterns(_text(check.get("command_template")))
    expected = _text(check.get("expected"))
    if not greps:
        return []
    others = ["|".join(f"(?:{part})" for part in parts) for parts in greps[1:]]
    # The expectation is about the command's output, which may be a count.
    if expected.startswith("regex:") and not re.match(r"regex:\s*\^?(\[[01]-9\]|\\d)", expected):
        others.append(re.sub(r"^\.\*", "", expected.removeprefix("regex:").strip()))
    either = [[first, *others] for first in greps[0]]
    return [[{"log": p} for p in patterns] for patterns in either if all(map(_usable, patterns))]


def _step(step: Json, name: str) -> Json:
    command, expected = _text(step.get("command_template")), _text(step.get("expected"))
    question = _text(step.get("check")) or f"`{command}`"
    variable = re.search(r"\b[A-Z]+(?:_[A-Z0-9]+)+\b", command)
    if variable and re.fullmatch(r"(<=|>=|==|!=|<|>)\s*[\w.]+", expected):
        remedies = {key: _text(step.get(key)) or None for key in ("fix_on_mismatch", "rollback")}
        return {"id": variable[0], "ask": question, "expected": expected, **remedies}
    ask = {"en": f"{question} (expected: {expected})", "zh": f"{question}（预期：{expected}）"}
    return {"id": name, "ask": ask if expected else question, "needed": False}


def _versions(compat: list[Json]) -> dict[str, list[str]]:
    versions: dict[str, list[str]] = {}
    for row in compat:
        named = {_text(row.get("framework")): row.get("ranges")}
        for name, ranges in (named | {"cann": row.get("cann"), "hdk": row.get("hdk")}).items():
            if name not in ("", "cross") and _texts(ranges) not in ([], ["*"]):
                versions.setdefault(component(name), []).extend(_texts(ranges))
    return versions


def _confidence(case: Json) -> Any:
    stated = (_map(case.get(key)).get("score") for key in ("score_override", "confidence"))
    priors = _PRIORS.get(_text(_map(case.get("verification")).get("source")), (0.6, 0.3, 0.1))
    quality = {"high": 0, "medium": 1}.get(_text(case.get("investigation_quality")), 2)
    return next((score for score in stated if score is not None), priors[quality])


def _tree(path: Path) -> Json:
    try:
        content = _map(read_yaml(path, foreign=True))
        branches = _maps(content.get("branches")) + _maps(content.get("natures"))
    except InputError:
        branches = _early_branches(path)
    converted = []
    for branch in branches:
        groups = branch.get("symptoms")
        words = [w for group in groups for w in _texts(group)] if isinstance(groups, list) else []
        # Unbounded, `inf` would match "inference" and `hang` "change".
        bounded = [
            rf"\b{word}\b" if re.fullmatch(r"[a-zA-Z]{1,4}", word) else word for word in words
        ]
        if branch.get("category") in _CATEGORIES:
            fields = {"id": _text(branch.get("id")), "category": branch["category"]}
            converted.append(fields | {"symptoms": list(filter(_usable, bounded))})
    return {"branches": converted}


def _early_branches(path: Path) -> list[Json]:
    """The first tree is not valid YAML: it joins quoted patterns with a bare bar."""
    branches: list[Json] = []
    for _, line in read_lines(path):
        if found := re.match(r"\s*- id: *(\S+)", line):
            branches.append({"id": found[1], "symptoms": []})
        elif branches and (found := re.match(r"\s*category: *(\w+)", line)):
            branches[-1]["category"] = found[1]
        elif branches and line.lstrip().startswith('- "'):
            branches[-1]["symptoms"] += re.findall(r'"([^"]*)"', line)
    return branches


def _reference(path: Path) -> Json:
    content = _map(read_yaml(path, foreign=True))
    body = _map(content.get("content"))
    parts = [content.get("summary") or content.get("title"), body.get("claim")]
    invocation = _text(body.get("invocation"))
    categories = _texts(_map(content.get("applies_to")).get("categories"))
    flow = (" ".join(_texts([s.get("action"), s.get("check")])) for s in _maps(body.get("flow")))
    reference = {
        "id": _text(content.get("id")),
        "type": _text(content.get("type")),
        "status": _text(content.get("status")),
        "categories": [category for category in categories if category in _CATEGORIES],
        "summary": " ".join(_texts([*parts, invocation and f"`{invocation}`"])),
        "flow": [{"action": action} for action in flow],
        "sources": [url for s in _maps(content.get("sources")) if (url := _text(s.get("url")))],
    }
    return {"references": [reference]}


def _gates(path: Path) -> Json:
    """Each category's first gate is the one about measurements."""
    gates: dict[str, Json] = {}
    for gate in _maps(_map(read_yaml(path, foreign=True)).get("gates")):
        refs = {_text(b.get("when")): _texts(b.get("refs")) for b in _maps(gate.get("branches"))}
        if (category := _text(gate.get("category"))) in _CATEGORIES and category not in gates:
            gates[category] = {
                "category": category,
                "question": _text(gate.get("question")) or None,
                "has_data": refs.get("has_data", []),
                "no_data": refs.get("no_data") or refs.get("gap", []),
                "caveats": _texts(gate.get("caveat_refs")),
            }
    return {"gates": list(gates.values())}
