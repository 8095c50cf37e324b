"""Finding, choosing and reading the profile."""

import csv
import io
import re
import sqlite3
from contextlib import closing

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from pytest_ascend_diag.api import InputError
from pytest_ascend_diag.perf._readers.kernels import operator_name
from tools.profilelab.decode import mla_moe_mtp
from tools.profilelab.dense import Decoder
from tools.profilelab.device import Device

from .cases import TABLE, decoder

HEADER = "Name,Start Time(us),Duration(us)\n"
DEVICE = decoder()
CLEAN = DEVICE.table()
MSPROF = CLEAN.replace(
    "Name,Type,Accelerator Core,Start Time(us),Duration",
    "Op Name,OP Type,Task Type,Task Start Time(us),Task Duration",
)


def kernels(case):
    return [
        (k.org_index, k.name, k.stream, k.start, k.end, k.input_shapes)
        for k in case.diagnosis().step.kernels
    ]


def expected(device=DEVICE):
    return [
        (row, x.name, x.stream, x.start, x.end, x.inputs) for row, x in enumerate(device.rows())
    ]


def european(text):
    out = io.StringIO()
    rows = (
        [re.sub(r"^(\d+)\.(\d+)", r"\1,\2", c) for c in row]
        for row in csv.reader(io.StringIO(text))
    )
    csv.writer(out, delimiter=";").writerows(rows)
    return out.getvalue()


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        MSPROF,
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.encode("utf-16"),
        ("性能数据\n\n" + CLEAN).encode("gbk"),
        CLEAN.replace("\n", "\n,,,\n\n"),
        re.sub(r"(\d+\.\d+\t)", r'"\1"', CLEAN),
        CLEAN.replace("Start Time(us)", "START TIME (µs)"),
        european(CLEAN),
    ],
    ids=["clean", "msprof", "bom", "utf16", "title", "blank", "quoted", "headers", "european"],
)
def test_a_table_gives_exact_nanoseconds_however_it_was_saved(case, content):
    assert kernels(case.write("数据 1/any name.csv", content)) == expected()


@pytest.mark.parametrize(
    ("content", "words"),
    [
        ("", "has no column"),
        (HEADER, "holds no kernel"),
        ("Name,Task Start Time,Duration(us)\na,1,1\n", r"\(us\) or \(ns\)"),
        (HEADER + "a,1.76E+15,3\n", r"csv:2: a spreadsheet has rounded"),
        (HEADER + "a,1764246877073570,3\n" * 9, "a spreadsheet has rounded"),
        (HEADER + "a,1,2\nb,soon,3\n", r"csv:3, key Start Time\(us\): soon is not a time"),
        (HEADER + "a,1,\nb,2,3\n", r"csv:2, key Duration\(us\): has no value"),
        (HEADER + "a,1,-2\n", "-2 is not a time"),
        (HEADER + "a,1,nan\n", "nan is not a time"),
        (HEADER + "a,1\nb,2,3\n", "csv:2: the row has fewer cells"),
        (HEADER + "a,1,2,5\n", "more cells"),
    ],
)
def test_a_bad_table_is_named_with_its_place(case, content, words):
    assert re.search(words, case.write(TABLE, content).said("input::step_readable"))


@pytest.mark.parametrize("cut", [20, 70])
def test_a_row_that_was_cut_short_is_left_out_and_mentioned(case, cut):
    assert kernels(case.write(TABLE, CLEAN[:-cut])) == expected()[:-1]
    assert "ends in the middle of a row" in case.said("input::step_readable")


def test_the_terminal_says_that_the_table_was_cut(case, capsys):
    case.write(TABLE, CLEAN[:-20]).run("--disable-warnings")
    assert "ends in the middle of a row" in capsys.readouterr().out


def test_a_trace_given_as_the_profile_is_not_enough(case):
    case.write("trace_view.json", DEVICE.trace()).set(profile="trace_view.json")
    assert "trace_view.json is not enough" in case.said("input::profile_found")


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=150)
@given(st.integers(0, 1500), st.integers(0, 30), st.text('",;\n\t\0.-e9N/A', max_size=4))
def test_a_damaged_table_gives_a_result_or_our_error(case, at, dropped, put):
    try:
        found = case.write(TABLE, CLEAN[:at] + put + CLEAN[at + dropped :]).diagnosis().step.kernels
    except InputError as error:
        found = [error]
    assert found


@pytest.mark.parametrize(
    ("name", "operator"),
    [
        ("aclnnMatmul_MatMulCommon_MatMulV2", "MatMulV2"),
        ("trans_TransData_12", "TransData"),
        ("hcom_allReduce__612_32_1", "hcom_allReduce"),
        ("model/layer_1/Add_2", "model/layer_1/Add_2"),
        ("Conv2D4", "Conv2D4"),
    ],
)
def test_a_missing_type_comes_from_the_name(name, operator):
    assert operator_name(name) == operator


def test_only_ai_cpu_rows_and_covered_fragments_are_dropped(case):
    device = mla_moe_mtp(Device(), mtp=0)
    device.run("Cast", core="AI_CPU")
    uncovered = device.run("HcomAllGather", stream="9", original="AivKernel")
    summary = device.run("hcom_allReduce_", 50)
    device.now = summary.start
    of_another_type = device.run("HcomAllGather", stream="9", original="AivKernel")
    step = case.profile(device).diagnosis().step
    assert (len(step.ai_cpu), len(step.covered_fragments)) == (1, 1)
    kept = [kernel.start for kernel in step.kernels if kernel.original_name == "AivKernel"]
    assert kept == [uncovered.start, of_another_type.start]
    assert [kernel.index for kernel in step.kernels] == list(range(len(device.launches) - 2))


