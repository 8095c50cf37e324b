"""Which preflight check a setting belongs to, and which settings differ between any two runs."""

from __future__ import annotations

import re


def _words(alternatives: str) -> re.Pattern[str]:
    """Matches whole words of a snake_case, dotted or dashed name."""
    return re.compile(rf"(?<![a-z0-9])({alternatives})(?![a-z])", re.IGNORECASE)


_ALWAYS_DIFFERENT_KEYS = _words(
    r"save|(output|out|log|logging|cache|tmp|temp|work|run|dump|result|results|tensorboard)"
    r"_?(dir|path|file|root)|output$|(checkpoint|ckpt|local|hdfs)_dir"
    r"|(log|logging|eval)_(interval|steps)|tensorboard|wandb|swanlab|(run|exp|experiment|job)_?(name|id)"
    r"|host(name)?|port|master_addr|rdzv|timestamp|(local|node|global)_rank|^rank"
)
_ALWAYS_DIFFERENT_VARIABLES = re.compile(
    r"_|(OLD)?PWD|HOME|USER(NAME)?|LOGNAME|MAIL|SHELL|SHLVL|PS\d|DISPLAY|LS_COLORS|LESS\w*|HIST\w*"
    r"|(COLOR)?TERM\w*|TMUX\w*|STY|WINDOW|(SSH|XDG|DBUS|SLURM|PMIX?|OMPI|KUBERNETES|TORCHELASTIC"
    r"|VSCODE|WANDB|BASH_FUNC|POD|JOB|VC|MA)_.*|NODE_NAME"
    r"|(\w+_)?(HOST(NAME|S)?|ADDR|IP|PORT|PID|UUID|JOB_?ID)(_\w+)?"
    r"|((LOCAL|NODE|GROUP|ROLE|CROSS)_)?RANK(_ID)?|\w*VISIBLE_DEVICES|(ASCEND_)?DEVICE_ID|TMP(DIR)?"
    r"|\w*(LOG|OUTPUT|SAVE|WORK|DUMP|CACHE)_(PATH|DIR|FILE)|\w+_SOCKET_IFNAME|RANK_TABLE_FILE"
)
# The first match counts; what matches none is a training setting.
_CONFIG_KINDS = {
    "randomness": _words(r"seed|dropout|shuffle|deterministic|determinism|random|rng"),
    "parallelism": _words(
        r"parallel(ism)?|world_size|nnodes|nproc|zero_optimization|fsdp|overlap|distributed"
        r"|pipeline|[tpdec]p_size|[tpdec]p"
    ),
    "weights": _words(
        r"load|pretrained|init|resume|ckpt|checkpoint_path|name_or_path|(model|weights?)_(path|dir)"
    ),
    "data": _words(r"data(sets?|loader)?|tokenizer|split|(train|vocab|merge)_files?|template"),
    "model": _words(
        r"model|hidden|ffn|intermediate|layers?|heads?|kv|vocab|rope|rotary|(layer|rms)?norm_eps(ilon)?"
        r"|normalization|rmsnorm|attn|attention|swiglu|activation|experts?|moe|embeddings?|bias|fused"
    ),
}
_OPTIMISATION = _words(
    r"lr|learning_rate|optim(izer)?|adam|momentum|decay|warmup|clip|batch|accumulation|dtype|bf16"
    r"|fp16|fp8|precision|loss|smoothing|seq"
)
_FILE_KINDS = {
    "weights": re.compile(
        r"\.(pt|pth|ckpt|safetensors|distcp)$|(model|weight|checkpoint)[^/]*\.bin$", re.I
    ),
    "data": re.compile(
        r"\.(bin|idx|jsonl|parquet|arrow|csv|tsv|npy|npz|tfrecord|mindrecord)$|(^|/)data(sets?)?/(?!.*\.py$)",
        re.I,
    ),
}
_RANDOMNESS_VARIABLES = re.compile(r"SEED|DETERMINISTIC|CUBLAS_WORKSPACE|CLOSE_MATMUL_K_SHIFT")
_NUMERIC_VARIABLES = re.compile(
    r"(ASCEND|ACL|HCCL|LCCL|NCCL|CUDA|CUBLAS|NVIDIA|NVTE|TORCH|PYTORCH|INF_NAN|TASK_QUEUE|MULTI_STREAM"
    r"|COMBINED|CLOSE_MATMUL|LD_|PYTHONPATH)"
)
_NUMERIC_PACKAGES = re.compile(
    r"torch|cann|driver|firmware|numpy|apex|transformer|megatron|mindspeed|deepspeed|accelerate"
    r"|flash|triton|tokenizers|sentencepiece|datasets|peft|trl|verl|vllm|nvidia|pillow|opencv|^python$"
)
# What a variable means when it is not set.
VARIABLE_DEFAULTS = {
    "ASCEND_LAUNCH_BLOCKING": "0",
    "HCCL_DETERMINISTIC": "false",
    "HCCL_INTRA_PCIE_ENABLE": "1",
    "HCCL_INTRA_ROCE_ENABLE": "0",
    "INF_NAN_MODE_ENABLE": "1",
    "INF_NAN_MODE_FORCE_DISABLE": "0",
    "MULTI_STREAM_MEMORY_REUSE": "1",
    "TASK_QUEUE_ENABLE": "1",
}


def config_kind(key: str) -> str | None:
    if _ALWAYS_DIFFERENT_KEYS.search(key):
        return None
    # The last part of a dotted key says most: `model.dropout`, `data.seed`.
    parts = (key.rpartition(".")[2], key)
    kinds = (kind for part in parts for kind, words in _CONFIG_KINDS.items() if words.search(part))
    return next(kinds, "training")


def variable_kind(name: str) -> str | None:
    if _ALWAYS_DIFFERENT_VARIABLES.fullmatch(name.upper()):
        return None
    if _RANDOMNESS_VARIABLES.search(name):
        return "randomness"
    return "parallelism" if name.endswith("WORLD_SIZE") else "environment"


def defines_the_job(kind: str, key: str) -> bool:
    """Whether a run that differs in it is another job, and so no repeat."""
    if kind == "training":
        return bool(_OPTIMISATION.search(key))
    return kind not in ("software", "environment", "load_path")


def hash_kind(file: str) -> str:
    return next((kind for kind, names in _FILE_KINDS.items() if names.search(file)), "code")


def touches_numbers(group: str, key: str) -> bool:
    """Whether a difference in it plausibly changes results; the others are listed last."""
    if group == "software":
        return bool(_NUMERIC_PACKAGES.search(key))
    if group == "variables":
        return bool(_NUMERIC_VARIABLES.match(key) or variable_kind(key) != "environment")
    return True
