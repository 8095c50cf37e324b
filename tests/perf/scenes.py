"""The files that the perf pages' commands need."""

from ..manual import scene


@scene("ascend-diag new perf")
def profile(shell):
    shell.copy("perf/pipeline_training/prof", "runs/prof")
    yield
    assert shell.verdict("my_profile")["confirmed"]
