"""The files that the perf pages' commands need."""

from tools.profilelab.dense import Decoder
from tools.profilelab.device import Device

from ..manual import scene, walkthrough


@scene("--keep my_profile")
def profile(shell):
    shell.copy("perf/pipeline_training/prof", "runs/prof")
    yield
    assert shell.verdict("my_profile")["confirmed"]


@walkthrough("perf")
def eager_inference(shell):
    models = {
        "before": Decoder(Device(gap_us=60), layers=12, eager=True),
        "after": Decoder(Device(gap_us=4), layers=12),
        "tonight": Decoder(Device(gap_us=20), layers=12),
    }
    for name, model in models.items():
        (folder := shell.folder / "prof" / name).mkdir(parents=True)
        (folder / "kernel_details.csv").write_text(model.forward().table())
    yield
