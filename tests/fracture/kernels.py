"""Kernels, and their errors in the shapes in which PyPTO 0.2.0 prints them."""

from tools.scripted_session import WORKSPACE

from .work import IMPL, TEST, Work

PACKAGE = "/opt/venv/lib/python3.11/site-packages/pypto"
NATIVE = "libtile_fwk_interface.so(npu::Pass::Run(npu::Shape const&)+0x63) [0x7f039b1a1a33]\n" * 30
SIDE_EFFECT = "Errcode: F21004!\nop [MUL]tile shape not set"
VAGUE = "Errcode: FFFFFF!\nRun pass failed."
TILE = "pypto.set_vec_tile_shapes(16, 64)"


def _link(frames, error):
    shown = (
        f'  File "{path}", line {n}, in {name}\n    {code}\n' for path, n, name, code in frames
    )
    native = f", func Check, file check.cpp, line 9\n{NATIVE}" if "Errcode" in error else ""
    return f"Traceback (most recent call last):\n{''.join(shown)}{error}{native}\n"


def _last(error):
    frames = [
        (f"{WORKSPACE}/ops/demo/test_demo.py", 9, "test_demo", "demo(x, y, out)"),
        (f"{PACKAGE}/frontend/parser/diagnostics.py", 3, "bug", "raise rendered"),
    ]
    link = _link(frames, f"pypto.frontend.parser.error.RenderedParserError: {error}")
    return f"\nDuring handling of the above exception, another exception occurred:\n\n{link}"


FINISHED = (
    _link(
        [(f"{PACKAGE}/lib/scripts/draw.py", 17, "<module>", "import matplotlib")],
        "ModuleNotFoundError: No module named 'matplotlib'",
    )
    + "Time taken: 0 secs\ndemo: finished\n"
)


class Kernel(Work):
    """`through` is a pipe such as `tail -3`, which hides the exit status."""

    def has(self, *lines, x="[32, 64], pypto.DT_FP32", y="[32, 64], pypto.DT_FP32"):
        self._lines = lines
        head = f"def demo(\n    x: pypto.Tensor({x}),\n    y: pypto.Tensor({y}),\n    out,\n):\n"
        body = "".join(f"    {line}\n" for line in lines)
        mode = "@pypto.frontend.jit(mode=pypto.RunMode.SIM)\n"
        return self.write(IMPL, f"import pypto\n\n\n{mode}{head}{body}")

    def prints(self, output, status=1, through=None):
        if not through:
            return self.run(TEST, output, status)
        end, count = through.split(" -")
        lines = output.splitlines(keepends=True)
        kept = lines[-int(count) :] if end == "tail" else lines[: int(count)]
        return self.run(f"{TEST} 2>&1 | {through}", "".join(kept))

    def is_refused(self, error, inside="", ending=None, through=None, at=-1):
        """While the kernel is read."""
        line = self._lines[at].partition("\n")[0]
        frames = [
            (f"{PACKAGE}/frontend/parser/evaluator.py", 1, "_evaluate", "return eval(code)"),
            (f"{WORKSPACE}/{IMPL}", 10 + at % len(self._lines), "<module>", line),
            (f"{PACKAGE}/_op_wrapper.py", 5, "wrapper", "out = func(*args)"),
            *[(f"{PACKAGE}/op/math.py", 7, inside, "return pypto_impl.Op(x)")] * bool(inside),
        ]
        banner = f"ERROR:root:Record function demo failed: {error}\n\n"
        return self.prints(banner + _link(frames, error) + _last(ending or error), 1, through)

    def does_not_compile(self, error=VAGUE, through=None):
        frames = [(f"{PACKAGE}/_controller.py", 4, "function", "func.EndFunction()")]
        return self.prints(_link(frames, f"RuntimeError: {error}") + _last(error), 1, through)

    def finishes(self, through=None):
        return self.prints(FINISHED, 0, through)

    def is_mended(self, *lines, **tensors):
        return self.has(*lines, **tensors).finishes()


def refusal(reason):
    return f"RuntimeError: Errcode: FC0000!\n{reason}"
