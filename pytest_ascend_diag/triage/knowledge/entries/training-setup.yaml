# Launchers, DeepSpeed, adapters and gradients.
schema: ascend_diag.knowledge.v1
entries:
  - id: launched-without-torchrun
    primary:
      - 'Please use .FORCE_TORCHRUN=1. to launch|Please launch distributed training with'
      - 'environment variable (RANK|WORLD_SIZE|MASTER_ADDR|MASTER_PORT) expected, but not set'
    cause:
      en: >-
        A distributed job was started as a plain process, so the rank variables that a launcher
        sets are missing.
      zh: 分布式作业被当作普通进程启动，缺少启动器设置的 rank 环境变量。
    fix:
      en: >-
        Start it with `torchrun`, or with `FORCE_TORCHRUN=1 llamafactory-cli train`; in
        ms-swift, set `NPROC_PER_NODE`. To use one card, name only that in
        `ASCEND_RT_VISIBLE_DEVICES`.
      zh: 用 `torchrun` 或 `FORCE_TORCHRUN=1 llamafactory-cli train` 启动；ms-swift 请设置 `NPROC_PER_NODE`。只用一张卡时，在 `ASCEND_RT_VISIBLE_DEVICES` 中只写这张卡。
    confidence: 0.8
    sources:
      - https://github.com/hiyouga/LlamaFactory/blob/HEAD/src/llamafactory/hparams/parser.py
      - https://github.com/modelscope/ms-swift/blob/HEAD/docs/source_en/BestPractices/NPU-support.md
    sample: 'ValueError: Please use `FORCE_TORCHRUN=1` to launch DeepSpeed training.'

  - id: device-map-with-data-parallelism
    primary:
      - 'DeepSpeed (Zero-3 )?is not compatible with .*device_map|can''t train a model that has been loaded with .device_map=''auto'''
    cause:
      en: >-
        The model is spread over cards with `device_map`, which is incompatible with DeepSpeed
        and data parallelism.
      zh: 模型通过 `device_map` 切分到多张卡上，这与 DeepSpeed 和数据并行不兼容。
    fix:
      en: >-
        Remove `device_map` (and `low_cpu_mem_usage` under ZeRO-3), or drop DeepSpeed. In
        ms-swift, set `NPROC_PER_NODE` to the number of cards in `ASCEND_RT_VISIBLE_DEVICES`.
      zh: 去掉 `device_map`（ZeRO-3 下还要去掉 `low_cpu_mem_usage`），或不用 DeepSpeed。在 ms-swift 中，让 `NPROC_PER_NODE` 等于 `ASCEND_RT_VISIBLE_DEVICES` 中的卡数。
    confidence: 0.8
    sources:
      - https://github.com/modelscope/ms-swift/blob/HEAD/docs/source_en/Instruction/Frequently-asked-questions.md
      - https://github.com/modelscope/ms-swift/blob/HEAD/docs/source_en/BestPractices/NPU-support.md
    sample: 'ValueError: DeepSpeed is not compatible with `device_map`. n_gpu: 4, local_world_size: 1.'

  - id: option-excludes-deepspeed
    primary:
      - 'ValueError: .?(?P<option>predict_with_generate|pure_bf16|Unsloth|KTransformers|GaLore( and APOLLO)?).? (is|are) incompatible with DeepSpeed'
    cause:
      en: >-
        `{option}` is incompatible with this DeepSpeed configuration.
      zh: '`{option}` 与当前的 DeepSpeed 配置不兼容。'
    fix:
      en: >-
        Turn `{option}` off, or use ZeRO-2 in place of ZeRO-3. GaLore and APOLLO work only
        without DeepSpeed.
      zh: 关闭 `{option}`，或用 ZeRO-2 代替 ZeRO-3。GaLore 和 APOLLO 只能在不用 DeepSpeed 时使用。
    confidence: 0.85
    sources:
      - https://github.com/hiyouga/LlamaFactory/blob/HEAD/src/llamafactory/hparams/parser.py
    sample: 'ValueError: `pure_bf16` is incompatible with DeepSpeed ZeRO-3.'

  - id: no-sync-under-zero
    breadth: exact
    primary:
      - 'no_sync context manager is incompatible with gradient partitioning'
    cause:
      en: >-
        From version 0.16, DeepSpeed refuses `no_sync` under ZeRO-2 and ZeRO-3, which older
        transformers and accelerate use for gradient accumulation.
      zh: DeepSpeed 从 0.16 起禁止在 ZeRO-2、ZeRO-3 下使用 `no_sync`，而旧版 transformers 和 accelerate 做梯度累积时会用到它。
    fix:
      en: >-
        Upgrade transformers and accelerate, or downgrade with `pip install deepspeed==0.15.4`.
      zh: 升级 transformers 和 accelerate，或用 `pip install deepspeed==0.15.4` 降级。
    fix_type: install
    confidence: 0.85
    sources:
      - https://github.com/hiyouga/LlamaFactory/issues/6194
      - https://github.com/huggingface/transformers/pull/35157
    sample: 'AssertionError: no_sync context manager is incompatible with gradient partitioning logic of ZeRO stage 2'

  - id: zero-bucket-size-fractional
    breadth: exact
    primary:
      - - 'validation errors? for DeepSpeedZeroConfig'
        - {log: 'got a number with a fractional part'}
    cause:
      en: >-
        transformers filled in `stage3_prefetch_bucket_size` with a fraction, and this DeepSpeed
        version takes only an integer.
      zh: transformers 把 `stage3_prefetch_bucket_size` 自动算成了小数，而当前 DeepSpeed 版本只接受整数。
    fix:
      en: >-
        Replace its `auto` with an integer in the DeepSpeed config, upgrade transformers, or
        downgrade DeepSpeed to 0.14.
      zh: 在 DeepSpeed 配置中把它的 `auto` 改为整数，或升级 transformers，或把 DeepSpeed 降级到 0.14。
    fix_type: install
    confidence: 0.8
    sources:
      - https://github.com/modelscope/ms-swift/blob/HEAD/docs/source_en/Instruction/Frequently-asked-questions.md
    sample: |
      pydantic_core._pydantic_core.ValidationError: 1 validation error for DeepSpeedZeroConfig
      stage3_prefetch_bucket_size
        Input should be a valid integer, got a number with a fractional part

  - id: recomputation-differs
    primary:
      - 'Recomputed values for the following tensors have different metadata'
    cause:
      en: >-
        Gradient checkpointing recomputed tensors that differ from those of the forward pass.
        Under ZeRO-3, frozen (LoRA) parameters are partitioned again and come back empty; a KV
        cache left on changes shapes too.
      zh: 梯度检查点重计算出的张量与前向时不一致。ZeRO-3 下被冻结（LoRA）的参数会被重新切分而变为空；未关闭 KV cache 也会改变形状。
    fix:
      en: >-
        Set `use_reentrant` to true in `gradient_checkpointing_kwargs`, and `use_cache` to
        false. Otherwise upgrade DeepSpeed, or use ZeRO-2.
      zh: 在 `gradient_checkpointing_kwargs` 中把 `use_reentrant` 设为 true，并把 `use_cache` 设为 false。否则请升级 DeepSpeed，或改用 ZeRO-2。
    confidence: 0.7
    sources:
      - https://github.com/huggingface/transformers/issues/47254
      - https://github.com/huggingface/transformers/issues/34928
      - https://github.com/deepspeedai/DeepSpeed/pull/8148
    sample: 'torch.utils.checkpoint.CheckpointError: torch.utils.checkpoint: Recomputed values for the following tensors have different metadata than during the forward pass.'

  - id: loss-without-gradient
    primary:
      - 'element \d+ of tensors does not require grad and does not have a grad_fn'
    cause:
      en: >-
        The loss is not connected to a trainable parameter. Usually reentrant gradient
        checkpointing got its inputs from frozen embeddings, as with LoRA.
      zh: loss 没有连接到任何可训练参数。通常是可重入的梯度检查点的输入来自被冻结的 embedding，LoRA 训练中常见。
    fix:
      en: >-
        Call `model.enable_input_require_grads()`, or set `use_reentrant=False`. Check that some
        parameters are trainable and that the forward pass is not under `no_grad`.
      zh: 调用 `model.enable_input_require_grads()`，或设置 `use_reentrant=False`。确认存在可训练参数，且前向不在 `no_grad` 之下。
    fix_type: code-patch
    confidence: 0.7
    sources:
      - https://github.com/huggingface/peft/issues/137
      - https://github.com/lm-sys/FastChat/pull/1489
    sample: 'RuntimeError: element 0 of tensors does not require grad and does not have a grad_fn'

  - id: trainable-weights-in-fp16
    breadth: exact
    primary:
      - 'Attempting to unscale FP16 gradients'
    cause:
      en: >-
        The trainable weights were loaded in float16, but fp16 mixed precision needs them in
        float32.
      zh: 可训练权重以 float16 加载，而 fp16 混合精度要求它们是 float32。
    fix:
      en: >-
        Load the model in float32 or cast the trainable parameters to it (PEFT's
        `cast_mixed_precision_params`). On A2 and later, train in `bf16` instead.
      zh: 以 float32 加载模型，或把可训练参数转为 float32（PEFT 的 `cast_mixed_precision_params`）。A2 及更新的芯片可改用 `bf16` 训练。
    confidence: 0.85
    sources:
      - https://github.com/huggingface/peft/blob/main/docs/source/developer_guides/troubleshooting.md
      - https://github.com/modelscope/ms-swift/blob/HEAD/docs/source_en/Instruction/Frequently-asked-questions.md
    sample: 'ValueError: Attempting to unscale FP16 gradients.'

  - id: lora-targets-not-in-model
    primary:
      - 'Target modules .* not found in the base model'
    cause:
      en: The LoRA target names match no layer of this model.
      zh: LoRA 的目标模块名与该模型的任何层都不匹配。
    fix:
      en: >-
        Use `lora_target: all` (LLaMA-Factory) or `all-linear` (PEFT, ms-swift), or names from
        `model.named_modules()`. Load an adapter only on the base model that it was trained on.
      zh: '使用 `lora_target: all`（LLaMA-Factory）或 `all-linear`（PEFT、ms-swift），或从 `model.named_modules()` 中选取名称。adapter 只能加载到训练它时所用的基座模型上。'
    confidence: 0.85
    sources:
      - https://github.com/hiyouga/LlamaFactory/issues/181
      - https://github.com/hiyouga/LlamaFactory/issues/1785
    sample: 'ValueError: Target modules {''c_attn''} not found in the base model. Please check the target modules and try again.'

  - id: full-tuning-of-quantised-model
    primary:
      - 'Quantization is only compatible with the LoRA|cannot perform fine-tuning on purely quantized models|Quantized models can only be used for the LoRA'
    cause:
      en: Quantized weights take no gradients, so they cannot be fine-tuned in full.
      zh: 量化后的权重无法计算梯度，不能做全参数微调。
    fix:
      en: >-
        Train the unquantized BF16 weights and remove `quantization_bit`, or train a LoRA
        adapter. Check first that the framework supports QLoRA on the NPU.
      zh: 改用未量化的 BF16 权重并去掉 `quantization_bit`，或改为训练 LoRA。使用 QLoRA 前请先确认框架在 NPU 上支持它。
    confidence: 0.85
    sources:
      - https://github.com/hiyouga/LlamaFactory/blob/HEAD/src/llamafactory/hparams/parser.py
      - https://github.com/modelscope/ms-swift/blob/HEAD/docs/source_en/Instruction/Frequently-asked-questions.md
      - https://github.com/modelscope/ms-swift/blob/HEAD/docs/source_en/BestPractices/NPU-support.md
    sample: 'ValueError: Quantization is only compatible with the LoRA or OFT method.'

  - id: megatron-wants-cuda-fusion
    primary:
      - '(No module named ''|custom CUDA extension )(fused_weight_gradient_mlp_cuda|scaled_\w*softmax_cuda)'
    cause:
      en: >-
        Megatron reached a fused CUDA kernel from Apex. The NPU adaptor (MindSpeed) was not
        imported first, or does not replace this fusion.
      zh: Megatron 用到了 Apex 的 CUDA 融合算子：没有先导入 NPU 适配层（MindSpeed），或适配层没有替换该融合算子。
    fix:
      en: >-
        Install the MindSpeed that matches Megatron, and import `mindspeed.megatron_adaptor`
        before it. Or turn the fusion off, with `--no-gradient-accumulation-fusion` or
        `--no-masked-softmax-fusion`.
      zh: 安装与 Megatron 配套的 MindSpeed，并在 Megatron 之前导入 `mindspeed.megatron_adaptor`。或用 `--no-gradient-accumulation-fusion`、`--no-masked-softmax-fusion` 关闭对应的融合。
    confidence: 0.7
    sources:
      - https://github.com/flagos-ai/Megatron-LM-FL/issues/145
      - https://github.com/modelscope/ms-swift/pull/6689
    sample: 'RuntimeError: ColumnParallelLinear was called with gradient_accumulation_fusion set to True but the custom CUDA extension fused_weight_gradient_mlp_cuda module is not found.'

  - id: ray-starts-too-many-workers
    general: true
    primary:
      - 'Unable to register worker with raylet'
    cause:
      en: >-
        Ray's workers cannot reach the raylet. One known reason is that Ray starts a worker for
        each CPU core of the machine, more than the scheduler or container allows.
      zh: Ray 的 worker 连不上 raylet。已知的原因之一是 Ray 按整机的 CPU 核数启动 worker，超过了调度器或容器允许的数量。
    fix:
      en: >-
        Set `num_cpus` to what the job is allowed: `ray_init.num_cpus` in verl, or `ray start
        --num-cpus`. If it persists, read `raylet.out` in Ray's log folder.
      zh: 把 `num_cpus` 设为作业实际可用的核数：verl 中为 `ray_init.num_cpus`，或使用 `ray start --num-cpus`。若仍失败，请查看 Ray 日志目录中的 `raylet.out`。
    confidence: 0.6
    sources:
      - https://github.com/verl-project/verl/blob/HEAD/docs/faq/faq.rst
    sample: '[2026-01-05 10:00:00,000 E 71 71] core_worker.cc:220: Failed to register worker to Raylet. IOError: [RayletClient] Unable to register worker with raylet.'

  - id: pin-memory-asks-cuda
    breadth: exact
    primary:
      - - 'Torch not compiled with CUDA enabled'
        - 'stateful_dataloader\.py'
        - {log: 'current_device = torch\.cuda\.current_device\(\)'}
    cause:
      en: >-
        With `pin_memory`, torchdata's data loader asks CUDA for the current device unless it is
        told of the NPU.
      zh: 开启 `pin_memory` 时，若未指明 NPU，torchdata 的数据加载器会向 CUDA 查询当前设备。
    fix:
      en: >-
        Pass `pin_memory_device="npu"` to the loader, set `pin_memory=False`, or upgrade the
        framework that builds it.
      zh: 给数据加载器传入 `pin_memory_device="npu"`，或设置 `pin_memory=False`，或升级创建它的框架。
    fix_type: code-patch
    confidence: 0.8
    sources:
      - https://github.com/ByteDance-Seed/VeOmni/pull/211
    sample: |
      Traceback (most recent call last):
        File "/env/torchdata/stateful_dataloader/stateful_dataloader.py", line 990, in __init__
          current_device = torch.cuda.current_device()
      AssertionError: Torch not compiled with CUDA enabled

  - id: trainer-interface-changed
    primary:
      - 'TypeError: \w*(Trainer|TrainingArguments|SFTConfig|DPOConfig|GRPOConfig)\.\w+\(\) got an unexpected keyword argument ''(?P<argument>\w+)'''
      - 'TypeError: .*got an unexpected keyword argument ''(?P<argument>evaluation_strategy|processing_class|num_items_in_batch)'''
    cause:
      en: >-
        The training code was written for another version of transformers or TRL, and the two
        disagree about the argument `{argument}`.
      zh: 训练代码是为另一个版本的 transformers 或 TRL 编写的，两者对参数 `{argument}` 的约定不一致。
    fix:
      en: >-
        Install the transformers and TRL versions that the framework pins, or upgrade the
        framework. In your own script, `evaluation_strategy` became `eval_strategy`, `tokenizer`
        became `processing_class`, and `compute_loss` must accept `num_items_in_batch`.
      zh: 安装框架指定的 transformers 和 TRL 版本，或升级框架。自己的脚本中，`evaluation_strategy` 已改为 `eval_strategy`，`tokenizer` 已改为 `processing_class`，`compute_loss` 需要接受 `num_items_in_batch`。
    fix_type: install
    confidence: 0.75
    sources:
      - https://github.com/huggingface/trl/pull/2162
      - https://github.com/huggingface/sentence-transformers/pull/2673
      - https://github.com/huggingface/transformers/issues/35838
    sample: 'TypeError: TrainingArguments.__init__() got an unexpected keyword argument ''evaluation_strategy'''

  - id: hydra-key-unknown
    primary:
      - {log: 'Could not override ''(?P<key>[\w.]+)''\.'}
    cause:
      en: >-
        The configuration has no key `{key}`: it is misspelt, or the script is for another
        version of the framework.
      zh: 配置中没有 `{key}` 这个键：拼写有误，或脚本对应的是另一个版本的框架。
    fix:
      en: >-
        Look up its name in the installed version's config files, and take scripts from that
        version. Prefix it with `+` only if the code reads a key that the files omit.
      zh: 在已安装版本的配置文件中查找它的名称，并使用同一版本的脚本。只有代码确实会读取、而配置文件中没有该键时，才加 `+` 前缀。
    confidence: 0.8
    sources:
      - https://github.com/hydra-ecosystem/hydra/issues/1912
      - https://github.com/SwanHubX/SwanLab-Docs/pull/170
    sample:
      symptom: The job fails at start.
      log: |
        Could not override 'trainer.log_rollouts'.
        Key 'log_rollouts' is not in struct

  - id: liger-without-npu-support
    breadth: broad
    primary:
      - - '\b(Runtime|Assertion|Attribute|Value|Compilation)Error\b'
        - '/liger_kernel/(ops|utils)'
    unless:
      - 'out of memory'
    cause:
      en: >-
        The failure is inside Liger-Kernel, whose Triton kernels support the NPU only from
        0.8.0, and only with triton-ascend.
      zh: 报错发生在 Liger-Kernel 内部，它的 Triton 算子从 0.8.0 起才支持 NPU，且需要 triton-ascend。
    fix:
      en: >-
        Turn it off (`enable_liger_kernel`, `use_liger_kernel` or `use_liger`), or upgrade to
        liger-kernel 0.8.0 or later with the triton-ascend that it names.
      zh: 关闭它（`enable_liger_kernel`、`use_liger_kernel` 或 `use_liger`），或升级到 liger-kernel 0.8.0 及以上并安装配套的 triton-ascend。
    fix_type: install
    confidence: 0.6
    sources:
      - https://github.com/verl-project/verl/pull/6244
      - https://github.com/hiyouga/LlamaFactory/issues/10386
    sample: |
      Traceback (most recent call last):
        File "/env/liger_kernel/ops/rms_norm.py", line 200, in rms_norm_forward
      ValueError: Pointer argument (at 0) cannot be accessed from Triton

  - id: megatron-wants-one-connection
    breadth: exact
    primary:
      - 'requires? setting the environment variable CUDA_DEVICE_MAX_CONNECTIONS to 1'
    cause:
      en: >-
        Megatron checks `CUDA_DEVICE_MAX_CONNECTIONS` when tensor, sequence or context parallelism
        is on, on the NPU too.
      zh: 开启张量、序列或上下文并行时，Megatron 会检查 `CUDA_DEVICE_MAX_CONNECTIONS`，在 NPU 上也是如此。
    fix:
      en: Run `export CUDA_DEVICE_MAX_CONNECTIONS=1` on every node.
      zh: 在每个节点上执行 `export CUDA_DEVICE_MAX_CONNECTIONS=1`。
    fix_type: env-var
    confidence: 0.9
    sources:
      - https://github.com/NVIDIA/Megatron-LM/blob/HEAD/megatron/training/arguments.py
    sample: 'AssertionError: Using sequence parallelism requires setting the environment variable CUDA_DEVICE_MAX_CONNECTIONS to 1'

  - id: trainer-sees-no-npu
    primary:
      - 'Your setup doesn''t support bf16/gpu'
    cause:
      en: >-
        transformers found no accelerator with bfloat16. torch_npu is missing or sees no card, or
        the chip (910A, 310P) lacks bfloat16.
      zh: transformers 没有找到支持 bfloat16 的加速卡。torch_npu 没有安装或看不到卡，或者芯片（910A、310P）不支持 bfloat16。
    fix:
      en: >-
        Make `torch.npu.is_available()` true: install the matching torch_npu and source
        `set_env.sh`. On a chip without bfloat16, use `fp16`.
      zh: 先让 `torch.npu.is_available()` 返回 True：安装配套的 torch_npu 并 source `set_env.sh`。芯片不支持 bfloat16 时请改用 `fp16`。
    fix_type: install
    confidence: 0.7
    sources:
      - transformers 5.27.1 (training_args.py)
    sample: 'ValueError: Your setup doesn''t support bf16/gpu.'

  - id: swift-cannot-match-model
    primary:
      - 'Failed to automatically match .(?P<option>model_type|template)'
    cause:
      en: >-
        ms-swift cannot tell the `{option}` from the model's folder, as with a renamed or
        fine-tuned model.
      zh: ms-swift 无法根据模型目录判断 `{option}`，改过名或微调过的模型常会这样。
    fix:
      en: Name it with `--{option}`. For a new model, upgrade ms-swift.
      zh: 用 `--{option}` 明确指定。若是新模型，请升级 ms-swift。
    confidence: 0.85
    sources:
      - ms-swift 4.6.0 (model_meta.py, register.py)
    sample: 'ValueError: Failed to automatically match `model_type` for `/models/ours`.'

  - id: operator-without-sharding-rule
    primary:
      - 'Operator (?P<operator>[\w.]+) does not have a sharding strategy registered'
    cause:
      en: >-
        `{operator}` was applied to a DTensor, as under FSDP2 or tensor parallelism, and has no
        sharding rule.
      zh: '`{operator}` 被作用在 DTensor 上（例如使用 FSDP2 或张量并行时），而它没有注册切分策略。'
    fix:
      en: >-
        Do that step, such as a dtype cast, before the model is sharded, or on `to_local()`
        tensors. Otherwise upgrade torch_npu and the framework.
      zh: 在切分模型之前完成该步骤（如类型转换），或改在 `to_local()` 得到的张量上进行；也可以升级 torch_npu 和框架。
    fix_type: code-patch
    confidence: 0.8
    sources:
      - https://github.com/modelscope/ms-swift/pull/7870
    sample: 'NotImplementedError: Operator npu.example.default does not have a sharding strategy registered.'
