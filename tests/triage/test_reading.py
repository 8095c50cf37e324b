"""What the logs alone say of a failure."""

import time

import pytest

from .jobs import OOM, STEP, TIMEOUT, UNKNOWN, entry, traceback

SITE = "/opt/venv/lib/python3.11/site-packages"
PLUGIN = "/work/vllm-ascend/vllm_ascend/ops/norm.py"
OPS = f"{SITE}/torch/_ops.py"
# Enough to push a failure out of the lines that are kept whatever they say.
TAIL = "shutting down\n" * 50
REFUSED = (
    "RuntimeError: sort:build/Sort.cpp:9 NPU function error: call aclnnSort failed, error code is "
    "161002\n[ERROR] 2026-01-05-10:00:00 (PID:7, Device:0, RankID:-1) ERR00100 PTA call acl api "
    "failed.\n[PID: 7] 2026-01-05-10:00:00.1.2 AclNN_Parameter_Error(EZ1001): dim 9 is past rank 3."
)
LATE = (
    "RuntimeError: The Inner error is reported as above. The process exits for this inner error, "
    "and the current working operator name is Gather.\nSince the operator is called asynchronously,"
    " set ASCEND_LAUNCH_BLOCKING=1.\nEZ9999: Inner Error!\n   TraceBack (most recent call last):\n"
    "   kernel launch failed\n   the axis should be below 4, but is 7\n   retCode=0x31"
)


CORE = (
    "RuntimeError: ACL stream synchronize failed, error code:507035\n[Error]: The vector core is "
    "abnormal.\nEZ9999: The error from device(chipId:1), serial number is 2, dump info: "
    f"{'0x1 ' * 99}\n  The extend info: errcode:(0x8, 0, 0) errorStr: The address is past the "
    "buffer.\n  Aicore kernel execute failed, fault kernel_name=Spin_0123456789abcdef_1, id=4"
)


def chained(one, other, how):
    return f"{one}\n{how} exception:\n\n{other}"


@pytest.mark.parametrize(
    ("files", "owner"),
    [
        (["/job/train.py", f"{SITE}/torch/nn/modules/linear.py"], "user"),
        (["/job/train.py", f"{SITE}/peft/lora.py", OPS, "<eval_with_key>.3"], "peft"),
        ([f"{SITE}/datasets/load.py", "/usr/lib/python3.11/json/decoder.py"], "datasets"),
        (["/a/verl/verl/third_party/vllm/x.py"], "verl"),
        (["/a/verl/Megatron-LM/megatron/core/x.py"], "megatron"),
        (["/a/vllm/vllm-ascend/vllm_ascend/x.py"], "vllm_ascend"),
        (["/a/LLaMA-Factory/src/llamafactory/x.py"], "llamafactory"),
        (["/a/some-tool/some_tool/x.py"], "some_tool"),
        (["/a/vllm/examples/offline.py"], "user"),
        ([r"C:\venv\Lib\site-packages\peft\lora.py"], "peft"),
        ([PLUGIN, f"{SITE}/torch/distributed/tensor/_api.py"], "torch"),
    ],
)
def test_the_owner_lies_past_dispatchers(job, files, owner):
    assert job.fails(UNKNOWN, *files).verdict()["reading"]["owner"] == owner


