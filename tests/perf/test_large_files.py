"""The short cuts for large tables and traces give what reading everything would."""

import csv
import io
import json
import random
from pathlib import Path

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from pytest_ascend_diag._files import text
from pytest_ascend_diag._files.tables import Table
from pytest_ascend_diag.api import InputError
from pytest_ascend_diag.perf._readers.kernel_csv import KernelCsv
from pytest_ascend_diag.perf._readers.row_scan import Cells
from pytest_ascend_diag.perf._readers.trace import read_events
from tools.profilelab.device import Device

COLUMNS = ["Step Id", "Device_id", "Name", "Start Time(us)", "Duration(us)", "Input Shapes"]
ABC = Table(Path(), ",", 1, "a,b,c")


@pytest.fixture(autouse=True)
def small_blocks(monkeypatch):
    monkeypatch.setattr(text, "_BLOCK_BYTES", 300)


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=40)
@given(
    places=st.lists(st.tuples(st.sampled_from([0, 12]), st.sampled_from([None, 9, 10, 10**9]))),
    columns=st.permutations(COLUMNS),
    dialect=st.fixed_dictionaries(
        {
            "delimiter": st.sampled_from(",;\t"),
            "quoting": st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
            "lineterminator": st.sampled_from(["\n", "\r\n", "\r"]),
        }
    ),
    draw=st.builds(random.Random, st.integers()),
)
def test_steps_are_found_however_they_are_mixed(tmp_path, places, columns, dialect, draw):
    content = io.StringIO()
    writer = csv.DictWriter(content, columns, **dialect)
    writer.writeheader()
    rows = {}
    for row, (device, step) in enumerate(places):
        name = draw.choice(["Add", "a,b;c", 'x"y', "乘" * 70])
        writer.writerow(dict(zip(COLUMNS, [step, device, name, row, 0.5, '"4,8;8"'], strict=True)))
        rows.setdefault((device, step), []).append(row)
        if draw.random() < 0.2:
            draw.choice([writer.writeheader, lambda: writer.writerow({})])()
    (tmp_path / "k.csv").write_bytes(content.getvalue().encode())
    source = KernelCsv([tmp_path / "k.csv"])
    extents = source.extents()
    assert [(e.place, e.first_row, e.last_row, e.count) for e in extents] == [
        (place, own[0], own[-1], len(own)) for place, own in rows.items()
    ]
    for extent in extents:
        kernels = source.kernels(extent, range(len(places)))
        assert [(k.org_index, k.start) for k in kernels] == [
            (r, r * 1000) for r in rows[extent.place]
        ]
        assert source.timed([extent])[extent.place].summed == 500 * extent.count


@settings(max_examples=40)
@given(st.lists(st.lists(st.text('a1," 乘;'), min_size=3, max_size=3), min_size=1))
def test_cells_are_those_that_the_csv_module_reads(rows):
    content = io.StringIO()
    csv.writer(content, lineterminator="\n").writerows(rows)
    packed = Cells(content.getvalue().encode(), ABC).packed()
    assert [row.split("\n") for row in packed] == rows


@pytest.mark.parametrize("block", ['1,a"b,c"\n', '1,"a\nb",c\n', '1,"a,c\n', "1,2\n", "1,\x1e,3\n"])
def test_unusual_rows_are_left_to_the_ordinary_reader(block):
    with pytest.raises(ValueError, match=r"quote|wide|marks"):
        Cells(block.encode(), ABC)


@pytest.mark.parametrize("column", range(3))
def test_a_column_of_times_is_read_to_the_nanosecond(column):
    cells = ["0", "7.", "1.5", "012.25", '"1736413971558972.912\t"', "8999999999999999.999\t"]
    block = "".join(f"{cell},{cell},{cell}\r\n" for cell in cells)
    assert Cells(block.encode(), ABC).nanoseconds(column) == [
        *(0, 7000, 1500, 12250, 1736413971558972912, 8999999999999999999)
    ]


@pytest.mark.parametrize(
    "cell", ["", '""', "N/A", "-1", "1e3", "1 2", "1.2.3", '"1,5"', '"""1"""', "0.0005", "9" * 16]
)
def test_unusual_times_are_left_to_the_ordinary_reader(cell):
    with pytest.raises(ValueError, match="a time is"):
        Cells(("a,12,c\n" * 99 + f"a,{cell},c\n").encode(), ABC).nanoseconds(1)


def test_a_row_that_lost_a_cell_is_refused_not_shifted(case):
    rows = "Name,Start Time(us),Duration(us),Wait,Cores\n" + "a,1,700,2,24\n" * 50
    case.write("kernel_details.csv", rows + "b,2,2,24\nc,3,700,2,24\n")
    assert "csv:52: the row has fewer cells" in case.said("input::step_readable")


def test_only_the_last_slice_may_be_cut_short(case):
    for number in (1, 2):
        rows = "Name,Start Time(us),Duration(us)\na,1,2\nb,3"
        case.write(f"op_summary_slice_{number}_1.csv", rows)
    assert "slice_1_1.csv:3: the row has fewer" in case.said("input::step_readable")


def test_of_many_steps_the_early_typical_ones_are_timed(case):
    device = Device(jitter=0)
    for device.step in range(40):
        for _ in range(5 if device.step < 12 else 3):
            device.run("Add", 10 + device.step)
    assert case.profile(device).diagnosis().step.id == 16


@pytest.mark.parametrize("indent", [None, 1])
@pytest.mark.parametrize("args", [{}, {"a": "}, {"}, {"a": [{}, {}]}, {"a": float("nan")}], ids=str)
def test_every_event_keeps_its_text(tmp_path, indent, args):
    events = [{"ph": "X", "ts": f"{n}.001", "name": "乘", "args": args} for n in range(60)]
    trace = {"traceEvents": events, "other": [{}, {}]}
    (tmp_path / "t.json").write_text(json.dumps(trace, indent=indent, ensure_ascii=False), "utf-8")
    found = [
        pair for batch in read_events(tmp_path / "t.json") for pair in zip(*batch, strict=True)
    ]
    assert [timing.ts for timing, _ in found] == [float(event["ts"]) for event in events]
    assert json.dumps([json.loads(bytes(text)) for _, text in found]) == json.dumps(events)


def test_a_broken_trace_names_the_very_event(tmp_path):
    (tmp_path / "t.json").write_text("[" + '{"ts": 1}, ' * 70 + '{"ts" 1}, {}, {}]')
    with pytest.raises(InputError, match="at event 71"):
        list(read_events(tmp_path / "t.json"))
