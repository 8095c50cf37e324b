import json
import re

import pytest
from pytest_ascend_diag._reports import publishing, result_json

from pytest_ascend_diag._cli import main
from pytest_ascend_diag._model.skills import published_verdict
from pytest_ascend_diag.api import Report
from tools.scripted_session import save_database
from tools.update_translations import LOCALES, translations

from ..browser import fits
from ..cases import registry
from .stories import OWN_FAULTS, STORIES
from .work import TEST, FractureCase, Work, repeated

SKILL = registry().skills["fracture"]


def report_of(case, language="en"):
    # Asking `case` for each part would run the checks three times.
    with case._running() as run:
        records = run._all_records()
        view, evidence = run._view(), run._evidence_entries()
    assert [record.traceback for record in records.values() if record.traceback] == []
    places, verdict = [case.path] * 3, published_verdict(SKILL, records, view)
    return Report("a/b", *places, "fracture", records, verdict, True, language, (), view, evidence)


def published(case, language="en"):
    report = report_of(case, language)
    result = result_json.render(report, SKILL.summary(report))
    return publishing.publish(report, SKILL, SKILL.files(report), result)[0][0].read_text("utf-8")


def headings(page, level=2):
    return re.findall(rf"^#{{{level}}} (.+)", re.sub(r"(?s)(`{3,}).*?\1", "", page), re.M)


def eventful():
    child = Work(name="ses_0123456789").codes("pypto.lerp(x)").lacks("lerp")
    work = Work().documents("tril").grep("pypto.tril", "docs/guide").delegate(child)
    return work.user("不对。").says("好。").user("你搞错了。").recovers()


def test_the_report_has_every_section_and_the_models_faults_last(tmp_path):
    page = published(eventful().case(tmp_path))
    assert headings(page) == [
        *["Summary", "Environment", "Child sessions", "What to fix first"],
        *[
            "Session-level fractures",
            "Entity-level fractures",
            "What was read",
            "The model's own faults",
        ],
    ]
    assert headings(page, 4)[3:] == [
        *["Problem", "Quoted evidence", "Steps to reproduce", "Expected behaviour"],
        *["Actual behaviour", "Related links", "Suggested improvement"],
    ]
    assert "| Total of fractures | 2 |" in page
    assert "Source session: child session 23456789" in page
    assert "the machine that ran this diagnosis" in page


def test_the_chinese_report_uses_the_established_terms(tmp_path):
    page = published(eventful().case(tmp_path), "zh")
    assert headings(page, 1) + headings(page) == [
        *["断裂点识别报告", "摘要", "环境信息", "子会话分析概览", "优先修复列表"],
        *["Session 级断裂点", "实体级断裂点详情", "读取了哪些文件", "模型能力"],
    ]
    assert "[Bug] pypto.lerp API 不存在" in page


def test_empty_sections_are_left_out_and_a_nomination_says_so(tmp_path):
    page = published(STORIES["the opposite result"][0].case(tmp_path, environment={"cann": "8.5"}))
    assert headings(page) == [
        "Summary",
        "Environment",
        "What to fix first",
        "Entity-level fractures",
        "What was read",
    ]
    assert "Nominated by rule" in page
    assert "| CANN version | 8.5 |\n| PyPTO commit | unknown |" in page


def test_each_fracture_has_a_draft_that_stands_alone(tmp_path):
    published(eventful().case(tmp_path))
    first, second = sorted((tmp_path / "issues").iterdir())
    assert (first.name, second.name) == ("FP-01-A1-pypto.lerp.md", "FP-02-C6-session.md")
    draft = first.read_text("utf-8")
    assert draft.startswith(
        "# [Bug] pypto.lerp does not exist\n\n- Issue type: Bug Report\n- Labels: `bug`"
    )
    assert headings(draft)[-1] == "Environment"
    assert "import pypto\n\n\ndef demo" in draft


def test_every_story_is_told_in_chinese_with_every_field_filled(tmp_path):
    chinese = "\n".join(translations(LOCALES / "zh" / "fracture.po").values())
    terms = {*re.findall("[A-Za-z]+", re.sub(r"\{\w+\}|`.*?`", "", chinese))}
    terms |= {"Documentation", "Report", "Request", "PyPTO", "UTC"}
    seen = set()
    for number, (work, _) in enumerate(v for v in STORIES.values() if v[1]):
        case = work.case(tmp_path / str(number), "codex", environment={"cann": "8.5"})
        # Most stories use no wording that an earlier one has not.
        writeups = case.investigation().writeups
        dumped = "".join(writeup.model_dump_json() for writeup in writeups)
        used = set(re.findall(r'"template":".*?"', dumped))
        used |= {name for w in writeups for name in (w.root_cause, *w.signals, *w.conditions)}
        if used <= seen:
            continue
        seen |= used
        files = SKILL.files(report_of(case, "zh"))
        assert not re.search(r"\{\w+\}|template=", "".join(files.values()))
        pages = "".join(text for name, text in files.items() if name.endswith(".md"))
        # Besides code, titles and the rows of child sessions quote the evidence.
        prose = re.sub(r"(?s)(`{3,}).*?\1|<!--.*?-->", "", pages)
        prose = re.sub(r"(?m)(FP-|MF-|\[|^\| `|Session-).*|`.*?`", "", prose)
        assert {*re.findall("[A-Za-z]{2,}", prose)} - terms == set()


