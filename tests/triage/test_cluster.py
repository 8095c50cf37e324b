"""The logs give one result, wherever they are scanned."""

import gzip

import pytest

from pytest_ascend_diag._workers import Workers
from pytest_ascend_diag.triage._readers import scan

from ..plugin.test_workers import cluster, records
from .jobs import OOM, STEP, TIMEOUT, beat, crash


# Dask leaves sockets and event loops to the garbage collector.
@pytest.mark.filterwarnings("ignore::ResourceWarning", "ignore::DeprecationWarning")
@pytest.mark.filterwarnings("ignore::pytest.PytestUnraisableExceptionWarning")
def test_a_cluster_gives_the_local_result_also_with_a_worker_less(job, tmp_path, monkeypatch):
    for rank in range(4):
        ending = crash(OOM, rank) if rank == 2 else crash(TIMEOUT, rank, "11:00:00")
        job.log(STEP * 50 + ending, f"rank{rank}.log")
    job.log(beat("request 7 waits for 9 blocks", range(30)), "server.log")
    job.log(gzip.compress(STEP.encode() * 50)[:-9], "cut.log.gz")
    local = records(job, Workers())
    assert "Rank 2 failed first" in str([str(record.result.message) for record in local])
    # Work that fails there is done again here, which would hide that nothing can travel.
    monkeypatch.delattr(scan, "scan_blocks")
    with cluster(tmp_path) as (address, (victim, _)):
        assert records(job, Workers(scheduler=address)) == local
        victim.kill()
        victim.wait()
        assert records(job, Workers(scheduler=address)) == local
