import shlex

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pytest_ascend_diag.precision._experiments import flags


@pytest.mark.parametrize(
    ("command", "name", "value", "expected"),
    [
        ("t.py --lr 1 --x", "--lr", "2", "t.py --lr 2 --x"),
        ("t.py --num_layers=4", "--num-layers", "2", "t.py --num_layers=2"),
        ("t.py --fused --x 1", "--fused", False, "t.py --x 1"),
        ("t.py --fused --x 1 --fused", "--fused", False, "t.py --x 1"),
        ("t.py --lr 1 --lr 3", "--lr", "2", "t.py --lr 1 --lr 2"),
        ("t.py --shift -1.5 -v", "--shift", "0", "t.py --shift 0 -v"),
        ("t.py --betas 0.9 0.95", "--betas", False, "t.py"),
        ("torchrun --standalone t.py", "--standalone", False, "torchrun t.py"),
        ("t.py \\\n  --lr 1 \\\n  --x\n", "--lr", "2", "t.py \\\n  --lr 2 \\\n  --x\n"),
        ("t.py --x\necho done", "--x", False, "t.py\necho done"),
        (". env.sh && t.py 2>&1 | tee log", "--x", True, ". env.sh && t.py --x 2>&1 | tee log"),
        ("t.py > log # note", "--x", "a b", "t.py --x 'a b' > log # note"),
    ],
)
def test_one_flag_changes_and_the_rest_stays(command, name, value, expected):
    assert flags.changed(command, name, value) == expected


@pytest.mark.parametrize(
    "command", ['bash -c "t.py --lr 1"', "t.py '--lr 1'", "t.py # --lr 1", "t.py $(x --lr 1)"]
)
def test_a_flag_in_quotes_or_a_comment_is_not_touched(command):
    assert flags.find(command, "lr") is None


@given(st.text())
def test_any_value_stays_one_word(value):
    changed = flags.changed("t.py --a 1 --b 2", "--a", value)
    assert shlex.split(changed) == ["t.py", "--a", value, "--b", "2"]


@given(st.text(" -=a1'\"\\\n;&|#$(`"))
def test_any_command_can_be_searched_and_cleared(command):
    assert flags.find(flags.changed(command, "--a", False), "--a") is None
