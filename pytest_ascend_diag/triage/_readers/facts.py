"""Frameworks, versions and the platform, as logs, `npu-smi` and version files give them."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from ..._ascend.versions import component
from ..._model.results import Source
from .lines import Line

# In the order in which one is named as the job's framework: a trainer may drive an engine.
FRAMEWORKS = {
    "verl": ("training", r"\bverl\b"),
    "ms-swift": ("training", r"ms.swift|/swift/|\bswift (?:sft|infer|rlhf|deploy)|INFO:swift"),
    "llama-factory": ("training", r"llama.?factory|llmtuner"),
    "mindspeed-llm": ("training", r"mindspeed|modellink|megatron"),
    "sglang": ("inference", r"sglang|Scheduler hit an exception"),
    "vllm-ascend": ("inference", r"vllm|EngineCore|APIServer|plugin ascend|Worker_[TDP]P\d"),
    "mindie": ("inference", r"mindie"),
}
_MENTIONS = {f"(?i){pattern}": name for name, (_, pattern) in FRAMEWORKS.items()}
_PACKAGES = (
    r"(?:py)?torch|torch.npu|torchvision|vllm|vllm.ascend|sglang|verl|ms.swift|llama.?factory"
    r"|mindspeed|mindspeed.llm|transformers|deepspeed|triton|triton.ascend|xgrammar|numpy|cann"
    r"|(?:ascend )?driver|hdk|python|mooncake|ray"
)
_VERSION = r"v?(?P<version>\d+\.\d+[\w.+-]*)"
_LISTED = (
    rf"(?i)^(?:\[pip3?\] |- |\s*)`?(?P<name>{_PACKAGES})`?(?: version)?(?:\s*==|\s*:\s*|\s+)"
    rf"(?:[\d.]+:)?{_VERSION}"
)
_ANNOUNCED = {
    rf"npu-smi \S+ +Version: {_VERSION}": "driver",
    rf"^(?:toolkit|runtime)_running_version=\[[^:\]]*:{_VERSION}": "cann",
    rf"(?:vLLM API server version |LLM engine \(){_VERSION}": "vllm",
}
# The key is the same in several files, so the file's name decides.
_KEYED = rf"^[Vv]ersion={_VERSION}"
_CHIP = (
    r"(?i)(?:^\| +\d+ +(?:\| +)?|Ascend ?)"
    r"(?P<chip>910(?:_93\d+|B\d?C?|A|C|ProB)?|310[PB]\d?|950\w*)\b"
)
_SAID_CHIP = r"(?i)(?<![\w.])(?P<chip>910(?:B\d?C?|A|C|ProB)|310[PB]\d?|300I|A[235]|950[A-Z]{2})"
_WORST_LAST = ("OK", "UNKNOWN", "Warning", "Alarm", "Critical")
_STATES = "|".join(_WORST_LAST)
_HEALTH = rf"^\| +(\d+) +(?:\| +)?\w*[39]\d0\w*(?:-\d)? +\| +({_STATES})\b"
JOINED = r"Entry-HcclCommInit.*ranks\[(\d{1,6})\], ?rank\[(\d{1,6})\]"
# How many lines of a file are worth reading for each pattern.
BUDGETS = {
    **dict.fromkeys((*_MENTIONS, *_ANNOUNCED, _KEYED, _CHIP), 5),
    **dict.fromkeys((_LISTED, JOINED), 80),
    _HEALTH: 1024,
}


@dataclass
class Facts:
    frameworks: list[str] = field(default_factory=list)
    versions: dict[str, str] = field(default_factory=dict)
    platform: str | None = None
    # By NPU id, as `npu-smi info` reports it. An A3 card has two dies, and the worse one counts.
    health: dict[int, str] = field(default_factory=dict)
    health_sources: dict[int, Source] = field(default_factory=dict)
    # Where a version or the platform was read; what the user stated has no entry.
    sources: dict[str, Source] = field(default_factory=dict)
    # Components of which the files give more than one version.
    conflicts: dict[str, list[str]] = field(default_factory=dict)

    @property
    def framework(self) -> str | None:
        return next(iter(self.frameworks), None)


def read_facts(
    lines: Sequence[Line],
    symptom: str,
    framework: str | None,
    versions: dict[str, str],
    platform: str | None,
) -> Facts:
    """What the user states wins over what the files say."""
    facts = Facts(versions={component(name): value for name, value in versions.items()})
    stated = " ".join([symptom, *facts.versions])
    # A package list names what is installed, not what ran.
    seen = {p for line in lines if _LISTED not in line.matches for p in line.matches}
    for line in lines:
        _note_versions(facts, line)
        if _HEALTH in line.matches and (row := re.search(_HEALTH, line.text)):
            _note_health(facts, int(row[1]), row[2], line)
        if not platform and _CHIP in line.matches and (chip := re.search(_CHIP, line.text)):
            platform, facts.sources["platform"] = _shown_chip(chip["chip"], line), line.source
    said = re.search(_SAID_CHIP, symptom, re.ASCII)
    facts.platform = platform_family(platform or (said["chip"] if said else "")) or platform
    named = [n for p, n in _MENTIONS.items() if p in seen or re.search(p, stated, re.ASCII)]
    given = [framework_name(framework)] if framework else []
    facts.frameworks = list(dict.fromkeys(given + named))
    return facts


def framework_name(name: str) -> str:
    known = (known for p, known in _MENTIONS.items() if re.search(p, name))
    return next(known, component(name))


def platform_family(name: str) -> str | None:
    """A2, A3, A5, 310P, 310B, or 910 for the first generation."""
    families = {
        "A2": r"A2|910B",
        "A3": r"A3|910C|910_93",
        "A5": r"A5|950",
        "310P": r"310P|300I",
        "310B": r"310B",
        "910": r"910",
    }
    return next((f for f, pattern in families.items() if re.search(pattern, name, re.I)), None)


def _shown_chip(chip: str, line: Line) -> str:
    """In `npu-smi`, a bare 910B is the first generation, and a bare Ascend910 is an A3."""
    if line.text.startswith("|"):
        return {"910B": "910", "910": "A3"}.get(chip, chip)
    return chip


def _note_health(facts: Facts, npu: int, health: str, line: Line) -> None:
    if _WORST_LAST.index(health) >= _WORST_LAST.index(facts.health.get(npu, "OK")):
        facts.health[npu], facts.health_sources[npu] = health, line.source


def _note_versions(facts: Facts, line: Line) -> None:
    for name, version in _versions_in(line):
        if name not in facts.versions:
            facts.versions[name], facts.sources[name] = version, line.source
        elif name in facts.sources and _bare(version) != _bare(facts.versions[name]):
            others = facts.conflicts.setdefault(name, [facts.versions[name]])
            others += [version] * (version not in others)


def _bare(version: str) -> str:
    return version.partition("+")[0].lower()


def _versions_in(line: Line) -> Iterator[tuple[str, str]]:
    if _LISTED in line.matches and (found := re.search(_LISTED, line.text)):
        yield component(found["name"]), found["version"]
    for pattern, name in _ANNOUNCED.items():
        if pattern in line.matches and (found := re.search(pattern, line.text)):
            yield name, found["version"]
    if _KEYED in line.matches and (found := re.search(_KEYED, line.text)):
        folder, _, file = line.file.lower().rpartition("/")
        if file.endswith("install.info") and "nnal" not in file:
            yield "cann", found["version"]
        elif "version.info" in file and not re.search("firmware|toolkit|cann|opp|runtime", folder):
            yield "driver", found["version"]
