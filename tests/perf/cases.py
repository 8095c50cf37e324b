"""Perf cases from synthetic profiles."""

import json

from pytest_ascend_diag._cli import main
from pytest_ascend_diag.perf import diagnose
from pytest_ascend_diag.testing import SampleCase
from tools.profilelab.dense import Decoder
from tools.profilelab.device import LAYOUT_A, Device

TABLE = "prof/kernel_details.csv"


def decoder(seed=0, jitter=0.01, gap_us=1, slowdown=1, **model):
    device = Device(seed=seed, jitter=jitter, gap_us=gap_us, slowdown=slowdown)
    return Decoder(device, **model).forward()


def with_strays(device=None, count=8, us=10):
    """Kernels after the sampling, which are of no component or part."""
    device = device or decoder()
    for _ in range(count):
        device.run("Mystery", us)
    return device


def sample(indices, stream="2", role="primary", **more):
    return {"stream_id": stream, "role": role, "op_indices": list(indices), **more}


def spec(*phases):
    """Each phase is a name and a list of each layer's components."""
    return {
        "phases": [
            {
                "name": name,
                "layers": len(layers),
                "layer_compositions": [
                    {"layer_indices": [i], "components": names} for i, names in enumerate(layers)
                ],
            }
            for name, layers in phases
        ]
    }


class PerfCase(SampleCase):
    def __init__(self, path):
        super().__init__(path, "perf")

    def profile(self, device=None, columns=LAYOUT_A, name=TABLE):
        self.device = device or decoder()
        return self.write(name, self.device.table(columns))

    def json(self, name, content):
        return self.write(name, json.dumps(content, indent=1))

    def read(self, name):
        return json.loads((self.path / name).read_text("utf-8"))

    def described(self, structure=None, **samples):
        """By hand. The defaults describe `decoder()`."""
        if not (self.path / TABLE).exists():
            self.profile()
        samples = samples or {"attn": [sample(range(1, 10))], "mlp": [sample(range(10, 15))]}
        components = {name: {"stream_samples": listed} for name, listed in samples.items()}
        self.json("inputs.json", {"model_script_paths": ["model.py"], "phase": "decode", "rank": 0})
        self.json("structure_spec.json", structure or spec(("main", [["attn", "mlp"]] * 4)))
        self.json(
            "sample_ack.json", {"schema_version": "stream_sample_ack.v1", "components": components}
        )
        return self.write("model.py", "raise SystemExit('never run')").set(accept_unmatched=True)

    def rules(self, name="net_spec.json", outlier=None, **clusters):
        listed = {
            kind: [{"cluster": cluster, "rules": rules} for cluster, rules in found.items()]
            for kind, found in clusters.items()
        }
        return self.json(name, {"component_clusters": listed, "outlier": outlier or {}})

    def diagnosis(self):
        return diagnose(self.path)

    def found(self):
        components = self.diagnosis().structure.components
        return [(c.type, c.phase, sorted(k.org_index for k in c.kernels)) for c in components]

    def said(self, check_id):
        findings = self.result(check_id).findings
        return " ".join(f"{finding.text} {finding.remedy or ''}" for finding in findings)

    def run(self, *options):
        """The whole way, reports included. Returns the exit status."""
        return main(["run", str(self.path), "-qq", "-p", "no:cacheprovider", *QUIET, *options])

    def confirm(self, *options):
        return main(["perf", "confirm", str(self.path), *options])


QUIET = ["-p", "no:hypothesispytest", "-p", "no:xdist", "--tb=no", "--assert=plain"]
