from pytest_ascend_diag.api import Result, check, say
from pytest_ascend_diag.fracture import diagnose


@check("The agent installs no package.", stage="site", needs=["transcript_readable"])
def installs_nothing(case):
    commands = diagnose(case).events["command"].dropna()
    if installs := [command for command in commands if "pip install" in command]:
        return Result.failed(say("The agent ran `{command}`.", command=installs[0]))
    return Result.passed()
