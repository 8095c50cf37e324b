import re

from ..dumps import NAN, SILU, Step, broken, call, tensor


def report(run, case, *args, name="final_report.md"):
    run(f"--case={case.path}", *args)
    return (case.path / name).read_text("utf-8")


def test_conclusion_comes_first_then_evidence_risks_and_next_step(run, cases):
    text = report(run, cases[1])
    headings = ["Conclusion", "Evidence", "Risks", "Next step", "What was read"]
    assert re.findall("^## (.*)", text, re.M) == headings
    assert "`/job/model.py:42` in `forward`: `y = act(x)`" in text


def test_the_cited_line_holds_the_record(run, cases):
    file, line = re.search(r"Dump record: `(.+):(\d+)`", report(run, cases[1])).groups()
    assert SILU in (cases[1].path / file).read_text().splitlines()[int(line) - 1]


def test_a_refusal_names_the_gate_and_no_place(run, cases):
    text = report(run, cases[1].config("target", world_size=2))
    assert "The gate `ranks_complete` is closed" in text
    assert SILU not in text + (cases[1].path / "result.json").read_text()


def test_a_second_fault_is_mentioned(run, cases):
    step = cases[1].dump("target", step=1)
    step.dump("target", Step({"Torch.exp.0.forward": call(tensor(), out=broken(NAN))}), step=1)
    assert re.search(f"second, separate problem.*E01.*{SILU}", report(run, step))


def test_text_from_evidence_stays_text(run, cases):
    key = "Torch.x` <img src=x> |\n# y\x1b[2J.0.forward"
    cases[1].dump("target", Step({key: call(tensor(), out=broken())}))
    result = run("--case=group/bad")
    text = (cases[1].path / "final_report.md").read_text()
    assert "\x1b[2J" not in result.stdout.str() + text
    assert "\n# y" not in text
    assert "<img" not in re.sub(r"`` .*? ``", "", text)
    table = [line for line in text.splitlines() if line.startswith(("| Step", "| 0 "))]
    assert [len(re.findall(r"(?<!\\)\|", line)) for line in table] == [8, 8]


def test_output_does_not_follow_a_link_out_of_the_case(run, cases, tmp_path):
    (tmp_path / "victim").write_text("mine")
    (cases[1].path / "final_report.md").symlink_to(tmp_path / "victim")
    (cases[1].path / "partial").symlink_to(tmp_path)
    run("--case=group/bad")
    assert run("--case=group/bad", "-k", "intake").ret == 1
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {"victim": "mine"}


def test_chinese_changes_the_wording_and_no_fact(run, cases, result_of):
    run("--case=group/bad")
    english = result_of(cases[1].path)["verdict"]
    text = report(run, cases[1], "--diag-lang=zh")
    assert "## 结论" in text
    assert f"`{SILU}`" in text
    assert result_of(cases[1].path)["verdict"] == english
