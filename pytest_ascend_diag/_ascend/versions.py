"""Versions in Ascend's spellings, which PEP 440 refuses or orders wrongly, and their pairs."""

from __future__ import annotations

import operator
import re
from collections.abc import Callable
from typing import Any, NamedTuple

# From the compatibility tables and READMEs of Ascend/pytorch, and vllm-ascend's versioning policy.
# An unlisted pair is unverified, not known to be broken.
TORCH_NPU_BY_CANN = {
    "9.1.0": ("2.12.0", "2.11.0", "2.10.0.post4", "2.9.0.post6", "2.7.1.post8"),
    "9.0.1": ("2.10.0.post2",),
    "9.0.0": ("2.10.0.post2", "2.10.0", "2.9.0.post2", "2.8.0.post4", "2.7.1.post4"),
    "8.5.1": ("2.9.0.post1", "2.9.0"),
    "8.5.0": ("2.9.0", "2.8.0.post2", "2.7.1.post2", "2.6.0.post5"),
    "8.3.RC2": ("2.8.0", "2.7.1.post1", "2.7.1"),
    "8.3.RC1": ("2.8.0", "2.7.1", "2.6.0.post3", "2.1.0.post17"),
    "8.2.RC1": ("2.6.0", "2.5.1.post1", "2.1.0.post13"),
    "8.1.RC1": ("2.5.1", "2.4.0.post4", "2.3.1.post6", "2.1.0.post12"),
    "8.0.0": ("2.4.0.post2", "2.3.1.post4", "2.1.0.post10"),
    "8.0.RC3": ("2.4.0", "2.3.1.post2", "2.1.0.post8"),
    "8.0.RC2": ("2.3.1", "2.2.0.post2", "2.1.0.post6", "1.11.0.post14"),
    "8.0.RC1": ("2.2.0", "2.1.0.post4", "2.1.0.post3", "1.11.0.post11"),
    "7.0.0": ("2.1.0", "2.0.1.post1", "1.11.0.post8"),
    "7.0.RC1": ("2.1.0rc1", "2.0.1", "1.11.0.post4"),
}
_ALIASES = {
    "pytorch": "torch",
    "torch-npu": "torch_npu",
    "pta": "torch_npu",
    "hdk": "driver",
    "ascend-driver": "driver",
    "llamafactory": "llama-factory",
    "swift": "ms-swift",
}
_VERSION = re.compile(
    r"v?(\d{1,9}(?:\.\d{1,9})+)((?:[.-]?(?:rc|alpha|beta|post|dev|[abt](?=\d)|(?<=\.)(?=\d))"
    r"\d{0,9}|\.\d{1,9})*)(?:\.[x*])?(?:[+_-].*)?"
)
_STAGES = {"dev": -5, "t": -4, "a": -3, "alpha": -3, "b": -2, "beta": -2, "rc": -1}
COMPARISONS: dict[str, Callable[[Any, Any], bool]] = {
    "<=": operator.le,
    ">=": operator.ge,
    "!=": operator.ne,
    "==": operator.eq,
    "<": operator.lt,
    ">": operator.gt,
    "=": operator.eq,
}
_CONDITION = re.compile(r"(<=|>=|!=|==|~=|<|>|=)?\s*(\S+)")


class Version(NamedTuple):
    release: tuple[int, ...]
    # Pairs of stage and number, closed by (0, 0), which stands for the release itself.
    suffix: tuple[tuple[int, int], ...]


def component(name: str) -> str:
    """One spelling for each component."""
    name = re.sub(r"[\s_]+", "-", name.strip().lower())
    return _ALIASES.get(name, name)


def parse_version(text: str) -> Version | None:
    if not (found := _VERSION.fullmatch(text.strip().lower()[:100])):
        return None
    release = [int(number) for number in found[1].split(".")]
    # In 26.1.0.b087 the last part is a build, not a beta.
    parts = re.findall(r"([a-z]*)(\d*)", re.sub(r"\.b\d{3}$", "", found[2]))
    suffix = [
        (_STAGES.get(stage, 1), int(number or 0)) for stage, number in parts if stage + number
    ]
    if len(release) == 2:
        # 8.0.RC3 is a release of its own, before 8.0.0 and its betas.
        release.append(-1 if suffix and suffix[0][0] in (_STAGES["rc"], _STAGES["t"]) else 0)
    while len(release) > 3 and release[-1] == 0:
        release.pop()
    return Version(tuple(release), (*suffix, (0, 0)))


def torch_fits(torch: str, torch_npu: str) -> bool | None:
    """Their first three numbers must agree. None if either is not a version, as with a URL."""
    first, second = parse_version(torch), parse_version(torch_npu)
    return first.release[:3] == second.release[:3] if first and second else None


def cann_fits(cann: str, torch_npu: str) -> bool:
    """Whether the two were released together."""
    return parse_version(torch_npu) in map(parse_version, builds_for(cann))


def builds_for(cann: str) -> list[str]:
    """The torch_npu builds of a CANN release. Community builds add a suffix, as in 8.0.0.beta1."""
    release = re.match(r"\d+\.\d+\.(RC)?\d+", cann.upper())
    return list(TORCH_NPU_BY_CANN.get(release[0] if release else "", ()))


def in_range(version: str, wanted: str) -> bool | None:
    """Commas join conditions. None if either side cannot be read, as with a commit hash.

    >>> in_range("8.0.RC3", ">=8.0,<8.0.0"), in_range("0.7.3.post1", "<=0.7.x")
    (True, True)
    """
    if wanted.strip() == "*":
        return True
    ends = re.split(r"\s+-\s+|\s*\u2013\s*|-(?=v?\d+\.\d+\.)", wanted.strip())
    conditions = [f">={ends[0]}", f"<={ends[1]}"] if len(ends) == 2 else wanted.split(",")
    results = [_holds(parse_version(version), condition.strip()) for condition in conditions]
    return None if None in results else all(results)


def _holds(version: Version | None, condition: str) -> bool | None:
    found = _CONDITION.fullmatch(condition)
    if not found or not version or not (bound := parse_version(found[2])):
        return None
    relation = found[1] or "=="
    if relation == "~=":
        shared = max(1, found[2].count("."))
        return version >= bound and version.release[:shared] == bound.release[:shared]
    # 8.0 and 0.7.x stand for a whole series.
    if re.fullmatch(r"v?\d+\.\d+(\.[xX*])?", found[2]):
        return COMPARISONS[relation](version.release[:2], bound.release[:2])
    return COMPARISONS[relation](version, bound)
