"""The files that the fracture pages' commands need."""

import zipfile

from ..manual import scene, walkthrough
from .work import Work, page

GUIDE = "# Activations\n\n```python\ny = pypto.gelu(x)\n```\n"
PACKAGE = "".join(f"def {name}(x): ...\n" for name in ("abs", "sigmoid", "tril"))


@scene("session/transcript.jsonl docs/")
def transcript(shell):
    shell.copy("fracture/broken_promise/session", "session")
    shell.copy("fracture/broken_promise/docs", "docs")
    yield
    assert shell.verdict("ascend-diag-out/transcript")["fractures"]


@walkthrough("fracture")
def a_broken_example(shell):
    work = Work("Write a masked GELU with PyPTO.").read("docs/guide.md", GUIDE)
    work.codes("pypto.gelu(x)").lacks("gelu").codes("x * pypto.sigmoid(x * 1.702)").passes()
    work.codes("pypto.tril(x)").raises("The dtype DT_INT8 is not supported")
    work.codes("pypto.tril(pypto.cast(x, pypto.DT_FP16))").passes().says("The tests pass.")
    work.save(shell.folder, "claude").rename(shell.folder / "gelu.jsonl")
    (shell.folder / "docs/api").mkdir(parents=True)
    (shell.folder / "docs/guide.md").write_text(GUIDE)
    tril = page("tril", limits="x must be DT_FP16 or DT_FP32.")
    (shell.folder / "docs/api/pypto-tril.md").write_text(tril)
    with zipfile.ZipFile(shell.folder / "pypto-0.2.0.whl", "w") as wheel:
        wheel.writestr("pypto/__init__.py", f"{PACKAGE}def tensor(shape): ...\n")
    yield
    assert "broken_examples: []" in (shell.folder / "cases/docs/expected.yaml").read_text("utf-8")
