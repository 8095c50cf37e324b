"""The open projects whose code shows in an Ascend job's stack, and where each is kept."""

from __future__ import annotations

from dataclasses import dataclass


@dataclass(frozen=True)
class Project:
    url: str
    # Its import name, which is the folder that its frames show in a traceback.
    package: str


PROJECTS = {
    "vllm-ascend": Project("https://github.com/vllm-project/vllm-ascend", "vllm_ascend"),
    "vllm": Project("https://github.com/vllm-project/vllm", "vllm"),
    "sglang": Project("https://github.com/sgl-project/sglang", "sglang"),
    "lmdeploy": Project("https://github.com/InternLM/lmdeploy", "lmdeploy"),
    "verl": Project("https://github.com/verl-project/verl", "verl"),
    "ms-swift": Project("https://github.com/modelscope/ms-swift", "swift"),
    "llama-factory": Project("https://github.com/hiyouga/LlamaFactory", "llamafactory"),
    "mindspeed-llm": Project("https://gitcode.com/Ascend/MindSpeed-LLM", "mindspeed_llm"),
    "mindspeed": Project("https://gitcode.com/Ascend/MindSpeed", "mindspeed"),
    "megatron": Project("https://github.com/NVIDIA/Megatron-LM", "megatron"),
    "deepspeed": Project("https://github.com/deepspeedai/DeepSpeed", "deepspeed"),
    "transformers": Project("https://github.com/huggingface/transformers", "transformers"),
    "torch_npu": Project("https://github.com/Ascend/pytorch", "torch_npu"),
}
BY_PACKAGE = {project.package: name for name, project in PROJECTS.items()}
# These know nothing of the NPU, so a failure on it is reported to the project that adapts them.
ADAPTERS = {"vllm": "vllm_ascend", "megatron": "mindspeed", "torch": "torch_npu"}
