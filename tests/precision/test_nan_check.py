"""Dumps with the chip's overflow flags in place of statistics."""

import pytest

from ..cases import megatron, off_from
from ..dumps import LINEAR, NAN, SILU, STATISTICS, network


def flagged(since=None, lone=(), otherwise=0):
    step = network().apis_only()
    keys = list(step.records)
    raised = [*lone, *(keys[keys.index(since) :] if since else ())]
    for key in keys:
        for tensor in step.tensors(key):
            for name in STATISTICS:
                del tensor[name]
        step.records[key]["is_nan"] = 1 if key in raised else otherwise
    return step


def dumped(case, step):
    path = step.write(case.path / "target/dump/step0/proc1") / "dump.json"
    path.write_text(path.read_text().replace('"statistics"', '"nan_check"'))
    return case


@pytest.mark.parametrize("lone", [(), ("Functional.silu.0.forward",)])
def test_flags_that_last_begin_at_the_origin(case, lone):
    assert dumped(case, flagged(SILU, lone)).place() == ("E04", SILU, "kernel")


@pytest.mark.parametrize(
    ("log", "route"), [(None, "none"), (megatron(), "none"), (off_from(0, NAN), "E04")]
)
def test_a_lone_flag_needs_the_log(case, log, route):
    dumped(case.logs("target", log) if log else case, flagged(lone=[LINEAR]))
    assert case.place()[:2] == (route, LINEAR if route == "E04" else None)
    assert "flags_only" in [f.id for f in case.result("review::open_risks").findings]


def test_a_register_that_was_never_read_clears_nothing(case):
    assert dumped(case, flagged(otherwise=None)).verdict()["failed_gates"] == ["dump_intact"]


def test_a_flag_that_became_text_is_refused_and_not_taken_as_raised(case):
    assert dumped(case, flagged(otherwise="0")).verdict()["failed_gates"] == ["dump_intact"]
