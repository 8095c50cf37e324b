import json
import os
import pickle
import shutil
import zipfile

import numpy as np
import pytest

from pytest_ascend_diag.api import InputError
from pytest_ascend_diag.precision import Record, diagnose
from pytest_ascend_diag.precision._readers.msprobe import read_msprobe
from pytest_ascend_diag.precision._readers.stacks import source_line
from pytest_ascend_diag.precision._readers.tensors import load_tensor

from ..bundled import FIXTURES
from ..dumps import NAN, SILU, Step, call, network, tensor

PERMUTED = FIXTURES / "precision_diagnosis" / "permuted_rows"


def archive(path, description, data=b""):
    with zipfile.ZipFile(path, "w") as file:
        file.writestr("t/data.pkl", description)
        file.writestr("t/data/0", data)
    return path


def described(storage, offset, shape, strides):
    """A pickle in the text protocol, as torch.save would mean it."""

    def numbers(values):
        return "(" + "".join(f"I{value}\n" for value in values) + "t"

    source = f"(Vstorage\nctorch\n{storage}\nV0\nVcpu\nI0\ntQ"
    arguments = f"({source}I{offset}\n{numbers(shape)}{numbers(strides)}t"
    return f"ctorch._utils\n_rebuild_tensor_v2\n{arguments}R.".encode()


@pytest.mark.parametrize(
    ("key", "parts"),
    [
        ("Torch.linalg.norm.12.backward", ("Torch.linalg.norm", "backward", 12)),
        ("Module.layers.0.mlp.MLP.forward.3", ("Module.layers.0.mlp.MLP", "forward", 3)),
        ("Module.fc.Linear.parameters_grad", ("Module.fc.Linear", "parameters_grad", 0)),
    ],
)
def test_record_names(key, parts):
    record = Record(key)
    assert (record.name, record.kind, record.call) == parts


def test_layout_of_old_releases(case):
    step = network().spoil(SILU, 1.1).only(lambda key: "parameters_grad" not in key)
    folder = step.write(case.dump("golden").path / "target/dump/step0/rank")
    frame = "File /job/old.py, line 3, in f, \n y = act(x)"
    (folder / "stack.json").write_text(json.dumps({SILU: [frame]}))
    assert case.place() == ("E01", SILU, "kernel")
    assert source_line(folder, SILU).file == "/job/old.py"


def test_megatron_parents(tmp_path):
    parents = {SILU: ["Module.mlp.MLP.forward.0", 0], "megatron_micro_step_number": 2}
    folder = Step({SILU: call(tensor(), out=tensor())}, parents).write(tmp_path)
    assert read_msprobe(folder).records[0].parent == "Module.mlp.MLP.forward.0"


def test_construct_and_stack_files_are_optional(case):
    for path in [*case.mismatch().path.rglob("construct.json"), *case.path.rglob("stack.json")]:
        path.unlink()
    assert case.place() == ("E01", SILU, "kernel")


def test_real_tensor_files_agree_with_their_statistics():
    dump = read_msprobe(next(PERMUTED.glob("target/dump/step0/*")))
    outputs = [value for record in dump.records for value in record.outputs.values()]
    assert len(outputs) > 20
    for value in outputs:
        loaded = load_tensor(value.file)
        assert (loaded.shape, loaded.max(), loaded.min()) == (value.shape, value.max, value.min)


def test_statistics_alone_miss_what_tensor_files_show(tmp_path):
    copy = shutil.copytree(PERMUTED, tmp_path / "case")
    planted = diagnose(copy).origins
    for path in copy.rglob("dump.json"):
        path.write_text(path.read_text().replace("data_name", "unused"))
    assert planted == [(0, 0, "Module.layers.0.mlp.up_proj.Linear.forward.0")]
    assert diagnose(copy).origins != planted


def test_a_device_tensor_as_torch_npu_pickles_it(tmp_path):
    plain = described("FloatStorage", 0, (2,), (1,)).replace(b"tR.", b"I00\n(dI29\ntR.")
    npu = b"torch_npu.utils.storage\n_rebuild_npu_tensor"
    description = plain.replace(b"torch._utils\n_rebuild_tensor_v2", npu)
    path = archive(tmp_path / "t.pt", description, np.array([1, 2], "<f4").tobytes())
    assert load_tensor(path).tolist() == [1, 2]


