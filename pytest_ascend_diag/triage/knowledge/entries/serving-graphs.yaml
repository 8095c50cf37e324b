# Graph mode and attention operators in inference engines.
schema: ascend_diag.knowledge.v1
entries:
  - id: graph-with-launch-blocking
    namespace: inference/vllm-ascend
    breadth: exact
    primary:
      - 'ACL graph is incompatible with ASCEND_LAUNCH_BLOCKING'
    cause:
      en: >-
        `ASCEND_LAUNCH_BLOCKING=1` is set. It synchronises after every operator, which ACL graph
        capture does not allow.
      zh: 设置了 `ASCEND_LAUNCH_BLOCKING=1`，它在每个算子之后做同步，而 ACL Graph 捕获不允许同步。
    fix:
      en: >-
        Run `unset ASCEND_LAUNCH_BLOCKING`. To debug with it, add `--enforce-eager`.
      zh: 执行 `unset ASCEND_LAUNCH_BLOCKING`。如需用它调试，请加上 `--enforce-eager`。
    fix_type: env-var
    confidence: 0.9
    sources:
      - vllm-ascend 0.23.0 (platform.py)
    sample: 'ValueError: ACL graph is incompatible with ASCEND_LAUNCH_BLOCKING=1.'

  - id: graph-with-task-queue-2
    breadth: exact
    primary:
      - 'Do not support TASK_QUEUE_ENABLE ?= ?2'
    cause:
      en: >-
        `TASK_QUEUE_ENABLE=2` is set, and torch_npu cannot capture a graph with that level of the
        task queue.
      zh: 设置了 `TASK_QUEUE_ENABLE=2`，而 torch_npu 在该级别的任务队列下无法捕获图。
    fix:
      en: >-
        Run `export TASK_QUEUE_ENABLE=1` in every worker's environment, or turn graph mode off
        with `--enforce-eager`.
      zh: 在每个 worker 的环境中执行 `export TASK_QUEUE_ENABLE=1`，或用 `--enforce-eager` 关闭图模式。
    fix_type: env-var
    confidence: 0.9
    sources:
      - torch_npu (NPUGraph::capture_begin)
    sample: 'RuntimeError: Do not support TASK_QUEUE_ENABLE = 2 during NPU graph capture'

  - id: capture-sizes-refused
    namespace: inference/vllm-ascend
    primary:
      - 'cudagraph_capture_sizes .*does not contain ?values that are multiples of tp_size'
      - 'max_cudagraph_capture_size\(=\d+\) should be consistent with'
    cause:
      en: >-
        The graph capture sizes do not fit the other settings. With sequence parallelism
        (FlashComm) only multiples of the tensor parallel size count, and
        `max_cudagraph_capture_size` must be the largest of them.
      zh: 图捕获尺寸与其他配置不符。开启序列并行（FlashComm）时只有张量并行数的整数倍才有效，且 `max_cudagraph_capture_size` 必须等于其中的最大值。
    fix:
      en: >-
        Set `cudagraph_capture_sizes` to multiples of `--tensor-parallel-size`, raise
        `--max-num-seqs` to match, and leave `max_cudagraph_capture_size` out. Or unset
        `VLLM_ASCEND_ENABLE_FLASHCOMM1`.
      zh: 把 `cudagraph_capture_sizes` 设为 `--tensor-parallel-size` 的整数倍，相应调大 `--max-num-seqs`，并去掉 `max_cudagraph_capture_size`；或取消 `VLLM_ASCEND_ENABLE_FLASHCOMM1`。
    confidence: 0.85
    sources:
      - vllm-ascend 0.23.0 (platform.py, utils.py)
    sample: 'AssertionError: cudagraph_capture_sizes [1, 2] does not contain values that are multiples of tp_size 8'

  - id: attention-padding-mismatch
    namespace: inference/vllm-ascend
    breadth: exact
    primary:
      - 'queryT\(\d+\) must be equal to the last element of actualSequenceLengthQ'
    cause:
      en: >-
        The batch was padded, but the sequence lengths given to the attention operator
        (FusedInferAttentionScore, TND layout) were not. It is a vllm-ascend bug, seen with full
        graph mode and speculative decoding (EAGLE, MTP).
      zh: batch 做了 padding，但传给注意力算子（FusedInferAttentionScore，TND 布局）的序列长度没有随之补齐。这是 vllm-ascend 的缺陷，见于全图模式叠加投机解码（EAGLE、MTP）。
    fix:
      en: >-
        Upgrade vllm-ascend. Until then, set `cudagraph_mode` to `PIECEWISE`, run with
        `--enforce-eager`, or drop `--speculative-config`.
      zh: 升级 vllm-ascend。在此之前，可把 `cudagraph_mode` 设为 `PIECEWISE`、加上 `--enforce-eager`，或去掉 `--speculative-config`。
    fix_type: install
    confidence: 0.65
    sources:
      - https://github.com/vllm-project/vllm-ascend/issues/6524
      - https://github.com/vllm-project/vllm-ascend/pull/6932
    sample: 'E89999: When layout is TND, queryT(12) must be equal to the last element of actualSequenceLengthQ(11)'

  - id: attention-head-size-refused
    namespace: inference/vllm-ascend
    breadth: exact
    primary:
      - 'When layout is TND, queryD\(\d+\).* must be'
    cause:
      en: >-
        The attention operator (FusedInferAttentionScore) of this CANN version does not support
        the model's head size (`head_dim`) in the TND layout. Which sizes it takes depends on the
        version.
      zh: 当前 CANN 版本的注意力算子（FusedInferAttentionScore）在 TND 布局下不支持该模型的 `head_dim`，支持的取值随版本而异。
    fix:
      en: >-
        Upgrade CANN (toolkit and kernels) and torch_npu to the versions that this vllm-ascend
        release names, or use the image from the model's tutorial.
      zh: 把 CANN（toolkit 和 kernels）及 torch_npu 升级到当前 vllm-ascend 版本配套的版本，或使用该模型教程指定的镜像。
    fix_type: install
    confidence: 0.6
    sources:
      - https://github.com/vllm-project/vllm-ascend/pull/9632
      - https://github.com/vllm-project/vllm-ascend/issues/8045
    sample: 'E89999: When layout is TND, queryD(80), keyD(80) and valueD(80) must be same equal 192/128/64'

  - id: collective-in-graph-task-group
    namespace: inference/vllm-ascend
    primary:
      - - 'rtEventRecord.*task not supported'
        - said: '\bAIV\b'
    cause:
      en: >-
        With `HCCL_OP_EXPANSION_MODE=AIV`, an HCCL collective inside a graph task group cannot be
        captured.
      zh: 设置 `HCCL_OP_EXPANSION_MODE=AIV` 时，图任务组（task group）内的 HCCL 集合通信无法被捕获。
    fix:
      en: >-
        Run `unset HCCL_OP_EXPANSION_MODE`, keep collectives outside `graph_task_group_begin`, or
        run with `--enforce-eager`.
      zh: 执行 `unset HCCL_OP_EXPANSION_MODE`，或把集合通信移出 `graph_task_group_begin`，或加上 `--enforce-eager`。
    fix_type: env-var
    confidence: 0.6
    sources:
      - https://github.com/vllm-project/vllm-ascend/issues/13688
    sample: |2
      HCCL_OP_EXPANSION_MODE=AIV
      RuntimeError: rtEventRecord execution failed, reason=task not supported

  - id: compile-cache-damaged
    namespace: inference/vllm-ascend
    primary:
      - 'failed to get the hash of the compiled graph|leading to a corrupted compilation artifact'
    cause:
      en: >-
        An earlier compilation failed and left vLLM's `torch.compile` cache corrupt. This error
        hides the one that made it fail.
      zh: 之前的一次编译失败，损坏了 vLLM 的 `torch.compile` 缓存。本报错掩盖了当时的真正错误。
    fix:
      en: >-
        Delete `~/.cache/vllm/torch_compile_cache`, or set `VLLM_DISABLE_COMPILE_CACHE=1`, and
        start again.
      zh: 删除 `~/.cache/vllm/torch_compile_cache` 或设置 `VLLM_DISABLE_COMPILE_CACHE=1`，然后重新启动。
    confidence: 0.7
    sources:
      - https://github.com/vllm-project/vllm/pull/18956
    sample: 'AssertionError: failed to get the hash of the compiled graph'

  - id: torchair-cache-stale
    namespace: inference/vllm-ascend
    primary:
      - 'Error.*(\.torchair_cache|\.kv_cache_bytes)'
    unless:
      - 'Permission denied|Read-only|No space left'
    cause:
      en: >-
        The cached TorchAir graph is incomplete, or was compiled under another configuration.
      zh: 缓存的 TorchAir 图不完整，或是在另一套配置下编译的。
    fix:
      en: >-
        Delete `.torchair_cache` (or what `TORCHAIR_CACHE_HOME` names) on every node, and start
        once without `use_cached_graph` in `torchair_graph_config`. Current vllm-ascend uses ACL
        graph instead.
      zh: 在所有节点删除 `.torchair_cache`（或 `TORCHAIR_CACHE_HOME` 指向的目录），并去掉 `torchair_graph_config` 中的 `use_cached_graph` 启动一次。新版 vllm-ascend 已改用 ACL Graph。
    confidence: 0.65
    sources:
      - https://github.com/vllm-project/vllm-ascend/pull/2532
      - https://github.com/vllm-project/vllm-ascend/issues/588
    sample: 'FileNotFoundError: [Errno 2] No such file or directory: ''/job/.torchair_cache/.kv_cache_bytes/0_kv_cache_bytes'''

  - id: shared-expert-stream-deadlock
    namespace: inference/vllm-ascend
    primary:
      - - '(code is|code:|ErrCode=|result =|ret =|errno:|failed :)[ :]*507034'
        - said: 'multistream_overlap_shared_expert.{1,4}true'
        - said: 'FLASHCOMM1.{1,3}(1|true)'
    cause:
      en: >-
        With data parallelism, FlashComm1's communication and the shared expert's side stream
        (`multistream_overlap_shared_expert`) run in no fixed order. So the ranks deadlock until
        the vector core times out.
      zh: 数据并行下，FlashComm1 的通信与共享专家的辅助流（`multistream_overlap_shared_expert`）执行次序不固定，各 rank 互相等待，直到 vector core 超时。
    fix:
      en: >-
        Set `multistream_overlap_shared_expert` to false in `--additional-config`, or unset
        `VLLM_ASCEND_ENABLE_FLASHCOMM1`.
      zh: 在 `--additional-config` 中把 `multistream_overlap_shared_expert` 设为 false，或取消 `VLLM_ASCEND_ENABLE_FLASHCOMM1`。
    confidence: 0.55
    sources:
      - https://github.com/pillumina/ascend-sleuth/blob/HEAD/knowledge/_index/inference__vllm-ascend__interrupt.list (VLLM-ASC-16446)
    sample: |2
      VLLM_ASCEND_ENABLE_FLASHCOMM1=1 multistream_overlap_shared_expert: True
      RuntimeError: NPU function error: synchronize, error code is 507034

  - id: torchair-converter-missing
    primary:
      - 'torch\.ops\.(?P<operator>[\w.]+) ge_converter is not implemented'
    cause:
      en: >-
        TorchAir's GE graph mode has no converter for `{operator}`, or for these arguments of it,
        so the model cannot be compiled.
      zh: TorchAir 的 GE 图模式没有 `{operator}`（或其当前入参形式）的 converter，模型无法入图。
    fix:
      en: >-
        Upgrade torch_npu, replace the operator, or register a converter with
        `register_fx_node_ge_converter`. Otherwise run in eager mode.
      zh: 升级 torch_npu、替换该算子，或用 `register_fx_node_ge_converter` 注册 converter；否则请以 eager 模式运行。
    fix_type: code-patch
    confidence: 0.8
    sources:
      - TorchAir (its ge_converter modules)
    sample: 'NotImplementedError: torch.ops.aten.cummax.default ge_converter is not implemented!'

  - id: narrow-weight-in-nz
    namespace: inference/vllm-ascend
    breadth: exact
    primary:
      - 'Not support mat2 n = 1 or k = 1'
    cause:
      en: >-
        `VLLM_ASCEND_ENABLE_NZ=2` converts every linear weight to the FRACTAL_NZ format, but the
        NZ matmul refuses a weight with a dimension of 1. One such is the shared expert gate of a
        Qwen MoE model.
      zh: '`VLLM_ASCEND_ENABLE_NZ=2` 会把所有线性层权重转为 FRACTAL_NZ 格式，但 NZ 矩阵乘不支持某一维为 1 的权重，如 Qwen MoE 模型的共享专家门控。'
    fix:
      en: >-
        Set `VLLM_ASCEND_ENABLE_NZ` (or `weight_nz_mode`) to 1 or 0, or upgrade to a vllm-ascend
        that leaves such weights in ND.
      zh: 把 `VLLM_ASCEND_ENABLE_NZ`（或 `weight_nz_mode`）设为 1 或 0，或升级到会让这类权重保持 ND 格式的 vllm-ascend。
    fix_type: env-var
    confidence: 0.75
    sources:
      - https://github.com/vllm-project/vllm-ascend/issues/10014
      - https://github.com/vllm-project/vllm-ascend/pull/10287
    sample: 'AclNN_Parameter_Error(EZ1001): Not support mat2 n = 1 or k = 1 when format is FRACTAL_NZ'

  - id: sampler-missing-on-310p
    namespace: inference/vllm-ascend
    breadth: exact
    primary:
      - - 'aclnnApplyTopKTopP\w* (failed|or aclnn)'
        - said: '\b(Ascend ?)?310P|\b300I ?(Duo|Pro)'
    cause:
      en: >-
        vllm-ascend's fused top-k and top-p sampler calls `aclnnApplyTopKTopP`, which the 310P
        does not support.
      zh: vllm-ascend 的 top-k/top-p 融合采样调用了 `aclnnApplyTopKTopP`，而 310P 不支持该算子。
    fix:
      en: >-
        Upgrade vllm-ascend to 0.10.0rc1 or later, or set
        `VLLM_ASCEND_ENABLE_TOPK_TOPP_OPTIMIZATION=0`.
      zh: 把 vllm-ascend 升级到 0.10.0rc1 及以上，或设置 `VLLM_ASCEND_ENABLE_TOPK_TOPP_OPTIMIZATION=0`。
    fix_type: install
    confidence: 0.75
    sources:
      - https://github.com/vllm-project/vllm-ascend/pull/2151
      - https://github.com/vllm-project/vllm-ascend/pull/4860
    sample: |2
      SOC_VERSION=Ascend310P3
      RuntimeError: call aclnnApplyTopKTopP failed

  - id: padded-batch-differs
    general: true
    namespace: inference/vllm-ascend
    breadth: broad
    primary:
      - - 'size of the tensor \(\d+\) must match the existing size \(\d+\) at non-singleton dimension 0|size of tensor a \(\d+\) must match the size of tensor b \(\d+\) at non-singleton dimension 0'
        - 'vllm_ascend/'
        - said: 'FLASHCOMM1?.{1,3}(1|true)|flashcomm1\b|speculative.config.{1,4}(\{|Spec)|\bmtp\b'
    unless:
      - 'load_weights'
    cause:
      en: >-
        Two tensors disagree about the number of tokens. FlashComm, speculative decoding and graph
        mode each pad the batch, and in this release one path misses the padding.
      zh: 两个张量的 token 数不一致。FlashComm、投机解码和图模式都会对批次做填充，而当前版本的某条路径漏掉了填充。
    fix:
      en: >-
        Upgrade vllm-ascend. Until then, turn off one of them: `VLLM_ASCEND_ENABLE_FLASHCOMM1=0`,
        no `--speculative-config`, or `--enforce-eager`.
      zh: 升级 vllm-ascend。在此之前可关闭其中一项：设置 `VLLM_ASCEND_ENABLE_FLASHCOMM1=0`、去掉 `--speculative-config`，或加上 `--enforce-eager`。
    confidence: 0.5
    sources:
      - https://github.com/vllm-project/vllm-ascend/pull/7614
      - https://github.com/vllm-project/vllm-ascend/pull/4963
      - https://github.com/vllm-project/vllm-ascend/issues/7375
    sample: |
      export VLLM_ASCEND_ENABLE_FLASHCOMM1=1
        File "/env/vllm_ascend/ops/example.py", line 9, in forward
      RuntimeError: The size of tensor a (8) must match the size of tensor b (7) at non-singleton dimension 0
