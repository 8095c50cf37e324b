import re
import string

import pytest

from tools import update_translations, write_reference

from .bundled import PAGES, ROOT
from .cases import registry


def test_the_list_of_checks_is_current():
    page = ROOT / "docs/checks.md"
    assert page.read_text("utf-8") == write_reference.files()[page], "run: make generated"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    def leads_somewhere(name, anchor):
        target = page.parent / name if name else page
        if not anchor or not target.exists():
            return target.exists()
        headings = re.findall("^#+ (.*)", target.read_text("utf-8"), re.M)
        return anchor in [re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings]

    links = re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8"))
    assert [link for link in links if not leads_somewhere(*link)] == []


@pytest.mark.parametrize("skill", registry().skills.values(), ids=lambda skill: skill.name)
def test_every_case_key_is_documented(skill):
    page = "".join(
        p.read_text("utf-8") for p in PAGES if p.stem.startswith(("running", skill.name))
    )
    keys = [field.alias or name for name, field in skill.settings.model_fields.items()]
    assert [key for key in keys if f"`{key}" not in page] == []


def test_the_plugin_guide_quotes_the_example():
    example = "".join(p.read_text("utf-8") for p in ROOT.glob("examples/plugin/*/*.py"))
    quoted = re.findall(r"```python\n(.*?)```", (ROOT / "docs/plugins.md").read_text("utf-8"), re.S)
    assert quoted
    assert [code for code in quoted if code not in example and "conftest.py" not in code] == []


def test_every_message_has_chinese_with_the_same_fields():
    def shape(template):
        fields = {field for _, field, *_ in string.Formatter().parse(template) if field}
        return fields, template.count("`") % 2

    seen = {}
    for owner, messages in update_translations.messages().items():
        chinese = update_translations.translations(update_translations.LOCALES / f"zh/{owner}.po")
        assert list(chinese) == messages, "run: make generated"
        assert [text for text, zh in chinese.items() if not zh or shape(zh) != shape(text)] == []
        assert [text for text, zh in chinese.items() if seen.setdefault(text, zh) != zh] == []