def test_strided_bfloat16(tmp_path):
    data = (np.arange(7, dtype=np.float32).view(np.uint32) >> 16).astype("<u2").tobytes()
    path = archive(tmp_path / "t.pt", described("BFloat16Storage", 1, (3, 2), (1, 3)), data)
    assert load_tensor(path).astype(float).tolist() == [[1, 4], [2, 5], [3, 6]]


@pytest.mark.parametrize(
    ("offset", "shape", "strides"), [(0, (5,), (1,)), (4, (1,), (1,)), (0, (2,), (-1,))]
)
def test_view_beyond_its_data_is_refused(tmp_path, offset, shape, strides):
    path = archive(tmp_path / "t.pt", described("FloatStorage", offset, shape, strides), bytes(16))
    with pytest.raises(InputError, match="does not fit"):
        load_tensor(path)


def test_pickled_code_is_refused_and_not_run(tmp_path):
    class Payload:
        def __reduce__(self):
            return os.mkdir, (str(tmp_path / "ran"),)

    with pytest.raises(InputError, match="mkdir"):
        load_tensor(archive(tmp_path / "t.pt", pickle.dumps(Payload())))
    assert not (tmp_path / "ran").exists()


def test_a_dump_cannot_point_outside_its_folder(tmp_path):
    folder = Step({SILU: call(out=tensor(data_name="../../x.pt"))}).write(tmp_path)
    assert (
        read_msprobe(folder).records[0].outputs["output.0"].file == folder / "dump_tensor_data/x.pt"
    )


def long_run(spoil=None, factor=1.0, coarse=None):
    """More records than are sampled."""
    calls = {}
    for number in range(5000):
        dtype = "bfloat16" if number == coarse else "float32"
        result = tensor(dtype=dtype, Max=4.0 * (factor if number == spoil else 1))
        calls[f"Torch.tanh.{number}.forward"] = call(tensor(), out=result)
    return Step(calls)


def test_a_late_fault_in_a_large_dump_is_found(case):
    case.dump("golden", long_run()).dump("target", long_run(4990, 1.01))
    assert case.place()[:2] == ("E01", "Torch.tanh.4990.forward")
    assert case.dump("target", long_run(4990, NAN)).place()[:2] == (
        "E04",
        "Torch.tanh.4990.forward",
    )


def test_one_coarse_tensor_in_both_large_dumps_still_sets_the_floor(case):
    case.dump("golden", long_run(coarse=4321)).dump("target", long_run(4321, 1.005, coarse=4321))
    assert case.place()[0] == "none"


@pytest.mark.parametrize("saved", [{"separators": (",", ":")}, {"indent": 2}])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_nan_is_found_however_the_dump_was_saved(case, saved, encoding):
    [path] = case.nan().path.glob("target/dump/*/*/dump.json")
    path.write_bytes(json.dumps(json.loads(path.read_text()), **saved).encode(encoding))
    assert case.place()[:2] == ("E04", SILU)


@pytest.mark.parametrize("description", [b"Nr\xff\xff\xff\x7f.", b"N" + b"2\x86" * 60 + b"."])
def test_a_short_description_cannot_exhaust_memory_or_time(tmp_path, description):
    with pytest.raises(InputError, match="too large for one tensor"):
        load_tensor(archive(tmp_path / "t.pt", description))


@pytest.mark.parametrize("name", ["forward_kernel", "nan_on_one_rank", "unrepeatable_gradient"])
def test_the_quick_and_the_general_decoder_agree(name, tmp_path):
    path = min(FIXTURES.glob(f"precision_diagnosis/{name}/target/dump/*/*/dump.json"))
    # Only the general one reads UTF-16.
    (tmp_path / "dump.json").write_text(path.read_text("utf-8"), "utf-16")
    quick, general = (
        [repr((r.key, r.inputs, r.outputs, r.scalars)) for r in read_msprobe(folder).records]
        for folder in (path.parent, tmp_path)
    )
    assert len(quick) > 20
    assert quick == general
