import math
import re
import shutil

import pytest
from pytest_ascend_diag._reports.precision import output

from pytest_ascend_diag.api import Section

from ..browser import fits, opened
from ..bundled import FIXTURES
from ..cases import LOSSES, CaseFolder, megatron, off_from
from ..dumps import INF, NAN, SILU, Step, call, network, tensor
from .reporting import report_of

ALL_REDUCE = "Distributed.all_reduce.1.forward"


def written(case, language="en", **options):
    report = report_of(case, language, **options)
    return {name: text for name, text in output.files(report).items() if text}


def page_of(case, **options):
    case.file("report.html", written(case, **options)["report.html"])
    return case.path / "report.html"


def drawn(case, name):
    return case.view()[name]


def chain(length):
    step = Step()
    for index in range(length):
        step.add(f"Torch.tanh.{index}.forward", call(tensor(index + 1.0), out=tensor(index + 2.0)))
    return step


def test_it_opens_with_the_conclusion_and_marks_the_candidate(case):
    case.mismatch().config("target", lr=1).config("golden", lr=2)
    path = page_of(case, sections=[Section("Owner", ["the kernel team"])])
    with opened(path, java_script_enabled=False) as page:
        opening = page.inner_text(".answer")
        assert re.search(rf"(?s)likely cause.*silu in layers\.1.*{SILU}.*Next step", opening)
        assert page.locator(".answer").bounding_box()["y"] < 120

        series = page.locator(".wide")
        floor = series.locator(".limit").bounding_box()["y"]
        bars = [bar.bounding_box() for bar in series.locator("rect:has(title)").all()]
        flag = series.locator(".flag path").bounding_box()["x"]
        assert {bar["y"] < floor for bar in bars if bar["x"] + bar["width"] < flag} == {False}
        assert {bar["y"] < floor for bar in bars if bar["x"] + bar["width"] > flag} == {True}

        headings = [text.split()[0] for text in page.locator("h2").all_inner_texts()]
        assert " ".join(headings) == (
            "Training Difference Which Evidence What Can Settings Owner Checks"
        )

        page.set_viewport_size({"width": 400, "height": 800})
        assert page.evaluate("document.documentElement.scrollWidth") <= 400
        assert not series.is_visible()
        assert 0 < page.locator(".narrow .flag path").bounding_box()["x"] < 400


def test_it_fits_a_phone_in_chinese_and_with_the_steps_for_a_dump(case, tmp_path):
    logs_only = CaseFolder(tmp_path / "logs").logs("target", off_from(1, NAN))
    page = page_of(logs_only)
    assert '<details id="dump" open>' in page.read_text("utf-8")
    fits(page, page_of(case.nan(), language="zh"))


def test_one_rank_among_256_can_be_seen_without_styles_and_in_print(case):
    case.file("target/train.log", off_from(0, NAN))
    for rank in range(256):
        spoilt = network(collective=True).spoil(SILU if rank == 137 else ALL_REDUCE, NAN)
        case.dump("target", spoilt, rank=rank)
    path = page_of(case)
    with opened(path, viewport={"width": 700, "height": 900}) as page:
        page.emulate_media(media="print")
        assert page.evaluate("document.documentElement.scrollWidth") <= 700
    path.write_text(re.sub(r"(?s)<style>.*</style>", "", path.read_text("utf-8")), "utf-8")
    with opened(path) as page:
        assert page.locator("[style]").count() == 0
        assert "begins here: rank 137" in page.inner_text(".map")
        assert page.locator("rect.origin").bounding_box()["width"] >= 4
        assert page.locator("path.nonfinite:visible").count() == 2


def test_evidence_stays_text(case):
    key = 'Torch.<img src=x onerror="alert(1)">.0.forward'
    step = Step({key: call(tensor(), out=tensor(Max=INF))})
    with opened(page_of(case.dump("target", step))) as page:
        assert page.locator("img").count() == 0
        assert page.locator(".wide .flag text").text_content() == key


@pytest.mark.parametrize(
    ("arrange", "only", "figures"),
    [
        (lambda case: case, "", ""),
        (lambda case: case.logs("target", off_from(1)).logs("golden"), "", "logs"),
        (lambda case: case.dump("target").dump("golden"), "", "records ranks"),
        (lambda case: case.nan(), "", "logs records ranks"),
        (lambda case: case.unrepeatable(), "", "logs records ranks"),
        (lambda case: case.mismatch(), "route::", "logs"),
        (lambda case: case.mismatch(), "preflight::", ""),
    ],
    ids=["empty", "no_dumps", "no_logs", "nan", "unrepeatable", "routes_only", "preflight_only"],
)
def test_it_draws_what_there_is(case, arrange, only, figures):
    page = written(arrange(case), only=only)["report.html"]
    assert re.findall(r'<h2 id="(\w+)"', page) == figures.split()
    assert ("partial run" in page) == bool(only)
    assert not re.search(r'="[^"]*\b(nan|inf|None)\b', page)