@pytest.mark.parametrize("prefix", ["", "(Worker_TP1 pid=7) ERROR 01-05 10:00:00 [a.py:1] "])
@pytest.mark.parametrize("spacing", ["\n", "\n\n"])
@pytest.mark.parametrize(
    ("error", "owner", "facts"),
    [
        (REFUSED, "vllm_ascend", ["aclnnSort", "dim 9 is past rank 3", "ops/norm.py:2"]),
        (LATE, "cann", ["Gather", "should be below 4, but is 7", "only noticed later"]),
        (LATE.replace("\n", "\\n"), "cann", ["Gather", "should be below 4, but is 7"]),
        (CORE, "cann", ["Spin", "507035", "The address is past the buffer"]),
        ("TypeError: 'NoneType' object is not callable", "vllm_ascend", ["work()", "NoneType"]),
        ("OSError: the load broke:\n  part 3 is short", "vllm_ascend", ["part 3 is short"]),
    ],
    ids=["refused", "asynchronous", "repr", "core_fault", "python", "several_lines"],
)
def test_the_summary_has_the_facts(job, error, owner, facts, prefix, spacing):
    log = traceback(error, PLUGIN, OPS, prefix=prefix).replace("\n", spacing)
    reading = job.log(log + TAIL).verdict()["reading"]
    assert reading["owner"] == owner
    assert [fact for fact in facts if fact not in reading["summary"]] == []
    assert "ASCEND_LAUNCH_BLOCKING" not in reading["summary"]


@pytest.mark.parametrize(
    ("first", "how", "owner"),
    [
        ("KeyError: 'a'", "The above exception was the direct cause of the following", "peft"),
        ("KeyError: 'a'", "During handling of the above exception, another", "trl"),
        ("OSError: bad", "During handling of the above exception, another", "peft"),
    ],
)
def test_of_a_chain_the_exception_that_says_most(job, first, how, owner):
    one, other = traceback(first, f"{SITE}/peft/a.py"), traceback(UNKNOWN, f"{SITE}/trl/b.py")
    assert job.log(chained(one, other, how)).verdict()["reading"]["owner"] == owner


def test_the_block_above_an_asynchronous_error_gives_its_reason(job):
    above = "[E105 10:00:00.1 Op.cpp:4] call aclnnPool failed\nEZ1001: the window must be odd\n"
    log = above + traceback(LATE.partition("\n")[0], PLUGIN)
    assert "the window must be odd" in job.log(log).verdict()["reading"]["summary"]


