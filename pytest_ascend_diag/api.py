"""What a plugin imports to add checks, skills and report sections."""

from ._files.inventory import Inventory
from ._model.checks import Settings, check
from ._model.errors import InputError
from ._model.results import CheckRecord, EvidenceEntry, Finding, Result, Source
from ._model.skills import Overview, Report, Section, Skill
from ._model.text import Text, say
from ._runner.case import Case

__all__ = [
    "Case",
    "CheckRecord",
    "EvidenceEntry",
    "Finding",
    "InputError",
    "Inventory",
    "Overview",
    "Report",
    "Result",
    "Section",
    "Settings",
    "Skill",
    "Source",
    "Text",
    "check",
    "say",
]
