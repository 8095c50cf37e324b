# MindSpore.
schema: ascend_diag.knowledge.v1
entries:
  - id: mindspore-card-occupied
    restart: may_help
    primary:
      - 'Malloc device memory failed, free memory size is less than'
    fallback:
      - 'Ascend kernel runtime initialization failed'
    cause:
      en: >-
        MindSpore reserves most of a card's memory when it starts, and another process already
        occupies this card.
      zh: MindSpore 启动时会预占整卡的大部分内存，而该卡已被其他进程占用。
    fix:
      en: >-
        Find a free card with `npu-smi info` and choose it with `export DEVICE_ID=N`, or end the
        process that holds this one if it is yours.
      zh: 用 `npu-smi info` 找到空闲的卡，并通过 `export DEVICE_ID=N` 选用；若占卡的进程是自己的，也可结束它。
    fix_type: env-var
    sources:
      - https://blog.csdn.net/beauty0220/article/details/129155215
      - https://github.com/mindspore-lab/mindyolo/issues/236
    sample: 'RuntimeError: Malloc device memory failed, free memory size is less than half of total memory size.'

  - id: mindspore-finds-no-ascend
    primary:
      - 'Unsupported device target Ascend'
    cause:
      en: >-
        MindSpore could not load its Ascend backend: CANN's environment is not set in this
        shell, or the CANN version does not match this MindSpore.
      zh: MindSpore 未能加载 Ascend 后端：当前 shell 没有设置 CANN 环境变量，或 CANN 与 MindSpore 的版本不配套。
    fix:
      en: >-
        Source the toolkit's `set_env.sh`, and install the CANN version that this MindSpore
        release names. The text under "Device load error message" names the library that failed.
      zh: 执行 toolkit 的 `set_env.sh`，并安装与该 MindSpore 版本配套的 CANN。报错中 “Device load error message” 一段会指出加载失败的库。
    fix_type: install
    confidence: 0.65
    sources:
      - https://www.hiascend.com/forum/thread-0216133685096022081-1-1.html
      - https://mindspore.cn/docs/en/master/faq/installation.html
    sample: 'RuntimeError: Unsupported device target Ascend. This process only supports one of the [''CPU''].'

  - id: mindspore-data-too-slow
    primary:
      - - 'RuntimeError|model stream execute failed'
        - log: 'GetNext error may be caused by slow data processing'
    cause:
      en: >-
        In data sink mode the device waited too long for a batch (`GetNext`): the data pipeline
        is too slow, or has failed.
      zh: 数据下沉模式下，设备等待数据（`GetNext`）超时：数据处理太慢，或已经出错。
    fix:
      en: >-
        Iterate over the dataset alone to see its speed and errors. Set
        `dataset_sink_mode=False`, or lower the batch size.
      zh: 单独遍历数据集，查看其速度和报错。设置 `dataset_sink_mode=False`，或减小 batch size。
    confidence: 0.6
    sources:
      - https://github.com/mindspore-lab/mindocr/issues/586
    sample: |
      [WARNING] GetNext error may be caused by slow data processing (bigger than 20s / batch)
      RuntimeError: Run task for graph failed.

  - id: mindspore-built-for-another-backend
    primary:
      - 'package type (?P<package>mindspore[\w-]*) support ''device_target'' type .* but got Ascend'
    cause:
      en: The installed package, `{package}`, was built without the Ascend backend.
      zh: 已安装的 `{package}` 不含 Ascend 后端。
    fix:
      en: Uninstall it, and install the MindSpore build for Ascend that matches this CANN.
      zh: 卸载它，改装与当前 CANN 配套的昇腾版 MindSpore。
    fix_type: install
    confidence: 0.85
    sources:
      - https://mindspore.cn/docs/zh-CN/master/model_train/debug/error_analysis/mindrt_debug.html
    sample: 'ValueError: For ''set_context'', package type mindspore-cpu support ''device_target'' type cpu, but got Ascend.'

  - id: mindspore-branches-differ
    primary:
      - 'Cannot join the return values of different branches|(Type|Shape) Join Failed'
    cause:
      en: >-
        In graph mode, the branches of an `if` or a loop return values of different dtypes or
        shapes.
      zh: 图模式下，`if` 或循环的各个分支返回了数据类型或形状不同的值。
    fix:
      en: Make every branch return the same dtype and shape, or run in PyNative mode.
      zh: 让各分支返回相同的数据类型和形状，或改用 PyNative 模式运行。
    fix_type: code-patch
    confidence: 0.85
    sources:
      - https://github.com/mindspore-ai/docs/blob/HEAD/tutorials/source_en/debug/error_analysis/mindrt_debug.md
    sample: 'TypeError: Cannot join the return values of different branches, perhaps you need to make them equal.'

  - id: mindspore-graph-too-deep
    primary:
      - 'Exceed function call depth limit'
    cause:
      en: >-
        Graph compilation went beyond the limit on call depth: a long loop is unrolled, or a
        recursion does not end.
      zh: 图编译超过了函数调用深度上限：展开了过长的循环，或者递归没有终止。
    fix:
      en: >-
        Shorten the loop or recursion, or raise the limit with `mindspore.set_recursion_limit`
        (`max_call_depth` in older versions).
      zh: 缩短循环或递归，或用 `mindspore.set_recursion_limit`（旧版本为 `max_call_depth`）调高上限。
    fix_type: code-patch
    confidence: 0.85
    sources:
      - https://github.com/mindspore-ai/docs/blob/HEAD/tutorials/source_en/debug/error_analysis/mindrt_debug.md
    sample: 'RuntimeError: Exceed function call depth limit 1000'

  - id: mindspore-argument-refused
    general: true
    breadth: broad
    primary:
      - '(?:Type|Value|Runtime)Error: (?P<rule>For (?:primitive ?\[\w+\]|''[\w.]+''),? .*\b(?:must|should|can not|cannot|only support)\b.*)'
      - 'Error: (?P<rule>Data type conversion of ''Parameter'' is not supported.*|The function construct needs? \d+ positional argument.*)'
    cause:
      en: >-
        A MindSpore operator or cell was called with a shape, dtype or value that it does not
        take: `{rule}`
      zh: 调用 MindSpore 算子或 Cell 时传入了它不接受的形状、数据类型或取值：`{rule}`
    fix:
      en: >-
        Cast or reshape the argument as the message says. If the code is a model suite's, install
        the MindSpore version that it requires.
      zh: 按报错提示转换该参数的类型或形状。若代码来自模型套件，请安装它要求的 MindSpore 版本。
    fix_type: code-patch
    confidence: 0.55
    sources:
      - https://github.com/mindspore-ai/docs/blob/HEAD/tutorials/source_en/debug/error_analysis/mindrt_debug.md
    sample: 'TypeError: For primitive[Conv2D], the input type must be same.'

  - id: mindspore-version-differs
    primary:
      - '(ImportError: cannot import name ''\w+'' from|AttributeError: module) ''(?P<package>mindspore|mindformers|mindnlp|mindone)[.'']'
      - 'ModuleNotFoundError: No module named ''(?P<package>mindspore|mindformers|mindnlp|mindone)\.\w'
    cause:
      en: >-
        The installed `{package}` lacks a name that the code uses: its version does not match the
        model suite or the script.
      zh: 已安装的 `{package}` 中没有代码用到的名字：它的版本与模型套件或脚本不匹配。
    fix:
      en: >-
        Install the versions of MindSpore, the suite and CANN that were released together, as the
        suite's README lists them.
      zh: 按套件 README 中的配套表，安装相互配套的 MindSpore、套件和 CANN 版本。
    fix_type: install
    confidence: 0.65
    sources:
      - https://github.com/mindspore-lab/mindocr/blob/HEAD/docs/en/tutorials/frequently_asked_questions.md (matching versions)
    sample: 'ModuleNotFoundError: No module named ''mindspore.nn.moved'''
