# Slow jobs.
schema: ascend_diag.knowledge.v1
entries:
  - id: cpu-fallback
    category: performance
    breadth: broad
    primary:
      - - log: 'The operator ''(?P<operator>[\w:.]+)'' is not currently supported on the NPU backend and will fall back'
        - symptom: 'slow|latency|throughput|speed|cpu|慢|性能|耗时|速度'
    cause:
      en: >-
        `{operator}` has no NPU kernel and falls back to the CPU. Each call copies its tensors
        to the host and waits.
      zh: '`{operator}` 没有 NPU 实现，回退到了 CPU 执行。每次调用都要把张量拷到主机并等待。'
    fix:
      en: >-
        If it runs in every step, replace it with supported operators, or upgrade torch_npu
        and CANN. If it runs rarely, it is not the cause.
      zh: 若它每一步都会执行，请换成受支持的算子，或升级 torch_npu 和 CANN。若很少执行，则不是性能问题的原因。
    fix_type: code-patch
    severity: benign
    confidence: 0.5
    sources:
      - https://github.com/Ascend/pytorch/tree/HEAD/docs/zh/user_guide/troubleshooting/troubleshooting_cases (unsupported_op_called.md)
    sample:
      symptom: Inference is slow.
      log: 'Warning: CAUTION: The operator ''aten::example'' is not currently supported on the NPU backend and will fall back to run on the CPU.'

  - id: kv-cache-preemption
    category: performance
    namespace: inference/vllm-ascend
    primary:
      - metric: kv_cache_percent >= 95
      - - log: 'is preempted by PreemptionMode'
        - symptom: '.'
    cause:
      en: >-
        The KV cache is full, so requests are preempted and recomputed, and the time per token
        jumps.
      zh: KV Cache 已满，请求被抢占后重新计算，单 token 时延因此陡增。
    fix:
      en: >-
        Give the KV cache more room (`--gpu-memory-utilization`, more cards), or lower the concurrency
        with `--max-num-seqs`.
      zh: 给 KV Cache 更多空间（`--gpu-memory-utilization`、更多卡），或用 `--max-num-seqs` 降低并发。
    sources:
      - https://github.com/vllm-project/vllm-ascend/blob/HEAD/docs/source/faqs.md
    sample:
      symptom: Latency jumps under load.
      log: 'INFO 01-05 10:00:00 [loggers.py:9] Engine 000: Running: 90 reqs, Waiting: 30 reqs, GPU KV cache usage: 99.7%'

  - id: eager-decode
    category: performance
    namespace: inference/vllm-ascend
    breadth: broad
    primary:
      - - symptom: 'slow|latency|throughput|tokens?/s|tpot|speed|慢|性能|吞吐|速度'
        - framework: vllm-ascend
    diagnosis:
      - id: runs_eagerly
        ask:
          en: Does it run with `--enforce-eager`, or without full decode graphs?
          zh: 是否使用了 `--enforce-eager`，或没有开启 decode 全图？
        control: true
        confirm:
          - said: 'enforce_eager''?(=|: )True|--enforce.eager|eager (mode|模式)|单算子模式'
        refute:
          - said: 'FULL_DECODE_ONLY'
    cause:
      en: >-
        Decoding runs in eager mode, so the host launches every kernel one by one and the NPU
        waits for it.
      zh: 解码以 eager 模式运行，主机逐个下发算子，NPU 一直在等待。
    fix:
      en: >-
        Turn on graph mode (ACL graph): drop `--enforce-eager`, and set `cudagraph_mode` to
        `FULL_DECODE_ONLY` in `--compilation-config`.
      zh: 开启图模式（ACL Graph）：去掉 `--enforce-eager`，并在 `--compilation-config` 中把 `cudagraph_mode` 设为 `FULL_DECODE_ONLY`。
    severity: benign
    confidence: 0.65
    sources:
      - https://github.com/vllm-project/vllm-ascend/issues/5689
      - https://github.com/vllm-project/vllm-ascend/issues/1168
    sample:
      symptom: vLLM decodes slowly with --enforce-eager.

  - id: debug-switches-left-on
    category: performance
    primary:
      - - log: '^\s*(export |declare -x )?(ASCEND_LAUNCH_BLOCKING="?1|TASK_QUEUE_ENABLE="?0|ASCEND_GLOBAL_LOG_LEVEL="?0)'
        - symptom: '.'
      - symptom: 'ASCEND_LAUNCH_BLOCKING=1|TASK_QUEUE_ENABLE=0'
    cause:
      en: >-
        A debugging switch is still on. `ASCEND_LAUNCH_BLOCKING=1` and `TASK_QUEUE_ENABLE=0`
        make every launch synchronous, and the debug log level floods the disk.
      zh: 调试开关仍处于开启状态。`ASCEND_LAUNCH_BLOCKING=1` 和 `TASK_QUEUE_ENABLE=0` 会让每次下发都变成同步，debug 日志级别则会大量写盘。
    fix:
      en: >-
        Run `unset ASCEND_LAUNCH_BLOCKING ASCEND_GLOBAL_LOG_LEVEL` and `export TASK_QUEUE_ENABLE=2`
        (1 with graph capture).
      zh: 执行 `unset ASCEND_LAUNCH_BLOCKING ASCEND_GLOBAL_LOG_LEVEL` 和 `export TASK_QUEUE_ENABLE=2`（使用图捕获时为 1）。
    fix_type: env-var
    severity: benign
    confidence: 0.85
    sources:
      - https://github.com/Ascend/pytorch/tree/HEAD/docs/zh/api/environment_variable
    sample:
      symptom: Training is slow.
      log: export ASCEND_LAUNCH_BLOCKING=1

  - id: run-time-compilation
    category: performance
    primary:
      - metric: compile_calls >= 20
      - symptom: '(first|new|each|every|different).{0,30}(shape|length|inference|run|request|step).{0,40}(slow|minutes)|(首次|第一次|每次换|新的?).{0,12}(很慢|特别慢|非常慢)'
    diagnosis:
      - id: compiles_at_run_time
        ask:
          en: Is `jit_compile` on, or does a `kernel_meta` folder grow while it runs?
          zh: 是否开启了 `jit_compile`，或运行期间 `kernel_meta` 目录在不断增大？
        confirm:
          - metric: compile_calls >= 20
          - said: 'jit_compile ?= ?True|kernel_meta'
          - platform: 310P
          - platform: 910A
    cause:
      en: >-
        Operators are compiled at run time (JIT) for each new shape. Either no binary kernels are
        installed or JIT compilation is on, as it is by default on the 310P and the first 910.
      zh: 每遇到新形状就在线（JIT）编译算子，原因是没有安装二进制算子包或开启了 JIT 编译（310P 和第一代 910 默认开启）。
    fix:
      en: >-
        Install the kernels (ops) package, and call `torch.npu.set_compile_mode(jit_compile=False)`.
      zh: 安装 kernels（ops）包，并调用 `torch.npu.set_compile_mode(jit_compile=False)`。
    severity: benign
    sources:
      - https://github.com/pillumina/ascend-sleuth (case COMMON-OP-COMPILE-LATENCY)
      - https://github.com/Comfy-Org/ComfyUI/pull/10050
    sample:
      symptom: Training is slow.
      metrics:
        compile_calls: 400.0

  - id: host-threads-contend
    category: performance
    primary:
      - metric: idle_share > 0.2
      - metric: step_time_jitter > 1.3
    diagnosis:
      - id: cores_shared
        ask:
          en: Do the processes of different cards share CPU cores, with `CPU_AFFINITY_CONF` unset?
          zh: 不同卡的进程是否共用 CPU 核，且没有设置 `CPU_AFFINITY_CONF`？
        refute:
          - said: 'CPU_AFFINITY_CONF="?[12]'
    cause:
      en: >-
        The processes of different cards contend for the same CPU cores, so launches come late:
        the NPU idles and the step time jitters.
      zh: 不同卡的进程争抢同一批 CPU 核，算子下发不及时，导致 NPU 空闲、单步耗时抖动。
    fix:
      en: Bind them with `export CPU_AFFINITY_CONF=1` (by card) or `2` (by thread).
      zh: 执行 `export CPU_AFFINITY_CONF=1`（按卡绑核）或 `2`（按线程绑核）。
    fix_type: env-var
    severity: benign
    confidence: 0.6
    sources:
      - https://github.com/Ascend/pytorch/tree/HEAD/docs/zh/api/environment_variable
    sample:
      symptom: Training is slow.
      metrics:
        idle_share: 0.4
      answers:
        cores_shared: true

  - id: attention-operator-choice
    category: performance
    namespace: inference/vllm-ascend
    primary:
      - - symptom: '(concurren|batch|并发).{0,40}(dip|drop|slower|下降|变慢|劣化)|(dip|drop).{0,40}(concurren|batch size)'
        - framework: vllm-ascend
    diagnosis:
      - id: dips_at_some_batch_sizes
        ask:
          en: Is it slow only at some medium batch sizes, and normal above and below them?
          zh: 是否只在某些中等 batch 下变慢，更大和更小时都正常？
        confirm:
          - symptom: '(medium|moderate|mid).{0,10}(concurren|batch)|中等并发'
    cause:
      en: The default attention operator is slower than paged attention at some batch sizes.
      zh: 在某些 batch 大小下，默认的注意力算子比 PagedAttention 慢。
    fix:
      en: List those batch sizes under `pa_shape_list` in `--additional-config`.
      zh: 在 `--additional-config` 的 `pa_shape_list` 中列出这些 batch 大小。
    severity: benign
    confidence: 0.6
    sources:
      - https://github.com/vllm-project/vllm-ascend/blob/HEAD/docs/source/faqs.md
    sample:
      symptom: vLLM's throughput dips at medium concurrency.
