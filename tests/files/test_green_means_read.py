"""Whatever befalls the evidence of a red case, it is green only if the rest is whole and clean."""

import os
import shutil
from pathlib import Path

import pytest
from hypothesis import HealthCheck, Phase, given, note, settings
from hypothesis import strategies as st

from pytest_ascend_diag.testing import SampleCase

from ..bundled import FIXTURES
from .packing import ENDINGS, pack

CASES = (
    "precision_diagnosis/forward_kernel",
    "precision_diagnosis/nan_on_one_rank",
    "triage/memory_fault_in_plog",
    "triage/oom_on_one_rank",
    "fracture/broken_promise",
    "fracture/given_up",
    "perf/decode_with_slow_layer",
)
SHARES = st.integers(1, 99).map(lambda n: n / 100)
NAMES = ["nohup.out", "data", "{}.1", "{}.bak", "old-{}", "副本 {}"]
MISHAPS = st.one_of(
    st.tuples(st.just("pack"), st.sampled_from(list(ENDINGS))),
    st.tuples(st.just("pack and cut"), st.tuples(st.sampled_from(list(ENDINGS)), SHARES)),
    st.tuples(st.just("rename"), st.sampled_from(NAMES)),
    st.tuples(st.sampled_from(["cut", "garble"]), SHARES),
    st.tuples(st.sampled_from(["empty", "dangle", "delete"]), st.none()),
)


def files_of(path):
    return [path] if path.is_file() else [file for file in path.rglob("*") if file.is_file()]


def befall(path, kind, how):
    if kind == "pack":
        pack(path, how)
    elif kind == "pack and cut":
        archive = pack(path, how[0])
        # Not in the padding, which a tar file does not need.
        os.truncate(archive, int(len(archive.read_bytes().rstrip(b"\0")) * how[1]))
    elif kind == "rename":
        path.rename(path.with_name(how.format(path.name)))
    elif kind in ("dangle", "delete"):
        shutil.rmtree(path) if path.is_dir() else path.unlink()
        if kind == "dangle":
            path.symlink_to("unmounted")
    else:
        for file in files_of(path):
            file.write_bytes(spoilt(file.read_bytes(), kind, how))


def spoilt(content, kind, share):
    if kind == "empty":
        return b""
    kept = content[: int(len(content) * share)]
    if kind == "garble":
        return kept + bytes((byte * 37 + 11) % 256 for byte in content[len(kept) :])
    # In the middle of a line: a file that is cut between two lines cannot be told from a whole one.
    return kept.rstrip()[:-1]


def is_green(case):
    return all(record.result.status != "failed" for record in case.records().values())


def red_copy(name, folder):
    """Without the files that would make it a known or a confirmed case."""
    left_out = shutil.ignore_patterns("expected.yaml", "*_spec.json", "sample_ack.json")
    shutil.copytree(FIXTURES / name, folder, ignore=left_out)
    settings_file = (folder / "case.yaml").read_bytes()
    return SampleCase(folder, name.partition("/")[0]).write("case.yaml", settings_file)


@pytest.mark.parametrize("name", CASES)
def test_no_mishap_makes_a_red_case_green(name, tmp_path):
    whole = red_copy(name, tmp_path / "whole")
    assert not is_green(whole)
    by_depth = {}
    for path in sorted(set(whole.path.rglob("*")) - {whole.path / "case.yaml"}):
        relative = path.relative_to(whole.path)
        by_depth.setdefault(len(relative.parts), []).append(relative)

    @settings(
        max_examples=int(os.environ.get("DAMAGED_EXAMPLES", "25")),
        phases=[Phase.generate],
        suppress_health_check=list(HealthCheck),
    )
    @given(st.sampled_from(list(by_depth.values())).flatmap(st.sampled_from), MISHAPS)
    def holds(path: Path, mishap):
        shutil.rmtree(tmp_path / "case", ignore_errors=True)
        case = red_copy(name, tmp_path / "case")
        befall(case.path / path, *mishap)
        if is_green(case):
            note([str(entry.describe()) for entry in case.evidence()])
            # Only a deletion leaves no trace that evidence is missing.
            assert mishap[0] == "delete"
            assert not any(entry.is_gap for entry in case.evidence())

    holds()
