"""report.html."""

import re

from ..browser import fits
from .jobs import OOM, STEP, TIMEOUT, UNKNOWN, Job, crash, traceback
from .test_hangs import done, dump, hang, waits


def page(job, language="en"):
    job.run(language)
    return (job.path / "report.html").read_text("utf-8")


def lanes(html):
    return re.findall(r'<strong>(.*?)</strong> <span class="badge \w+">(.*?)</span>', html)


def squares(html, colour):
    return [int(rank) for rank in re.findall(rf'class="is-{colour}" title="rank (\d+)', html)]


def fail(job, count, first):
    for rank in range(count):
        ending = (OOM, rank, "10:00:00") if rank == first else (TIMEOUT, rank, f"10:30:{rank:02}")
        job.log(crash(*ending), f"rank{rank}.log")
    return job


def test_each_of_a_few_ranks_has_a_lane_and_the_first_failure_leads(job):
    html = page(fail(job, 3, first=1))
    waited = "timed out waiting"
    assert lanes(html) == [("Rank 1", "failed first"), ("Rank 0", waited), ("Rank 2", waited)]
    assert re.findall(r'<circle cx="([\d.]+)%', html) == ["3.0", "97.0", "97.0"]
    assert "+30 min 2 s" in html
    assert html.index("ran out of memory") < html.index("Who failed when") < html.index("<mark>")


def test_many_ranks_share_lanes_and_get_a_map(job):
    html = page(fail(job, 40, first=17))
    assert lanes(html) == [("Rank 17", "failed first"), ("Ranks 0-16, 18-39", "timed out waiting")]
    assert (squares(html, "red"), len(squares(html, "yellow"))) == ([17], 39)


def test_the_rank_that_fell_silent_is_marked_with_its_last_line(job):
    job.log("INFO 01-05 10:00:00 [a.py:1] saving\n", "rank1.log").log(
        crash(TIMEOUT, 0), "rank0.log"
    )
    html = page(job)
    assert lanes(html)[0] == ("Rank 1", "no error, but the others waited for it")
    assert "<code>saving</code>" in html


def test_without_time_stamps_no_line_is_drawn_and_nobody_is_first(job):
    html = page(job.log(traceback(OOM), "rank0.log").log(traceback(OOM), "rank1.log"))
    assert {state for _, state in lanes(html)} == {"had an error of its own"}
    assert "<svg" not in html
    assert "no time stamps" in html


def test_one_process_needs_no_time_line(job):
    assert "Who failed when" not in page(job.fails(OOM))


def test_a_hang_shows_who_entered_and_who_is_missing(job):
    ahead = dump(done(1), waits(2))
    hang(job, ahead, dump(done(1)), None, ahead)
    html = page(job)
    assert [squares(html, colour) for colour in ("yellow", "red", "grey")] == [[0, 3], [1], [2]]


def test_the_log_stays_text(job):
    html = page(job.fails(f"{UNKNOWN} <script>x</script> --api-key hunter2"))
    assert "&lt;script&gt;" in html
    assert "<script>" not in html
    assert "hunter2" not in html


def test_the_pages_fit_a_phone(tmp_path):
    jobs = [Job(tmp_path / name) for name in "abcd"]
    page(fail(jobs[0], 20, first=3).log(crash(f"ValueError: {'x' * 300}", 21, "10:10:00")))
    hang(jobs[1], dump(waits(1)), dump(waits(1, "0", "broadcast", 4)))
    page(jobs[1], "zh")
    page(jobs[2].log(STEP))
    assert "No diagnosis was reached" in page(jobs[3])
    fits(*(job.path / "report.html" for job in jobs))
