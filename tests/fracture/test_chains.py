"""Chained errors, cut output and cures, as the real PyPTO gives them."""

import time

import pytest

from .kernels import SIDE_EFFECT, TILE, Kernel, refusal
from .test_reports import published
from .work import TEST

NO_NAME = "NameError: name 'z' is not defined"
NO_GELU = "AttributeError: module 'pypto' has no attribute 'gelu'"
STRIDE = refusal("A stride of 3 is not supported")
NO_PIPE = "Errcode: FFFFFF!\nErrCode: F92001,[SIMULATION]: No pipe type for this opcode. opcode=X9"
BIG, SMALL = "pypto.set_vec_tile_shapes(64, 1024)", "pypto.set_vec_tile_shapes(8, 1024)"
GATE, PLAIN = "out[:] = pypto.mul(x, pypto.sigmoid(x))", "out[:] = pypto.mul(x, pypto.abs(x))"
SCAN, ABS = "out[:] = pypto.scan(x)", "out[:] = pypto.abs(x)"

STORIES = {
    "the first error is the cause": (
        Kernel().has(TILE, "out[:] = pypto.gelu(x)").is_refused(NO_GELU, "", SIDE_EFFECT),
        "A1 gelu",
    ),
    "the entity is what the user called": (
        Kernel().has(TILE, "out[:] = pypto.softmax(x)").is_refused(STRIDE, "amax", SIDE_EFFECT),
        "A3 softmax, E4 softmax",
    ),
    "an operator stands for its function": (
        Kernel().has(TILE, "out[:] = x * y").is_refused(STRIDE, "__mul__"),
        "A3 mul, E4 mul",
    ),
    "a slice is not the call around it": (
        Kernel().has(TILE, "out[:] = pypto.scan(x[::3])").is_refused(STRIDE, "__getitem__"),
        "A3 Tensor.getitem, E4 Tensor.getitem",
    ),
    "only the banner is left": (
        Kernel().has(TILE, SCAN).is_refused(STRIDE, "scan", SIDE_EFFECT, "head -2"),
        "A3 scan, E4 scan",
    ),
    "only the side effect is left": (
        Kernel().has(TILE, SCAN).is_refused(NO_NAME, "", SIDE_EFFECT, "tail -36"),
        "",
    ),
    "a slip that ends in the side effect": (
        Kernel().has(TILE, "out[:] = pypto.scan(z)").is_refused(NO_NAME, "", SIDE_EFFECT),
        "",
    ),
    "the side effect misleads": (
        Kernel()
        .has(TILE, "out[:] = pypto.scan(z)")
        .is_refused(NO_NAME, "", SIDE_EFFECT)
        .has(TILE, TILE, "out[:] = pypto.scan(z)")
        .is_refused(NO_NAME, "", SIDE_EFFECT),
        "E3 scan",
    ),
    "a second try at the real cause is no misleading": (
        Kernel()
        .has(BIG, SCAN)
        .is_refused(refusal("The tile must be aligned"), "scan", SIDE_EFFECT)
        .has(SMALL, SCAN)
        .is_refused(refusal("The tile must be aligned"), "scan", SIDE_EFFECT),
        "A3 scan",
    ),
}
CURES = {
    "an edit that changes nothing clears its API": (
        Kernel()
        .has(BIG, GATE)
        .does_not_compile()
        .has(BIG, PLAIN)
        .does_not_compile(through="tail -36")
        .has(BIG, GATE)
        .does_not_compile(through="tail -5")
        .is_mended(SMALL, GATE),
        "E2 set_vec_tile_shapes, C1 set_vec_tile_shapes",
    ),
    "the call that the cure took out": (
        Kernel()
        .has(TILE, "out[:] = pypto.scan(pypto.tril(x))")
        .does_not_compile(NO_PIPE)
        .is_mended(TILE, SCAN),
        "E4 tril",
    ),
    "the operator that the cure took out": (
        Kernel()
        .has(TILE, "h = pypto.scan(x)", "out[:] = h % 2.0")
        .does_not_compile(NO_PIPE)
        .is_mended(TILE, "h = pypto.scan(x)", "out[:] = h - pypto.floor(h / 2.0) * 2.0"),
        "E4 remainder",
    ),
    "the opcode is named for the API": (
        Kernel()
        .has(TILE, "out[:] = pypto.scan(pypto.triu(x))")
        .does_not_compile(NO_PIPE.replace("X9", "TRIUL")),
        "E4 triu, C5",
    ),
    "the call whose value changed": (
        Kernel()
        .has("n = 9", "h = pypto.roll(x, n)", "out[:] = pypto.scan(h)")
        .does_not_compile()
        .is_mended("n = 8", "h = pypto.roll(x, n)", "out[:] = pypto.scan(h)"),
        "E2 roll",
    ),
    "each error has its own cure": (
        Kernel()
        .has(BIG, "out[:] = pypto.scan(pypto.tril(x))")
        .does_not_compile()
        .has(SMALL, "out[:] = pypto.scan(pypto.tril(x))")
        .does_not_compile(NO_PIPE)
        .is_mended(SMALL, SCAN),
        "E2 set_vec_tile_shapes, E4 tril",
    ),
    "the compiled function is named for the API": (
        Kernel()
        .has(BIG, "out[:] = pypto.scan(pypto.topk(x))")
        .does_not_compile("Errcode: FC0000!\nIn TiledTopK, k must be at most 32")
        .is_mended(SMALL, "out[:] = pypto.scan(pypto.topk(x))"),
        "A3 topk",
    ),
}


