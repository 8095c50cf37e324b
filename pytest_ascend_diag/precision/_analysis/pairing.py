"""Which torch, torch_npu and CANN releases belong together."""

from __future__ import annotations

import re

from packaging.version import InvalidVersion, Version

# From the compatibility tables of Ascend/pytorch. An unlisted pair is unverified, not broken.
_TORCH_NPU_BY_CANN = {
    "9.1.0": "2.12.0 2.11.0 2.10.0.post4 2.9.0.post6 2.7.1.post8",
    "9.0.0": "2.10.0 2.9.0.post2 2.8.0.post4 2.7.1.post4",
    "8.5.0": "2.9.0 2.8.0.post2 2.7.1.post2 2.6.0.post5",
    "8.3.RC1": "2.8.0 2.7.1 2.6.0.post3 2.1.0.post17",
    "8.2.RC1": "2.6.0 2.5.1.post1 2.1.0.post13",
    "8.1.RC1": "2.5.1 2.4.0.post4 2.3.1.post6 2.1.0.post12",
    "8.0.0": "2.4.0.post2 2.3.1.post4 2.1.0.post10",
    "8.0.RC3": "2.4.0 2.3.1.post2 2.1.0.post8",
    "8.0.RC2": "2.3.1 2.2.0.post2 2.1.0.post6 1.11.0.post14",
    "8.0.RC1": "2.2.0 2.1.0.post3 2.1.0.post4 1.11.0.post11",
    "7.0.0": "2.1.0 2.0.1.post1 1.11.0.post8",
    "7.0.RC1": "2.1.0rc1 2.0.1 1.11.0.post4",
}


def torch_fits(torch: str, torch_npu: str) -> bool | None:
    """Their first three numbers must agree. None if either is not a version, as with a URL."""
    first, second = _version(torch), _version(torch_npu)
    return first.release[:3] == second.release[:3] if first and second else None


def cann_fits(cann: str, torch_npu: str) -> bool:
    version = _version(torch_npu)
    return version is not None and version.public in builds_for(cann)


def builds_for(cann: str) -> list[str]:
    """Community builds add a suffix to the release, as in 8.0.0.beta1."""
    release = re.match(r"\d+\.\d+\.(RC)?\d+", cann.upper())
    return _TORCH_NPU_BY_CANN.get(release[0] if release else "", "").split()


def _version(text: str) -> Version | None:
    try:
        return Version(text)
    except InvalidVersion:
        return None
