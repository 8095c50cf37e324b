"""Routing, and the verification of candidates."""

import pytest

from pytest_ascend_diag.api import InputError

from .jobs import ECC, NAN, OOM, STEP, UNKNOWN, entry, traceback

BUFFER = {"id": "HCCL_BUFFSIZE", "ask": "?", "expected": ">= 400", "fix_on_mismatch": "Raise it."}


@pytest.mark.parametrize(
    ("symptom", "category"),
    [
        ("It hangs at step 3.", "interrupt"),
        ("服务起不来", "interrupt"),
        ("The job does not finish.", "interrupt"),
        ("It serves without errors, but the answers are nonsense.", "precision"),
        ("没有报错，但是输出乱码", "precision"),
        ("Please check why the loss is NaN.", "precision"),
        ("升级之后吞吐下降", "performance"),
        ("Requests succeed, but tool calls lose their tail.", None),
        ("行为不正常", None),
    ],
)
def test_trouble_in_the_symptom_alone(job, symptom, category):
    verdict = job.log(STEP).set(symptom=symptom).verdict()
    assert (verdict["category"], verdict["status"]) == (category, "not_covered")


@pytest.mark.parametrize(
    "symptom",
    [
        None,
        "The inference change finished with no errors.",
        "It ran fine; does the warning about a hang matter?",
        "Please check for errors or NaN.",
        "The service kept running. I saw ERROR lines.",
        "训练正常完成，帮忙看看有没有异常",
    ],
)
def test_no_trouble_anywhere(job, symptom):
    assert job.log(STEP).set(symptom=symptom).verdict()["status"] == "healthy"


def test_a_crash_contradicts_a_content_user(job):
    assert job.fails(OOM).set(symptom="A routine check.").hit() == "out-of-device-memory"


def test_the_lexical_fallback(job):
    job.log(STEP).set(symptom="while decoding, the host launches each kernel in eager mode")
    assert job.verdict()["category"] == "performance"
    job.run()
    assert job.trace()["trace"][1]["action"] == "triage_semantic"


def test_the_symptom_sets_the_category_and_both_lines_are_followed(job):
    verdict = job.fails(OOM).set(symptom="The output is garbled.").verdict()
    assert (verdict["category"], verdict["also"]) == ("precision", ["interrupt"])
    assert verdict["hit"]["id"] == "out-of-device-memory"
    assert any("dumps" in question for question in verdict["questions"])
    assert "may not explain the symptom" in job.run()


def test_a_survived_error_does_not_explain_wrong_output(job):
    assert job.log(traceback(OOM) + STEP).set(symptom="The output is garbled.").hit() is None


def test_a_cpu_fallback_never_outranks_an_error(job):
    warning = "Warning: The operator 'aten::a' is not currently supported on the NPU backend and "
    job.log(f"{warning}will fall back\n").set(symptom="It is slow, then it crashes.")
    assert job.hit() == "cpu-fallback"
    assert job.log(traceback(UNKNOWN), "b.log").hit() is None


def test_a_candidate_that_lacks_a_value_is_no_hit(job):
    verdict = job.log(STEP + NAN).verdict()
    assert (verdict["category"], verdict["status"]) == ("precision", "not_covered")
    assert {candidate["status"] for candidate in verdict["candidates"]} == {"provisional"}
    job.set(symptom="The loss is NaN.")
    assert "answers: {vanishes_when_synchronous: yes/no}" in job.verdict()["questions"][0]
    assert job.set(answers={"vanishes_when_synchronous": "是"}).hit() == "cross-stream-memory-reuse"
    job.set(answers={"vanishes_when_synchronous": False})
    assert job.statuses()["cross-stream-memory-reuse"] == "excluded"


def test_the_question_that_halves_the_candidates_is_first(job):
    def asking(name, *steps):
        return entry(name, diagnosis=[{"id": step, "ask": f"{step}?"} for step in steps])

    job.knows(
        asking("a", "all", "one"),
        asking("b", "all", "half"),
        asking("c", "all", "half"),
        asking("d", "all"),
    )
    assert job.fails(UNKNOWN).set(symptom="It fails.").verdict()["questions"][0].startswith("half?")