def named(findings):
    return set(filter(None, findings.split(", ")))


@pytest.mark.parametrize("story", STORIES)
def test_reading_a_chain(story, tmp_path):
    work, expected = STORIES[story]
    case = work.is_mended(TILE, ABS).case(tmp_path)
    assert (case.found(), case.found("uncertain")) == (named(expected), set())


@pytest.mark.parametrize("story", CURES)
def test_learning_from_the_cure(story, tmp_path):
    work, expected = CURES[story]
    assert work.case(tmp_path).found() == named(expected)


@pytest.mark.parametrize("through", [None, "tail -9", "tail -3", "head -4"])
def test_a_childs_traceback_is_no_failure(through, tmp_path):
    history = Kernel().has(ABS).finishes(through).case(tmp_path).investigation().history
    assert (history.failed, len(history.passed)) == ({}, 1)


def grepped(work):
    """Every run as `| grep Error` shows it."""
    for step in (step for step in work.steps if step.tool == "bash"):
        lines = step.output.splitlines(keepends=True)
        step.output, step.exit = "".join(line for line in lines if "Error" in line), 0
        step.text += " 2>&1 | grep Error"
    return work


def test_a_filter_that_showed_the_failure_shows_the_pass_too(tmp_path):
    work = Kernel().has("out[:] = pypto.gelu(x)").is_refused(NO_GELU).is_mended(ABS)
    (defect,) = grepped(work).case(tmp_path).verdict()["defects"]
    assert (defect["types"], ABS in defect["workaround"]) == (["A1"], True)


def test_an_error_whose_reason_was_filtered_out_is_not_vague(tmp_path):
    work = Kernel().has(SCAN).is_refused(STRIDE, "scan").is_mended(ABS)
    assert grepped(work).case(tmp_path).found() == set()


def test_an_underlined_argument_is_not_the_call_around_it(tmp_path):
    line = "out[:] = pypto.scan(x > 0)"
    work = Kernel().has(line).is_refused(STRIDE)
    work.steps[-1].output = work.steps[-1].output.replace(line, f"{line}\n{' ' * 24}^^^^^")
    case = work.is_mended("out[:] = pypto.scan(x > 0.0)").case(tmp_path)
    assert (case.found(), case.found("uncertain")) == (set(), {"A3 scan", "E4 scan"})


def test_a_missing_method_is_named_without_the_users_frame(tmp_path):
    missing = "AttributeError: 'Tensor' object has no attribute 'mean'"
    work = Kernel().has("out[:] = x.mean()").is_refused(missing, through="tail -5")
    assert work.is_mended(ABS).case(tmp_path).found() == {"A1 Tensor.mean"}


@pytest.mark.parametrize(
    ("failing", "cured"), [("x[:, ::3]", "x[:, :3]"), ("x > 0", "x > 0.0"), ("x % 2.0", None)]
)
def test_without_the_users_frame_an_operand_may_be_what_failed(failing, cured, tmp_path):
    work = Kernel().has(f"out[:] = pypto.scan({failing})")
    work.is_refused("ValueError: this is not supported", through="tail -5")
    case = (work.is_mended(f"out[:] = pypto.scan({cured})") if cured else work).case(tmp_path)
    assert case.found() - {"C5"} == set()
    assert "A3 scan" in case.found("uncertain")


def test_a_traceback_that_a_script_swallows_still_counts(tmp_path):
    work = Kernel().has(SCAN).is_refused(STRIDE, "scan")
    work.steps[-1].exit = 0
    work.steps[-1].output += "done\n"
    assert work.is_mended(ABS).case(tmp_path).found() == {"A3 scan", "E4 scan"}


