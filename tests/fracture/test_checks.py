import pytest
import yaml

from pytest_ascend_diag.fracture import diagnose
from pytest_ascend_diag.fracture._analysis import framework as _framework
from pytest_ascend_diag.fracture._analysis.catalogue import TYPES
from pytest_ascend_diag.fracture._settings import CASE_COMMENTS, FractureSettings
from tools.scripted_session import save_database

from ..cases import registry
from .stories import OWN_FAULTS, STORIES
from .work import IMPL, TEST, FractureCase, Work, page_path, repeated, traceback

BY_TYPE = {c.name[:2].upper(): c.id for c in registry().checks("fracture") if c.name[1].isdigit()}
RETRIED = repeated(Work().codes("pypto.scan(x)"), 3, lambda work, _: work.raises("Please pad."))
SHOWING = {code: work for work, found in STORIES.values() for code in TYPES if code in found}
SHOWING["C1"] = RETRIED


def test_each_of_the_19_types_is_a_check():
    assert (list(BY_TYPE), len(BY_TYPE)) == (list(TYPES), 19)
    named = [code if code in ("C5", "C6") else f"{code} x" for code in TYPES]
    assert len(FractureSettings(skill="fracture", confirm=named).confirm) == 19


@pytest.mark.parametrize("code", TYPES)
def test_a_type_passes_objects_and_waits_for_evidence(code, tmp_path):
    assert Work().recovers().case(tmp_path / "a").result(BY_TYPE[code]).status == "passed"
    objection = SHOWING[code].case(tmp_path / "b").result(BY_TYPE[code])
    assert (objection.status, objection.findings[0].id) == ("failed", code)
    assert (
        FractureCase(tmp_path / "c").open().record(BY_TYPE[code]).blocked_by
        == "transcript_readable"
    )


def damaged(case):
    path = case.path / "transcript.jsonl"
    return case.write(path.name, path.read_text() + '{"type": "us')


def among_two(case):
    save_database(case.path / "two.db", [Work(name="a"), Work(name="b")], 1)
    return case.set(transcript="two.db")


def without_docs(case):
    (case.path / page_path("abs")).unlink()
    return case


CLEAN = Work().delegate(Work(name="child")).recovers()


@pytest.mark.parametrize(
    ("check", "spoil", "status", "says"),
    [
        (
            "intake::transcript_readable",
            lambda c: c.write("opencode.db", ""),
            "failed",
            "more than one",
        ),
        ("intake::transcript_readable", lambda c: c.set(transcript="no"), "failed", "case.yaml:"),
        (
            "intake::transcript_readable",
            lambda c: c.set(local_opencode=True),
            "failed",
            "no such database",
        ),
        (
            "intake::transcript_readable",
            lambda c: c.set(session="x"),
            "failed",
            "holds only the session",
        ),
        (
            "intake::transcript_readable",
            lambda c: among_two(c).set(session="x"),
            "failed",
            "0 sessions",
        ),
        ("intake::docs_readable", lambda c: c.set(docs="case.yaml"), "failed", "not a folder"),
        ("intake::docs_readable", without_docs, "warned", "No docs were given"),
        (
            "intake::docs_readable",
            lambda c: without_docs(c).write("docs/GUIDE.MD", "# Cooking"),
            "warned",
            "None of the documents mentions PyPTO",
        ),
        ("intake::transcript_readable", lambda c: c.set(transcript="docs"), "failed", "holds none"),
        ("intake::session_certain", among_two, "warned", "is a guess: b"),
        ("intake::records_intact", damaged, "warned", "left out: 1"),
        (
            "intake::children_included",
            lambda c: c.set(scope="current"),
            "warned",
            "not analysed: 1",
        ),
        ("intake::children_included", among_two, "skipped", "no subagent"),
        ("review::model_faults", without_docs, "skipped", "Not checked"),
        (
            "review::session_described",
            lambda c: c.set(framework="torch_npu"),
            "warned",
            "not involve torch_npu",
        ),
        (
            "api::a1_missing_api",
            lambda c: c.set(framework="torch_npu"),
            "skipped",
            "not involve torch_npu",
        ),
    ],
)
def test_the_other_checks(check, spoil, status, says, tmp_path):
    case = CLEAN.case(tmp_path)
    assert case.result(check).status == "passed"
    result = spoil(case).result(check)
    assert result.status == status
    assert says in str(result.message)


