import pytest

from pytest_ascend_diag.fracture._analysis.shell import steps


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("rg -n -g '*.md' -e a -e 'b c' docs", [("search", "a|b c", ("docs",))]),
        ('grep -rnA3 "a;b" x y 2>/dev/null | head', [("search", "a;b", ("x", "y"))]),
        ("git grep scan", [("search", "scan", ())]),
        ("find docs -type f -name '*scan*'", [("search", "*scan*", ("docs",))]),
        ("find . -exec grep -l scan {} +", [("search", "scan", (".",))]),
        ("ls docs | grep scan", [("search", "scan", ("docs",))]),
        ("cat a.md | grep -i scan", [("search", "scan", ("a.md",))]),
        ("ls docs/*scan*", [("search", "*scan*", ("docs",))]),
        ("sed -n '1,/x/p' a.py", [("read", "", ("a.py",))]),
        ("cd d && nl -ba a.py | head -n 5", [("read", "", ("d/a.py",))]),
        ("head -n 5 a.md b.md", [("read", "", ("a.md",)), ("read", "", ("b.md",))]),
        ("A=1 timeout 60 uv run pytest t/a.py::x -q", [("run", "", ("t/a.py",))]),
        ("bash -lc 'python a.py'", [("run", "", ("a.py",))]),
        ('python3 -c "print(\\"a\\")"', [("run", 'print("a")', ())]),
        ("python - <<'PY'\ngrep = 1\nPY", [("run", "grep = 1", ())]),
        (
            "cat > a.py <<EOF\nx | y\nEOF\n./b.sh",
            [("write", "x | y", ("a.py",)), ("run", "", ("./b.sh",))],
        ),
        ("sed -i 's/a/b/' c.py", [("write", "b", ("c.py",))]),
        (
            "apply_patch <<'P'\n*** Begin Patch\n*** Add File: a.py\n+x\n*** End Patch\nP",
            [("write", "x", ("a.py",))],
        ),
        ("fd scan docs", [("search", "scan", ("docs",))]),
        ("cat a.py | python", [("run", "", ("a.py",))]),
        ("echo x | tee -a a.py", [("write", "x", ("a.py",))]),
        ("mkdir -p a && git status; sleep 5 # python a.py", []),
        ("python -m pip install x; python --version", []),
        ("echo 'unclosed", []),
    ],
)
def test_what_a_line_does(line, expected):
    assert [step[:3] for step in steps(line)] == expected


@pytest.mark.parametrize(
    ("line", "owns_exit"),
    [
        ("python a.py", True),
        ("python a.py;", True),
        ("cd d; python a.py 2>&1 && echo ok", True),
        ("python a.py | tail", False),
        ("python a.py || true", False),
        ("python a.py; echo $?", False),
        ("python a.py &", False),
        ("grep -q x f && python a.py", False),
    ],
)
def test_whose_exit_status_it_is(line, owns_exit):
    assert steps(line)[-1].owns_exit == owns_exit
