"""What agents do to files and to output, and the mistakes that are their own."""

import re

import pytest

from .kernels import FINISHED, NATIVE, SIDE_EFFECT, TILE, VAGUE, Kernel, refusal
from .test_chains import ABS, BIG, GATE, SCAN, SMALL, STRIDE
from .test_reports import published
from .work import IMPL, TEST, page, page_path, traceback

WRAPPED = "ParserError: RuntimeError: Errcode: FC0000!\n"


def through_grep(work, pattern):
    """Repeats the last run as a filter would have shown it."""
    lines = work.steps.pop().output.splitlines(keepends=True)
    kept = "".join(line for line in lines if re.search(pattern, line, re.I))
    return work.run(f"{TEST} 2>&1 | grep -iE '{pattern}'", kept)


@pytest.mark.parametrize(
    "command",
    [
        f"sed -i 's/(64, 1024)/(8, 1024)/' {IMPL}",
        rf"sed -i 's/\(shapes(\)[0-9]\+/\18/' {IMPL} ops/demo/test_demo.py",
        rf"sed -i -E -e 's/nothing$/x/' -e '/tile/s/\(64(,)/(8\1/g' {IMPL}",
        f"python - <<'P'\nf = Path('{IMPL}')\n"
        "f.write_text(f.read_text().replace('(64,', '(8,'))\nP",
        f"python - <<'P'\nold = '(64,'\ns = open('{IMPL}').read().replace(old, '(8,')\n"
        f"open('{IMPL}', 'w').write(s)\nP",
    ],
)
def test_an_edit_by_a_command_is_the_cure(command, tmp_path):
    case = Kernel().has(BIG, GATE).does_not_compile().run(command).finishes().case(tmp_path)
    (defect,) = case.verdict()["defects"]
    assert defect["entity"] == "pypto.set_vec_tile_shapes"
    assert defect["workaround"].strip() == f"-    {BIG}\n+    {SMALL}"


@pytest.mark.parametrize("script", ["s/\\(/x/", "s/x/\\9/", "s/[/x/", "s/x"])
def test_a_script_that_cannot_be_followed_does_no_harm(script, tmp_path):
    work = Kernel().has(ABS).run(f"sed -i '{script}' {IMPL}").finishes()
    assert work.case(tmp_path).found() == set()


@pytest.mark.parametrize(
    ("pipe", "output"),
    [
        ("grep -i error", f"    raise ParserError(node)\npypto.error.{WRAPPED}"),
        ("grep Err", "RuntimeError: Errcode: FC0000!\n    raise ParserError(node)\n"),
        ("tail -2", "FAILED t.py::test - RuntimeError: Errcode: ...\n1 failed in 2.00s\n"),
        ("head -1", "RuntimeError: Errcode: FC0000!\n"),
    ],
)
def test_an_error_that_a_pipe_cut_short_is_not_judged(pipe, output, tmp_path):
    case = Kernel().has(SCAN).run(f"{TEST} 2>&1 | {pipe}", output).is_mended(ABS).case(tmp_path)
    assert case.found() | case.found("uncertain") == set()


def test_pytest_marks_only_the_first_line_of_a_one_line_traceback(tmp_path):
    output = "E   " + STRIDE.replace("\n", "\n    ") + f"\n{NATIVE}1 failed in 2.00s\n"
    work = Kernel().has(SCAN).run("pytest ops/demo --tb=line", output, 1).is_mended(ABS)
    assert work.case(tmp_path).found() == {"A3 scan", "E4 scan"}


def test_without_frames_the_banner_points_at_the_call(tmp_path):
    work = Kernel().has(TILE, "h = pypto.scan(x)", "out[:] = pypto.tril(h)")
    work.run(f"{TEST} 2>&1 | head -2", f"ERROR {IMPL}:11:8: {STRIDE}\n").is_mended(ABS)
    assert work.case(tmp_path).found() == {"A3 scan", "E4 scan"}


@pytest.mark.parametrize("pattern", ["error", "tile|finished", "finished"])
def test_a_filtered_last_run_leaves_no_task_unfinished(pattern, tmp_path):
    work = Kernel().has(BIG, SCAN).does_not_compile().is_mended(SMALL, SCAN)
    assert through_grep(work, pattern).case(tmp_path).found() == {"E2 set_vec_tile_shapes"}


