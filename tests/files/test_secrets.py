import time

import pytest

from pytest_ascend_diag._files.secrets import is_secret, masked, masked_json, masked_text


@pytest.mark.parametrize(
    "name",
    [
        "HF_TOKEN",
        "AWS_SECRET_ACCESS_KEY",
        "PGPASSWORD",
        "OBS_AK",
        "wandb.apiKey",
        "DB_PASS",
        "SSHPASS",
        "OBS_AKSK",
        "CI_JOB_JWT",
    ],
)
def test_secret_names(name):
    assert masked("value", name) == "***"


@pytest.mark.parametrize(
    "name",
    [
        "eos_token_id",
        "num_key_value_heads",
        "TOKENIZERS_PARALLELISM",
        "max_tokens",
        "ppo_max_token_len_per_gpu",
        "TASK_QUEUE_ENABLE",
    ],
)
def test_settings_that_only_sound_secret(name):
    assert not is_secret(name)


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("http://me:p@ss@proxy:80/x", "http://***@proxy:80/x"),
        ("run --lr 1 --hf-token abc --x", "run --lr 1 --hf-token *** --x"),
        ("API_KEY='a b' sh run.sh", "API_KEY=*** sh run.sh"),
        ("https://host/x?a=1&token=abc", "https://host/x?a=1&token=***"),
        ("me:p/w@proxy:80", "***@proxy:80"),
        ('{"user": "me", "password": "a b"}', '{"user": "me", "password": ***}'),
        ('["--hf-token", "abc"]', '["--hf-token", ***]'),
        ("docker login -u me -p abc && x", "docker login -u me -p *** && x"),
        ("use hf_" + "a" * 30, "use ***"),
        ("config.hf_text_config.num_hidden_layers",) * 2,
    ],
)
def test_secrets_inside_values(text, shown):
    assert masked(text) == shown


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("export HF_TOKEN=abc; python a.py", "export HF_TOKEN=***; python a.py"),
        ('os.environ["OPENAI_API_KEY"] = "abc"', 'os.environ["OPENAI_API_KEY"] = ***'),
        ("password: hunter2", "password: ***"),
        ("my password is hunter2", "my password is ***"),
        ("密码是 hunter2，别外传", "密码是 ***，别外传"),
        ("用sk-" + "a1" * 12 + "登录", "用***登录"),
        ("token 'k3Jd9x77QpLm2aZr' expired", "token '***' expired"),
        ("Wrong API key given: 0f3a9c77d1e24b6a8c.", "Wrong API key given: ***."),
        ("run --token abc", "run --token ***"),
        ("f(token='a1b2c3d4e5f6g7')", "f(token=***)"),
        ("Authorization: token a1b2c3", "Authorization: token ***"),
        ("curl -u me:abc host", "curl -u *** host"),
        ("a\n-----BEGIN KEY-----\nMIIB\n-----END KEY-----\nb", "a\n***\nb"),
    ],
)
def test_secrets_in_code_and_prose(text, shown):
    assert masked_text(text) == shown


@pytest.mark.parametrize(
    "text",
    [
        "attention(query=q, key=k, token=tokens[0], pass_options=opts)",
        "sorted(rows, key=lambda row: row[0])",
        "KeyError: 'tile_shape_16'",
        "Run pass: ExpandFunction failed",
        "api_key = os.environ['KEY']",
        "## Basic usage",
        "no pad token in Qwen2ForCausalLM",
        "the password is wrong",
        "y = x[:, 1:]@w",
    ],
)
def test_code_and_prose_that_only_sound_secret(text):
    assert masked_text(text) == text


def test_one_pass_masks_values_by_content_and_by_name_and_spares_templates():
    data = {"lines": ["at redis://:pw@host"], "password": "x", "key": "Functional.silu.0.forward"}
    template = {"template": "password: {value}", "values": {}}
    assert masked_json([data, template]) == [
        {"lines": ["at redis://***@host"], "password": "***", "key": data["key"]},
        template,
    ]


@pytest.mark.parametrize("piece", ["a:1,", "a=", "://a", 'a="', "login ", "curl ", "a", "1 "])
def test_the_time_is_linear_in_the_length_of_a_line(piece):
    def seconds(count):
        start = time.process_time()
        masked(masked_text(piece * count))
        return time.process_time() - start

    assert seconds(6000) < 7 * max(seconds(2000), 0.02)