def test_a_guess_is_listed_apart_and_fails_nothing_until_it_is_confirmed(tmp_path):
    work = Kernel().has("out[:] = pypto.add(pypto.scan(x), y)").does_not_compile().finishes()
    case = work.case(tmp_path)
    (guess,) = case.verdict()["uncertain"]
    assert (guess["id"], guess["entity"], guess["confidence"]) == ("UF-01", "pypto.scan", "low")
    assert (case.failed(), case.result("review::entities_certain").status) == ({}, "warned")
    assert case.set(confirm=["E2 pypto.scan"]).found() == {"E2 scan"}
    assert case.result("review::entities_certain").status == "passed"


PAD = "pad 的长度是 2 或 4。\n只支持填充最后两个维度：写成 (0, right, 0, bottom) 或 (0, right)。"
TWO_AXES = "Pad: only support last 2 axis pad."
HALF = "[32, 64], pypto.DT_FP16"


@pytest.mark.parametrize(
    ("signature", "limits", "arguments", "reason", "blamed"),
    [
        ("x, pad", PAD, "x, (0, 4)", TWO_AXES, "docs"),
        ("x, pad", PAD, "x, (4, 0)", TWO_AXES, "model"),
        ("x, pad", PAD, "x, (0, 4, 0)", TWO_AXES, "model"),
        ("x, dim", "dim 只能是最后一维。", "x, 0", "Only the last axis is supported", "model"),
        ("x, dim", "dim 只能是最后一维。", "x, 1", "Only the last axis is supported", "docs"),
        ("x, dim", "dim: any axis.", "x, 2", "The axis is out of range", "model"),
        ("x, dim", "The dim axis must not be split.", "x, 0", "That axis is not supported", "api"),
        ("x, mode", "mode 只支持 floor。", "x, 'ceil'", "This is not supported", "model"),
        ("x, k", "k is 1 to 64.", "x, 48", "The value must be smaller", "docs"),
        ("x, k", "k is at most 32.", "x, 48", "The value must be smaller", "model"),
        ("x, k", "k 不小于 0。", "x, -1", "The value must be larger", "model"),
        ("x, k", "x 是 3 到 4 维。", "x, 2", "This is not supported", "model"),
        ("x, k", "x is DT_FP32 or DT_FP16.", "y, 2", "The dtype is not supported", "docs"),
        ("x, k", "x is DT_FP32.", "y, 2", "The dtype must be DT_FP32", "model"),
        ("x, k", "x 不支持 DT_FP32。", "x, 2", "This is not supported", "model"),
        ("x, k", "For x, DT_FP32 is not supported.", "x, 2", "This is not supported", "model"),
        ("x, k", "x 为 DT_FP32 的输入不支持 NZ 格式。", "x, 2", "The carry is taken", "api"),
        ("x, k: float", "None.", "x, 2", "These argument types are supported: 1", "model"),
        ("x, k: float", "None.", "x, 2", "The carry is taken", "api"),
        ("x, k: int", "None.", "x, [1, 2]", "This is not supported", "model"),
        ("x, y", "y 的数据类型同 x。", "x, y", "Inputs require identical dtypes", "model"),
        ("x, k", "The tile must be aligned.", "x, 2", "The tile must be 2-D", "api"),
        ("x, k", "尾轴按 32 字节对齐。", "x, 2", "The last axis need to 32Byte align", "model"),
    ],
)
def test_a_page_excuses_only_the_rule_that_the_call_broke(
    signature, limits, arguments, reason, blamed, tmp_path
):
    work = Kernel().studies("fold", signature, limits=limits, example=None)
    work.has(f"out[:] = pypto.fold({arguments})", y=HALF).is_refused(refusal(reason), "fold")
    case = work.is_mended("out[:] = pypto.fold(z, z)").case(tmp_path)
    found = case.found() | case.found("uncertain")
    assert ("docs" if "D3 fold" in found else "api" if found else "model") == blamed


def test_a_setting_that_the_page_demands_and_an_error_that_a_page_explains(tmp_path):
    work = Kernel().studies("scan", limits="Call set_vec_tile_shapes first.")
    work.has(SCAN).is_refused(f"RuntimeError: {SIDE_EFFECT}", "scan").is_mended(TILE, SCAN)
    reason = "the stride of the window must divide its length"
    work.docs["docs/faq.md"] = f"# Questions\n\nIf `{reason}`, change the stride.\n"
    work.has("out[:] = pypto.fold(x)").is_refused(refusal(reason), "fold").is_mended(ABS)
    case = work.case(tmp_path)
    assert (case.found(), case.found("model_fault")) == (set(), {"E4 scan", "A3 fold"})


@pytest.mark.parametrize("page", ["scan", "set_vec_tile_shapes"])
@pytest.mark.parametrize("through", [None, "tail -35"])
def test_a_rule_for_a_setting_may_stand_on_either_page(page, through, tmp_path):
    work = Kernel().documents(page, limits="TileShape 必须是 32 的倍数。").has(BIG, SCAN)
    work.is_refused(refusal("The tile shape must be a multiple of 32"), "scan", None, through)
    case = work.is_mended(SMALL, SCAN).case(tmp_path)
    assert (case.found(), len(case.found("model_fault"))) == (set(), 1)