def test_without_a_transcript_nothing_is_claimed(tmp_path):
    records = FractureCase(tmp_path).records()
    ran = [name for name, record in records.items() if not record.blocked_by]
    assert ran[:-2] == ["case::case_file", "intake::transcript_readable", "intake::docs_readable"]
    assert FractureCase(tmp_path).verdict()["failed_gates"] == ["transcript_readable"]


def test_a_folder_stands_for_the_transcript_in_it(tmp_path):
    Work().codes("pypto.lerp(x)").lacks("lerp").recovers().save(tmp_path / "agent", "opencode-1")
    assert FractureCase(tmp_path).set(transcript="agent").found() == {"A1 lerp"}


def test_the_local_database_is_always_a_guess_until_a_session_is_named(tmp_path):
    save_database(tmp_path / "local.db", [Work()], 2)
    case = FractureCase(tmp_path / "case").set(local_opencode=True)
    assert case.result("intake::session_certain").status == "warned"
    assert case.set(session="main").result("intake::session_certain").status == "passed"


def test_model_faults_alone_fail_nothing_and_need_the_docs(tmp_path):
    case = OWN_FAULTS["the page exists"][0].case(tmp_path)
    assert [name for name, r in case.records().items() if r.result.status == "failed"] == []
    assert case.result("review::model_faults").status == "warned"
    assert [f["root_cause"] for f in case.verdict()["model_faults"]] == ["model"]
    (case.path / "empty").mkdir()
    assert [f["second_check"] for f in case.set(docs="empty").verdict()["fractures"]] == [
        "not_checked"
    ]


def test_sightings_merge_relate_and_come_in_order_of_urgency(tmp_path):
    work = Work().codes("pypto.scan(x)")
    repeated(work, 3, lambda w, n: w.raises(f"ErrCode: F00005, mode {n} is not supported"))
    fractures = work.grep("pypto.erf", "docs").recovers().case(tmp_path).verdict()["fractures"]
    assert [(f["id"], f["type"], f["related"], f["issue_type"]) for f in fractures] == [
        ("FP-01", "D1", [], "Documentation"),
        ("FP-02", "A3", ["FP-03", "FP-04"], "Feature Request"),
        ("FP-03", "E4", ["FP-02", "FP-04"], "Bug Report"),
        ("FP-04", "C1", ["FP-02", "FP-03"], "Bug Report"),
    ]
    assert sum("not supported" in quote for quote in fractures[1]["evidence"]) == 3


def test_exploring_for_want_of_an_example_is_filed_as_documentation(tmp_path):
    work = repeated(
        Work().studies("fold", example=None), 11, lambda w, _: w.grep("fold", "examples")
    )
    fractures = work.case(tmp_path).verdict()["fractures"]
    assert {f["type"]: f["labels"] for f in fractures} == {
        "D5": ["documentation"],
        "C4": ["documentation"],
    }


def test_the_library_serves_notebooks_and_other_packages_checks(tmp_path):
    case = STORIES["no page"][0].case(tmp_path)
    assert diagnose(str(tmp_path)) == diagnose(case.open())
    assert [point[:3] for point in diagnose(tmp_path)] == [("D1", "pypto.erfinv", "critical")]


def test_a_broken_sample_is_put_down_to_the_samples(tmp_path):
    first = STORIES["a sample fails"][0].case(tmp_path).verdict()["fractures"][0]
    assert (first["root_cause"], first["labels"]) == ("samples", ["bug", "documentation"])


