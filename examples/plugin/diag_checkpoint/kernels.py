from pytest_ascend_diag.api import Result, check, say
from pytest_ascend_diag.perf import diagnose


@check("Casts take under a tenth of the kernels' time.", stage="site", needs=["step_readable"])
def few_casts(case):
    time_us = diagnose(case).kernels.groupby("operator")["duration_us"].sum()
    if (percent := 100 * time_us.get("Cast", 0) / time_us.sum()) >= 10:
        return Result.failed(say("Casts take {percent}% of the time.", percent=round(percent)))
    return Result.passed()