@pytest.mark.parametrize(
    ("steps", "chosen"),
    [
        ({13: (4, 1)}, 13),
        ({3: (4, 3), 4: (4, 1)}, 4),
        ({3: (4, 3), 4: (4, 2), 5: (4, 1.1), 6: (4, 1)}, 5),
        ({1: (4, 1), 2: (5, 1), 3: (4, 1), 4: (4, 1.2)}, 3),
        ({1: (4, 1), 2: (1, 1)}, 1),
        ({None: (6, 1), 7: (4, 1)}, 7),
    ],
)
def test_the_step_is_a_typical_one_after_the_first(case, steps, chosen):
    device = Device()
    for device.step, (layers, device.slowdown) in steps.items():
        Decoder(device, layers).forward()
    assert case.profile(device).diagnosis().step.id == chosen


def test_an_absent_step_lists_those_there_are(case):
    assert "holds the steps 1" in case.profile().set(step=2).said("input::step_readable")


def test_rows_take_a_part_of_the_step(case):
    assert kernels(case.profile().set(rows=[3, 5])) == expected()[3:6]


def test_several_devices_in_one_table_need_a_choice(case):
    other = re.sub(r"(?m)^1,0,", "1,4,", CLEAN.partition("\n")[2])
    assert "holds the devices 0, 4" in case.write(TABLE, CLEAN + other).said("input::step_readable")
    assert kernels(case.set(device=4))[0][0] == len(expected())


def capture(case, folder, rank):
    case.write(f"{folder}/ASCEND_PROFILER_OUTPUT/kernel_details.csv", CLEAN)
    case.write(f"{folder}/PROF_1/mindstudio_profiler_output/op_summary_1.csv", MSPROF)
    return case.json(f"{folder}/profiler_info_{rank}.json", {"rank_id": rank})


def test_the_copies_of_one_capture_are_no_choice(case):
    assert (
        capture(case, "a_ascend_pt", 0).diagnosis().profile.capture.path.name
        == "kernel_details.csv"
    )


def test_the_lowest_rank_is_analysed_unless_another_is_named(case):
    capture(capture(case, "rank0_ascend_pt", "5"), "rank1_ascend_pt", 2)
    assert "rank1_ascend_pt" in str(case.result("input::profile_chosen").message)
    assert "rank0_ascend_pt" in str(case.set(rank=5).result("input::profile_chosen").message)
    refusal = case.set(rank=0).said("input::profile_chosen")
    assert "No capture is of that rank" in refusal
    assert "rank: 5, rank: 2" in refusal


def test_phases_of_one_rank_are_listed_by_path(case):
    capture(capture(case, "decode/a_ascend_pt", 0), "prefill/a_ascend_pt", 0)
    assert "profile: prefill/a_ascend_pt/ASCEND" in case.said("input::profile_chosen")
    assert kernels(case.set(profile="decode")) == expected()


def test_msprof_slices_are_one_table_and_beat_the_older_place(case):
    header, *lines = MSPROF.splitlines(keepends=True)
    for number, part in ((10, lines[30:]), (2, lines[:30])):
        name = f"PROF_1/mindstudio_profiler_output/op_summary_slice_{number}_1.csv"
        case.write(name, header + "".join(part))
    assert kernels(case.write("PROF_1/device_0/summary/op_summary_0.csv", "old")) == expected()


def test_our_own_output_is_never_evidence(case):
    case.write("lone.csv", CLEAN).run()
    case.run(f"--diag-out={case.path / 'out'}")
    assert len(case.diagnosis().profile.captures) == 1


def write_database(path, device):
    path.parent.mkdir(parents=True)
    strings = {}
    tensors = [
        side + fact for side in ("input", "output") for fact in ("Shapes", "DataTypes", "Formats")
    ]
    with closing(sqlite3.connect(path)) as database, database:
        database.executescript(f"""
            CREATE TABLE STRING_IDS (id, value);
            CREATE TABLE STEP_TIME (id, startNs, endNs);
            CREATE TABLE TASK (startNs, endNs, deviceId, streamId, taskId, globalTaskId);
            CREATE TABLE COMPUTE_TASK_INFO (globalTaskId, name, opType, taskType,
                {", ".join(tensors)});
            CREATE TABLE COMMUNICATION_OP (startNs, endNs, opName, opType);
            INSERT INTO STEP_TIME VALUES (50, 0, 1);
            INSERT INTO TASK VALUES (5, 6, 0, 2, 0, -1);""")
        for task, x in enumerate(device.launches):
            texts = [x.original, x.name, x.core, f'"{x.inputs}"', *["N/A"] * 5]
            ids = [strings.setdefault(text, len(strings)) for text in texts]
            if x.stream == "N/A":
                database.execute(
                    "INSERT INTO COMMUNICATION_OP VALUES (?,?,?,?)", [x.start, x.end, *ids[:2]]
                )
            else:
                database.execute(
                    "INSERT INTO TASK VALUES (?,?,0,2,?,?)", [x.start, x.end, task, task]
                )
                database.execute(
                    f"INSERT INTO COMPUTE_TASK_INFO VALUES (?{',?' * 9})", [task, *ids]
                )
        database.executemany("INSERT INTO STRING_IDS (value, id) VALUES (?, ?)", strings.items())


def test_a_database_gives_what_its_table_would(case):
    device, path = decoder(tensor_parallel=True), case.path / "p?#/ascend_pytorch_profiler_0.db"
    write_database(path, device)
    assert kernels(case) == expected(device)
    assert (case.diagnosis().step.id, case.found()) == (50, device.truth())
    assert list(path.parent.iterdir()) == [path]


def test_a_file_that_is_no_database_says_so(case):
    assert "not a profile database" in case.write("msprof_1.db", "text" * 99).said(
        "input::step_readable"
    )