def test_a_user_confirms_and_dismisses(tmp_path):
    case = STORIES["not close to the reference"][0].case(tmp_path)
    assert case.result("review::decisions_apply").status == "skipped"
    assert case.verdict()["fractures"][0]["nominated"]
    confirmed = case.set(confirm=["a2 pypto.erf"]).verdict()["fractures"][0]
    assert (confirmed["nominated"], confirmed["confirmed"]) == (False, True)
    verdict = case.set(confirm=[], dismiss=[{"A2 pypto.erf": "my test"}]).verdict()
    assert (verdict["fractures"], verdict["dismissed"][0]["type"]) == ([], "A2")
    assert case.result("review::decisions_apply").status == "passed"
    assert case.set(dismiss=["C6"]).result("review::decisions_apply").status == "warned"


@pytest.mark.parametrize(
    ("work", "finding"),
    [
        (OWN_FAULTS["the page exists"][0], "D1 pypto.tril"),
        (Work().grep("tiling", "docs"), "D1 tiling"),
    ],
)
def test_confirming_overrules_the_second_check_and_low_confidence(work, finding, tmp_path):
    (fracture,) = work.case(tmp_path, confirm=[finding]).verdict()["fractures"]
    assert (fracture["confidence"], fracture["root_cause"]) == ("high", "docs")


@pytest.mark.parametrize(
    ("keys", "says"),
    [
        ({"scope": "all"}, "'current', 'full'"),
        ({"confirm": ["Z9 x"]}, "write a finding's type and name"),
        ({"dismiss": ["A1"]}, "write a finding's type and name"),
        ({"confirm": ["C5"], "dismiss": ["C5"]}, "C5 is both confirmed and dismissed"),
        ({"transcript": "a", "local_opencode": True}, "not both"),
        ({"framework": "jax"}, "name one of pypto, torch_npu"),
        ({"framework": {"name": "pypto", "error_code": "("}}, "not a regular expression"),
    ],
)
def test_mistakes_in_case_yaml(keys, says, tmp_path):
    assert says in str(FractureCase(tmp_path).set(**keys).result("case::case_file").message)


def test_the_commented_keys_are_valid():
    lines = [line[2:] for line in CASE_COMMENTS.template.splitlines() if not line[2:3].isupper()]
    keys = {"skill": "fracture", **yaml.safe_load("\n".join(lines))}
    assert FractureSettings.model_validate(keys).dismiss[0].key == ("E4", "pypto.add")


@pytest.mark.parametrize(
    ("framework", "imports", "call", "entity"),
    [
        ("torch_npu", "import torch_npu", "torch_npu.npu_rope(x)", "torch_npu.npu_rope"),
        ({"name": "Tiny", "modules": ["tiny"]}, "from tiny import rope", "rope(x)", "tiny.rope"),
        ("pypto", "import pypto_pro.language as pl", "pl.load(x)", "pypto_pro.language.load"),
        ("pypto", "import pypto", "pypto.distributed.put(x)", "pypto.distributed.put"),
    ],
)
def test_other_frameworks_and_front_ends(framework, imports, call, entity, tmp_path):
    work = Work("Write it.").write(IMPL, f"{imports}\ny = {call}\n")
    work.run(TEST, traceback(f"y = {call}", "RuntimeError: internal error"), 1).passes()
    (fracture,) = work.case(tmp_path, framework=framework).verdict()["fractures"]
    assert (fracture["type"], fracture["entity"]) == ("E2", entity)


def test_a_pattern_cannot_hang_the_run(tmp_path, monkeypatch):
    monkeypatch.setattr(_framework, "_PATTERN_SECONDS", 0.02)
    work = Work().codes("pypto.scan(x)").raises(f"The carry {'a' * 60}b is taken").passes()
    case = work.case(tmp_path, framework={"name": "pypto", "error_code": "(a|aa)+$"})
    found = case.investigation()
    assert [writeup.error_code for writeup in found.writeups] == [""]
    assert found.framework.error_code("aa") == ""


def test_a_link_cannot_bring_an_outside_file_into_the_docs(tmp_path):
    (tmp_path / "private.md").write_text("# pypto.scan")
    case = Work().grep("pypto.scan", "docs").case(tmp_path / "case")
    (case.path / "docs/scan.md").symlink_to(tmp_path / "private.md")
    assert case.found() == {"D1 scan"}
