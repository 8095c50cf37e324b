"""The docs' examples against the framework's source."""

import zipfile

import pytest

from pytest_ascend_diag.fracture import read_docs

from .kernels import SIDE_EFFECT, TILE, Kernel
from .test_reports import SKILL, published, report_of
from .work import FractureCase, Work

CHECK = "examples::match_source"
PACKAGE = {
    "__init__.py": (
        "raise SystemExit('never run')\n"
        "from . import frontend, native\nfrom .op import *\nfrom .core import Tensor\n"
        "try:\n    from .native import DT_FP32\nexcept ImportError:\n    pass\n"
        "tensor = Tensor\n"
        "def set_vec_tile_shapes(*sizes): ...\n"
        "import numpy as np\nLOW, HIGH = 0, 1\ndef options(**given): ...\nasync def wait(): ...\n"
    ),
    "op/__init__.py": "from .math import *\nfrom .view import *\n",
    "op/math.py": (
        "from ..wrap import checked, rewritten\n"
        "@checked\ndef add(x, y): ...\n@rewritten\ndef mul(x): ...\ndef abs(x): ...\n"
    ),
    "op/view.py": (
        "__all__ = ['view']\ndef view(x, shape=None, *, valid=None): ...\ndef inner(): ...\n"
    ),
    "wrap.py": (
        "def checked(f):\n    def call(*args, **kwargs):\n        return f(*args, **kwargs)\n"
        "    return call\n"
        "def rewritten(f):\n    return lambda a, b: f(a)\n"
    ),
    "core.py": (
        "class Odd(np.ndarray): ...\n"
        "class Base:\n    def move(self, other): ...\n"
        "class Tensor(Base):\n    def __init__(self, shape, dtype=None):\n        self.id = 0\n"
    ),
    "newer.py": "def not python",
    "frontend.py": "def __getattr__(name): ...\n",
    "native.cpython-311-aarch64-linux-gnu.so": "",
}


def with_source(case, folder="checkout/python"):
    for name, text in PACKAGE.items():
        case.write(f"{folder}/pypto/{name}", text)
    return case.set(source="checkout")


def page(code, above="Like this:"):
    return f"# Guide\n\n{above}\n\n```python\n{code}\n```\n"


@pytest.mark.parametrize(
    ("code", "reason"),
    [
        ("y = pypto.gelu(x)", "'pypto' has no attribute 'gelu'"),
        ("import pypto as pt; pt.gelu(x)", "'pypto' has no attribute 'gelu'"),
        ("pypto.kinds.FP32", "'pypto' has no attribute 'kinds'"),
        ("pypto.inner()", "'pypto' has no attribute 'inner'"),
        ("pypto.add(a, b, alpha=2)", "got an unexpected keyword argument 'alpha'"),
        ("pypto.add(a)", "missing a required argument: 'y'"),
        ("pypto.view(\n    x,  # a, b\n    [1, 2],\n    [3],\n)", "too many positional arguments"),
        ("pypto.view(x, shape=[1], y)", "positional argument follows keyword argument"),
        ("from pypto import add\nadd(a)", "missing a required argument: 'y'"),
        ("pypto.set_vec_tile_shapes(1, 2)\npypto.options(a=pypto.LOW)\npypto.wait()", None),
        ("pypto.np.any\npypto.core.Odd.any\npypto.newer.any", None),
        ("pypto.tensor()", "missing a required argument: 'shape'"),
        ("t = pypto.tensor([2])\nt.tanh()", "'pypto.tensor' has no attribute 'tanh'"),
        ("t = pypto.tensor([2], pypto.DT_FP32)\nt.move(u)\npypto.Tensor.id", None),
        ("pypto.view(x, [1, 2], valid=f(a, b))\n输出: [1]", None),
        ("pypto.add(*pair)\npypto.add(...)\npypto.add(x: Tensor)\npypto.SOME_OP(x)", None),
        ("pypto.mul(a, b)\npypto.native.Op(1)\npypto.frontend.anything()", None),
        ("pypto.abs(x)  # or pypto.gelu\nprint('pypto.gelu')", None),
        ("# 错误写法\npypto.add(a)\n# 正确写法\npypto.add(a, b)", None),
        (
            "# Wrong:\npypto.add(a, b, c)\n# Correct:\npypto.add(a)",
            "missing a required argument: 'y'",
        ),
    ],
)
def test_an_example(code, reason, tmp_path):
    with_source(FractureCase(tmp_path)).write("docs/guide.md", page(code))
    docs = read_docs(tmp_path)
    assert docs.examples_checked == 1
    assert [example.reason for example in docs.broken_examples] == [reason] * bool(reason)


def test_docs_alone_pass_fail_and_have_a_field_and_a_page_of_their_own(tmp_path):
    case = with_source(FractureCase(tmp_path))
    assert "No example" in case.failed()[CHECK]
    assert case.write("docs/guide.md", page("pypto.abs(x)")).failed() == {}
    verdict = case.write("docs/guide.md", page("a = 1\ny = pypto.gelu(a)")).verdict()
    (found,) = verdict["broken_examples"]
    assert (found["file"], found["line"], found["entity"]) == ("docs/guide.md", 7, "pypto.gelu")
    assert (verdict["fractures"], list(case.failed())) == ([], [CHECK])
    assert SKILL.pinned(verdict)["broken_examples"] == ["docs/guide.md pypto.gelu"]
    assert "```python\ny = pypto.gelu(a)\n```" in published(case)
    assert str(SKILL.summary(report_of(case))[1]).startswith("guide.md:7 uses pypto.gelu")
    assert "docs/guide.md:7" in (tmp_path / "report.html").read_text("utf-8")


def test_without_a_source_the_docs_are_not_judged(tmp_path):
    case = Work().recovers().case(tmp_path).write("docs/guide.md", page("pypto.gelu(x)"))
    assert (case.result(CHECK).status, case.verdict()["broken_examples"]) == ("skipped", None)


def test_a_wheel_gives_the_names_and_the_version(tmp_path):
    with zipfile.ZipFile(tmp_path / "a.whl", "w") as wheel:
        for name, text in PACKAGE.items():
            wheel.writestr(f"pypto/{name}", text)
        wheel.writestr("pypto-0.3.1.dist-info/METADATA", "")
    case = Work().codes("pypto.lerp(x)").lacks("lerp").recovers().case(tmp_path, source="a.whl")
    assert (case.view()["version"], case.verdict()["broken_examples"]) == ("0.3.1", [])
    case.write("a.whl", (tmp_path / "a.whl").read_bytes()[:99])
    assert "a.whl" in case.failed()["intake::docs_readable"]
    assert "no package" in case.set(source="docs").failed()["intake::docs_readable"]


def test_the_source_settles_whether_an_api_exists(tmp_path):
    work = Kernel().has(TILE, "out[:] = pypto.gelu(pypto.abs(x))")
    work.is_refused("AttributeError: no 'gelu'", "", SIDE_EFFECT, "tail -36").is_mended(TILE)
    case = work.codes("pypto.view(x)").lacks("view").recovers().case(tmp_path)
    assert case.found() == {"A1 view"}
    assert (with_source(case).found(), case.found("uncertain")) == ({"A1 gelu"}, {"A1 view"})