def told(case, language="en"):
    return [line.render(language) for line in SKILL.summary(report_of(case, language))]


def html(case, language="en"):
    return SKILL.files(report_of(case, language))["report.html"]


def test_without_a_fracture_there_is_only_the_summary_and_the_page(tmp_path):
    case = OWN_FAULTS["the page exists"][0].case(tmp_path)
    assert list(SKILL.files(report_of(case))) == ["report.html"]
    headline, fault, _, calls, entities = told(case)
    assert headline.startswith("No fracture was detected.")
    assert fault.startswith("The trouble with pypto.tril was the model's own mistake")
    assert calls.startswith("Tool calls: 3 (searches 1, reads 0, writes 1, runs 1, failed runs 0)")
    assert entities == "The agent worked with pypto.tril, pypto.abs."
    assert 'class="answer is-green"' in html(case)
    assert "pypto-tril.md:1" in html(case)


def test_the_summary_tells_each_defect_once_in_words(tmp_path):
    work = Work().grep("pypto.lerp", "docs").codes("pypto.lerp(x)").lacks("lerp").recovers()
    assert told(work.case(tmp_path)) == [
        "The agent ran into one defect of PyPTO or its docs.",
        "The agent needed pypto.lerp, which does not exist.",
        "Next step: Check the draft issues/FP-02-A1-pypto.lerp.md, and file it as an issue.",
    ]


def test_the_summary_stays_short_and_keeps_its_warning_and_next_step(tmp_path):
    work = Work()
    for number in range(25):
        work.codes(f"pypto.scan{number}(x)").raises(f"The carry buffer is {'very ' * 40}full")
    work.recovers().docs.clear()
    case = work.case(tmp_path)
    *found, warning, step = lines = told(case)
    assert (len(lines), found[-1]) == (7, "The page lists 22 more.")
    assert max(map(len, found)) < 160
    assert warning.startswith("No docs were given")
    assert step == "Next step: Check the 25 drafts in issues/, and file them."
    assert html(case).count('<a href="issues/') == 25


def test_advice_on_case_yaml_says_how_to_get_one(tmp_path):
    report = report_of(Work("Write a parser.").says("Done.").case(tmp_path))
    assert "--keep" not in str(SKILL.summary(report)[-1])
    (tmp_path / "case.yaml").unlink()
    assert "--keep DIR" in str(SKILL.summary(report)[-1])


def test_the_page_shows_the_failing_runs_and_the_cure(tmp_path):
    work = Work()
    for shift in range(8):
        work.codes(f"pypto.scan(x, {shift})").raises("The <b>carry</b> buffer is taken\u202e")
    page = html(work.recovers().case(tmp_path))
    assert re.findall(r"Failing run (\d)", page) == ["1", "2", "3", "4", "8"]
    assert "Failing runs that are left out here: 3." in page
    assert page.count("The error was the same as before.") == 3
    cure = page.partition('<li class="cure">')[2].partition("</li>")[0]
    assert re.findall(r'"(red|green)">[-+] +return (.*?)<', cure) == [
        ("red", "pypto.scan(x, 7)"),
        ("green", "pypto.abs(x)"),
    ]
    assert "## Steps to reproduce" in page
    assert "<b>" not in page
    assert "\u202e" not in page


def test_the_page_fits_a_phone(tmp_path):
    work = eventful().codes(f"pypto.{'long' * 30}(x)").raises("x" * 500).recovers()
    published(work.case(tmp_path))
    fits(tmp_path / "report.html")


def test_an_unreadable_case_is_not_called_clean(tmp_path):
    assert (
        str(SKILL.summary(report_of(FractureCase(tmp_path)))[0])
        == "The session could not be analysed."
    )


def test_stale_files_go_and_edited_ones_stay(tmp_path):
    case = eventful().case(tmp_path, docs=".")
    published(case)
    edited = tmp_path / "issues/FP-01-A1-pypto.lerp.md"
    edited.write_text("Mine.\n" + edited.read_text("utf-8"), "utf-8")
    published(case)
    assert case.investigation().library.mentioning("pypto.lerp") == []
    case.set(dismiss=["A1 pypto.lerp", "C6"])
    published(case)
    (kept,) = [*tmp_path.glob("fracture-point-*"), *tmp_path.glob("issues/*")]
    assert kept.read_text("utf-8").startswith("Mine.")