def test_a_block_that_straddles_two_reads_is_whole(job):
    filler = STEP * ((1 << 20) // len(STEP) - 6)
    log = filler + traceback(LATE, PLUGIN) + "shutting down\n" * 100_000
    assert "should be below 4, but is 7" in job.log(log).verdict()["reading"]["summary"]


def test_a_dispatchers_own_import_is_its_own(job):
    log = traceback("ImportError: no _C", "/job/a.py", f"{SITE}/torch_npu/npu/utils.py")
    assert (
        job.log(log.replace("in run", "in <module>")).verdict()["reading"]["owner"] == "torch_npu"
    )


def test_the_plog_gives_the_reason_that_the_exception_lacks(job):
    stamp = "[ERROR] OP(7,python):2026-01-05-10:00:00.100.200 [a.cc:1]7"
    job.log(f"{stamp} the window must be odd, but got 4\n", "plog-7_1.log")
    job.fails("RuntimeError: call aclnnPool failed, error code is 561002", PLUGIN)
    summary = job.verdict()["reading"]["summary"]
    assert "aclnnPool" in summary
    assert "must be odd, but got 4" in summary


@pytest.mark.parametrize(
    ("log", "owner", "fact"),
    [
        (
            "  \u00d7 No solution found when resolving dependencies:\n  ╰─▶ Because wid==1.0 "
            "depends on torch==2.1 and you require\n      torch==2.9, they are unsatisfiable.\n",
            "user",
            "wid==1.0 depends on torch==2.1",
        ),
        (
            "ERROR: Cannot install wid and torch==2.9 because these package versions have "
            "conflicting dependencies.\n\nThe conflict is caused by:\n    The user requested "
            "torch==2.9\n    wid 1.0 depends on torch==2.1\n",
            "user",
            "wid 1.0 depends on torch==2.1",
        ),
        (
            "  error: subprocess-exited-with-error\n      a.cpp:3:1: fatal error: wid.h: No such "
            "file\n  ERROR: Failed building wheel for big-wid\n",
            "big_wid",
            "wid.h: No such file",
        ),
    ],
    ids=["uv", "pip_conflict", "pip_build"],
)
def test_installers(job, log, owner, fact):
    reading = job.log(log + TAIL).verdict()["reading"]
    assert (reading["owner"], fact in reading["summary"]) == (owner, True)


def test_a_crash_prints_its_stack_innermost_first(job):
    frames = "".join(f'  File "{SITE}/{name}/a.py", line 3 in go\n' for name in ("peft", "trl"))
    reading = job.log(f"Fatal Python error: Segmentation fault\n\n{frames}").verdict()["reading"]
    assert (reading["owner"], "Segmentation fault" in reading["summary"]) == ("peft", True)


def test_a_long_error_is_cut_to_the_limit_in_linear_time(job):
    job.fails(REFUSED.replace("dim 9", "x" * 3000).replace("sort:", "y/" * 1500), PLUGIN * 9)
    start = time.process_time()
    assert 400 < len(job.verdict()["reading"]["summary"]) <= 500
    assert time.process_time() - start < 5


def test_the_conclusion_opens_with_the_reading_and_says_where_to_report(job):
    conclusion = job.fails(UNKNOWN, f"{SITE}/vllm/a.py").run().split("## ")[1]
    assert conclusion.split("\n")[2].startswith("**The job failed in vllm, at `vllm/a.py:2`")
    assert "search for are `the frobnicator refused this particular widget`" in conclusion
    assert "vllm-project/vllm-ascend/issues" in conclusion


def test_a_miss_gets_a_draft_bug_report_without_secrets(job):
    job.fails(f"{UNKNOWN}, password: hunter2\n", PLUGIN).set(versions={"vllm": "0.9.1"}).run()
    draft = (job.path / "bug_report.md").read_text()
    assert "vllm 0.9.1" in draft
    assert 'File "vllm_ascend/ops/norm.py", line 2' in draft
    assert "hunter2" not in draft
    job.fails(OOM).run()
    assert not (job.path / "bug_report.md").exists()


@pytest.mark.parametrize(
    ("fields", "strength", "words"),
    [
        ({"confidence": 0.8}, "cause", "Cause: Why."),
        ({"confidence": 0.79}, "lead", "Possible cause, not confirmed: Why."),
        ({"confidence": 0.9, "general": True}, "kind", "(cause still open): Why."),
    ],
)
def test_a_hit_is_worded_by_its_strength_below_the_reading(job, fields, strength, words):
    report = job.fails(UNKNOWN).knows(entry("e", **fields)).run()
    assert job.verdict()["hit"]["strength"] == strength
    assert report.index("frobnicator") < report.index(words)


def test_verified_is_only_for_a_line(job):
    steps = [
        {"id": "q", "ask": "So?", "confirm": {"framework": "verl"}},
        {"id": "r", "ask": "And?"},
    ]
    job.fails(UNKNOWN).knows(entry("e", diagnosis=steps)).set(framework="verl", answers={"r": True})
    claims = job.view()["content"]["claims"]
    assert all(any(s["line"] for s in c["sources"]) for c in claims if c["strength"] == "verified")
    cited = {s["key"]: c["strength"] for c in claims for s in c["sources"] if s["key"]}
    assert cited == {"answers.r": "stated"}


SERVED = '(APIServer pid=6) INFO: "POST /v1/completions HTTP/1.1" 200 OK\n'


@pytest.mark.parametrize(
    ("log", "is_healthy"),
    [
        (traceback(UNKNOWN, prefix="(APIServer pid=6) ") + SERVED, True),
        (traceback(UNKNOWN, prefix="(EngineCore pid=7) ") + SERVED, False),
        (traceback(UNKNOWN).replace("in run", "in <module>") + STEP, False),
        (traceback("RuntimeError: UCE ERROR, error code is 507053") + STEP, False),
    ],
    ids=["one_request", "another_process", "uncaught", "hardware"],
)
def test_an_error_that_the_job_survived(job, log, is_healthy):
    verdict = job.log(log).verdict()
    assert (verdict["status"] == "healthy", verdict["reading"] is None) == (is_healthy, is_healthy)


@pytest.mark.parametrize(
    ("log", "entry_id"),
    [
        (
            traceback(
                "AssertionError: 16 must be at most the number of visible devices (8).",
                "/a/vllm/vllm/executor/ray_executor.py",
            ),
            "bad-device-id",
        ),
        (
            traceback('RuntimeError: set to a storage on different device "npu:0"').replace(
                "in run", "in state_dict"
            ),
            "mixed-devices",
        ),
    ],
)
def test_an_entry_gives_no_cause_that_the_log_does_not_show(job, log, entry_id):
    assert job.log(log).statuses()[entry_id] == "excluded"


def test_advice_that_does_not_fit_is_left_out(job):
    report = job.fails(UNKNOWN, f"{SITE}/peft/a.py").run()
    assert not [word for word in ("py-spy", "Which chip", "driver", "plog") if word in report]
    report = job.log(SERVED).set(symptom="The output is garbled.", has_data=False).run()
    assert not [word for word in ("training script", "gradient norm") if word in report]


CRITICAL = "| 1     Ascend910   | Critical | 1 |\n| 1     Ascend910   | OK | 1 |\n"


@pytest.mark.parametrize(
    ("log", "restart"),
    [
        (STEP, None),
        (traceback("TypeError: no widget"), "will_fail_again"),
        (traceback("KeyError: 3"), "unknown"),
        (traceback("KeyError: 3").replace("in run", "in load_weights"), "will_fail_again"),
        (STEP + traceback(UNKNOWN), "unknown"),
        (STEP + traceback("ModuleNotFoundError: No module named 'wid'"), "will_fail_again"),
        (traceback("ConnectionError: the widget store is away"), "unknown"),
        (STEP + traceback(TIMEOUT), "may_help"),
        (traceback("OSError: [Errno 98] Address already in use"), "may_help"),
        (traceback("RuntimeError: UCE ERROR, error code is 507053"), "exclude_node"),
        (CRITICAL + traceback(LATE), "exclude_node"),
        (CRITICAL + traceback("TypeError: no widget"), "will_fail_again"),
    ],
)
def test_restart(job, log, restart):
    assert job.log(log).verdict()["restart"] == restart


@pytest.mark.parametrize(
    ("rows", "platform", "words"),
    [
        (CRITICAL, "A3", "NPU 1 as `Critical`"),
        ("| 0      | Ascend950PR      | Alarm         | 190.1 |\n", "A5", "NPU 0 as `Alarm`"),
    ],
)
def test_health_in_npu_smi(job, rows, platform, words):
    assert words in job.fails(UNKNOWN).log(rows, "smi.txt").run()
    assert job.verdict()["platform"] == platform


ENGINE = (
    "INFO 01-05 10:00:00 [core.py:9] Initializing a V1 LLM engine (v0.13.0) with config: vllm "
    "speculative_config=None, quantization=ascend, enforce_eager=False, "
    "enable_prefix_caching=True\n"
)


@pytest.mark.parametrize(
    ("symptom", "plan"),
    [
        ("The output is garbled.", ["graph-mode", "prefix-caching", "quantisation"]),
        ("W8A8 模型输出乱码", ["quantisation", "graph-mode", "prefix-caching"]),
        ("Something is odd about it.", ["graph-mode", "prefix-caching", "quantisation"]),
        ("A routine check.", []),
    ],
)
def test_features_to_switch_off(job, symptom, plan):
    verdict = job.log(ENGINE + SERVED).set(symptom=symptom).verdict()
    assert [step["feature"] for step in verdict["switch_off"]] == plan


def test_a_switch_is_the_frameworks_own(job):
    job.log("[2026-01-05 10:00:00 TP0] Decode batch, npu graph: True\n")
    report = job.set(symptom="It is slow.", framework="sglang").run()
    assert "1. graph mode (add `--disable-cuda-graph`) (`logs/run.log:1`)" in report
    assert job.log(ENGINE + traceback(UNKNOWN)).verdict()["switch_off"] == []


def test_a_dump_anywhere_in_the_case_is_handed_to_precision(job):
    job.log(STEP).write("target/dump/step0/rank0/dump.json", "{}")
    report = job.set(symptom="The loss differs from the GPU's.").run()
    assert f"ascend-diag {job.path}/target --skill precision" in report


def test_a_path_is_no_search_term(job):
    error = "OSError: Command '['/opt/widgets/bin/widget-compiler', '-c']' returned a bad status"
    assert not [
        term for term in job.fails(error).verdict()["reading"]["search_terms"] if "/" in term
    ]


PLOG = "[ERROR] HCCL(7,python):2026-01-05-10:00:00.100.200 [a.cc:1]7 the ring has no link\n"


@pytest.mark.parametrize(
    ("log", "owner", "fact"),
    [
        (
            traceback(
                "BuildError: \n"
                + "-" * 20
                + "\nstage 1 ran\nstage 2 ran\nstage 3 ran\nit requires 9 bits",
                PLUGIN,
            ),
            "vllm_ascend",
            "requires 9 bits",
        ),
        (PLOG + traceback("RuntimeError: ACL sync error", PLUGIN), "cann", "has no link"),
        (PLOG + "Killed\n", "cann", "has no link"),
        ("free(): invalid pointer\n" + traceback("EOFError", PLUGIN), None, "invalid pointer"),
        (
            traceback(
                'OSError: In user code:\n    File "export.py", line 1, in main\n      go()\n'
                "    ExternalError: ACL error, the error code is : 500002.\n"
                "      [operator < spin > error]",
                PLUGIN,
            ),
            "cann",
            "spin",
        ),
        (traceback(UNKNOWN, PLUGIN, f"{SITE}/torch/cuda/__init__.py"), "vllm_ascend", "norm.py"),
    ],
    ids=["long_block", "plog_above", "killed", "heap", "paddle", "lazy_init"],
)
def test_the_line_that_says_most_is_read(job, log, owner, fact):
    verdict = job.log(log).verdict()
    assert (verdict["reading"]["owner"], fact in verdict["reading"]["summary"]) == (owner, True)
    assert verdict["hit"] is None


WORKER = "(Worker_TP1 pid=7) ERROR 01-05 10:00:00 [a.py:1] "
BECAUSE = "The above exception was the direct cause of the following"
BARE = chained(traceback("TimeoutError", PLUGIN), traceback("OSError: no widget came"), BECAUSE)


@pytest.mark.parametrize(
    ("log", "fact"),
    [
        (BARE, "no widget came"),
        ("".join(WORKER + line for line in BARE.splitlines(keepends=True)), "no widget came"),
        (
            "[ASSERT] [CANN_VERSION : 8] /a/pick.h:9: Assertion `ok' Index 9 out of range[0 4)!\n"
            + traceback(CORE, PLUGIN),
            "Index 9 out of range",
        ),
        (traceback(LATE + "\n" + CORE.partition("\n")[2], PLUGIN), "Gather"),
        (
            "CANN error: EE1001: rtSpin execute failed\n  the wheel cannot be null\n"
            "  it is gone\n  spinning failed, runtime result = 107002[FUNC:Spin]\n",
            "rtSpin",
        ),
        (
            traceback("RuntimeError: E40021: Failed to compile Op [Spin].\nException: no gears.h"),
            "gears.h",
        ),
        (traceback("OSError: ACL error, the error code is : 100000.", PLUGIN), "work()"),
        (traceback(UNKNOWN, PLUGIN).replace("  ", ""), "work()"),
    ],
    ids=["bare", "logged", "assertion", "two_operators", "code", "compiler", "unnamed", "flat"],
)
def test_a_fact_beside_the_error_is_read(job, log, fact):
    assert fact in job.log(log).verdict()["reading"]["summary"]


READY = "(APIServer pid=6) INFO: Application startup complete.\n"
DONE = STEP + "{'train_runtime': 8.1}\n"


@pytest.mark.parametrize(
    ("log", "symptom", "is_healthy"),
    [
        (traceback(UNKNOWN) + READY, "It runs fine. Does the traceback matter?", True),
        (traceback(UNKNOWN) + READY, "服务正常，启动时的报错需要处理吗", True),
        (traceback(UNKNOWN) + READY, "It starts fine, then gives an error.", False),
        (READY + traceback(UNKNOWN), "It runs fine. Does the traceback matter?", False),
        ("(pid=9) RpcError: the metrics agent is away\n" + STEP, "", True),
        (DONE + traceback("EOFError"), "", True),
        (DONE + traceback("EOFError").replace("in run", "in <module>"), "", False),
        (STEP + traceback("EOFError"), "", False),
    ],
)
def test_an_error_before_the_work_or_after_it(job, log, symptom, is_healthy):
    assert (job.log(log).set(symptom=symptom).verdict()["status"] == "healthy") == is_healthy


@pytest.mark.parametrize(
    ("error", "file", "function", "hit"),
    [
        ("TypeError: NPURunner._pad() missing 1 required positional argument", PLUGIN, "run", None),
        (
            "AttributeError: 'NPUPool' object has no attribute 'a'",
            f"{SITE}/sglang/a.py",
            "run",
            None,
        ),
        (
            "AttributeError: '_OpNamespace' 'npu' object has no attribute 'spin'",
            PLUGIN,
            "run",
            None,
        ),
        ("NotImplementedError: two shards are not supported", PLUGIN, "weight_loader", None),
        ("NameError: name 'Spin' is not defined", f"{SITE}/peft/a.py", "<module>", None),
        ("RuntimeError: E40021: fatal error: 'gears.h' file not found", PLUGIN, "run", None),
        (
            "OSError: The address of the MTE instruction is out of range",
            PLUGIN,
            "profile_run",
            None,
        ),
        (
            "ImportError: libtorch_npu.so: undefined symbol: _ZN3atb4SpinEv",
            f"{SITE}/torch_npu/a.py",
            "<module>",
            "nnal-version-mismatch",
        ),
    ],
)
def test_where_an_error_arose_decides_its_cause(job, error, file, function, hit):
    assert job.log(traceback(error, file).replace("in run", f"in {function}")).hit() == hit


def relayed(error, line):
    return lambda log: f"{traceback(error, f'{SITE}/launcher/join.py')}{line}\n{log}"


def prefixed(prefix):
    return lambda log: "".join(prefix + line for line in log.splitlines(keepends=True))


@pytest.mark.parametrize(
    "change",
    [
        prefixed("[1,3]<stderr>:"),
        prefixed("Jan  5 10:00:00 node1 python[8]: "),
        prefixed("> "),
        prefixed("    [rank1]: "),
        prefixed("(Map(Batches(f)):0 pid=8) "),
        relayed("torch.multiprocessing.spawn.ProcessRaisedException:", "-- Process 0 terminated"),
        relayed("ExceptionGroup: unhandled errors in a TaskGroup", "+-+---- 1 ----"),
        relayed("RuntimeError: Worker failed with error 'sort'", ""),
        lambda log: f"ERROR 01-05 10:00:00 [task.py:1] It failed: {log!r}\n",
        lambda log: "".join(line * 2 for line in log.splitlines(keepends=True)),
    ],
)
def test_the_reading_does_not_depend_on_who_passed_the_error_on(job, change):
    log = traceback(REFUSED, PLUGIN, OPS)
    plain, changed = (job.log(text).verdict()["reading"] for text in (log, change(log)))
    assert (changed["owner"], changed["summary"]) == ("vllm_ascend", plain["summary"])


def test_spare_room_goes_to_the_rest_of_the_message_and_the_caller(job):
    log = traceback(
        "ValueError: 1 bad field\n  width was given as 'wide'", PLUGIN, f"{SITE}/x/y.py"
    )
    summary = job.log(log).verdict()["reading"]["summary"]
    assert "given as 'wide'" in summary
    assert "called in vllm_ascend" in summary