@pytest.mark.parametrize("losses", [[0.0, 0.0], [-1e308, 1e308], [5e-324, 1.0], [1e308], [-3, 2]])
def test_any_number_has_a_place_on_the_axis(case, losses):
    rows = "".join(f"{step},{loss}\n" for step, loss in enumerate(losses))
    case.file("target/train.csv", f"step,loss\n{rows}").file("golden/train.csv", "step,loss\n0,1\n")
    heights = re.findall(r'<circle cx="[\d.]+" cy="([^"]+)"', written(case)["report.html"])
    assert len(heights) > len(losses)
    assert all(0 < float(height) < 300 for height in heights)


def test_a_closed_gate_gives_no_place_away(case):
    case.config("target", world_size=3).logs("target", off_from(0, NAN))
    case.dump("target", network().spoil(SILU, NAN), rank=0).dump("target", rank=1)
    case.file("target/dump/step0/rank1/dump.json", "{")
    assert SILU not in written(case)["report.html"]
    cells = drawn(case, "map")["rows"][0]["cells"]
    assert cells == [["unjudged", 0, 0], ["damaged", 1, 1], ["missing", 2, 2]]


def test_the_map_shows_an_onset_that_was_not_dumped(case):
    case.logs("target", off_from(3, NAN)).dump("target", step=0).dump("target", step=1)
    rows = [(row["first"], row["last"], row["cells"][0][0]) for row in drawn(case, "map")["rows"]]
    assert rows == [(0, 1, "unjudged"), (3, 3, "undumped")]


def test_a_long_log_keeps_its_spike_its_dip_and_its_first_nan(case):
    losses = [2 + math.sin(step) / 10 for step in range(9000)] + [NAN] * 1000
    losses[1234], losses[4321] = 50.0, 0.5
    case.file("target/train.log", megatron(losses))
    points = drawn(case, "curves")["metrics"]["loss"]["runs"]["target"]
    assert len(points) < 500
    assert all(point in points for point in ([1234, 50.0], [4321, 0.5], [9000, None]))


def test_runs_that_number_their_steps_differently_are_drawn_together(case):
    rows = "".join(f"{step},{loss}\n" for step, loss in enumerate(LOSSES))
    case.logs("target").file("golden/train.csv", f"step,loss\n{rows}")
    runs = drawn(case, "curves")["metrics"]["loss"]["runs"]
    assert runs["golden"] == runs["target"]


def test_a_long_step_keeps_its_peak_and_goes_on_past_the_candidate(case):
    target = chain(3000).spoil("Torch.tanh.2000.forward", 1.05)
    target.records["Torch.tanh.777.forward"]["output"][0]["Max"] *= 1 + 3e-5
    points = drawn(case.dump("target", target).dump("golden", chain(3000)), "series")["points"]
    assert len(points) <= 300
    assert [(at, bad) for at, _, _, value, bad in points if value and at < 2000] == [(777, False)]
    assert [at // 10 for at, *_, bad in points if bad] == list(range(200, 300))


def test_the_final_report_comes_first_and_links_to_the_page(case):
    name, text = next(iter(written(case.nan()).items()))
    assert name == "final_report.md"
    assert "(report.html)" in text


# What Chinese engineers in this field write in English, and the names of files.
BORROWED = re.compile(
    r"(?i)step|rank|dump|loss|gradnorm|nan|inf|api|max|min|mean|norm|mix|msprobe|cann|hccl"
    r"|torch(_npu)?|cpu|gpu|conda|dropout|scaler|unsupported|none|epsilon|betas|precision|ascend|diag"
    r"|\w*\d[\w.]*|\w+\.(md|html|yaml)"
)


@pytest.mark.parametrize("name", sorted(p.name for p in FIXTURES.glob("precision_diagnosis/*")))
def test_no_english_reaches_chinese_prose(name, tmp_path):
    case = CaseFolder(shutil.copytree(FIXTURES / "precision_diagnosis" / name, tmp_path / "用例"))
    case.node("target", "env.txt", "TASK_QUEUE_ENABLE=2").node("golden", "env.txt", "A=1")
    texts = [text for file, text in written(case, "zh").items() if not file.endswith(".json")]
    quoted = (
        r'(?s)<style>.*</style>|<(code|title|pre)\b.*?</\1>|<g class="flag">.*?</g>|<[^>]*>|`.*?`'
    )
    # A table's cell may name the run's folder.
    labels = r"(?<!\| )(?<!<td>)(`|<code>)(target|repeat|golden)(, \w+)*(`|</code>)"
    assert not re.search(labels, "".join(texts))
    prose = re.sub(quoted, " ", " ".join(texts))
    words = set(re.findall(r"\w[\w.]*\w", prose, re.ASCII))
    assert [word for word in words if not BORROWED.fullmatch(word)] == []
