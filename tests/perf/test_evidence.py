"""A green run has read the profile, and a sound profile's other files keep no run from green."""

import shutil

import pytest

from tools.profilelab.device import Device

from .cases import TABLE, decoder

HOME = "prof/host_1_ascend_pt"
OUTPUT = f"{HOME}/ASCEND_PROFILER_OUTPUT"


def convolutions():
    device = Device()
    for name in ["Conv2D", "Relu"] * 20:
        device.run(name, 10)
    return device


def failed(case):
    return [key for key, record in case.records().items() if record.result.status == "failed"]


@pytest.fixture
def capture(case):
    case.profile(convolutions(), name=f"{OUTPUT}/kernel_details.csv")
    busy = sum(launch.end - launch.start for launch in case.device.launches) / 1000
    header = "Step,Computing,Communication(Not Overlapped),Free"
    case.write(f"{OUTPUT}/step_trace_time.csv", f"{header}\n1,{busy},0,39\n")
    case.write(f"{OUTPUT}/trace_view.json", case.device.trace())
    case.write(f"{OUTPUT}/op_statistic.csv", "OP Type,Count\n").write(f"{OUTPUT}/analysis.db", "")
    case.json(f"{HOME}/profiler_info_0.json", {"rank_id": 0}).write(f"{HOME}/logs/p.log", "x")
    case.json(f"{HOME}/profiler_metadata.json", {}).json(f"{OUTPUT}/communication.json", {})
    case.write(f"{HOME}/FRAMEWORK/torch.op_mark", b"\0\1")
    case.profile(case.device, name=f"{HOME}/PROF_1/mindstudio_profiler_output/op_summary_1.csv")
    for number in range(40):
        case.write(f"{HOME}/PROF_1/device_0/data/stars_soc.data.0.slice_{number}", b"\0\1")
        case.write(f"{HOME}/PROF_1/host/data/api_event.slice_{number}.done", "")
    return case


def test_a_whole_capture_is_green_and_its_inventory_short(capture):
    assert failed(capture) == []
    uses = {entry.path.removeprefix(f"{HOME}/"): entry.use for entry in capture.evidence()}
    assert len(uses) == 12
    assert (uses["PROF_1"], uses["ASCEND_PROFILER_OUTPUT/trace_view.json"]) == ("ignored", "read")


@pytest.mark.parametrize("form", ["zip", "gztar"])
@pytest.mark.parametrize("packed", ["prof", HOME, OUTPUT])
def test_a_packed_capture_gives_the_same(capture, form, packed):
    before, folder = capture.verdict(), capture.path / packed
    shutil.make_archive(folder, form, folder.parent, folder.name)
    shutil.rmtree(folder)
    assert (capture.verdict(), failed(capture)) == (before, [])
    assert capture.result("step::agrees_with_step_trace").status == "passed"


@pytest.mark.parametrize("more", [0, 12], ids=["between rows", "in a row"])
def test_a_cut_table_is_red_and_named(capture, more):
    lines = capture.device.table().splitlines(keepends=True)
    capture.write(f"{OUTPUT}/kernel_details.csv", "".join(lines[:20]) + lines[20][:more])
    assert failed(capture) == ["evidence::all_read"]
    assert "kernel_details.csv" in capture.said("evidence::all_read")


@pytest.mark.parametrize("name", ["kernel_details.csv", "trace_view.json"])
def test_a_pointer_in_place_of_a_file_is_red(capture, name):
    capture.write(f"{OUTPUT}/{name}", "version https://git-lfs.github.com/spec/v1\n")
    assert name in capture.said("evidence::all_read")


def test_a_renamed_table_beside_a_capture_is_not_passed_over(capture):
    assert "mine.txt" in capture.profile(name="other/mine.txt").said("evidence::all_read")
    assert failed(capture.set(profile=HOME)) == []


def test_decimal_commas_beside_start_times_that_stayed_text(case):
    rows = "Name;Start Time(us);Duration(us)\na;1767225600000001.123\t;4,960\n"
    assert case.write(TABLE, rows).verdict()["busy_us"] == 4.96


def test_confirming_keeps_whatever_it_replaces(case):
    case.profile(decoder()).write("structure_spec.json", "mine")
    (case.path / "sample_ack.json").symlink_to("gone")
    assert case.confirm() == 0
    [spec], [ack] = (case.path.glob(f"{n}.json.until-*") for n in ("structure_spec", "sample_ack"))
    assert (spec.read_text(), ack.readlink().name) == ("mine", "gone")