def test_at_most_five_candidates_by_confidence(job):
    job.fails(UNKNOWN).knows(*(entry(f"e{n}", confidence=n / 10) for n in range(8)))
    assert list(job.statuses()) == ["e7", "e6", "e5", "e4", "e3"]


def test_the_fallback_check_needs_its_steps_and_lowers_confidence(job):
    loose = {"primary": ["absent"], "fallback": ["frobnicator"]}
    assert job.fails(UNKNOWN).knows(entry("e", **loose)).statuses() == {"e": "provisional"}
    job.knows(entry("e", **loose, diagnosis=[{"id": "q", "ask": "?", "confirm": ["widget"]}]))
    assert job.verdict()["hit"]["confidence"] == 0.45


def test_the_user_can_overrule(job):
    assert job.fails(OOM).set(answers={"out-of-device-memory": False}).hit() is None
    job.fails("RuntimeError: error code is 507015")
    assert job.set(answers={"kernel-address-out-of-range": True}).hit()


@pytest.mark.parametrize(
    ("log", "answers", "status"),
    [
        ("", {}, "provisional"),
        ("export HCCL_BUFFSIZE=200\n", {}, "hit"),
        ("export HCCL_BUFFSIZE=1024\n", {}, "excluded"),
        ("", {"HCCL_BUFFSIZE": 200}, "hit"),
    ],
)
def test_a_step_compares_a_setting(job, log, answers, status):
    job.log(log + traceback(UNKNOWN)).knows(entry("e", diagnosis=[BUFFER])).set(answers=answers)
    assert job.statuses() == {"e": status}
    assert status != "hit" or job.verdict()["hit"]["fix"] == "Raise it."


@pytest.mark.parametrize(
    ("versions", "confidence", "step_zero"),
    [({"hdk": "25.0.rc1"}, 0.9, False), ({"driver": "26.1.0"}, 0.54, False), ({}, 0.81, True)],
)
def test_versions_match_softly(job, versions, confidence, step_zero):
    job.knows(entry("e", versions={"hdk": "<26.1"}, confidence=0.9)).set(versions=versions)
    assert job.fails(UNKNOWN).verdict()["hit"]["confidence"] == confidence
    assert ("Check this first" in job.run()) is step_zero


def test_profiler_metrics(job):
    table = "API Name,Time(us),Count\naclopCompileAndExecute,9000,300\naclrtMalloc,10,900\n"
    job.log(table, "prof/api_statistic.csv").set(symptom="Training is slow.")
    assert job.hit() == "run-time-compilation"
    assert job.log(table.replace("300", "3"), "prof/api_statistic.csv").hit() is None


@pytest.mark.parametrize(
    ("losses", "norms", "candidate"),
    [
        ([2] * 30, [1] * 10 + [50, 1] * 3 + [1] * 14, "faulty-chip"),
        ([2] * 20 + [9] * 10, [1] * 30, "late-divergence-in-bf16"),
    ],
)
def test_thresholds_on_the_training_curve(job, losses, norms, candidate):
    lines = (f"lm loss: {a} | grad norm: {b}\n" for a, b in zip(losses, norms, strict=True))
    assert list(job.log("".join(lines)).set(category="precision").statuses()) == [candidate]


def test_data_loss_risk_gives_no_patch_anywhere(job):
    hit = job.log(traceback(f"{OOM}\n{ECC}")).verdict()["hit"]
    assert (hit["severity"], hit["fix"][:12]) == ("data-loss-risk", "Halt the job")
    assert "vendor" not in job.run() + str(job.trace()) + (job.path / "result.json").read_text()


