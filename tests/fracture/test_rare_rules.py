"""Rules that few sessions meet."""

import pytest

from .work import IMPL, TEST, Work, page, page_path, repeated, traceback

NO_LERP = traceback(
    "return pypto.lerp(x)", "AttributeError: module 'pypto' has no attribute 'lerp'"
)
CRASH = "Segmentation fault", 139
USE = "import pypto\ny = pypto.fold(x)\n"


def folding():
    return Work().codes("pypto.fold(x)")


def without_an_example():
    return Work().studies("fold", example=None).grep("fold", "examples")


FRACTURES = {
    "a documented API is absent": (
        Work().studies("lerp", example=None).codes("pypto.lerp(x)").lacks("lerp").recovers(),
        {"A1 lerp", "D3 lerp"},
    ),
    "an earlier search found the page": (
        Work().grep("pypto.fold", ".", f"{page_path('fold')}:1:x").grep("pypto.fold", "docs/guide"),
        set(),
    ),
    "a wider search finds a sample": (
        without_an_example().grep("pypto.fold", ".", "examples/a.py:3:pypto.fold(x)"),
        set(),
    ),
    "a sample is read": (without_an_example().read("examples/a.py", USE), set()),
    "a search within the page": (Work().grep("pypto.fold", page_path("fold")), set()),
    "inline code prints nothing": (
        Work().run('python -c "import pypto; print(pypto.fold(1))"'),
        {"E1 fold"},
    ),
    "two runs on one line": (
        Work().codes("pypto.lerp(x)").run(f"{TEST} && python plot.py", NO_LERP, 1).recovers(),
        {"A1 lerp"},
    ),
    "only the message names the API": (
        Work()
        .codes("pypto.fold(pypto.scan(x))")
        .run(TEST, "RuntimeError: pypto.scan failed", 1)
        .recovers(),
        {"E2 scan"},
    ),
    "Ctrl-C is no failure": (folding().run(TEST, "", 130).passes(), set()),
    "the agent says that the example fails": (
        Work()
        .studies("fold")
        .codes("pypto.fold(x, 3)")
        .raises("The carry buffer is taken")
        .says("The example of pypto.fold does not run.")
        .recovers(),
        {"D6 fold"},
    ),
    "code that was only read": (Work().read(IMPL, USE).run(TEST, *CRASH).recovers(), {"E1 fold"}),
    "inline code imports the operator": (
        folding().run('python -c "import demo_impl"', *CRASH).recovers(),
        {"E1 fold"},
    ),
    "other code was written last": (
        folding().write("tools/plot.py", "print(1)\n").run("make", *CRASH).run("make", "ok"),
        set(),
    ),
    "a golden file that the agent wrote allows more tries": (
        repeated(
            folding()
            .write("ops/demo/fold_golden.py", "def f(x):\n" + "    torch.exp(x)\n" * 9)
            .codes("pypto.fold(x)"),
            4,
            lambda work, _: work.raises("Please pad."),
        ).passes(),
        set(),
    ),
}


@pytest.mark.parametrize("story", FRACTURES)
def test_the_fractures(story, tmp_path):
    work, expected = FRACTURES[story]
    assert work.case(tmp_path).found() == expected


@pytest.mark.parametrize(
    ("path", "text"),
    [("docs/api/fold.md", "Folds."), ("docs/skills/op/notes.md", "Call pypto.fold for that.")],
)
def test_a_page_under_a_bare_name_or_a_reference_is_documentation(path, text, tmp_path):
    case = Work().user("See notes.md.").grep("pypto.fold", "docs/guide").case(tmp_path)
    assert case.write(path, text).found("model_fault") == {"D1 fold"}


def test_the_return_value_stood_in_the_part_that_the_agent_did_not_read(tmp_path):
    start = page("fold").partition("## Returns")[0]
    work = Work().documents("fold").read(page_path("fold"), start)
    work.says("The page does not say what pypto.fold returns.")
    assert work.case(tmp_path).found("model_fault") == {"D2 fold"}
