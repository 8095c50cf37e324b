"""Scripted work on an operator, and the case that holds its transcript."""

from pytest_ascend_diag._case import opened
from pytest_ascend_diag.fracture._investigation import Investigation
from pytest_ascend_diag.fracture._settings import FractureSettings
from pytest_ascend_diag.testing import SampleCase
from tools.scripted_session import WORKSPACE, Script

IMPL, TEST = "ops/demo/demo_impl.py", "python ops/demo/test_demo.py"


def page(name, signature="x", rows=None, says="Does its work.", limits="None.", example=True):
    names = [part.split("=")[0].strip() for part in signature.split(",")]
    table = "\n".join(f"| {k} | {v} |" for k, v in (rows or dict.fromkeys(names, "Given.")).items())
    if example is True:
        example = f"a = pypto.tensor([4, 4])\nb = pypto.{name}(a)"
    shown = f"\n## Example\n\n```python\n{example}\n```\n" if example else ""
    return (
        f"# pypto.{name}\n\n{says}\n\n## Prototype\n\n```python\n{name}({signature})\n```\n\n"
        f"## Parameters\n\n| Name | Meaning |\n|---|---|\n{table}\n\n## Returns\n\nA tensor.\n\n"
        f"## Constraints\n\n{limits}\n{shown}"
    )


def page_path(name):
    return f"docs/api/ops/pypto-{name}.md"


def traceback(line, error, inside=None):
    frames = [("ops/demo/test_demo.py", "test_demo", "out = demo(x)"), (IMPL, "demo", line)]
    if inside:
        frames.append(("python/pypto/op/math.py", inside, "raise error"))
    shown = (
        f'  File "{WORKSPACE}/{p}", line 7, in {name}\n    {code}\n' for p, name, code in frames
    )
    return f"Traceback (most recent call last):\n{''.join(shown)}{error}\n"


def repeated(work, times, step):
    for turn in range(times):
        step(work, turn)
    return work


class Work(Script):
    def __init__(self, request="Write the demo operator with PyPTO.", name="ses_main"):
        super().__init__(name)
        self.docs, self._line = {page_path("abs"): page("abs")}, ""
        self.user(request)

    def documents(self, name, *args, **kwargs):
        self.docs[page_path(name)] = page(name, *args, **kwargs)
        return self

    def studies(self, name, *args, **kwargs):
        return self.documents(name, *args, **kwargs).read(
            page_path(name), self.docs[page_path(name)]
        )

    def codes(self, expression, before=""):
        self._line = f"return {expression}"
        return self.write(IMPL, f"import pypto\n\n\ndef demo(x):\n    {before}\n    {self._line}\n")

    def raises(self, message, inside=None, name="pypto.error.PyptoError"):
        inside = self._line.split("pypto.")[1].split("(")[0] if inside is None else inside
        return self.run(TEST, traceback(self._line, f"{name}: {message}", inside), 1)

    def lacks(self, name):
        return self.raises(f"module 'pypto' has no attribute '{name}'", "", "AttributeError")

    def differs(self):
        output = (
            "Traceback (most recent call last):\n"
            '  File "ops/demo/test_demo.py", line 9, in <module>\n'
        )
        return self.run(
            TEST, output + "    assert got == want, got\nAssertionError: [3, 1, 2]\n", 1
        )

    def passes(self):
        return self.run(TEST, "2 passed, 0 failed\n")

    def recovers(self):
        return self.codes("pypto.abs(x)").passes()

    def case(self, folder, form="claude", **settings):
        self.save(folder, form)
        case = FractureCase(folder).set(**{"scope": "full"} | settings)
        for path, text in self.docs.items():
            case.write(path, text)
        return case


class FractureCase(SampleCase):
    def __init__(self, path):
        super().__init__(path, "fracture")

    def investigation(self):
        return Investigation(opened(self.path, FractureSettings))

    def failed(self):
        """The message of each check that failed."""
        results = {name: record.result for name, record in self.records().items()}
        return {name: str(r.message) for name, r in results.items() if r.status == "failed"}

    def found(self, status="fracture"):
        return names_of(self.investigation(), status)


def names_of(investigation, status):
    findings = (f for f in investigation.findings if f.status == status)
    return {f"{f.kind.code} {f.entity or ''}".replace("pypto.", "", 1).strip() for f in findings}