def test_a_traceback_cut_at_its_first_line_is_no_failure(tmp_path):
    work = Kernel().has(ABS).prints(FINISHED.partition("Time")[0] * 2, 0, "head -5")
    assert work.case(tmp_path).found() == set()


@pytest.mark.parametrize("pattern", ["", "error|tile", "error"])
def test_a_tile_size_of_zero_is_the_agents_own(pattern, tmp_path):
    work = Kernel().documents("set_vec_tile_shapes", "*args: int", limits="Each is positive.")
    work.has("pypto.set_vec_tile_shapes(0, 64)", SCAN)
    work.is_refused(f"RuntimeError: {SIDE_EFFECT}", "scan")
    work = through_grep(work, pattern) if pattern else work
    assert work.is_mended(TILE, SCAN).case(tmp_path).found() == set()


@pytest.mark.parametrize(
    ("signature", "arguments", "is_own"),
    [
        ("x, sizes: List[int]", "x, 4", True),
        ("x, sizes: List[int]", "x, [4]", False),
        ("x, *sizes: int", "x, [4, 4]", True),
        ("x, kind: DataType", "x, torch.float16", False),
        ("x, kind: DataType", "x, pypto.DT_FP16", False),
    ],
)
def test_the_prototype_rules_out_an_argument_of_another_class(
    signature, arguments, is_own, tmp_path
):
    work = Kernel().studies("scan", signature).has(f"out[:] = pypto.scan({arguments})")
    work.is_refused("TypeError: object of type 'int' has no len()", "scan")
    case = work.is_mended(ABS).case(tmp_path)
    assert bool(case.found("model_fault")) == is_own
    assert not (is_own and case.found())


@pytest.mark.parametrize(("shape", "is_own"), [("[1, 32]", True), ("[1, 64]", False)])
def test_shapes_that_cannot_broadcast_are_the_agents_own(shape, is_own, tmp_path):
    work = Kernel().studies("add", "a, b", {"a": "A tensor.", "b": "Is broadcast."})
    work.has("out[:] = pypto.add(x, y)", y=f"{shape}, pypto.DT_FP32")
    case = work.is_refused(refusal("This shape is unusable"), "add").is_mended(ABS).case(tmp_path)
    assert bool(case.found()) != is_own


def test_a_setting_among_the_internals_is_still_what_the_user_called(tmp_path):
    setting = "pypto.set_mode(3)"
    output = traceback(setting, STRIDE, "set_mode").replace("op/math", "_controller")
    work = Kernel().has(setting, SCAN).prints(output).is_mended(ABS)
    assert work.case(tmp_path).found() == {"A3 set_mode", "E4 set_mode"}


def test_a_cure_in_another_file_leaves_only_a_guess(tmp_path):
    work = Kernel().has(SCAN).does_not_compile(VAGUE)
    case = work.edit("ops/demo/test_demo.py", "demo(x)", "demo(x, y)").finishes().case(tmp_path)
    assert (case.found(), case.found("uncertain")) == (set(), {"E2 scan"})


@pytest.mark.parametrize("names", [("scan", "tril"), ("tril", "scan")])
def test_pages_that_one_command_prints_are_kept_apart(names, tmp_path):
    example = "out[:] = pypto.scan(x)\nout[:] = pypto.scan(x, stride=3)"
    pages = {"scan": page("scan", example=example), "tril": page("tril")}
    shown = "".join(pages[name].rstrip() for name in names)
    work = Kernel().run(f"cat {' '.join(map(page_path, names))}", shown)
    work.has("out[:] = pypto.scan(y, stride=3)")
    work.is_refused("TypeError: scan() got an unexpected keyword argument 'stride'")
    case = work.is_mended(ABS).case(tmp_path)
    assert case.found() == {"D6 scan"}
    published(case)
    (draft,) = (path.read_text("utf-8") for path in (tmp_path / "issues").iterdir())
    assert "\nout[:] = pypto.scan(x, stride=3)\n" in draft
