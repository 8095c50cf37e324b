from pytest_ascend_diag.api import Finding, Result, check, say
from pytest_ascend_diag.precision import diagnose


@check("The target clips its gradients.", stage="preflight")
def clips_gradients(case):
    if not (config := diagnose(case).config("target")):
        return Result.skipped("The target has no configuration.")
    if config.get("clip_grad"):
        return Result.passed()
    return Result.warned(Finding(id="no_clipping", text=say("`clip_grad` is not set.")))


@check("Every activation would fit into float16.", stage="site", needs=["dump_intact"])
def fits_float16(case):
    outputs = diagnose(case).records("target").query("phase == 'forward' and side == 'output'")
    if outputs.empty:
        return Result.skipped("The target has no dump.")
    for row in outputs[outputs["max"] > 65504].itertuples():
        return Result.failed(say("`{key}` reaches {value}.", key=row.key, value=row.max))
    return Result.passed()