def tutorial(example):
    return Kernel().read("docs/guide.md", f"# Guide\n\n```python\n{example}\n```\n")


BIAS = "b = pypto.tensor([1, 8], pypto.DT_FP16)\nc = pypto.bmm(a, w, options={'bias': b})"
BAD_BIAS = refusal("The bias must be DT_FP32.")


@pytest.mark.parametrize(
    ("example", "call", "error", "is_copy"),
    [
        (
            "v = pypto.bmm(\n    t,\n    size=[2, 2],  # rows, columns\n)",
            "pypto.bmm(\n        x,\n        size=[4, 4])",
            "TypeError: bmm() got an unexpected keyword argument 'size'",
            True,
        ),
        (
            "pypto.bmm(\n    a,\n    at=[1, 2],\n    b\n)",
            "pypto.bmm(x, at=[0, 0], y)",
            "SyntaxError: positional argument follows keyword argument",
            True,
        ),
        ("pypto.bmm(a, b, c)", "pypto.bmm(x, y, 3)", "TypeError: bmm() takes 2 arguments", True),
        ("pypto.bmm(a, b)", "pypto.bmm(x, y, 3)", "TypeError: bmm() takes 2 arguments", False),
        (BIAS, "pypto.bmm(p, q, options={'bias': y})", BAD_BIAS, True),
        (BIAS, "pypto.bmm(p, q, options={'bias': x})", BAD_BIAS, False),
    ],
)
def test_an_adapted_example_is_broken_if_it_shares_the_fault(
    example, call, error, is_copy, tmp_path
):
    work = tutorial(example).has(call, y=HALF).is_refused(error).is_mended(ABS)
    assert (work.case(tmp_path).found() == {"D6 bmm"}) == is_copy


def test_one_defect_is_one_draft_that_a_maintainer_can_act_on(tmp_path):
    work = Kernel().run("pip list | grep -i pto", "pypto    0.2.0\n")
    for lines in ((TILE, "h = x + x", SCAN), (SCAN,), (TILE, SCAN)):
        work.has(*lines).is_refused(STRIDE, "scan", SIDE_EFFECT if len(lines) > 2 else None)
    work.is_mended(TILE, ABS).has("out[:] = pypto.fold(y)").does_not_compile()
    case = work.is_mended(ABS).case(tmp_path)
    defects = case.verdict()["defects"]
    assert [(d["error_code"], d["types"]) for d in defects] == [
        ("FFFFFF", ["E2"]),
        ("FC0000", ["A3", "E4", "C1"]),
    ]
    published(case)
    _, draft = (path.read_text("utf-8") for path in sorted((tmp_path / "issues").iterdir()))
    assert "- PyPTO version: 0.2.0" in draft
    assert "reason: `A stride of 3 is not supported`" in draft
    assert f"):\n    {SCAN}\n```" in draft
    assert f"```diff\n-    {SCAN}\n+    {ABS}\n```" in draft
    assert f"2. Run `{TEST}`." in draft
    assert 'File "ops/demo/demo_impl.py"' in draft
    assert "/home/dev" not in draft
    assert "/opt/venv" not in draft


def test_a_draft_does_not_say_where_the_docs_lie_on_this_machine(tmp_path):
    work = Kernel().documents("scan").has(SCAN).is_refused(STRIDE, "scan").is_mended(ABS)
    case = work.case(tmp_path / "case", docs=str(tmp_path / "docs"))
    (case.path / "docs").rename(tmp_path / "docs")
    published(case)
    (draft,) = (path.read_text("utf-8") for path in (case.path / "issues").iterdir())
    assert "- `docs/api/ops/pypto-scan.md`" in draft
    assert str(tmp_path) not in draft


@pytest.mark.parametrize("unit", ["pypto.add(", "pypto.add(x, 1); "])
def test_a_line_of_many_calls_takes_no_longer_than_its_length(unit, tmp_path):
    case = Kernel().has(unit * 1500).does_not_compile().is_mended(ABS).case(tmp_path)
    start = time.process_time()
    assert case.found() == {"E2 add"}
    assert time.process_time() - start < 3


def test_of_a_long_file_the_draft_has_the_failing_definition(tmp_path):
    work = Kernel().has(SCAN)
    work.steps[-1].text += "".join(f"\n\ndef other{n}():\n    return {n}\n" for n in range(99))
    case = work.is_refused(STRIDE, "scan").is_mended(ABS).case(tmp_path)
    code = case.verdict()["defects"][0]["code"]
    assert (code.startswith("@pypto.frontend.jit"), code.endswith(SCAN)) == (True, True)
