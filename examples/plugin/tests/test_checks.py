import json

import diag_checkpoint
import pytest
from diag_checkpoint.agents import installs_nothing
from diag_checkpoint.kernels import few_casts
from diag_checkpoint.logs import stays_on_the_npu
from diag_checkpoint.training import fits_float16

from pytest_ascend_diag.testing import SampleCase


def test_too_many_casts(tmp_path):
    table = "Name,Type,Start Time(us),Duration(us)\na,MatMul,0,30\nb,Cast,30,10\n"
    case = SampleCase(tmp_path, "perf").write("kernel_details.csv", table)
    assert str(case.result(few_casts).message) == "Casts take 25% of the time."


def test_no_cast(tmp_path):
    table = "Name,Type,Start Time(us),Duration(us)\na,MatMul,0,30\n"
    case = SampleCase(tmp_path, "perf").write("kernel_details.csv", table)
    assert case.result(few_casts).status == "passed"


@pytest.mark.parametrize(("peak", "status"), [(9.0, "passed"), (7e4, "failed")])
def test_activations(tmp_path, peak, status):
    output = {"type": "torch.Tensor", "dtype": "torch.float32", "shape": [1], "Max": peak}
    dump = {"task": "statistics", "data": {"Torch.exp.0.forward": {"output": [output]}}}
    case = SampleCase(tmp_path, "precision")
    case.write("target/dump/step0/rank0/dump.json", json.dumps(dump))
    assert case.result(fits_float16).status == status


def test_a_fallback_is_cited(tmp_path):
    log = "step 1\nWarning: 'aten::sort' will fall back to run on the CPU.\n"
    result = SampleCase(tmp_path, "triage").write("logs/train.log", log).result(stays_on_the_npu)
    assert result.findings[0].sources[0].line == 2


@pytest.mark.parametrize(("command", "status"), [("ls", "passed"), ("pip install x", "failed")])
def test_commands(tmp_path, command, status):
    call = {"type": "tool_use", "id": "1", "name": "Bash", "input": {"command": command}}
    answer = {"type": "tool_result", "tool_use_id": "1", "content": "done"}
    records = [
        {"type": role, "sessionId": "s", "message": {"role": role, "content": [part]}}
        for role, part in (("assistant", call), ("user", answer))
    ]
    transcript = "".join(json.dumps(record) + "\n" for record in records)
    case = SampleCase(tmp_path, "fracture").write("transcript.jsonl", transcript)
    assert case.result(installs_nothing).status == status


def test_a_lost_shard(tmp_path):
    case = SampleCase(tmp_path, "checkpoint").use(diag_checkpoint)
    case.write("model.safetensors.index.json", '{"weight_map": {"w": "a.safetensors"}}')
    assert case.verdict() == {"sizes": {"a.safetensors": 0}}