@pytest.mark.parametrize(
    ("before", "after", "status"),
    [
        ("Training completed.\n", "", "healthy"),
        (STEP, "", "not_covered"),
        ("Training completed.\n", traceback(UNKNOWN), "not_covered"),
        ("Training completed.\n", "[ERROR] failed (exitcode: -11) local_rank: 0\n", "not_covered"),
    ],
)
def test_teardown_noise_is_forgiven_only_alone_and_after_the_end(job, before, after, status):
    noise = "[ERROR] TBE Subprocess[task_distribute] raise error[], main process disappeared!\n"
    assert job.log(before + noise + after).verdict()["status"] == status


def test_a_stack_through_an_optional_feature_is_only_a_hypothesis(job):
    job.fails("IndexError: list index out of range", "/env/vllm_ascend/spec_decode/draft.py")
    assert job.statuses() == {"fault-in-speculative-decoding": "provisional"}
    job.set(answers={"runs_without_speculative_decoding": True})
    assert job.hit() == "fault-in-speculative-decoding"


def test_only_the_innermost_frame_raised_the_error(job):
    error, vllm = "ModuleNotFoundError: No module named 'vllm.gone'", "/site-packages/vllm/cli.py"
    assert job.fails(error, "/job/serve.py", vllm).hit() == "package-incomplete"
    assert job.fails(error, vllm, "/job/plugin.py").hit() == "library-version-mismatch"


STUCK = "RuntimeError: rtStreamSynchronize execute failed, reason=[aicore timeout]"
MATMUL = "EZ9999: Aicore kernel execute failed, fault kernel_name=QuantBatchMatMulV3_NZ_int8"
NO_OPERATOR = "AttributeError: '_OpNamespace' '_C' object has no attribute '{}'"
NO_ATTRIBUTE = "AttributeError: 'AscendLayer' object has no attribute 'table'"


@pytest.mark.parametrize(
    ("entry_id", "shown", "not_shown"),
    [
        (
            "multi-node-moe-on-old-driver",
            (STUCK, "/env/profile_run.py", {"versions": {"driver": "24.1"}}),
            (STUCK, "/env/profile_run.py", {"versions": {}}),
        ),
        (
            "quantised-matmul-on-310p",
            (MATMUL, "/a.py", {"platform": "310P"}),
            (MATMUL, "/a.py", {"platform": "A2"}),
        ),
        (
            "vllm-ascend-kernels-not-built",
            (NO_OPERATOR.format("rotary_embedding"), "/a.py", {}),
            (NO_OPERATOR.format("silu_and_mul"), "/a.py", {}),
        ),
        (
            "plugin-interface-drift",
            (NO_ATTRIBUTE, "/env/vllm/a.py", {}),
            (NO_ATTRIBUTE, "/env/vllm_ascend/a.py", {}),
        ),
    ],
)
def test_a_cause_is_given_only_where_the_evidence_shows_it(job, entry_id, shown, not_shown):
    hits = [job.fails(error, file).set(**keys).hit() for error, file, keys in (shown, not_shown)]
    assert [hit == entry_id for hit in hits] == [True, False]


@pytest.mark.parametrize(
    ("symptom", "hit"),
    [
        ("An hour later it hung.", None),
        ("服务崩溃", None),
        ("It does not crash, but some requests fail.", "prompt-too-long"),
    ],
)
def test_a_refused_request_does_not_explain_a_later_stop(job, symptom, hit):
    refused = traceback("ValueError: This model's maximum context length is 8 tokens.")
    verdict = job.log(refused + '"POST /v1/x HTTP/1.1" 200 OK\n').set(symptom=symptom).verdict()
    assert ((verdict["hit"] or {}).get("id"), bool(verdict["reading"])) == (hit, bool(hit))


@pytest.mark.parametrize(
    ("prefix", "after", "status"),
    [
        ("(Reward pid=8) ", STEP, "healthy"),
        ("[rank1]: ", STEP, "not_covered"),
        ("(Engine pid=8) ", "Avg generation throughput: 9.0 tokens/s\n", "not_covered"),
    ],
)
def test_a_training_step_forgives_a_process_that_is_no_rank(job, prefix, after, status):
    job.log(traceback(UNKNOWN, prefix=prefix) + f"(Driver pid=7) {after}")
    assert job.verdict()["status"] == status


