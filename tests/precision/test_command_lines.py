"""Flags that differ between two runs are hypotheses, and rows of the matrix."""

from .experiments import matrix, mismatch_case


def hypotheses(case):
    return [(h["kind"], h["key"], h["target"], h["golden"]) for h in case.verdict()["hypotheses"]]


def test_recorded_commands(case):
    ours = "a.py --lr 1e-4 --seed=1 --output_dir a --use-fused-rmsnorm --hf-token abc"
    theirs = "a.py --lr 0.0001 --seed 2 --output_dir b --hf-token xyz"
    case.healthy().node("target", "command.txt", ours).node("golden", "command.txt", theirs)
    assert sorted(hypotheses(case)) == [
        ("model", "use_fused_rmsnorm", "true", None),
        ("randomness", "seed", "1", "2"),
        ("training", "hf_token", "***", "***"),
    ]


def test_a_flag_that_repeats_the_configuration_is_one_hypothesis(case):
    for role, seed in (("target", 1), ("golden", 2)):
        case.logs(role).config(role, seed=seed).node(role, "command.txt", f"a.py --seed {seed}")
    assert hypotheses(case) == [("randomness", "seed", "1", "2")]


def test_commands_of_case_yaml_give_rows_that_add_and_remove_flags(case):
    golden = "torchrun --nnodes 1 gpu.py --no-rope-fusion --clip 2"
    mismatch_case(case, command="torchrun --nnodes 1 npu.py \\\n --fast", golden_command=golden)
    rows = [e.row.proposal for name, e in matrix(case).entries.items() if name.startswith("match")]
    assert [(c.key, c.before, c.after) for row in rows for c in row.changes] == [
        ("--clip", False, "2"),
        ("--fast", True, False),
        ("--no-rope-fusion", False, True),
    ]


def test_a_flag_that_is_commented_out_is_not_set(case):
    case.healthy().node("target", "command.txt", "# a.py --lr 1\na.py \\\n  --seed 1\n  # --fp16\n")
    assert hypotheses(case.node("golden", "command.txt", "a.py --seed 1")) == []
