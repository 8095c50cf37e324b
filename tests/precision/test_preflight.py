import json

import pytest


def hypotheses(case):
    return [(h["kind"], h["key"], h["target"], h["golden"]) for h in case.verdict()["hypotheses"]]


def both(case, name, target, golden):
    return case.healthy().file(f"target/{name}", target).file(f"golden/{name}", golden)


def test_differences_are_hypotheses_and_change_no_verdict(case):
    both(case, "config.yaml", "optim: {lr: 0.1}", "optim: {lr: 0.2}")
    assert hypotheses(case) == [("training", "optim.lr", "0.1", "0.2")]
    assert case.verdict()["conclusion"] == "no_anomaly"


@pytest.mark.parametrize(
    ("name", "target", "golden"),
    [
        ("env/n/env.txt", "HOSTNAME=a\nMASTER_PORT=1\nRANK=0", "HOSTNAME=b\nMASTER_PORT=2\nRANK=1"),
        ("env/n/env.txt", "A=1\nTASK_QUEUE_ENABLE=1", "A=1"),
        ("env/n/env.txt", "HCCL_DETERMINISTIC=True", 'declare -x HCCL_DETERMINISTIC="true"'),
        ("env/n/pip_freeze.txt", "Torch_NPU==2.7.1", "Package  Version\n-------\ntorch-npu  2.7.1"),
        (
            "config.yaml",
            "lr: 1e-5\nsave: /a\noutput_dir: /a",
            "lr: 0.00001\nsave: /b\noutput_dir: /b",
        ),
        ("config.txt", "  seq_length ......... 4096", "--seq-length 4096"),
    ],
)
def test_what_always_differs_or_means_the_same_is_ignored(case, name, target, golden):
    assert hypotheses(both(case, name, target, golden)) == []


def test_secrets_are_masked_everywhere(case):
    variables = "HF_TOKEN=hunter2\nhttps_proxy=http://me:hunter2@proxy\nARGS=--api-key hunter2"
    both(case, "env/n/env.txt", variables, "A=1").set(launch={"command": "TOKEN=hunter2 sh run.sh"})
    assert ("environment", "HF_TOKEN", "***", None) in hypotheses(case)
    assert "hunter2" not in json.dumps([r.model_dump() for r in case.records().values()])


def test_the_node_that_stands_apart_is_named(case):
    for node, version in (("n0", "8.2.RC1"), ("n1", "8.3.RC1"), ("n2", "8.3.RC1")):
        case.node("target", "ascend_toolkit_install.info", f"version={version}", node)
    assert (
        str(case.result("preflight::nodes_alike").message)
        == "cann is 8.2.RC1 in n0, but 8.3.RC1 in n1."
    )


def test_unlisted_cann_pair_is_a_hypothesis(case):
    case.healthy().node("target", "versions.txt", "torch=2.1.0\ntorch_npu=2.1.0.post8\ncann=8.5.0")
    assert hypotheses(case) == [("version_pairing", "cann/torch-npu", "8.5.0/2.1.0.post8", None)]


def test_python_tags_in_a_config_are_data(case):
    marker = case.path / "ran"
    both(case, "config.yaml", f"x: !!python/object/apply:os.mkdir ['{marker}']", "x: 1")
    assert [key for _, key, *_ in hypotheses(case)] == ["x"]
    assert not marker.exists()


def test_questions_are_gathered_into_one_list(case):
    questions = [question["key"] for question in case.nan().verdict()["questions"]]
    assert questions == ["launch.command", "launch.environment", "reproducibility"]


def test_launch_script_values_may_be_quoted_or_several(case):
    both(
        case,
        "config.sh",
        'x --norm-eps "1e-5" --data-path 1 a 2>&1',
        'x --norm-eps "1e-6" --data-path 1 b',
    )
    assert [h[1:] for h in hypotheses(case)] == [
        ("data_path", "1 a", "1 b"),
        ("norm_eps", "1e-5", "1e-6"),
    ]


NODE_FILES = {
    "env.txt": ("TASK_QUEUE_ENABLE={}\nDATA=/数据/训练集\n", "TASK_QUEUE_ENABLE"),
    "pip_freeze.txt": ("torch_npu=={}\nnumpy==2.0\n", "torch-npu"),
    "pip_list.txt": ("Package   Version\n--------- -------\ntorch_npu {}\n", "torch-npu"),
    "conda_list.txt": ("# Name Version Build\ntorch-npu {} pypi_0 pypi\n", "torch-npu"),
    "versions.txt": ("cann={}\n", "cann"),
    "ascend_toolkit_install.info": ("version={}\narch=aarch64\n", "cann"),
    "version.info": ("Version={}\n", "driver"),
    "load_paths.txt": ("torch=/环境 {}/torch\n", "torch"),
    "hashes.txt": ("{:064}  ./模型 a.py\n", "模型 a.py"),
}
SAVED = {
    "bom": lambda text: text.encode("utf-8-sig"),
    "utf16_crlf": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "gbk": lambda text: text.encode("gbk"),
    "padded": lambda text: "\n" + text.replace("\n", "  \n\n"),
    "coloured": lambda text: "".join(f"\x1b[1m{line}\x1b[0m\n" for line in text.splitlines()),
    "pasted": lambda text: f"[root@node0 job]# cat it\n{text}[root@node0 job]#",
}


@pytest.mark.parametrize("saved", SAVED)
@pytest.mark.parametrize("name", NODE_FILES)
def test_a_node_file_means_the_same_however_it_was_saved(case, name, saved):
    text, key = NODE_FILES[name]
    case.logs("target").node("target", name, SAVED[saved](text.format(2)))
    assert hypotheses(case.node("golden", name, text.format(2))) == []
    assert [found[1] for found in hypotheses(case.node("golden", name, text.format(3)))] == [key]


@pytest.mark.parametrize("content", ["", "bash: pip: command not found\n"])
def test_the_output_of_a_failed_command_is_named(case, content):
    result = (
        case.healthy().node("target", "pip_freeze.txt", content).result("intake::files_readable")
    )
    assert "target/env/node0/pip_freeze.txt:1" in str(result.message)


def test_a_secret_in_a_kubernetes_list_of_variables_is_masked(case):
    for role in ("target", "golden"):
        case.logs(role).config(role, env=[{"name": "HF_TOKEN", "value": f"hunter2{role}"}])
    (found,) = case.verdict()["hypotheses"]
    assert (found["key"], found["target"]) == ("env.HF_TOKEN", "***")