@pytest.mark.parametrize(
    ("error", "hit"),
    [
        ("EZ1001: The width should be at most 8, but is 9.", "operator-constraint-broken"),
        ("EZ1001: The shape of x should be the same as that of y.", None),
        ("EZ9999: Spin do tiling failed, ret is -1.", "operator-refuses-shapes"),
        ("EZ9999: x is [4], expected shape is [2]. Spin do tiling failed, ret is -1.", None),
        ("AttributeError: partially initialized module 'triton' has no attribute 'x'", None),
    ],
)
def test_no_cause_is_given_that_the_log_does_not_show(job, error, hit):
    assert job.fails(error).hit() == hit


def test_a_weight_that_a_foreign_quantisation_lacks(job):
    log = traceback("KeyError: 'lm_head.weight'").replace("in run", "in is_layer_skipped_ascend")
    assert job.log(log).set(symptom="An AWQ model fails.").hit() == "quantisation-unsupported"


def test_what_follows_an_exception_does_not_explain_it(job):
    assert job.log("Killed\n").hit() == "host-out-of-memory"
    assert job.log(traceback("RuntimeError: the widget broke") + "Killed\n").hit() is None
    fatal = traceback("RuntimeError: the widget broke").replace("in run", "in <module>")
    assert job.log(fatal + traceback("OSError: [Errno 24] Too many open files")).hit() is None


@pytest.mark.parametrize(
    ("function", "hit"), [("profile_run", "operator-constraint-broken"), ("execute_model", None)]
)
def test_an_engine_answers_for_the_inputs_of_its_steps(job, function, hit):
    error = "RuntimeError: call aclnnSpin failed, detail:EZ1001: The width should be at most 8."
    assert job.log(traceback(error).replace("in run", f"in {function}")).hit() == hit


@pytest.mark.parametrize(
    ("error", "hit"),
    [
        ("TypeError: AscendSpin.apply() got an unexpected keyword argument 'turns'", None),
        ("AttributeError: module 'vllm_ascend' has no attribute 'register'", "package-shadowed"),
        ("AttributeError: module 'vllm.envs' has no attribute 'SPIN'", "vllm-and-plugin-differ"),
        ("RuntimeError: grid should be less than 65536!", "kernel-grid-too-large"),
    ],
)
def test_the_plugins_own_faults_are_no_version_mismatch(job, error, hit):
    assert job.fails(error, "/env/site-packages/vllm_ascend/spin.py").hit() == hit


def test_a_metric_that_no_signal_mentions_is_refused(job):
    job.log(STEP).knows(entry("e", unless=[{"metric": "queue_depth > 9"}]))
    assert job.set(metrics={"queue_depth": 3}).verdict().metrics["queue_depth"] == 3
    assert job.set(metrics={"loss": 2}).verdict().metrics["loss"] == 2
    with pytest.raises(InputError, match="Did you mean idle_share"):
        job.set(metrics={"idle_shares": 0.5}).verdict()


@pytest.mark.parametrize(("value", "status"), [("on", "hit"), ("off", "excluded")])
def test_a_step_compares_a_word_in_any_letter_case(job, value, status):
    job.knows(entry("e", diagnosis=[{"id": "MODE", "ask": "?", "expected": "ON"}]))
    assert job.log(f"MODE={value}\n" + traceback(UNKNOWN)).statuses() == {"e": status}


def test_a_profile_that_case_yaml_names_is_measured(job):
    job.write("p/step_trace_time.csv", "Computing,Communication(Not Overlapped),Free\n5,1,4\n")
    assert job.set(data={"profile": "p"}).verdict().metrics["idle_share"] == 0.4


def test_without_gradient_norms_the_losses_bound_a_streak_of_overflows(job):
    log = "Gradient overflow\nloss: 2.0\n" * 3 + "Gradient overflow\n"
    assert job.log(log).verdict().metrics["overflow_streak"] == 2
