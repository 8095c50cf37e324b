from pytest_ascend_diag.api import Finding, Result, Source, check, say
from pytest_ascend_diag.triage import diagnose


@check("No operator falls back to the CPU.", stage="site", needs=["evidence_found"])
def stays_on_the_npu(case):
    lines = diagnose(case).search("will fall back to run on the CPU")
    if lines.empty:
        return Result.passed()
    sources = [Source(file=row.file, line=row.line) for row in lines.head(3).itertuples()]
    return Result.warned(Finding(id="on_cpu", text=say("An operator fell back."), sources=sources))
