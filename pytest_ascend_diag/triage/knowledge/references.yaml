# Background, collection steps and procedures. None of them takes part in choosing a hit.
schema: ascend_diag.knowledge.v1
references:
  - id: version-pairs
    type: software-fact
    categories: [interrupt]
    summary:
      en: >-
        torch and torch_npu must share their first three numbers, vllm-ascend pairs with the
        vLLM of its own number, and each is released for one CANN. Upgrade them as a set.
      zh: torch 与 torch_npu 的前三位版本号必须一致，vllm-ascend 与同号的 vLLM 配套，且各自对应一个 CANN 版本。升级时请整套升级。
    sources:
      - https://github.com/vllm-project/vllm-ascend/blob/HEAD/docs/source/faqs.md
      - https://github.com/modelscope/ms-swift/blob/HEAD/docs/source_en/BestPractices/NPU-support.md

  - id: asynchronous-errors
    type: software-fact
    categories: [interrupt]
    summary:
      en: >-
        Operators run asynchronously, so the Python stack of a device error may be unrelated
        to it. `ASCEND_LAUNCH_BLOCKING=1` gives the true stack; it is slow, and cannot be used
        with graph capture.
      zh: 算子是异步执行的，设备报错时的 Python 调用栈可能与之无关。`ASCEND_LAUNCH_BLOCKING=1` 可得到真实调用栈，但会变慢，且不能与图捕获同时使用。
    sources:
      - https://github.com/Ascend/pytorch/tree/HEAD/docs/zh/user_guide/troubleshooting/troubleshooting_cases

  - id: first-rank
    type: software-fact
    categories: [interrupt]
    summary:
      en: >-
        A rank that timed out was waiting for another. The root is the rank with the earliest
        error that is no timeout, or else one that did not time out. This needs every rank's
        log, and synchronised clocks.
      zh: 超时的 rank 是在等别人。根因在最早报出非超时错误的 rank 上，否则就在没有超时的 rank 上。判断需要所有 rank 的日志和同步的时钟。
    sources:
      - https://github.com/hicann/hccl/tree/HEAD/docs/zh/user_guide/fault_diagnosis

  - id: memory-account
    type: software-fact
    categories: [interrupt]
    summary:
      en: >-
        In an out-of-memory message, reserved well above allocated means fragmentation, and
        reserved plus free well below the capacity means that something else holds memory. Its
        closing hint about fragmentation is always printed.
      zh: 显存不足的报错中，reserved 远大于 allocated 说明存在碎片；reserved 与 free 之和远小于总容量说明显存被其他方占用。结尾关于碎片的提示总会打印，不能作为依据。
    sources:
      - https://github.com/vllm-project/vllm-ascend/blob/HEAD/docs/source/faqs.md

  - id: collect-plog
    type: tool
    categories: [interrupt]
    summary:
      en: >-
        Copy `~/ascend/log/` from every node, and the whole console log of every rank. For more
        detail, rerun with `ASCEND_GLOBAL_LOG_LEVEL=1`, which slows the job; unset it afterwards.
      zh: 从每个节点复制 `~/ascend/log/`，并保留每个 rank 的完整控制台日志。需要更多细节时可设置 `ASCEND_GLOBAL_LOG_LEVEL=1` 重跑，这会拖慢作业，用完请取消。
    sources:
      - https://github.com/verl-project/verl/blob/HEAD/docs/ascend_tutorial/faq/faq.rst
      - https://github.com/modelscope/ms-swift/blob/HEAD/docs/source_en/BestPractices/NPU-support.md

  - id: collect-stacks
    when:
      - symptom: 'hang|hung|stuck|stall|froz|freez|vanish|kill|silent|respon|卡[住死在]|消失|响应'
      - '(?i)time[sd]? ?out|closed by peer|Killed|SIGKILL|died|exitcode'
    type: tool
    categories: [interrupt]
    summary:
      en: >-
        For a hang, take the stack of every process before ending it, with `py-spy dump --pid
        PID` or `pystack remote PID`. For a process that vanished, read `dmesg -T`.
      zh: 卡住时，先用 `py-spy dump --pid PID` 或 `pystack remote PID` 抓取每个进程的调用栈再结束它。进程无故消失时请查看 `dmesg -T`。
    sources:
      - https://github.com/modelscope/ms-swift/blob/HEAD/docs/source_en/BestPractices/NPU-support.md

  - id: collect-dump
    unless:
      - framework: inference
      - framework: verl
    type: tool
    categories: [precision]
    summary:
      en: >-
        In your own training script, which is the low-risk place: create `PrecisionDebugger(config_path="config.json")`
        from `msprobe.pytorch`, and call `start(model)`, `stop()` and `step()` around each step.
        Use the task `statistics` at the level `mix`, on this job and on a good run.
      zh: 在自己的训练脚本中接入（风险低）：用 `msprobe.pytorch` 创建 `PrecisionDebugger(config_path="config.json")`，在每一步前后调用 `start(model)`、`stop()` 和 `step()`。任务选 `statistics`，级别选 `mix`，对问题作业和正常作业各采集一次。
    sources:
      - https://github.com/Ascend/msprobe/blob/HEAD/docs/zh/best_practices/train_debug_guide.md

  - id: collect-dump-in-framework
    when:
      - framework: inference
      - framework: verl
    type: tool
    categories: [precision]
    summary:
      en: >-
        In vLLM or verl the calls go into the framework's own runner. That changes the system
        under test: keep the edit temporary, and undo it with `git checkout -- FILE` or by reinstalling.
      zh: 在 vLLM 或 verl 中需要改框架自己的 runner，这属于改动被测系统：只能临时修改，事后用 `git checkout -- FILE` 或重新安装来回滚。
    sources:
      - https://github.com/Ascend/msprobe/blob/HEAD/docs/zh/best_practices/train_debug_guide.md

  - id: collect-profile
    unless:
      - framework: inference
    type: tool
    categories: [performance]
    summary:
      en: >-
        In your own script, wrap a few steps after the warm-up in `torch_npu.profiler.profile`
        at `ProfilerLevel.Level1`, and keep `ASCEND_PROFILER_OUTPUT`. If you must edit a framework's
        source for it, undo that afterwards with `git checkout -- FILE`.
      zh: 在自己的脚本中，用 `torch_npu.profiler.profile`（`ProfilerLevel.Level1`）包住预热之后的几步，并保留 `ASCEND_PROFILER_OUTPUT`。若必须修改框架源码，事后请用 `git checkout -- FILE` 回滚。
    sources:
      - https://swift.readthedocs.io/en/v4.4/_sources/Megatron-SWIFT/Ascend.md.txt

  - id: collect-profile-of-server
    type: tool
    categories: [performance]
    when:
      - framework: inference
    summary:
      en: >-
        Start the server with its profiler switched on, send a few requests between `POST /start_profile`
        and `POST /stop_profile`, and keep `ASCEND_PROFILER_OUTPUT`.
      zh: 启动服务时打开其 profiler，在 `POST /start_profile` 与 `POST /stop_profile` 之间发送几个请求，并保留 `ASCEND_PROFILER_OUTPUT`。
    sources:
      - https://github.com/vllm-project/vllm-ascend/blob/HEAD/docs/source/developer_guide/performance_and_debug/service_profiling_guide.md

  - id: tools-disturb
    type: command-side-effect
    categories: [precision, performance]
    summary:
      en: >-
        Collecting synchronises and slows the job, and may make the problem vanish: check that
        it still shows. Options differ between versions, so follow the tools that you have installed.
      zh: 采集会引入同步并拖慢作业，可能让问题消失：请先确认问题仍能复现。各版本的选项有差异，以实际安装的工具为准。
    sources:
      - https://github.com/Ascend/msprobe/blob/HEAD/docs/zh/best_practices/train_debug_guide.md

  - id: device-error-procedure
    type: methodology
    categories: [interrupt]
    summary:
      en: Find the operator behind an error on the device.
      zh: 定位设备侧报错背后的算子。
    when:
      - '\bE[ZE3]\d{4}\b|(code is|code:|ErrCode=|result =|ret =|errno:)[ :]*[1-5]\d{5}|Inner error is reported'
    premise: errors
    flow:
      - action:
          en: See whether the error was raised asynchronously.
          zh: 判断该错误是否为异步上报。
        needs: errors
        check:
          - 'Inner error is reported|[sS]ynchronize'
        then:
          en: >-
            The stack may be unrelated. Rerun with `ASCEND_LAUNCH_BLOCKING=1`, without graph
            mode.
          zh: 调用栈可能与错误无关。请关闭图模式，设置 `ASCEND_LAUNCH_BLOCKING=1` 后重跑。
      - action:
          en: See whether the error names an operator.
          zh: 查看报错是否指出了算子。
        needs: errors
        check:
          - 'kernel_?[nN]ame=|call aclnn\w+ failed|operator name is'
        then:
          en: >-
            Compare its inputs' shapes and dtypes with that operator's limits in this CANN release.
          zh: 对照当前 CANN 版本中该算子的约束，检查其输入的形状和数据类型。
      - action:
          en: Look in the plog for an error of the driver.
          zh: 在 plog 中查找驱动的报错。
        needs: plog
        check:
          - log: '\[ERROR\] ?(DRV|HDC)\('
        then:
          en: Check the card's health and the driver's version before the operator.
          zh: 先检查该卡的健康状态和驱动版本，再查算子。
      - action:
          en: Run the same input on another card. If only one card fails, suspect the hardware.
          zh: 用相同输入换一张卡运行。若只有一张卡失败，则怀疑硬件。
    sources:
      - https://github.com/Ascend/pytorch/tree/HEAD/docs/zh/user_guide/troubleshooting/troubleshooting_cases

  - id: waiting-ranks-procedure
    type: methodology
    categories: [interrupt]
    summary:
      en: Find the rank that the others wait for, in a hang or timeout across ranks.
      zh: 多卡卡住或超时时，找出被其他 rank 等待的那一个。
    when:
      - '(?i)time[sd]? ?out|closed by peer'
      - symptom: 'hang|stuck|froz|卡住|卡死'
    premise: ranks
    flow:
      - action:
          en: See whether HCCL names a culprit.
          zh: 查看 HCCL 是否指出了异常位置。
        needs: plog
        check:
          - log: 'Cluster Exception Location'
        then:
          en: Go to that node and device first.
          zh: 优先排查该节点和设备。
      - action:
          en: See whether the errors name the rank that they wait for.
          zh: 查看报错是否指出了所等待的 rank。
        needs: errors
        check:
          - '(?i)remote ?rank'
        then:
          en: Follow that chain to its end, and read that rank's log.
          zh: 沿等待链追到末端，查看该 rank 的日志。
      - action:
          en: Compare the stacks of all ranks; the one that differs is the cause.
          zh: 比对所有 rank 的调用栈，与众不同的那个就是根因所在。
    sources:
      - https://github.com/hicann/hccl/tree/HEAD/docs/zh/user_guide/fault_diagnosis

  - id: exception-procedure
    type: methodology
    categories: [interrupt]
    summary:
      en: Narrow down an exception or a stop in Python code.
      zh: 缩小 Python 代码中异常或中断的范围。
    flow:
      - action:
          en: See whether the versions of torch and torch_npu differ.
          zh: 检查 torch 与 torch_npu 是否不配套。
        needs: versions
        unless: '/(paddle|mindspore)\w*/'
        check:
          - metric: unpaired_torch > 0
        then:
          en: Install a matching pair before anything else.
          zh: 先安装配套的版本，再做其他排查。
      - action:
          en: See whether the stack runs through vllm-ascend, torch_npu or MindSpeed.
          zh: 查看调用栈是否经过昇腾适配层。
        needs: traceback
        check:
          - - 'Error'
            - '/(vllm_ascend|torch_npu|mindspeed\w*)/'
        then:
          en: Turn off the feature that those lines of the stack belong to, and look for a fix in its next release.
          zh: 关闭这些栈帧所涉及的特性，并查看其后续版本是否已修复。
      - action:
          en: Go back to the last set-up that worked, and change one thing at a time.
          zh: 回到最近一次正常的配置，每次只改动一项。
    sources:
      - https://github.com/vllm-project/vllm/blob/HEAD/docs/usage/troubleshooting.md

  - id: wrong-numbers-procedure
    type: methodology
    categories: [precision]
    summary:
      en: Narrow down NaN, a loss that differs, or wrong output.
      zh: 缩小 NaN、Loss 不一致或输出错误的范围。
    flow:
      - action:
          en: See whether the very first step is not finite.
          zh: 查看是否第一步就出现非有限值。
        needs: steps
        unless: {framework: inference}
        check:
          - metric: finite_steps_before == 0
        then:
          en: Suspect the weights, the data or a ported operator, not the optimiser.
          zh: 应怀疑权重、数据或迁移过的算子，而不是优化器。
      - action:
          en: Look for spikes in the gradient norm.
          zh: 查看 GradNorm 是否有尖刺。
        needs: steps
        unless: {framework: inference}
        check:
          - metric: grad_norm_spikes > 0
        then:
          en: Replay the steps before the first spike, with the same data, on other nodes.
          zh: 换一批节点，用相同数据重放第一个尖刺之前的几步。
      - action:
          en: >-
            Turn off graph mode, quantisation and fused operators one at a time, with fixed
            seeds.
          zh: 固定随机种子，逐项关闭图模式、量化和融合算子。
      - action:
          en: 'Compare an msprobe dump with a good run''s: `ascend-diag RUN --golden GOOD_RUN`.'
          zh: 把 msprobe dump 与标杆比对：`ascend-diag RUN --golden GOOD_RUN`。
        needs: dump
    sources:
      - https://github.com/Ascend/msprobe/blob/HEAD/docs/zh/best_practices/train_debug_guide.md

  - id: slow-job-procedure
    type: methodology
    categories: [performance]
    summary:
      en: Tell a slow host from slow communication and slow kernels.
      zh: 区分是主机下发慢、通信慢还是算子慢。
    flow:
      - action:
          en: See whether the NPU idles for over a fifth of a step.
          zh: 查看 NPU 空闲时间是否超过单步的五分之一。
        needs: profile
        check:
          - metric: idle_share > 0.2
        then:
          en: 'The host is the limit: look at data loading, synchronising calls and core binding.'
          zh: 瓶颈在主机侧：请检查数据加载、同步调用和绑核。
      - action:
          en: See whether communication that is not overlapped takes over 30% of a step.
          zh: 查看未被掩盖的通信是否超过单步的 30%。
        needs: profile
        check:
          - metric: communication_share > 0.3
        then:
          en: 'Compare the ranks: the slow one is the one that waits least.'
          zh: 比较各 rank：等待时间最短的就是慢卡。
      - action:
          en: See whether the step time jitters.
          zh: 查看单步耗时是否抖动。
        needs: steps
        unless: {framework: inference}
        check:
          - metric: step_time_jitter > 1.3
        then:
          en: Look for periodic work on the host, such as garbage collection and saving.
          zh: 排查主机侧的周期性任务，如垃圾回收和保存。
      - action:
          en: Break the step down by layer with `ascend-diag PROFILE`.
          zh: 用 `ascend-diag PROFILE` 按层拆解单步耗时。
        needs: profile
    sources:
      - https://github.com/Ascend/pytorch/tree/HEAD/docs/zh/api/environment_variable
