# Triton kernels and triton-ascend.
schema: ascend_diag.knowledge.v1
entries:
  - id: triton-overwrote-triton-ascend
    primary:
      - 'module ''triton[\w.]*'' has no attribute'
      - '(ImportError: cannot import name ''\w+'' from|ModuleNotFoundError: No module named) ''triton[.'']'
      - 'RuntimeError: 0 active drivers'
      - - '''function'' object is not subscriptable'
        - 'triton|/fla/|_kernel'
    unless:
      - 'partially initialized module'
    cause:
      en: >-
        triton-ascend is missing, damaged, or not the version that the framework or torch_npu
        expects. It shares the `triton` directory with upstream triton, so installing or removing
        either one breaks the other.
      zh: triton-ascend 缺失、已损坏，或不是框架或 torch_npu 所需的版本。它与社区版 triton 共用 `triton` 目录，安装或卸载任何一个都会破坏另一个。
    fix:
      en: >-
        Run `pip uninstall -y triton triton-ascend`, then reinstall only the triton-ascend version
        that the framework pins.
      zh: 执行 `pip uninstall -y triton triton-ascend`，然后只重装框架指定版本的 triton-ascend。
    fix_type: install
    sources:
      - https://github.com/vllm-project/vllm-ascend/issues/7790
    sample: 'AttributeError: module ''triton'' has no attribute ''language'''

  - id: triton-ascend-cannot-compile
    primary:
      - 'Cannot find option named ''Ascend'
      - 'Failed to compile \S*(npu_utils|launcher)\S*\.c'
      - 'bishengir-compile.*(not found|No such file|Unknown command line argument)'
    cause:
      en: >-
        triton-ascend could not compile a kernel. Its version does not match CANN and its BiSheng
        compiler, or it does not support this chip (it has no support for 310P).
      zh: triton-ascend 无法编译算子：它的版本与 CANN 及其毕昇编译器不配套，或不支持当前芯片（不支持 310P）。
    fix:
      en: >-
        Install the triton-ascend and CANN versions that the framework's release pairs, and
        clear `~/.triton/cache`. On 310P, uninstall triton and triton-ascend and use the 310P
        image.
      zh: 安装框架版本配套的 triton-ascend 与 CANN，并清空 `~/.triton/cache`。310P 上请卸载 triton 和 triton-ascend，并使用 310P 专用镜像。
    fix_type: install
    confidence: 0.55
    sources:
      - https://github.com/vllm-project/vllm-ascend/issues/7421
      - https://github.com/Ascend/triton-ascend/issues/10
      - https://github.com/sgl-project/sglang/issues/16360
      - https://github.com/vllm-project/vllm-ascend/issues/3219
    sample: 'ERROR: bishengir-compile: for the --target option: Cannot find option named ''Ascend310P3''!'

  - id: triton-kernel-not-lowered
    general: true
    breadth: broad
    primary:
      - 'MLIRCompilationError|ConvertLinalgRToBinary|bishengir-compile.*non-zero exit'
      - 'Failed to (compile BiSheng[LH]IR|run BiSheng\w*IR pipeline)'
    cause:
      en: >-
        The BiSheng compiler refused a Triton kernel. The kernel uses something that this version
        of triton-ascend cannot lower, and what it can lower changes with each release.
      zh: 毕昇编译器无法编译某个 Triton 算子：该算子用到了当前版本 triton-ascend 不支持的写法，而各版本支持的写法并不相同。
    fix:
      en: >-
        If the kernel is a framework's, install the triton-ascend and CANN versions that its
        release was tested with, and clear `~/.triton/cache`. If it is yours, start from the
        compiler's first `error:` line; splitting `tl.dot` and vector work into two kernels can help.
      zh: 若算子来自框架，请安装该框架版本验证过的 triton-ascend 与 CANN，并清空 `~/.triton/cache`。若是自己写的算子，请从编译器的第一条 `error:` 查起；可尝试把 `tl.dot` 与向量计算拆成两个算子。
    fix_type: pending-investigation
    confidence: 0.55
    sources:
      - https://github.com/linkedin/Liger-Kernel/pull/1392
      - https://github.com/linkedin/Liger-Kernel/issues/1481
    sample: 'triton.compiler.errors.MLIRCompilationError: lowering failed'

  - id: kernel-grid-too-large
    primary:
      - 'coreDim=\d+ can''t be greater than|grid should be less than 65536'
    cause:
      en: >-
        A Triton kernel was launched with a grid of more than 65535 blocks, the limit of
        `coreDim` on the NPU. The grid grows with the tokens in a batch.
      zh: Triton kernel 的 grid 超过 65535 个 block，即 NPU 上 `coreDim` 的上限。grid 随批内 token 数增长。
    fix:
      en: >-
        Run `export TRITON_ALL_BLOCKS_PARALLEL=1`, lower the tokens per batch
        (`--chunked-prefill-size`, `--max-num-batched-tokens`), or upgrade the framework. In
        your own kernel, raise the block size or loop inside it.
      zh: 执行 `export TRITON_ALL_BLOCKS_PARALLEL=1`，降低每批 token 数（`--chunked-prefill-size`、`--max-num-batched-tokens`），或升级框架。自己编写的 kernel 可增大 block size，或在 kernel 内循环。
    sources:
      - https://github.com/sgl-project/sglang/issues/10554
      - https://gitcode.com/Ascend/triton-ascend/blob/main/docs/en/migration_guide/migrate_from_gpu.md
      - https://github.com/vllm-project/vllm-ascend/pull/6301
    sample: 'EE1001: The argument is invalid.Reason: coreDim=70000 can''t be greater than UINT16_MAX.'

  - id: kernel-grid-empty
    primary:
      - 'value 0 for parameter coreDim is invalid|coreDim must not equal 0'
    cause:
      en: >-
        A kernel was launched with a grid of size 0, usually for an empty tensor. CUDA tolerates
        that, and CANN does not.
      zh: 算子以大小为 0 的 grid 启动，通常是因为输入为空张量。CUDA 允许这样做，CANN 不允许。
    fix:
      en: >-
        Skip the launch when the tensor is empty, or upgrade the library that owns the kernel.
        `ASCEND_LAUNCH_BLOCKING=1` shows the call.
      zh: 张量为空时跳过该算子，或升级提供该算子的库。设置 `ASCEND_LAUNCH_BLOCKING=1` 可以定位调用处。
    fix_type: code-patch
    confidence: 0.75
    sources:
      - https://github.com/flagos-ai/FlagGems/issues/5298
      - https://github.com/flagos-ai/FlagGems/pull/5410
    sample: 'Invalid_Argument(EE1003): KernelLaunch failed because value 0 for parameter coreDim is invalid.'

  - id: kernel-exceeds-on-chip-buffer
    breadth: exact
    primary:
      - '(?i)\bub overflow'
    cause:
      en: >-
        A Triton kernel's tiles do not fit in the core's unified buffer (UB). Block sizes that
        suit a GPU are often too large.
      zh: Triton kernel 的分块超出了核上的 Unified Buffer（UB）。适合 GPU 的 block size 往往过大。
    fix:
      en: >-
        Lower the kernel's `BLOCK_SIZE`, or loop over smaller tiles inside it. If the kernel is
        a framework's, upgrade that together with triton-ascend.
      zh: 调小 kernel 的 `BLOCK_SIZE`，或在 kernel 内按更小的分块循环。若是框架自带的 kernel，请连同 triton-ascend 一起升级。
    fix_type: code-patch
    sources:
      - https://gitcode.com/Ascend/triton-ascend/blob/main/docs/en/programming_guide/index.md
    sample: 'error: ub overflow, requires 2097152 bits while 1572864 bits available!'

  - id: triton-option-unknown
    primary:
      - 'Keyword argument (?P<option>\w+) was specified but unrecognised'
    cause:
      en: >-
        A kernel is launched with `{option}`, which the installed triton-ascend does not know. The
        kernel was written for another version, or for CUDA.
      zh: 启动 kernel 时传入了 `{option}`，而已安装的 triton-ascend 不认识它。该 kernel 是为其他版本或 CUDA 编写的。
    fix:
      en: >-
        Install the triton-ascend version that the framework pins, with no plain `triton` over it,
        or remove the option.
      zh: 安装框架指定版本的 triton-ascend，且不要被普通的 `triton` 覆盖；或者去掉该选项。
    fix_type: install
    confidence: 0.7
    sources:
      - triton-ascend 3.2.0 (runtime/jit.py)
      - https://github.com/triton-lang/triton-ascend/issues/294
    sample: 'KeyError: ''Keyword argument multibuffer was specified but unrecognised'''

  - id: triton-given-host-tensor
    primary:
      - 'Pointer argument.*cannot be accessed from Triton'
    unless:
      - '/liger_kernel/'
    cause:
      en: A Triton kernel was given a tensor that is on the CPU. Even pinned memory is refused.
      zh: Triton kernel 收到了位于 CPU 上的张量，即使是锁页内存也会被拒绝。
    fix:
      en: >-
        Move every argument to the NPU before the launch, and turn off CPU offloading for that
        layer.
      zh: 启动 kernel 前把所有参数搬到 NPU 上，并对该层关闭 CPU offload。
    fix_type: code-patch
    confidence: 0.7
    sources:
      - https://github.com/triton-lang/triton-ascend/issues/783
      - https://github.com/AnswerDotAI/ModernBERT/issues/152
    sample: 'ValueError: Pointer argument (at 0) cannot be accessed from Triton (cpu tensor?)'
