import html
import re

from tools.profilelab.cluster import Job
from tools.profilelab.decode import mla_moe_mtp
from tools.profilelab.dense import pipeline_training
from tools.profilelab.device import Device
from tools.update_translations import LOCALES, translations

from ..browser import fits, opened


def test_from_the_headline_down_to_the_slow_kernel(case):
    case.profile(mla_moe_mtp(Device())).set(label="before").run()
    case.profile(mla_moe_mtp(Device(), slow_layer=4)).set(label="after", chip="910B2").run()
    with opened(case.path / "runs/after/index.html", java_script_enabled=False) as page:
        assert page.inner_text(".answer").startswith("Computing limits the step")
        assert "moe is slower in main L4 than" in page.inner_text(".advice")
        assert page.locator("th", has_text="Theory (estimate)").count() == 3

        kernels = page.locator(".kernels", has_text="GroupedMatmul")
        assert not kernels.is_visible()
        page.locator("summary", has_text="experts").click()
        assert "main L4 ▲" in kernels.inner_text()

        shown = page.locator(".layer:visible > h3")
        assert "moe in main L4" in shown.last.inner_text()
        page.locator(".heat").last.locator("a").last.click()
        assert "moe in mtp L2" in shown.last.inner_text()
        page.locator(".layer:target summary").click()
        assert "MoeGatingTopK" in page.inner_text(".layer:target table")

        page.click("nav >> text=Insights")
        assert "cluster_jitter:moe:experts:main:4" in page.inner_text("body")
        page.click("text=Main report")
        page.click("nav >> text=History")
        assert "+ main.L4" in page.inner_text("body")


def test_the_pages_fit_a_phone(case):
    Job(16, stages=2, computing={3: 1.4}).write(case.path / "now")
    table = "now/rank0_ascend_pt/ASCEND_PROFILER_OUTPUT/kernel_details.csv"
    case.profile(pipeline_training(Device(slowdown=2)), name=table)
    case.profile(pipeline_training(Device()), name="before/kernel_details.csv")
    case.set(label="a", baseline="before", budget="5%", chip="910B2").run()
    fits(
        *(
            case.path / n
            for n in ("runs/a/index.html", "runs/a/insights/index.html", "history.html")
        )
    )


def test_a_chinese_page_holds_no_stray_english(case):
    def words(text):
        return set(re.findall("[a-z]{3,}", text.lower()))

    case.profile(mla_moe_mtp(Device(), moe=1)).set(label="x1").run()
    case.profile(mla_moe_mtp(Device(), slow_layer=4)).set(label="x2", chip="910B2")
    case.run("--diag-lang=zh")
    # The terms that the translation keeps, and the names of kernels, clusters and files.
    kept = (text for po in LOCALES.glob("zh/*.po") for text in translations(po).values())
    allowed = words(re.sub(r"`.*?`|\{\w+\}", " ", " ".join(kept)))
    allowed |= words(" ".join(f"{launch.name} {launch.core}" for launch in case.device.launches))
    for section in case.read("runs/x2/metrics.json")["sections"]:
        names = [item["name"] for item in section["sub_items"]]
        phases = [place["phase"] for place in section["instances_meta"]]
        allowed |= words(" ".join([section["component_type"], *names, *phases]))
    for name in ("runs/x2/index.html", "runs/x2/insights/index.html", "history.html"):
        page = (case.path / name).read_text("utf-8")
        prose = re.sub(r"(?s)<(style|code)>.*?</\1>|<.*?>|\w+\.json", " ", page)
        assert words(html.unescape(prose)) - allowed == set(), name
