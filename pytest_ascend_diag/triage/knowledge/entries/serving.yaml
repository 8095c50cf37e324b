# Inference engines.
schema: ascend_diag.knowledge.v1
entries:
  - id: card-busy-at-start
    restart: may_help
    namespace: inference/vllm-ascend
    primary:
      - 'Free memory on device.*less than desired'
    cause:
      en: >-
        Other processes occupy the card, so less memory is free than `--gpu-memory-utilization`
        asks for.
      zh: 该卡被其他进程占用，空闲显存少于 `--gpu-memory-utilization` 要求的量。
    fix:
      en: >-
        Free the card (see `npu-smi info` for leftover processes), choose another with `ASCEND_RT_VISIBLE_DEVICES`,
        or lower `--gpu-memory-utilization`.
      zh: 释放该卡（用 `npu-smi info` 查看残留进程）、通过 `ASCEND_RT_VISIBLE_DEVICES` 换卡，或调低 `--gpu-memory-utilization`。
    confidence: 0.85
    sources:
      - https://github.com/Ascend/mind-cluster/blob/HEAD/component/ascend-faultdiag/src/ascend_fd/configuration/kg-config.json
      - https://github.com/vllm-project/vllm-ascend/issues/14628
    sample: 'ValueError: Free memory on device (8.0/64.0 GiB) on startup is less than desired GPU memory utilization (0.9, 57.6 GiB).'

  - id: no-room-for-kv-cache
    namespace: inference/vllm-ascend
    primary:
      - 'No available memory for the cache blocks'
      - - log: 'Available KV cache memory: -\d'
    cause:
      en: >-
        The weights and the profiling run fill the memory budget, and nothing is left for the
        KV cache. Some releases also count what another process holds on the same card.
      zh: 权重和预跑已占满显存预算，没有空间留给 KV Cache。部分版本还会把同一张卡上其他进程占用的显存计入其中。
    fix:
      en: >-
        Raise `--gpu-memory-utilization`, lower `--max-num-batched-tokens` or `--max-model-len`,
        or use more cards with `--tensor-parallel-size`.
      zh: 调高 `--gpu-memory-utilization`，调低 `--max-num-batched-tokens` 或 `--max-model-len`，或通过 `--tensor-parallel-size` 使用更多卡。
    confidence: 0.85
    sources:
      - https://github.com/Ascend/mind-cluster/blob/HEAD/component/ascend-faultdiag/src/ascend_fd/configuration/kg-config.json
      - https://github.com/vllm-project/vllm-ascend/issues/9372
    sample: 'ValueError: No available memory for the cache blocks.'

  - id: context-exceeds-kv-cache
    namespace: inference/vllm-ascend
    primary:
      - 'max seq len \(\d+\).* larger than the (maximum number of tokens|available KV cache)'
    cause:
      en: The KV cache is too small to hold one request of the model's maximum length.
      zh: KV Cache 放不下一条达到模型最大长度的请求。
    fix:
      en: >-
        Lower `--max-model-len` to what the message says will fit, raise `--gpu-memory-utilization`,
        or use more cards.
      zh: 把 `--max-model-len` 调低到报错给出的可容纳长度，或调高 `--gpu-memory-utilization`、使用更多卡。
    confidence: 0.9
    sources:
      - https://github.com/QwenLM/Qwen3/issues/295
      - https://github.com/vllm-project/vllm/pull/2163
    sample: 'ValueError: The model''s max seq len (32768) is larger than the maximum number of tokens that can be stored in KV cache (7000).'

  - id: capture-out-of-streams
    namespace: inference/vllm-ascend
    primary:
      - '\bEL000[89]\b|Alloc sq cq fail|insufficient available streams|ACLgraph sizes capture fail'
      - '(code is|code:|ErrCode=|result =|ret =|errno:|failed :)[ :]*20700[78]'
      - 'rtStreamWaitEvent.*resource alloc fail|[Ss]tream resources are insufficient'
    fallback:
      - '(code is|code:|ErrCode=|result =|ret =|errno:|failed :)[ :]*(507903|207005)'
    unless:
      - 'Event id alloc error.*FUNC:Record'
    cause:
      en: >-
        Graph capture ran out of streams or events. Each captured batch size takes some, most
        of all in PIECEWISE mode with tensor parallelism.
      zh: 图捕获耗尽了 stream 或 event 资源。每个捕获的 batch 尺寸都会占用一部分，PIECEWISE 模式叠加张量并行时占用最多。
    fix:
      en: >-
        Capture fewer sizes with `cudagraph_capture_sizes` in `--compilation-config`, or set
        `cudagraph_mode` to `FULL_DECODE_ONLY`. `HCCL_OP_EXPANSION_MODE=AIV` and a newer HDK
        and CANN need fewer streams; `--enforce-eager` needs none.
      zh: 在 `--compilation-config` 中用 `cudagraph_capture_sizes` 减少捕获尺寸，或把 `cudagraph_mode` 设为 `FULL_DECODE_ONLY`。`HCCL_OP_EXPANSION_MODE=AIV` 以及更新的 HDK 和 CANN 可减少 stream 用量；`--enforce-eager` 则完全不捕获。
    confidence: 0.8
    sources:
      - https://github.com/vllm-project/vllm-ascend/blob/HEAD/docs/source/faqs.md
      - https://github.com/pillumina/ascend-sleuth (case VLLM-ASC-9596)
      - https://github.com/pillumina/ascend-sleuth (case VLLM-ASC-12989)
    sample: 'EL0009: The stream resources are insufficient.'

  - id: forbidden-call-during-capture
    namespace: inference/vllm-ascend
    primary:
      - 'operation not permitted when a stream is capturing|Not allow to synchronize captured.stream'
      - '(code is|code:|ErrCode=|result =|ret =|errno:|failed :)[ :]*1070(27|30)'
    cause:
      en: >-
        Code synchronised with the host while a graph was being captured. A stream synchronise,
        `.item()`, `.tolist()` or blocking copy is not allowed there.
      zh: 图捕获期间代码与主机发生了同步。此时不允许流同步、`.item()`、`.tolist()` 或阻塞式拷贝。
    fix:
      en: >-
        Run with `--enforce-eager`, or without the feature that synchronises, and unset `ASCEND_LAUNCH_BLOCKING`.
        For a lasting fix, move the call out of the captured region or upgrade vllm-ascend.
      zh: 加 `--enforce-eager` 运行或关闭会触发同步的特性，并取消 `ASCEND_LAUNCH_BLOCKING`。要彻底解决，请把该调用移出捕获区间或升级 vllm-ascend。
    confidence: 0.7
    sources:
      - https://github.com/hicann/runtime/tree/HEAD/docs/zh/FAQ
      - https://github.com/hicann/runtime/blob/HEAD/include/external/acl/error_codes/rt_error_codes.h
    sample: 'RuntimeError: NPU function error: aclrtMemcpy, error code is 107030'

  - id: mla-head-ratio
    namespace: inference/vllm-ascend
    breadth: exact
    primary:
      - 'MLA only support \{'
    cause:
      en: >-
        In graph mode the MLA attention operator needs 32, 64 or 128 query heads for each KV
        head after the tensor-parallel split.
      zh: 图模式下，MLA 注意力算子要求张量并行切分后每个 KV 头对应 32、64 或 128 个查询头。
    fix:
      en: >-
        Change the tensor parallel size so that the head ratio is one of those. DeepSeek-V2-Lite
        has too few heads: run it without graph mode.
      zh: 调整张量并行数，使头数之比为上述值之一。DeepSeek-V2-Lite 的头数不够，只能关闭图模式运行。
    confidence: 0.85
    sources:
      - https://github.com/vllm-project/vllm-ascend/blob/HEAD/docs/source/faqs.md
    sample: 'EZ9999: numHeads / numKvHeads = 8, MLA only support {32, 64, 128}.'

  - id: not-modelslim-weights
    namespace: inference/vllm-ascend
    primary:
      - 'ModelSlim Quantization Config Not Found|Cannot find the config file for ascend'
    cause:
      en: >-
        `--quantization ascend` was given, but the weights were not quantised with ModelSlim:
        they have no `quant_model_description.json`.
      zh: 指定了 `--quantization ascend`，但权重不是用 ModelSlim 量化的：其中没有 `quant_model_description.json`。
    fix:
      en: >-
        Remove `--quantization ascend` for unquantised or LLM-Compressor weights, or use weights
        made by msModelSlim.
      zh: 未量化或由 LLM-Compressor 量化的权重请去掉 `--quantization ascend`，或改用 msModelSlim 生成的权重。
    confidence: 0.85
    sources:
      - https://github.com/Ascend/mind-cluster/blob/HEAD/component/ascend-faultdiag/src/ascend_fd/configuration/kg-config.json
      - https://github.com/vllm-project/vllm-ascend/issues/6790
    sample: 'ValueError: Cannot find the config file for ascend'

  - id: quantisation-description-lacks-weight
    namespace: inference/vllm-ascend
    primary:
      - - 'KeyError: ''[\w.]+\.weight'''
        - 'modelslim_config\.py|quantization/quant_config\.py|is_layer_skipped_ascend'
      - - 'KeyError: ''(model|visual|language_model|lm_head|mtp)\.[\w.]*weight'''
        - said: 'w[48]a[48]|quantization[ =]ascend'
    unless:
      - said: 'gptq|awq'
    cause:
      en: >-
        The quantisation description (`quant_model_description.json`) has no entry under the name
        that vllm-ascend looks for. The model is newer than the plugin's layer mapping, or the
        weights come from another ModelSlim version.
      zh: 量化描述文件（`quant_model_description.json`）中没有 vllm-ascend 要查找的条目：模型比插件的层名映射更新，或权重出自其他版本的 ModelSlim。
    fix:
      en: >-
        Upgrade vllm-ascend to a release that supports this quantised model (0.23.0 for
        GLM-5.2), or quantise again with the ModelSlim version that its guide names. If the name
        starts with `mtp`, the weights have no MTP head: drop or change the speculative method.
      zh: 把 vllm-ascend 升级到支持该量化模型的版本（GLM-5.2 需 0.23.0），或用其指南指定的 ModelSlim 版本重新量化。若权重名以 `mtp` 开头，说明权重不含 MTP head，应去掉或更换投机解码方法。
    fix_type: install
    confidence: 0.65
    sources:
      - https://github.com/pillumina/ascend-sleuth (case VLLM-ASC-10610)
      - https://github.com/pillumina/ascend-sleuth (case VLLM-ASC-12901)
      - https://github.com/vllm-project/vllm-ascend/issues/8367
      - https://github.com/pillumina/ascend-sleuth/blob/HEAD/knowledge/_index/inference__vllm-ascend__interrupt.list (VLLM-ASC-13329)
    sample: |2
        File "/env/vllm_ascend/quantization/modelslim_config.py", line 9, in get_quant_method
      KeyError: 'model.layers.3.example.weight'

  - id: model-unknown
    primary:
      - 'Model architectures .* are not supported for now'
      - 'Tokenizer class \w+ does not exist'
      - 'Transformers does not recognize this architecture'
    cause:
      en: >-
        The model is newer than the software: the installed vLLM or transformers is too old
        to support its architecture or tokenizer.
      zh: 模型比软件更新：已安装的 vLLM 或 transformers 过旧，不支持它的结构或分词器。
    fix:
      en: >-
        Upgrade transformers (5.5 or later for `TokenizersBackend`), or vLLM together with vllm-ascend,
        to the version that the model's card names.
      zh: 把 transformers（`TokenizersBackend` 需要 5.5 及以上），或 vLLM 连同 vllm-ascend，升级到模型说明要求的版本。
    fix_type: install
    confidence: 0.75
    sources:
      - https://github.com/pillumina/ascend-sleuth (case VLLM-ASC-15086)
      - https://github.com/pillumina/ascend-sleuth (case VLLM-ASC-8213)
      - https://github.com/vllm-project/vllm-ascend/issues/3819
    sample: 'ValueError: Model architectures [''ExampleForCausalLM''] are not supported for now.'

  - id: xgrammar-mismatch
    namespace: inference/vllm-ascend
    breadth: exact
    primary:
      - 'TypeError: apply_token_bitmask_inplace_cpu\(\)'
    cause:
      en: >-
        This xgrammar version passes mismatched arguments to its CPU bitmask kernel, so any
        structured-output request kills the engine.
      zh: 该版本的 xgrammar 向其 CPU bitmask 算子传入了不匹配的参数，任何结构化输出请求都会让引擎退出。
    fix:
      en: Upgrade xgrammar with `pip install "xgrammar>=0.1.30"`.
      zh: 执行 `pip install "xgrammar>=0.1.30"` 升级 xgrammar。
    fix_type: install
    confidence: 0.85
    sources:
      - https://github.com/vllm-project/vllm-ascend/issues/6151
    sample: 'TypeError: apply_token_bitmask_inplace_cpu(): incompatible function arguments.'

  - id: moe-gating-refused
    namespace: inference/vllm-ascend
    primary:
      - ['call aclnnMoeGatingTopK failed', log: '(?i)renorm\b']
      - ['call aclnnMoeGatingTopK failed', version: vllm-ascend <=0.18.0rc1]
    fallback:
      - 'call aclnnMoeGatingTopK failed'
    versions:
      vllm-ascend: '<=0.18.0rc1'
    cause:
      en: >-
        vllm-ascend calls the MoE gating operator with `renorm=1`, which CANN's operator does
        not support.
      zh: vllm-ascend 以 `renorm=1` 调用 MoE 门控算子，而 CANN 的该算子不支持这个取值。
    fix:
      en: Upgrade vllm-ascend past 0.18.0rc1.
      zh: 把 vllm-ascend 升级到 0.18.0rc1 之后的版本。
    fix_type: install
    confidence: 0.7
    sources:
      - https://github.com/pillumina/ascend-sleuth (case VLLM-ASC-7160)
    sample: 'RuntimeError: call aclnnMoeGatingTopK failed, detail:EZ9999: renorm should be 0.'

  - id: multi-node-moe-on-old-driver
    namespace: inference/vllm-ascend
    primary:
      - 'Memory resources are exhausted'
      - - 'aicore timeout|(code is|code:|ErrCode=|result =|ret =|errno:|failed :)[ :]*507014'
        - 'profile_run|determine_available_memory'
        - version: driver <25.5.1
    unless:
      - version: driver >=25.5.1
      - 'in capture_model\s*$'
    versions:
      driver: '<25.5.1'
    cause:
      en: >-
        The driver and firmware (HDK) are too old for expert-parallel communication across nodes.
        It times out, or reports exhausted resources while memory is free.
      zh: 驱动和固件（HDK）过旧，无法支撑跨节点的专家并行通信，表现为超时，或在显存充足时报资源耗尽。
    fix:
      en: >-
        Upgrade the HDK to 25.5.1 or later on every node. Until then, run without `--enable-expert-parallel`.
      zh: 把所有节点的 HDK 升级到 25.5.1 及以上。升级前可去掉 `--enable-expert-parallel` 运行。
    fix_type: install
    side_effects: [requires-restart, requires-driver-upgrade]
    confidence: 0.65
    sources:
      - https://github.com/pillumina/ascend-sleuth (case VLLM-ASC-12430)
      - https://github.com/pillumina/ascend-sleuth (case VLLM-ASC-9005)
      - https://github.com/pillumina/ascend-sleuth (case VLLM-ASC-10944)
    sample: 'EI0007: Failed to allocate resource. Reason: Memory resources are exhausted.'

  - id: livelock
    general: true
    breadth: broad
    primary:
      - metric: livelock_repeats >= 10
    cause:
      en: >-
        A livelock: the scheduler keeps retrying the same request, and its counters never move.
        The component that prints the line is only being called; the fault is upstream, in
        scheduling, admission or preemption.
      zh: 控制循环活锁：调度器反复重试同一个请求，而计数始终不变。打印这条日志的组件只是被调用方，问题在它上游的调度、接纳或抢占逻辑。
    mechanism:
      en: >-
        On each turn the scheduler takes the first waiting request and asks a helper to prepare
        it, which prints the line. It then tries to allocate resources, and fails because they
        are held. Nothing frees them, as the holders wait too and are not preempted. The request
        goes back to the head of the queue unchanged, so the next turn is the same. The process
        stays alive and reports no error, yet serves nothing.
      zh: 调度器每一轮都取出队首的等待请求，让某个组件为它做准备，于是打出这条日志。接着它尝试分配资源，却因资源被占而失败。占用者同样在等待且不会被抢占，所以资源永远不会释放。请求原样回到队首，下一轮完全相同。进程活着，也不报错，却无法处理任何请求。
    fix:
      en: >-
        Find out why the scheduler never admits the request: preemption may be off, or requests
        that cannot finish may hold the KV cache. Take a stack with `py-spy dump` before
        restarting, and lower the concurrency until it is fixed.
      zh: 向上游排查该请求为何始终无法被接纳：抢占是否被禁用，KV Cache 是否被无法结束的请求占住。重启前先用 `py-spy dump` 抓取调用栈，修复前先降低并发。
    fix_type: pending-investigation
    confidence: 0.7
    sources:
      - https://github.com/pillumina/ascend-sleuth (case VLLM-ASC-15087)
    sample: |
      INFO 01-05 10:00:10 [scheduler.py:80] retry req=7 need=512
      INFO 01-05 10:00:11 [scheduler.py:80] retry req=7 need=512
      INFO 01-05 10:00:12 [scheduler.py:80] retry req=7 need=512
      INFO 01-05 10:00:13 [scheduler.py:80] retry req=7 need=512
      INFO 01-05 10:00:14 [scheduler.py:80] retry req=7 need=512
      INFO 01-05 10:00:15 [scheduler.py:80] retry req=7 need=512
      INFO 01-05 10:00:16 [scheduler.py:80] retry req=7 need=512
      INFO 01-05 10:00:17 [scheduler.py:80] retry req=7 need=512
      INFO 01-05 10:00:18 [scheduler.py:80] retry req=7 need=512
      INFO 01-05 10:00:19 [scheduler.py:80] retry req=7 need=512
      INFO 01-05 10:00:20 [scheduler.py:80] retry req=7 need=512

  - id: prefill-livelock
    namespace: inference/vllm-ascend
    breadth: exact
    primary:
      - - log: 'KV pool load spec created'
        - metric: livelock_repeats >= 10
    diagnosis:
      - id: preemption_disabled
        ask:
          en: Is automatic preemption disabled on the prefill node?
          zh: Prefill 节点是否禁用了自动抢占？
        control: true
        confirm:
          - log: 'Automatic scheduler preemption is disabled'
    versions:
      vllm-ascend: '0.23.0'
    cause:
      en: >-
        A livelock in the scheduler's control loop: the prefill node may not preempt, so a request
        that needs KV blocks is never admitted. The KV pool only prints the line.
      zh: 调度控制循环活锁：Prefill 节点不允许抢占，需要 KV block 的请求永远无法被接纳。KV 池只是打印日志的一方。
    fix:
      en: >-
        Revert pull request 14233 of vllm-ascend, which disabled preemption on prefill nodes,
        or use a build without it.
      zh: 回退 vllm-ascend 中禁用 Prefill 节点抢占的 PR 14233，或改用不含该改动的构建。
    fix_type: code-patch
    confidence: 0.8
    sources:
      - https://github.com/pillumina/ascend-sleuth (case VLLM-ASC-15087)
    sample:
      answers:
        preemption_disabled: true
      log: |
        INFO 01-05 10:00:10 [pool_scheduler.py:80] KV pool load spec created req=7
        INFO 01-05 10:00:11 [pool_scheduler.py:80] KV pool load spec created req=7
        INFO 01-05 10:00:12 [pool_scheduler.py:80] KV pool load spec created req=7
        INFO 01-05 10:00:13 [pool_scheduler.py:80] KV pool load spec created req=7
        INFO 01-05 10:00:14 [pool_scheduler.py:80] KV pool load spec created req=7
        INFO 01-05 10:00:15 [pool_scheduler.py:80] KV pool load spec created req=7
        INFO 01-05 10:00:16 [pool_scheduler.py:80] KV pool load spec created req=7
        INFO 01-05 10:00:17 [pool_scheduler.py:80] KV pool load spec created req=7
        INFO 01-05 10:00:18 [pool_scheduler.py:80] KV pool load spec created req=7
        INFO 01-05 10:00:19 [pool_scheduler.py:80] KV pool load spec created req=7
        INFO 01-05 10:00:20 [pool_scheduler.py:80] KV pool load spec created req=7

  - id: pooling-on-310p
    namespace: inference/vllm-ascend
    primary:
      - '310P does not support runner_type=''pooling'''
    cause:
      en: >-
        Pooling (embedding and reranking) models are not implemented for the 310P in this vllm-ascend
        release.
      zh: 当前 vllm-ascend 版本没有为 310P 实现池化（embedding、rerank）模型。
    fix:
      en: >-
        Upgrade vllm-ascend to a release that supports them on the 310P, or serve the model
        on another chip.
      zh: 升级到在 310P 上支持池化模型的 vllm-ascend 版本，或换用其他芯片部署。
    fix_type: install
    confidence: 0.7
    sources:
      - https://github.com/pillumina/ascend-sleuth (case VLLM-ASC-9593)
    sample: 'NotImplementedError: 310P does not support runner_type=''pooling'''

  - id: audio-extras-missing
    namespace: inference/vllm-ascend
    primary:
      - 'Please install vllm\[audio\]|Error: No module named ''(librosa|soundfile)'''
    cause:
      en: The optional audio dependency librosa is not installed.
      zh: 没有安装可选的音频依赖 librosa。
    fix:
      en: Run `pip install qwen-omni-utils`, or `pip install librosa soundfile`.
      zh: 执行 `pip install qwen-omni-utils` 或 `pip install librosa soundfile`。
    fix_type: install
    confidence: 0.9
    sources:
      - https://github.com/vllm-project/vllm-ascend/blob/HEAD/docs/source/faqs.md
    sample: 'ImportError: Please install vllm[audio] for audio support'

  - id: kv-port-collision
    namespace: inference/vllm-ascend
    primary:
      - 'ZMQError: Address already in use'
    cause:
      en: >-
        Two instances, or a leftover process, use the same ZMQ port, usually the `kv_port` of
        the KV transfer.
      zh: 两个实例或残留进程使用了同一个 ZMQ 端口，通常是 KV 传输的 `kv_port`。
    fix:
      en: >-
        Give each instance its own `kv_port`, far enough apart for all its ranks, and its own
        `--data-parallel-rpc-port`.
      zh: 为每个实例配置不同的 `kv_port`（间隔要容得下它的所有 rank）和不同的 `--data-parallel-rpc-port`。
    sources:
      - https://github.com/pillumina/ascend-sleuth (case VLLM-ASC-8938)
    sample: 'zmq.error.ZMQError: Address already in use'

  - id: sleep-mode-with-expandable-segments
    namespace: inference/vllm-ascend
    primary:
      - 'Expandable segments are not compatible with memory pool'
    cause:
      en: >-
        Sleep mode's memory pool conflicts with the allocator option `expandable_segments:True`.
      zh: 休眠模式的内存池与分配器选项 `expandable_segments:True` 冲突。
    fix:
      en: >-
        Remove `expandable_segments:True` from `PYTORCH_NPU_ALLOC_CONF`, or turn sleep mode
        off.
      zh: 从 `PYTORCH_NPU_ALLOC_CONF` 中去掉 `expandable_segments:True`，或关闭休眠模式。
    fix_type: env-var
    confidence: 0.9
    sources:
      - https://github.com/vllm-project/vllm-ascend/blob/HEAD/vllm_ascend/device_allocator/camem.py
    sample: 'AssertionError: Expandable segments are not compatible with memory pool.'

  - id: quantisation-unsupported
    primary:
      - 'quantization is currently not supported in|Unknown quantization method'
      - '--quantization/-q: invalid choice'
      - 'KeyError: <PlatformEnum\.OOT'
      - - 'KeyError: ''[\w.]+\.weight'''
        - 'is_layer_skipped_ascend'
        - said: '(?i)\b(gptq|awq|\w+-fp8)\b'
      - '(?i)Error: .*(float8|fp8)\w*.{0,40}(not supported|has not been supported|unsupported)'
    cause:
      en: >-
        This quantization format is not supported here. A2 and A3 have no FP8; AWQ, GPTQ and
        others need GPU kernels or a newer vllm-ascend; and `ascend` itself needs a release
        that has it.
      zh: 当前环境不支持该量化格式：A2、A3 不支持 FP8；AWQ、GPTQ 等需要 GPU 算子或更新的 vllm-ascend；`ascend` 量化本身也需要已支持它的版本。
    fix:
      en: >-
        Use BF16 weights (without `quantization_config` in config.json), or W8A8 weights from
        msModelSlim with `--quantization ascend` on a current vllm-ascend; upgrade if it is
        old.
      zh: 改用 BF16 权重（config.json 中不带 `quantization_config`），或在较新的 vllm-ascend 上配合 `--quantization ascend` 使用 msModelSlim 的 W8A8 权重；版本过旧请先升级。
    sources:
      - https://github.com/vllm-project/vllm-ascend/blob/HEAD/docs/source/faqs.md
      - https://github.com/vllm-project/vllm-ascend/issues/1526
      - https://github.com/vllm-project/vllm-ascend/issues/902
      - https://github.com/pillumina/ascend-sleuth (case VLLM-ASC-9129)
    sample: 'ValueError: fp8 quantization is currently not supported in npu.'

  - id: quantised-weights-without-flag
    namespace: inference/vllm-ascend
    primary:
      - '(KeyError: ''|no module or parameter named '')[\w.]*(deq_scale|input_offset|quant_bias|weight_offset)'''
    cause:
      en: >-
        The checkpoint holds ModelSlim's quantisation tensors, and the model has no place for
        them. It was built unquantised, or the weights are saved in shards by rank and were read
        as whole ones.
      zh: 权重中带有 ModelSlim 的量化张量，模型里却没有对应参数：模型按非量化方式构建，或权重是按 rank 分片保存的，却被当作完整权重加载。
    fix:
      en: >-
        Start with `--quantization ascend`, and keep `quant_model_description.json` beside the
        weights. For weights saved by rank, such as W8A8SC for the 310P, add `--load-format
        sharded_state`.
      zh: 启动时加上 `--quantization ascend`，并把 `quant_model_description.json` 放在权重目录中。按 rank 保存的权重（如 310P 的 W8A8SC）还需加 `--load-format sharded_state`。
    confidence: 0.65
    sources:
      - https://github.com/vllm-project/vllm-ascend/issues/902
      - https://github.com/vllm-project/vllm-ascend/issues/119
      - https://github.com/vllm-project/vllm-ascend/issues/11368
    sample: 'KeyError: ''layers.0.mlp.down_proj.weight_offset'''

  - id: plugin-interface-drift
    namespace: inference/vllm-ascend
    breadth: broad
    primary:
      - - 'TypeError: .*(got an unexpected keyword argument|missing \d+ required (positional|keyword-only) argument|positional arguments? but \d+ (were|was) given)'
        - 'vllm_ascend/|TypeError: (Ascend|NPU)'
      - - 'AttributeError: (''(\w+Config|Request|\w+Output|\w+Metadata|ForwardContext|Ascend\w+|NPU\w+)'' object|type object ''\w+'') has no attribute'
        - '/vllm(_ascend)?/'
        - 'vllm_ascend/|''(Ascend|NPU)\w+'' object'
    unless:
      - '__deepcopy__'
      # The plugin misuses a class of its own, which says nothing about vLLM.
      - - 'AttributeError: ''Ascend\w+'' object|TypeError: (Ascend|NPU)\w+\._?[a-z]'
        - raised_in: 'vllm_ascend/'
    cause:
      en: >-
        vllm-ascend and vLLM disagree about an interface: upstream changed a signature or an
        attribute, and this plugin build has not been adapted to it. It is a version mismatch,
        or a bug of this release.
      zh: vllm-ascend 与 vLLM 对某个接口的理解不一致：上游修改了函数签名或属性，而当前插件版本还没有适配。这属于版本不匹配或该版本的缺陷。
    fix:
      en: >-
        Install the matching versions of vLLM and vllm-ascend. If they already match, upgrade
        vllm-ascend to the next release, or turn off the feature that the last frames name.
      zh: 安装版本配套的 vLLM 与 vllm-ascend。若已配套，请把 vllm-ascend 升级到下一个版本，或关闭最后几个栈帧所涉及的特性。
    fix_type: install
    confidence: 0.5
    references: [version-pairs]
    sources:
      - https://github.com/pillumina/ascend-sleuth (case VLLM-ASC-9056)
      - https://github.com/pillumina/ascend-sleuth (case VLLM-ASC-12211)
      - https://github.com/pillumina/ascend-sleuth (case VLLM-ASC-14871)
    sample: |2
        File "/env/vllm_ascend/core/example.py", line 9, in build
      TypeError: Scheduler.__init__() got an unexpected keyword argument 'new_option'

  - id: nested-model-config
    primary:
      - 'AttributeError: ''(?P<config>\w+Config)'' object has no attribute ''(?P<field>num_hidden_layers|num_attention_heads|num_key_value_heads|hidden_size|vocab_size|max_position_embeddings|num_experts)'''
    cause:
      en: >-
        The code reads `{field}` from the top level of `{config}`, but multimodal models nest it
        in a sub-config such as `text_config`. Some models name it differently.
      zh: 代码从 `{config}` 的顶层读取 `{field}`，而多模态模型把它放在 `text_config` 等子配置中，有些模型则使用别的名字。
    fix:
      en: >-
        Upgrade vllm-ascend, or whichever framework the last frame is in, to a release that
        supports the model; or read the field from `config.get_text_config()`. If it fails while
        sizing graphs, `--enforce-eager` avoids it.
      zh: 把 vllm-ascend（或最后一个栈帧所在的框架）升级到支持该模型的版本，或改从 `config.get_text_config()` 读取该字段。若是在计算图尺寸时出错，可用 `--enforce-eager` 规避。
    fix_type: install
    confidence: 0.65
    sources:
      - https://github.com/vllm-project/vllm-ascend/pull/1803
      - https://github.com/vllm-project/vllm-ascend/issues/1760
    sample: 'AttributeError: ''ExampleVLConfig'' object has no attribute ''hidden_size'''

  - id: structured-output-with-ascend-scheduler
    namespace: inference/vllm-ascend
    primary:
      - 'Invalid request status: WAITING_FOR_FSM|AttributeError: WAITING_FOR_FSM'
    cause:
      en: >-
        The plugin's own scheduler (AscendScheduler, or balance scheduling) does not handle
        the state of a structured-output (guided decoding) request.
      zh: 插件自带的调度器（AscendScheduler 或均衡调度）无法处理结构化输出（guided decoding）请求的状态。
    fix:
      en: >-
        Turn it off (`ascend_scheduler_config.enabled`, `VLLM_ASCEND_BALANCE_SCHEDULING`), or
        upgrade vllm-ascend together with the matching vLLM.
      zh: 关闭该调度器（`ascend_scheduler_config.enabled`、`VLLM_ASCEND_BALANCE_SCHEDULING`），或连同配套的 vLLM 一起升级 vllm-ascend。
    sources:
      - https://github.com/pillumina/ascend-sleuth (case VLLM-ASC-1767)
      - https://github.com/pillumina/ascend-sleuth (case VLLM-ASC-8336)
    sample: 'RuntimeError: Invalid request status: WAITING_FOR_FSM'

  - id: moe-dispatch-limits
    general: true
    namespace: inference/vllm-ascend
    breadth: broad
    primary:
      - 'call aclnnMoeDistribute(Dispatch|Combine)\w* failed'
    cause:
      en: >-
        The MC2 operator that dispatches tokens for expert parallelism refused this set-up.
        It limits the experts per card, the batch size and the group size, and needs enough
        HCCL buffer and a recent driver.
      zh: 专家并行中负责分发 token 的 MC2 算子不接受当前配置。它对每卡专家数、batch 大小和通信域规模有限制，还需要足够的 HCCL 缓冲区和较新的驱动。
    fix:
      en: >-
        Run without `--enable-expert-parallel`, or change the expert parallel size. Otherwise
        raise `HCCL_BUFFSIZE`, and upgrade vllm-ascend, CANN and the HDK. The tiling message
        names the limit.
      zh: 去掉 `--enable-expert-parallel` 运行，或调整专家并行规模。否则请调大 `HCCL_BUFFSIZE`，并升级 vllm-ascend、CANN 和 HDK。tiling 报错会指出具体限制。
    confidence: 0.5
    sources:
      - https://github.com/pillumina/ascend-sleuth (case VLLM-ASC-7635)
      - https://github.com/pillumina/ascend-sleuth (case VLLM-ASC-10944)
    sample: 'RuntimeError: NPU function error: call aclnnMoeDistributeDispatchV4 failed, error code is 561002'

  - id: flashcomm-with-vision-encoder
    namespace: inference/vllm-ascend
    primary:
      - - 'Forward context is not set'
        - 'linear_op\.py|(?i:flashcomm)|SequenceRowParallelOp'
    versions:
      vllm-ascend: '<0.23.0'
    cause:
      en: >-
        With FlashComm on, the vision encoder's layers are sent to sequence-parallel operators,
        which need a forward context that does not exist yet.
      zh: 开启 FlashComm 后，视觉编码器的层被分派给序列并行算子，而这些算子依赖的 forward context 此时还不存在。
    fix:
      en: >-
        Unset `VLLM_ASCEND_ENABLE_FLASHCOMM1` and `VLLM_ASCEND_FLASHCOMM2_PARALLEL_SIZE`, or
        upgrade vllm-ascend to 0.23.0.
      zh: 取消 `VLLM_ASCEND_ENABLE_FLASHCOMM1` 和 `VLLM_ASCEND_FLASHCOMM2_PARALLEL_SIZE`，或把 vllm-ascend 升级到 0.23.0。
    fix_type: env-var
    confidence: 0.65
    sources:
      - https://github.com/pillumina/ascend-sleuth (case VLLM-ASC-10500)
    sample: |2
        File "/env/vllm_ascend/ops/linear_op.py", line 9, in apply
      AssertionError: Forward context is not set.

  - id: cpu-binding-locale
    general: true
    namespace: inference/vllm-ascend
    breadth: broad
    primary:
      - - '(ValueError|IndexError|RuntimeError|KeyError):'
        - 'vllm_ascend/cpu_binding\.py'
    cause:
      en: >-
        CPU binding failed. One known reason is a locale other than English, under which it cannot
        parse the output of the system commands that it runs.
      zh: 绑核失败。已知的原因之一是系统语言不是英文，导致它无法解析所调用的系统命令的输出。
    fix:
      en: >-
        Run `export LC_ALL=C`, set `enable_cpu_binding` to false in `--additional-config`, or
        upgrade vllm-ascend.
      zh: 执行 `export LC_ALL=C`，或在 `--additional-config` 中把 `enable_cpu_binding` 设为 false，或升级 vllm-ascend。
    fix_type: env-var
    confidence: 0.5
    sources:
      - https://github.com/pillumina/ascend-sleuth (case VLLM-ASC-6992)
    sample: |2
        File "/env/vllm_ascend/cpu_binding.py", line 9, in parse
      ValueError: invalid literal for int() with base 10: 'x'

  - id: workers-not-shut-down
    namespace: inference/vllm-ascend
    breadth: broad
    primary:
      - - 'TBE Subprocess\[task_distribute\] raise error\[\], main process disappeared'
        - symptom: '(exit|finish|complet|end\b|shut|退出时|结束|完成)'
    cause:
      en: >-
        The work was done, but the main process exited without shutting its workers down, so
        CANN's compiler processes complain. The results are not affected.
      zh: 任务已经完成，但主进程退出前没有关闭各 worker，CANN 的编译子进程因此报错。结果不受影响。
    fix:
      en: >-
        Clean up before exiting: `del llm`, `destroy_model_parallel()`, `destroy_distributed_environment()`,
        `gc.collect()` and `torch.npu.empty_cache()`.
      zh: 退出前先做清理：`del llm`、`destroy_model_parallel()`、`destroy_distributed_environment()`、`gc.collect()` 和 `torch.npu.empty_cache()`。
    fix_type: code-patch
    severity: benign
    confidence: 0.5
    sources:
      - https://github.com/vllm-project/vllm-ascend/issues/19
    sample:
      symptom: Errors are printed after generation has finished.
      log: '[ERROR] TBE Subprocess[task_distribute] raise error[], main process disappeared!'

  - id: engine-start-timeout
    restart: may_help
    general: true
    namespace: inference/vllm-ascend
    primary:
      - 'Timed out waiting for engines? (core processes to start|to send initial message)'
    cause:
      en: >-
        The API server gave up waiting for the engine, which was still loading weights or compiling.
      zh: API 服务等待引擎超时，而引擎当时仍在加载权重或编译。
    fix:
      en: >-
        Raise the timeout with `export VLLM_ENGINE_READY_TIMEOUT_S=3600`. Across nodes, also
        check that every node's engine was started and can reach the head.
      zh: 执行 `export VLLM_ENGINE_READY_TIMEOUT_S=3600` 调大超时。多节点时还要确认每个节点的引擎都已启动并能连上主节点。
    fix_type: env-var
    confidence: 0.65
    sources:
      - https://github.com/vllm-project/vllm/issues/32116
    sample: 'TimeoutError: Timed out waiting for engine core processes to start.'

  - id: kv-transfer-not-connected
    general: true
    namespace: inference/vllm-ascend
    breadth: broad
    primary:
      - - 'Mooncake transfer failed'
        - log: 'Failed to connect to (target|segment)|Connect timeout to'
      - - 'Failed to connect to (target|segment):'
        - log: 'ascend_direct_transport'
      - 'Mooncake transfer failed, ret: -1'
      - 'Transfer slice failed with status: [15]0390[02]'
    fallback:
      - 'Mooncake transfer failed'
    cause:
      en: >-
        The prefill and decode instances cannot set up Mooncake's link between their NPUs, so
        the KV cache transfer fails. The transport's configuration or the device network is
        at fault.
      zh: Prefill 与 Decode 实例之间无法建立 Mooncake 的 NPU 链路，导致 KV cache 传输失败。问题出在传输配置或设备网络。
    fix:
      en: >-
        Use CANN 8.3.RC1 or later, and on 0.11 add `"use_ascend_direct": true` to `kv_connector_extra_config`.
        Mount `/etc/hccn.conf`, and check the device IPs with `hccn_tool`. On one A2 machine,
        set `HCCL_INTRA_ROCE_ENABLE=1`. For a timeout, raise `ASCEND_CONNECT_TIMEOUT`.
      zh: '使用 CANN 8.3.RC1 或更高版本；0.11 版本需在 `kv_connector_extra_config` 中加入 `"use_ascend_direct": true`。挂载 `/etc/hccn.conf`，并用 `hccn_tool` 检查设备 IP。A2 单机部署时设置 `HCCL_INTRA_ROCE_ENABLE=1`。若是超时，调大 `ASCEND_CONNECT_TIMEOUT`。'
    confidence: 0.55
    sources:
      - https://github.com/vllm-project/vllm-ascend/issues/4866
      - https://github.com/vllm-project/vllm-ascend/issues/5635
      - https://github.com/vllm-project/vllm-ascend/issues/7401
    sample: 'E20260105 10:00:01.100200 71 ascend_direct_transport.cpp:8] Failed to connect to target: 192.0.2.7:20001'

  - id: model-not-traceable
    namespace: inference/vllm-ascend
    breadth: broad
    primary:
      - - 'torch\._dynamo\.exc\.(Unsupported|UserError)'
        - '/vllm/compilation/'
      - 'ACL Graph does not support'
    cause:
      en: >-
        Graph mode (ACL graph, through `torch.compile`) does not support this model or feature
        in this release: its code cannot be traced.
      zh: 当前版本的图模式（经 `torch.compile` 的 ACL Graph）不支持该模型或特性：其代码无法被追踪。
    fix:
      en: >-
        Run in eager mode with `--enforce-eager`, and upgrade vllm-ascend to get graph mode
        back. Uninstall add-ons that replace operators, such as `mindie_turbo`.
      zh: 加上 `--enforce-eager` 以 eager 模式运行；如需图模式，请升级 vllm-ascend。卸载 `mindie_turbo` 等会替换算子的附加包。
    side_effects: [requires-restart, lowers-throughput]
    confidence: 0.6
    sources:
      - https://github.com/vllm-project/vllm-ascend/issues/1458
      - https://github.com/vllm-project/vllm-ascend/issues/1534
      - https://github.com/vllm-project/vllm-ascend/issues/2481
    sample: |2
        File "/env/vllm/compilation/decorators.py", line 9, in call
      torch._dynamo.exc.Unsupported: a call that cannot be traced

  - id: length-beyond-the-model
    namespace: inference/vllm-ascend
    primary:
      - 'max_model_len \(\d+\) is greater than the derived max_model_len'
    cause:
      en: >-
        `--max-model-len` is larger than the context length in the model's config (`max_position_embeddings`).
      zh: '`--max-model-len` 超过了模型配置中的上下文长度（`max_position_embeddings`）。'
    fix:
      en: >-
        Lower `--max-model-len`, or extend the context with YaRN (`rope_scaling` in `--hf-overrides`).
        `VLLM_ALLOW_LONG_MAX_MODEL_LEN=1` only skips the check.
      zh: 调小 `--max-model-len`，或用 YaRN 扩展上下文（`--hf-overrides` 中的 `rope_scaling`）。`VLLM_ALLOW_LONG_MAX_MODEL_LEN=1` 只是跳过该检查。
    confidence: 0.85
    sources:
      - https://github.com/vllm-project/vllm-ascend/issues/760
      - https://github.com/vllm-project/vllm/issues/8793
    sample: 'ValueError: User-specified max_model_len (65536) is greater than the derived max_model_len'

  - id: batch-smaller-than-context
    namespace: inference/vllm-ascend
    primary:
      - 'max_num_batched_tokens \(\d+\) is smaller than max_model_len'
    cause:
      en: >-
        Chunked prefill is off, as it is with the Ascend scheduler, so a whole prompt must fit
        in one batch, and `max_num_batched_tokens` is smaller than `max_model_len`.
      zh: 分块预填充未开启（使用 Ascend scheduler 时即如此），整个 prompt 必须放进一个 batch，而 `max_num_batched_tokens` 小于 `max_model_len`。
    fix:
      en: >-
        Raise `--max-num-batched-tokens` to at least `--max-model-len`, lower the latter, or
        enable chunked prefill.
      zh: 把 `--max-num-batched-tokens` 调到不小于 `--max-model-len`，或调小后者，或开启分块预填充。
    confidence: 0.85
    sources:
      - https://github.com/vllm-project/vllm-ascend/pull/2434
    sample: 'ValueError: max_num_batched_tokens (2048) is smaller than max_model_len (8192).'

  - id: prefix-cache-unsupported
    namespace: inference/vllm-ascend
    primary:
      - 'Prefix cache and chunked prefill are currently not supported'
    cause:
      en: >-
        This early vllm-ascend supports neither prefix caching nor chunked prefill, and one
        of them is on.
      zh: 这个早期版本的 vllm-ascend 不支持前缀缓存和分块预填充，而其中之一被开启了。
    fix:
      en: >-
        Set `enable_prefix_caching=False` and `enable_chunked_prefill=False`, or upgrade vllm-ascend.
      zh: 设置 `enable_prefix_caching=False` 和 `enable_chunked_prefill=False`，或升级 vllm-ascend。
    confidence: 0.85
    sources:
      - https://github.com/vllm-project/vllm-ascend/issues/133
      - https://github.com/vllm-project/vllm-ascend/issues/732
    sample: 'RuntimeError: Prefix cache and chunked prefill are currently not supported.'

  - id: vllm-on-first-generation-910
    namespace: inference/vllm-ascend
    breadth: exact
    primary:
      - - 'call aclnn\w+ failed|Operation setup failed'
        - framework: vllm-ascend
        - platform: 910A
    unless:
      - 'out of memory'
    cause:
      en: >-
        vllm-ascend does not support the first-generation 910 (910A, 910 Pro B): the fused operators
        that it calls do not exist for this chip.
      zh: vllm-ascend 不支持第一代 910（910A、910 Pro B）：它调用的融合算子在该芯片上不存在。
    fix:
      en: >-
        Move to supported hardware (Atlas A2 or A3), or run the model with plain `transformers`
        and torch_npu in `float16`.
      zh: 换用受支持的硬件（Atlas A2 或 A3），或直接用 `transformers` 和 torch_npu 以 `float16` 运行模型。
    fix_type: install
    confidence: 0.75
    sources:
      - https://github.com/vllm-project/vllm-ascend/issues/8
      - https://github.com/vllm-project/vllm-ascend/issues/237
      - https://github.com/vllm-project/vllm-ascend/issues/1489
    sample:
      symptom: vLLM crashes at start on a 910A.
      log: 'RuntimeError: RopeOperation setup failed!'

  - id: lora-rank-too-high
    namespace: inference/vllm-ascend
    primary:
      - 'LoRA rank \d+ is greater than max_lora_rank'
      - 'hidden in should be smaller than hidden out'
    cause:
      en: >-
        The LoRA rank is too high. It is above `--max-lora-rank`, or above the narrowest output
        slice after the tensor-parallel split, which vllm-ascend's fused kernel does not allow.
      zh: LoRA rank 过大：超过 `--max-lora-rank`，或超过张量并行切分后最窄的输出分片（vllm-ascend 的融合算子不允许）。
    fix:
      en: >-
        Set `--max-lora-rank` to the adapter's rank. If the kernel refuses it, lower the LoRA
        rank or the tensor parallel size.
      zh: 把 `--max-lora-rank` 设为适配器的 rank。若是算子拒绝，则降低 LoRA rank 或张量并行度。
    sources:
      - https://github.com/verl-project/verl/pull/7921
      - https://github.com/hiyouga/LlamaFactory/pull/3794
    sample: 'ValueError: LoRA rank 64 is greater than max_lora_rank 16.'

  - id: ray-step-timeout
    general: true
    namespace: inference/vllm-ascend
    primary:
      - 'RayChannelTimeoutError|increase RAY_CGRAPH_get_timeout'
    cause:
      en: >-
        A step took longer than the timeout of Ray's compiled graph, 10 s by default. A large
        model across nodes is that slow at first; a worker that hangs looks the same.
      zh: 某一步的耗时超过了 Ray 编译图的超时时间（默认 10 秒）。多机上的大模型起初就可能这么慢；worker 挂起时现象相同。
    fix:
      en: >-
        Run `export RAY_CGRAPH_get_timeout=180` on every node before `ray start`. If it still
        times out, read the workers' logs and try `--enforce-eager`.
      zh: 在每个节点执行 `ray start` 之前设置 `export RAY_CGRAPH_get_timeout=180`。若仍超时，请查看 worker 的日志，并尝试 `--enforce-eager`。
    fix_type: env-var
    confidence: 0.55
    sources:
      - https://support.huaweicloud.com/bestpractice-modelarts/modelarts_llm_infer_5908032.md
      - https://github.com/vllm-project/vllm-ascend/issues/1238
    sample: 'ray.exceptions.RayChannelTimeoutError: System error: Timed out waiting for object available to read.'

  - id: block-size-refused
    namespace: inference/vllm-ascend
    primary:
      - 'kernel sizes .* can divide physical block size'
    cause:
      en: >-
        The KV cache's block size is no multiple of the attention kernel's. With hybrid
        attention and Mamba models, vLLM can reset the size that vllm-ascend worked out.
      zh: KV cache 的 block size 不是 attention 算子 block 大小的整数倍。对 attention 与 Mamba 混合的模型，vLLM 可能把 vllm-ascend 算好的值重置掉。
    fix:
      en: >-
        Set `--block-size` to a multiple of 128, or upgrade vllm-ascend.
      zh: 把 `--block-size` 设为 128 的倍数，或升级 vllm-ascend。
    sources:
      - https://github.com/vllm-project/vllm-ascend/pull/7528
    sample: 'ValueError: None of the kernel sizes [128] can divide physical block size 32 evenly'

  - id: vllm-config-not-set
    namespace: inference/vllm-ascend
    primary:
      - 'Current vLLM config is not set'
    cause:
      en: >-
        Code read vLLM's global config outside a `set_current_vllm_config()` context. It may be a
        caller that was written for an older vLLM, or lazy initialisation in another thread.
      zh: 代码在 `set_current_vllm_config()` 上下文之外读取了 vLLM 的全局配置：调用方是针对旧版 vLLM 编写的，或在其他线程中做了延迟初始化。
    fix:
      en: >-
        Upgrade vllm-ascend, or the framework that calls it, to the version that matches this
        vLLM. In your own code, wrap the call in `set_current_vllm_config(...)`.
      zh: 把 vllm-ascend 或调用它的框架升级到与当前 vLLM 配套的版本。自己的代码中，请用 `set_current_vllm_config(...)` 包住该调用。
    fix_type: install
    confidence: 0.65
    sources:
      - https://github.com/verl-project/verl-recipe/pull/56
      - https://github.com/pillumina/ascend-sleuth/blob/HEAD/knowledge/_index/inference__vllm-ascend__interrupt.list (VLLM-ASC-11459)
    sample: 'AssertionError: Current vLLM config is not set.'

  - id: side-stream-left-in-capture
    namespace: inference/vllm-ascend
    primary:
      - 'stream that was not joined to the original stream|CaptureEnd.*107025'
    cause:
      en: >-
        Graph capture ended while a side stream had not joined the capturing stream. Newer
        torch_npu checks this, and older multi-stream code does not meet it.
      zh: 图捕获结束时，仍有辅助流没有汇合到捕获流。新版 torch_npu 会检查这一点，旧的多流代码不满足该要求。
    fix:
      en: >-
        Upgrade vllm-ascend, or install the torch_npu that its release pins. Until then, turn
        off multi-stream overlap or run with `--enforce-eager`.
      zh: 升级 vllm-ascend，或安装其版本指定的 torch_npu。在此之前可关闭多流重叠，或使用 `--enforce-eager`。
    fix_type: install
    confidence: 0.6
    sources:
      - https://github.com/pillumina/ascend-sleuth/blob/HEAD/knowledge/_index/inference__vllm-ascend__interrupt.list (VLLM-ASC-13792)
    sample: 'RuntimeError: NPU function error: AclmdlRICaptureEnd, error code is 107025'

  - id: experts-transposed-on-waking
    namespace: inference/vllm-ascend
    breadth: exact
    primary:
      - - 'aclnnGroupedMatmul\w* failed'
        - said: 'wake.?up|唤醒'
    unless:
      - 'out of memory|not implemented for|any binary'
    cause:
      en: >-
        Waking from sleep mode transposes the MoE expert weights, ready for a weight update. If
        none follows, they have been transposed once too often, and their shape no longer fits.
      zh: 从 sleep 模式唤醒时，MoE 专家权重会被转置以便更新权重。若随后没有更新，权重就多转置了一次，形状不再匹配。
    fix:
      en: >-
        Upgrade vllm-ascend. Until then, reload the weights after `wake_up`, or serve MoE models
        without sleep mode.
      zh: 升级 vllm-ascend。在此之前，可在 `wake_up` 之后重新加载权重，或对 MoE 模型不启用 sleep 模式。
    fix_type: install
    confidence: 0.65
    sources:
      - https://github.com/vllm-project/vllm-ascend/issues/11548
      - https://github.com/pillumina/ascend-sleuth/blob/HEAD/knowledge/_index/inference__vllm-ascend__interrupt.list (VLLM-ASC-12226)
    sample:
      log: 'RuntimeError: call aclnnGroupedMatmulV5 failed, error code is 161002'
      symptom: The first request after wake_up fails.

  - id: multimodal-placeholders-differ
    general: true
    namespace: inference/vllm-ascend
    primary:
      - 'Attempted to assign .* multimodal tokens to \d+ placeholders'
    cause:
      en: >-
        The number of image or audio embeddings differs from the placeholders in the batch.
        Either the processor and the model disagree, or the plugin's merge patch miscounts; an
        earlier asynchronous error can also surface here.
      zh: 图像或音频 embedding 的数量与批内占位符的数量不一致：可能是 processor 与模型不配套，或插件的合并补丁计数有误；更早的异步错误也可能在这里暴露。
    fix:
      en: >-
        Upgrade vllm-ascend, and use the model's own processor files and the transformers
        version that it names. If it happens only under load, lower the concurrency until then.
      zh: 升级 vllm-ascend，并使用模型自带的 processor 文件及其要求的 transformers 版本。若只在高负载下出现，可先降低并发。
    fix_type: install
    confidence: 0.5
    sources:
      - https://github.com/pillumina/ascend-sleuth/blob/HEAD/knowledge/_index/inference__vllm-ascend__interrupt.list (VLLM-ASC-7023)
    sample: 'ValueError: Attempted to assign 64 = 64 multimodal tokens to 128 placeholders'

  - id: weights-for-another-architecture
    namespace: inference/vllm-ascend
    breadth: broad
    primary:
      - 'no module or parameter named ''(?P<name>[\w.]+)'' in (?P<model>\w+)'
    cause:
      en: >-
        The checkpoint has a weight `{name}` that the model class `{model}` lacks. It was built
        as another architecture or task (as with an embedding model loaded for generation), or
        this release does not support it.
      zh: 权重中的 `{name}` 在模型类 `{model}` 中不存在：模型按另一种架构或任务构建（如把 embedding 模型当作生成模型加载），或当前版本尚不支持它。
    fix:
      en: >-
        Check `architectures` in config.json, `--hf-overrides` and `--runner` (`pooling` for
        embedding models), and merge a LoRA adapter before serving it as a model. Otherwise
        upgrade vLLM and vllm-ascend.
      zh: 检查 config.json 中的 `architectures`、`--hf-overrides` 和 `--runner`（embedding 模型用 `pooling`）；LoRA 适配器需先合并再作为模型加载。否则请升级 vLLM 和 vllm-ascend。
    confidence: 0.55
    sources:
      - https://github.com/pillumina/ascend-sleuth/blob/HEAD/knowledge/_index/inference__vllm-ascend__interrupt.list (VLLM-ASC-1991, VLLM-ASC-13446)
    sample: 'ValueError: There is no module or parameter named ''layers'' in LlamaForCausalLM'

  - id: kv-pool-refuses-keys
    general: true
    namespace: inference/vllm-ascend
    breadth: broad
    primary:
      - 'Failed to put key.*-800'
    cause:
      en: >-
        Mooncake's KV pool could not write blocks: its buffer could not be registered for RDMA,
        or the device link between the instances is not up.
      zh: Mooncake KV 池写入失败：缓冲区未能完成 RDMA 注册，或实例之间的设备链路没有建立。
    fix:
      en: >-
        Use the Mooncake, CANN and HDK versions that vllm-ascend's release pairs. Mount
        `/etc/hccn.conf`, and on one A2 machine set `HCCL_INTRA_ROCE_ENABLE=1`. The plog says
        whether registering memory or connecting failed.
      zh: 使用与 vllm-ascend 版本配套的 Mooncake、CANN 和 HDK。挂载 `/etc/hccn.conf`；A2 单机场景设置 `HCCL_INTRA_ROCE_ENABLE=1`。是注册内存失败还是建链失败，可在 plog 中查看。
    fix_type: pending-investigation
    confidence: 0.5
    sources:
      - https://github.com/pillumina/ascend-sleuth/blob/HEAD/knowledge/_index/inference__vllm-ascend__interrupt.list (VLLM-ASC-7792, VLLM-ASC-9398)
    sample: 'ERROR 01-05 10:00:00 [mooncake_backend.py:9] Failed to put key [''k''],res:[-800]'
