"""Trains under a version of msprobe's monitor. In step 5, `act` hands back 100 times too much."""

import json
import os
import sys
from collections import OrderedDict
from pathlib import Path

import torch
from torch import nn

version, out = sys.argv[1], Path(sys.argv[2])
os.environ["MONITOR_OUTPUT_DIR"] = str(out)
out.mkdir(parents=True)


class Activation(nn.Module):
    def forward(self, x):
        factor = 100 if step == 5 else 1
        return torch.tanh(x.detach() + factor * (x - x.detach()))


torch.manual_seed(0)
model = nn.Sequential(OrderedDict(fc=nn.Linear(8, 16), act=Activation(), head=nn.Linear(16, 4)))
optimizer = torch.optim.AdamW(model.parameters(), lr=1e-3)
config, operators = out.parents[2] / "monitor.json", ["norm", "min", "max", "mean"]
if version == "1":
    from msprobe.pytorch import TrainerMon

    kinds = dict.fromkeys(
        ("xy_distribution", "all_xy", "wg_distribution", "param_distribution"), True
    )
    config.write_text(json.dumps({"targets": {}, "format": "csv", "ops": operators} | kinds))
    monitor = TrainerMon(str(config), params_have_main_grad=False)
    monitor.set_monitor(model, optimizer=optimizer, grad_acc_steps=2)
else:
    from msprobe.core.monitor_v2.trainer import TrainerMonitorV2

    kinds = {
        kind: {"enabled": True, "ops": operators} for kind in ("module", "weight_grad", "param")
    }
    config.write_text(json.dumps({"output_dir": str(out), "monitors": kinds}))
    monitor = TrainerMonitorV2(str(config), fr="pytorch")
    monitor.start(model=model, optimizer=optimizer, grad_acc_steps=2)
for step in range(8):  # noqa: B007
    for _ in range(2):
        model(torch.randn(32, 8)).square().mean().backward()
    optimizer.step()
    optimizer.zero_grad()
