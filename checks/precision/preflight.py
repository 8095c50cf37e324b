"""Read-only comparison of the set-up. A difference is a hypothesis, so these checks only warn."""

from __future__ import annotations

from pytest_ascend_diag.api import Case, Result, check, say
from pytest_ascend_diag.precision import diagnose


@check(say("Target and golden use the same data."))
def data(case: Case) -> Result:
    return _compare(case, "data", "config.*, hashes.txt")


@check(say("Target and golden have the same packages, CANN and driver."))
def software_stack(case: Case) -> Result:
    return _compare(case, "software", "pip_freeze.txt, versions.txt")


@check(say("Target and golden load their libraries from the same paths."))
def load_paths(case: Case) -> Result:
    return _compare(case, "load_path", "load_paths.txt")


@check(say("Target and golden have the same code and configuration files, by hash."))
def code_hashes(case: Case) -> Result:
    return _compare(case, "code", "hashes.txt")


@check(say("Target and golden configure the same model."))
def model_config(case: Case) -> Result:
    return _compare(case, "model", "config.*")


@check(say("Target and golden train with the same settings."))
def training_config(case: Case) -> Result:
    return _compare(case, "training", "config.*")


@check(say("Target and golden have the same environment variables."))
def environment(case: Case) -> Result:
    return _compare(case, "environment", "env.txt")


@check(say("Target and golden start from the same weights."))
def weights(case: Case) -> Result:
    return _compare(case, "weights", "config.*, hashes.txt")


@check(say("Target and golden are parallelised alike."))
def parallelism(case: Case) -> Result:
    return _compare(case, "parallelism", "config.*, env.txt")


@check(say("Target and golden have the same seeds, dropout and determinism settings."))
def randomness(case: Case) -> Result:
    return _compare(case, "randomness", "config.*, env.txt")


@check(say("The nodes of each run are set up alike."))
def nodes_alike(case: Case) -> Result:
    differences = diagnose(case).node_differences
    if differences is None:
        return Result.skipped(say("No run describes more than one node."))
    if differences:
        return Result.warned(*(difference.finding for difference in differences))
    return Result.passed(say("The nodes agree."))


@check(say("torch, torch_npu and CANN are releases that belong together."))
def version_pairing(case: Case) -> Result:
    conflicts = diagnose(case).version_conflicts
    if conflicts is None:
        return Result.skipped(say("The target lists no torch_npu."))
    if conflicts:
        return Result.warned(*(conflict.finding for conflict in conflicts))
    return Result.passed(say("The recorded versions fit together."))


def _compare(case: Case, kind: str, files: str) -> Result:
    found = diagnose(case)
    if not (count := found.keys_compared(kind)):
        return Result.skipped(
            say(
                "Not compared: target and golden do not both record this in `{files}`.", files=files
            )
        )
    differences = [difference for difference in found.differences() if difference.kind == kind]
    differences.sort(key=lambda difference: not difference.plausible)
    if differences:
        return Result.warned(*(difference.finding for difference in differences))
    return Result.passed(say("Keys compared: {count}. All agree.", count=count))