def test_secrets_are_masked_everywhere(tmp_path):
    secret = "Zx81kq0PwLm3Tt7v"
    work = Work().codes(f"pypto.scan(x, api_key='{secret}')")
    work.title = f"token={secret}"
    work.run(
        f"HF_TOKEN={secret} {TEST}", f"Error: mode is not supported at http://me:{secret}@host", 1
    )
    work.user(f"不对，密码是 {secret}").user(f"Wrong, send Bearer {secret}")
    published(work.case(tmp_path))
    files = [*tmp_path.glob("re*.*"), *tmp_path.glob("fracture-*"), *tmp_path.glob("issues/*")]
    written = "".join(file.read_text("utf-8") for file in files)
    assert "HF_TOKEN=*** python" in written
    assert secret not in written


def test_text_from_the_transcript_stays_text(tmp_path):
    work = Work().says("Hm.").user("No, <img src=x>\n```\n\x1b[2J# Heading").user("不对 \u202e")
    work.title = "<b>|[a](b)"
    page = published(work.case(tmp_path))
    assert "````text\nNo, <img src=x>\n```\n# Heading\n````" in page
    assert r"\<b\>\|\[a\](b)" in page
    assert "\u202e" not in page


@pytest.mark.parametrize("workers", [[], ["-n", "2"]], ids=["alone", "xdist"])
def test_many_cases_rank_their_entities(workers, pytester):
    for name, tries in (("a", 1), ("b", 2)):
        work = repeated(Work().codes("pypto.lerp(x)"), tries, lambda work, _: work.lacks("lerp"))
        work.recovers().case(pytester.path / "c" / name)
    eventful().grep("pypto.erf", "docs").case(pytester.path / "c/c", dismiss=["A1 pypto.lerp"])
    FractureCase(pytester.path / "c/unread")
    result = pytester.runpytest_inprocess("--case=c", "--diag-out=out", *workers)
    result.stdout.fnmatch_lines(
        [
            "What cost agents the most work, over 3 fracture cases",
            "  1. pypto.lerp: missing API (tool calls: 3; cases: 2)",
        ]
    )
    ranking = json.loads((pytester.path / "out/fracture-ranking.json").read_text("utf-8"))
    assert [(e["entity"], e["cases"]) for e in ranking["entities"]] == [
        ("pypto.lerp", ["c/a", "c/b"]),
        ("pypto.erf", ["c/c"]),
    ]
    assert [(d["entity"], d["cases"]) for d in ranking["defects"]] == [
        ("pypto.lerp", ["c/a", "c/b"]),
        ("pypto.erf", ["c/c"]),
    ]
    assert "c/unread" in (pytester.path / "out/fracture-ranking.md").read_text("utf-8")


def test_one_case_or_a_partial_run_writes_no_ranking(pytester):
    for name in "ab":
        eventful().case(pytester.path / "c" / name)
    for options in (["--case=c/a"], ["--case=c", "-k", "a1_missing"]):
        assert pytester.runpytest_inprocess("--diag-out=out", *options).ret == 1
    assert {path.name for path in (pytester.path / "out").iterdir()} == {"a", "b", "index.html"}
    assert "FP-01 A1" in next(pytester.path.glob("out/b/fracture-*")).read_text("utf-8")


def test_listing_sessions(tmp_path, capsys):
    save_database(tmp_path / "local.db", [Work(name="old"), eventful()], 1)
    case = FractureCase(tmp_path / "case").set(local_opencode=True)
    for source in (["--all"], [str(case.path)], [str(tmp_path / "local.db")]):
        assert main(["fracture", "sessions", *source]) == 0
        assert [line.split()[0] for line in capsys.readouterr().out.splitlines()][:3] == [
            "ses_main",
            "old",
            "Sessions",
        ]
    assert main(["fracture", "sessions", str(tmp_path / "none.db")]) == 4
    assert not (tmp_path / "none.db").exists()


def test_a_draft_has_the_tests_call_and_the_workaround(tmp_path):
    work = Work().codes("pypto.scan(x, 1)").raises("The carry buffer is taken")
    work.codes("pypto.scan(x, 2)").raises("The carry buffer is taken").recovers()
    published(work.case(tmp_path))
    (draft,) = (path.read_text("utf-8") for path in (tmp_path / "issues").iterdir())
    assert "2. Have the test call it with `out = demo(x)`." in draft
    assert "```diff\n-    return pypto.scan(x, 2)\n+    return pypto.abs(x)\n```" in draft


def test_an_unfinished_task_names_its_obstacle_and_no_workaround(tmp_path):
    page = published(Work().codes("pypto.scan(x)").raises("Internal error").case(tmp_path))
    assert "Fix the failure of `pypto.scan`" in page
    assert "```diff" not in page


def test_a_broken_example_is_quoted_from_its_page(tmp_path):
    (fracture,) = (
        STORIES["an example is an argument short"][0].case(tmp_path).verdict()["fractures"]
    )
    assert "b = pypto.eye([3, 3])" in fracture["evidence"]
