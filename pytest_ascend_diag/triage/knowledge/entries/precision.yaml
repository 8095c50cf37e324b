# Wrong numbers. These rarely have a line of their own, so most need an answer from the user.
schema: ascend_diag.knowledge.v1
entries:
  - id: attention-window-too-short
    category: precision
    primary:
      - - metric: nonfinite_grad_norms > 0
        - metric: sequence_length > 65536
    fallback:
      - - metric: nonfinite_grad_norms > 0
        - said: 'pre_toc?kens'
    diagnosis:
      - id: sparse_mode_0
        ask:
          en: Does fused attention run with sparse mode 0, on sequences longer than 65536?
          zh: 融合注意力是否使用 sparse mode 0，且序列长度超过 65536？
        confirm:
          - said: 'sparse.?mode[ .:=]*0\b'
        refute:
          - said: 'sparse.?mode[ .:=]*[1-9]'
    cause:
      en: >-
        With sparse mode 0, fused attention's window `pre_tockens` defaults to 65536, which
        is shorter than the sequence. Rows beyond it are wholly masked, and their gradients
        are NaN.
      zh: sparse mode 为 0 时，融合注意力的窗口 `pre_tockens` 默认为 65536，短于序列长度。超出部分的行被整行屏蔽，梯度变为 NaN。
    fix:
      en: Use sparse mode 2, or set `pre_tockens` to 2147483647.
      zh: 改用 sparse mode 2，或把 `pre_tockens` 设为 2147483647。
    sources:
      - https://github.com/pillumina/ascend-sleuth (case MSLLM-FA-MASK-GRADNAN)
    sample:
      log: |
        seq_length ........ 131072
        sparse_mode ........ 0
        iteration 1/ 9 | lm loss: 2.5E+00 | grad norm: nan |
      symptom: The gradient norm is NaN.

  - id: wrong-attention-mask
    category: precision
    primary:
      - - metric: nonfinite_grad_norms > 0
        - metric: finite_steps_before == 0
      - metric: overflow_streak >= 20
    diagnosis:
      - id: vanishes_without_fused_attention
        ask:
          en: Does it go away when fused attention is replaced by plain attention?
          zh: 把融合注意力换成普通注意力后，问题是否消失？
    cause:
      en: >-
        The mask given to the fused attention operator is wrong after porting, so gradients
        overflow from the first step. On the NPU, true means masked, the opposite of torch's
        convention.
      zh: 迁移后传给融合注意力算子的掩码有误，导致梯度从第一步起就溢出。NPU 上 true 表示屏蔽，与 torch 的约定相反。
    fix:
      en: >-
        Correct the `atten_mask` of `npu_fusion_attention`: invert a keep-mask, and leave no
        row wholly masked.
      zh: 修正 `npu_fusion_attention` 的 `atten_mask`：保留型掩码需要取反，且不能有整行被屏蔽。
    fix_type: code-patch
    sources:
      - https://github.com/Ascend/msprobe/blob/HEAD/docs/zh/best_practices/train_debug_guide.md
    sample:
      answers:
        vanishes_without_fused_attention: true
      symptom: The gradient norm is NaN.
      log: 'iteration 1/ 9 | lm loss: 2.5E+00 | grad norm: nan |'

  - id: cross-stream-memory-reuse
    category: precision
    primary:
      - metric: nonfinite_losses > 0
      - metric: nonfinite_grad_norms > 0
      - symptom: '\bnan\b'
    diagnosis:
      - id: vanishes_when_synchronous
        ask:
          en: Does the NaN go away with `ASCEND_LAUNCH_BLOCKING=1`?
          zh: 设置 `ASCEND_LAUNCH_BLOCKING=1` 后 NaN 是否消失？
        control: true
        confirm:
          - symptom: '(vanish|disappear|goes away|gone).{0,40}(LAUNCH_BLOCKING|synchroni)|(LAUNCH_BLOCKING|同步).{0,20}(消失|正常|不复现)'
    cause:
      en: >-
        Memory is reused across streams before its last user is done: a stream synchronisation
        or `record_stream` is missing, as seen with FSDP and offload. Values can be corrupt
        without becoming NaN.
      zh: 内存在上一个使用者完成之前就被另一条流复用：缺少流同步或 `record_stream`，FSDP 和 offload 场景中出现过。数值可能已被破坏而未表现为 NaN。
    fix:
      en: >-
        Add the missing synchronisation, and resume from a checkpoint that is known to be good.
      zh: 补上缺失的同步，并从确认无误的 checkpoint 恢复。
    fix_type: code-patch
    severity: data-loss-risk
    sources:
      - https://github.com/Ascend/msprobe/blob/HEAD/docs/zh/best_practices/train_debug_guide.md
      - https://github.com/pillumina/ascend-sleuth (case COMMON-FSDP-OFFLOAD-SYNC-NAN)
    sample:
      symptom: The loss turns NaN at varying steps; it disappears with ASCEND_LAUNCH_BLOCKING=1.
      log: '{''loss'': nan, ''grad_norm'': nan}'

  - id: empty-embedding-backward
    category: precision
    primary:
      - metric: nonfinite_losses > 0
      - metric: nonfinite_grad_norms > 0
    diagnosis:
      - id: first_nan_in_embedding_gradient
        ask:
          en: Is the first NaN the embedding's gradient, on a rank that had no tokens?
          zh: 第一个 NaN 是否出现在 embedding 的梯度上，且该 rank 没有分到 token？
    versions:
      cann: '<8.0.0'
    cause:
      en: >-
        The embedding's backward kernel leaves its output uninitialised when its input is empty.
      zh: 输入为空时，embedding 的反向算子不会初始化它的输出。
    fix:
      en: Avoid empty input on any rank, or upgrade CANN to 8.0.0 or later.
      zh: 避免任何 rank 出现空输入，或把 CANN 升级到 8.0.0 及以上。
    fix_type: code-patch
    confidence: 0.7
    sources:
      - https://github.com/pillumina/ascend-sleuth (case COMMON-EMBEDDING-BWD-EMPTY)
    sample:
      answers:
        first_nan_in_embedding_gradient: true
      log: '{''loss'': nan, ''grad_norm'': nan}'

  - id: fp16-overflow-persists
    category: precision
    primary:
      - metric: overflow_streak >= 20
      - - symptom: 'overflow|溢出|loss.?scale'
        - log: 'Gradient overflow|OVERFLOW!'
    cause:
      en: >-
        Gradients overflow the range of fp16 on nearly every step, so the loss scale keeps falling
        and the steps are skipped. A few overflows at the start are normal.
      zh: 几乎每一步的梯度都超出 fp16 的表示范围，loss scale 不断下降，这些步都被跳过。训练初期少量溢出是正常的。
    fix:
      en: >-
        Train in bf16 where the chip has it (A2 and later). Otherwise lower the learning rate,
        or keep the sensitive layers in fp32.
      zh: 芯片支持时（A2 及以后）改用 bf16 训练。否则请降低学习率，或让敏感的层保持 fp32。
    confidence: 0.5
    sources:
      - https://github.com/hiyouga/LlamaFactory/issues/3308
    sample: |
      Gradient overflow.  Skipping step, reducing loss scale to 1048576
      Gradient overflow.  Skipping step, reducing loss scale to 524288
      Gradient overflow.  Skipping step, reducing loss scale to 262144
      Gradient overflow.  Skipping step, reducing loss scale to 131072
      Gradient overflow.  Skipping step, reducing loss scale to 65536
      Gradient overflow.  Skipping step, reducing loss scale to 32768
      Gradient overflow.  Skipping step, reducing loss scale to 16384
      Gradient overflow.  Skipping step, reducing loss scale to 8192
      Gradient overflow.  Skipping step, reducing loss scale to 4096
      Gradient overflow.  Skipping step, reducing loss scale to 2048
      Gradient overflow.  Skipping step, reducing loss scale to 1024
      Gradient overflow.  Skipping step, reducing loss scale to 512
      Gradient overflow.  Skipping step, reducing loss scale to 256
      Gradient overflow.  Skipping step, reducing loss scale to 128
      Gradient overflow.  Skipping step, reducing loss scale to 64
      Gradient overflow.  Skipping step, reducing loss scale to 32
      Gradient overflow.  Skipping step, reducing loss scale to 16
      Gradient overflow.  Skipping step, reducing loss scale to 8
      Gradient overflow.  Skipping step, reducing loss scale to 4
      Gradient overflow.  Skipping step, reducing loss scale to 2

  - id: loss-scale-at-minimum
    primary:
      - 'Current loss scale already at minimum'
    cause:
      en: >-
        Gradients overflowed the range of fp16 on every step, until the loss scale could fall
        no further.
      zh: 每一步的梯度都超出 fp16 的表示范围，直到 loss scale 无法再降低。
    fix:
      en: >-
        Train in bf16 where the chip has it (A2 and later). Otherwise lower the learning rate,
        or keep the sensitive layers in fp32.
      zh: 芯片支持时（A2 及以后）改用 bf16 训练。否则请降低学习率，或让敏感的层保持 fp32。
    confidence: 0.6
    sources:
      - https://github.com/hiyouga/LlamaFactory/issues/3308
    sample: 'Exception: Current loss scale already at minimum - cannot decrease scale anymore.'

  - id: saturation-hides-overflow
    category: precision
    primary:
      - symptom: '(differ|mismatch|match|align|worse).{0,40}(gpu|cuda)|(gpu|cuda).{0,20}(不一致|对不齐|差异|不同)'
    unless:
      - metric: nonfinite_losses > 0
    diagnosis:
      - id: saturation_mode
        ask:
          en: Is `INF_NAN_MODE_ENABLE=0` set, or is the chip a first-generation 910 or a 310P?
          zh: 是否设置了 `INF_NAN_MODE_ENABLE=0`，或芯片是第一代 910 或 310P？
        confirm:
          - said: 'INF_NAN_MODE_ENABLE=0'
    cause:
      en: >-
        In saturation mode an Inf is clamped and a NaN becomes 0, so overflow changes the results
        without showing.
      zh: 饱和模式下 Inf 会被截断、NaN 会变成 0，溢出因此在不被察觉的情况下改变了结果。
    fix:
      en: >-
        Run `export INF_NAN_MODE_ENABLE=1` where the chip supports it, and then find the overflow.
      zh: 在芯片支持时执行 `export INF_NAN_MODE_ENABLE=1`，再定位溢出点。
    fix_type: env-var
    confidence: 0.65
    sources:
      - https://github.com/Ascend/pytorch/tree/HEAD/docs/zh/api/environment_variable
      - https://github.com/Ascend/msprobe/blob/HEAD/docs/zh/best_practices/train_debug_guide.md
    sample:
      symptom: The results differ from the GPU run.
      log: export INF_NAN_MODE_ENABLE=0

  - id: nz-layout
    category: precision
    primary:
      - symptom: '(accuracy|precision|精度).{0,30}(drop|lower|worse|degrad|下降|变差)'
    diagnosis:
      - id: internal_format_allowed
        ask:
          en: Is `allow_internal_format` set to true?
          zh: 是否把 `allow_internal_format` 设成了 true？
        confirm:
          - said: 'allow_internal_format ?= ?True'
    cause:
      en: >-
        With the internal format allowed, some operators compute on NZ tensors directly and
        lose accuracy.
      zh: 允许私有格式后，部分算子直接在 NZ 格式的张量上计算，造成精度损失。
    fix:
      en: >-
        Leave `torch.npu.config.allow_internal_format` false, or cast that operator's inputs
        to ND with `npu_format_cast`.
      zh: 保持 `torch.npu.config.allow_internal_format` 为 false，或用 `npu_format_cast` 把该算子的输入转为 ND。
    fix_type: code-patch
    confidence: 0.7
    sources:
      - https://github.com/Ascend/pytorch/tree/HEAD/docs/zh/user_guide/troubleshooting/troubleshooting_cases (nz_format_precision_issue.md)
    sample:
      symptom: Accuracy drops after setting allow_internal_format = True.

  - id: non-deterministic-output
    category: precision
    primary:
      - symptom: 'non.?determin|not (determin|reproducib)|(same|identical).{0,50}(different|differ\b|differs|vary|varies)|(differ|vary|varies|change)\w* (from run to run|between runs|(on )?(every|each) (run|time))|(每次|两次|多次).{0,16}(不一致|不一样|不同)|结果不(稳定|可复现)'
    unless:
      - symptom: 'gpu|cuda|garbl|乱码'
      # Chance does not wait for a feature to be switched on.
      - symptom: 'prefix.cach|\bmtp\b|speculat|graph mode|eager|\blora\b|图模式|投机'
    cause:
      en: >-
        The output is not deterministic by default: sampling is random, and HCCL's reductions
        and some matmul kernels add in an order that varies.
      zh: 默认情况下输出不具有确定性：采样是随机的，HCCL 归约和部分矩阵乘算子的累加顺序也不固定。
    fix:
      en: >-
        Use temperature 0 or a fixed seed, and `export HCCL_DETERMINISTIC=true LCCL_DETERMINISTIC=1
        ATB_MATMUL_SHUFFLE_K_ENABLE=0 ATB_LLM_LCOC_ENABLE=0`. In training, also call `torch.use_deterministic_algorithms(True)`.
      zh: 使用 temperature 0 或固定随机种子，并执行 `export HCCL_DETERMINISTIC=true LCCL_DETERMINISTIC=1 ATB_MATMUL_SHUFFLE_K_ENABLE=0 ATB_LLM_LCOC_ENABLE=0`。训练时还需调用 `torch.use_deterministic_algorithms(True)`。
    fix_type: env-var
    side_effects: [requires-restart, lowers-throughput]
    severity: benign
    confidence: 0.65
    sources:
      - https://github.com/vllm-project/vllm-ascend/blob/HEAD/docs/source/faqs.md
    sample:
      symptom: The same prompt gives different answers.

  - id: late-divergence-in-bf16
    category: precision
    primary:
      - metric: loss_over_best > 1.5
      - symptom: 'diverg|runs? away|跑飞|发散'
    diagnosis:
      - id: only_in_bf16
        ask:
          en: >-
            Does the same job stay stable in fp32, with the embedding's gradient the first to
            grow in bf16?
          zh: 同一作业用 fp32 是否稳定，而 bf16 下最先变大的是 embedding 的梯度？
    cause:
      en: >-
        The embedding's gradients are unstable in bf16, so the loss follows the fp32 run and
        then runs away.
      zh: embedding 的梯度在 bf16 下不稳定，Loss 起初与 fp32 一致，随后跑飞。
    fix:
      en: Clip the embedding's gradients.
      zh: 对 embedding 的梯度做裁剪。
    fix_type: code-patch
    confidence: 0.6
    sources:
      - https://github.com/Ascend/msprobe/blob/HEAD/docs/zh/best_practices/train_debug_guide.md
    sample:
      symptom: The loss diverges late in training.
      answers:
        only_in_bf16: true

  - id: faulty-chip
    restart: exclude_node
    category: precision
    primary:
      - metric: grad_norm_spikes >= 3
      - symptom: 'spike|尖刺|毛刺'
    diagnosis:
      - id: only_on_some_nodes
        ask:
          en: Do only some nodes reproduce the spikes, with the same data and code?
          zh: 在数据和代码相同的情况下，是否只有部分节点能复现尖刺？
        control: true
        confirm:
          - symptom: 'only (on )?(some|one|certain) (nodes?|machines?|cards?)|只(有|在)(部分|某).{0,3}(节点|机器|卡)'
    cause:
      en: >-
        A hardware fault: a chip computes wrong values now and then, without an error. The weights
        may be corrupt.
      zh: 硬件故障：某颗芯片偶尔算错且不报错，权重可能已被污染。
    fix:
      en: >-
        Bisect the nodes, stress-test the suspects with `ascend-dmi`, and isolate the faulty
        one.
      zh: 对节点做二分排查，用 `ascend-dmi` 压测可疑节点，并隔离故障节点。
    fix_type: pending-investigation
    severity: data-loss-risk
    confidence: 0.65
    sources:
      - https://github.com/Ascend/msprobe/blob/HEAD/docs/zh/best_practices/train_debug_guide.md
    sample:
      symptom: The gradient norm spikes, but only on some nodes.

  - id: garbled-text-in-310p-graphs
    category: precision
    namespace: inference/vllm-ascend
    primary:
      - - symptom: 'garbl|nonsens|gibberish|乱码|胡言'
        - platform: 310P
    diagnosis:
      - id: full_decode_graphs
        ask:
          en: Does it run with `FULL_DECODE_ONLY` graphs and concurrent requests?
          zh: 是否使用了 `FULL_DECODE_ONLY` 图模式并有并发请求？
        confirm:
          - said: 'FULL_DECODE_ONLY'
    cause:
      en: >-
        On the 310P, the block table is rewritten when one of several requests ends, while the
        previous graph replay still reads it.
      zh: 在 310P 上，并发请求中有一个结束时 block table 会被改写，而上一次图回放仍在读取它。
    fix:
      en: >-
        Use a vllm-ascend build with pull request 9727, which synchronises the stream first,
        or run with `--enforce-eager`.
      zh: 使用包含 PR 9727（先做流同步）的 vllm-ascend 版本，或加 `--enforce-eager` 运行。
    fix_type: install
    sources:
      - https://github.com/vllm-project/vllm-ascend/issues/9727
    sample:
      symptom: Answers are garbled on a 310P in FULL_DECODE_ONLY mode.

  - id: wrong-output-in-graph-mode
    category: precision
    namespace: inference/vllm-ascend
    breadth: broad
    primary:
      - - symptom: 'garbl|nonsens|gibberish|repeat|wrong (out|answ)|乱码|胡言|重复'
        - framework: vllm-ascend
    diagnosis:
      - id: right_when_eager
        ask:
          en: Is the output right with `--enforce-eager`?
          zh: 加上 `--enforce-eager` 后输出是否正常？
        control: true
        confirm:
          - symptom: 'eager.{0,30}(fine|correct|right|normal|works|正常)|(only|只).{0,20}(graph|图模式)'
        refute:
          - symptom: '(also|even).{0,20}eager|eager.{0,20}(too|also|也)'
    cause:
      en: >-
        The fault is in the graph path: a captured graph replays with stale or wrongly padded
        inputs.
      zh: 问题出在图模式路径：已捕获的图回放时读到了过期或补齐有误的输入。
    fix:
      en: >-
        Run with `--enforce-eager`, and upgrade vllm-ascend before turning graph mode on again.
      zh: 加 `--enforce-eager` 运行，升级 vllm-ascend 之后再重新开启图模式。
    confidence: 0.5
    sources:
      - https://github.com/vllm-project/vllm-ascend/issues/9727
    sample:
      symptom: vLLM's answers are garbled, while eager mode is fine.

  - id: garbled-text-from-old-torch-npu
    category: precision
    namespace: inference/vllm-ascend
    primary:
      - - symptom: 'garbl|nonsens|gibberish|乱码|胡言'
        - framework: vllm-ascend
    unless:
      - version: vllm >=0.8
      - version: vllm-ascend >=0.8
    diagnosis:
      - id: torch_npu_before_march_2025
        ask:
          en: Is it vllm-ascend 0.7 with a torch_npu older than 2.5.1.dev20250307?
          zh: 是否为 vllm-ascend 0.7，且 torch_npu 早于 2.5.1.dev20250307？
        confirm:
          - version: vllm-ascend <0.7.3
          - version: vllm <=0.7.3
          - version: torch_npu >=2.5.1.dev0,<2.5.1.dev20250307
        refute:
          - version: torch_npu >=2.5.1.dev20250307
    cause:
      en: A defect in early torch_npu builds garbles the output of random sampling.
      zh: 早期 torch_npu 版本的缺陷会使随机采样的输出变成乱码。
    fix:
      en: Upgrade torch_npu to 2.5.1.dev20250307 or later, and set a seed.
      zh: 把 torch_npu 升级到 2.5.1.dev20250307 及以上，并设置随机种子。
    fix_type: install
    confidence: 0.65
    sources:
      - https://github.com/vllm-project/vllm-ascend/issues/250
    sample:
      symptom: The output is nonsense.
      versions:
        vllm-ascend: '0.7.1rc1'
