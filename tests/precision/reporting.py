"""A case's report, made in process."""

from pytest_ascend_diag._model.skills import published_verdict
from pytest_ascend_diag.api import Report


def report_of(case, language="en", only="", sections=()):
    opened = case.open()
    checks = {name: opened.record(name) for name in opened._checks if only in name}
    view = opened._view()
    verdict = published_verdict(opened._skill, checks, view)
    places = (case.path,) * 3
    return Report("c", *places, "precision", checks, verdict, not only, language, sections, view)
