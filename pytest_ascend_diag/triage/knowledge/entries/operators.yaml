# Operators that are missing or crash.
schema: ascend_diag.knowledge.v1
entries:
  - id: kernel-binaries-missing
    primary:
      - 'Cannot find bin(ary)? (of|for) op|does not ha(s|ve) any binary'
      - 'Parse dynamic kernel config fail|ADD_TO_LAUNCHER_LIST_AICORE failed'
      - '(code is|code:|ErrCode=|result =|ret =|errno:|failed :)[ :]*(561003|561112)'
      - - '(code is|code:|ErrCode=|result =|ret =|errno:|failed :)[ :]*561(103|000)'
        - 'aclnn(Inplace)?(Cast|Zero|One|Fill|Copy|Add|Mul|Arange|Normal|Uniform)(Scalar|s)?\b'
      - '\bEZ1009\b|check if the opp_kernel package is installed'
    fallback:
      - '(code is|code:|ErrCode=|result =|ret =|errno:|failed :)[ :]*561(103|000)'
    cause:
      en: >-
        CANN has no binary for this operator. The kernels (ops) package is not installed, or
        does not match the chip (as with an A2 image on an A3) or the toolkit's version; less
        often, the dtype has no binary.
      zh: CANN 找不到该算子的二进制：未安装 kernels（ops）包，或它与芯片（如在 A3 上使用 A2 镜像）、toolkit 版本不匹配；少数情况是该数据类型没有二进制。
    fix:
      en: >-
        Install the kernels (ops) package for this chip and exactly this CANN version, such
        as `Ascend-cann-kernels-910b`, or use the image for the chip (`-a3`, `-310p`). Then
        source `set_env.sh` again.
      zh: 安装与芯片和 CANN 版本完全对应的 kernels（ops）包，如 `Ascend-cann-kernels-910b`，或改用对应芯片的镜像（`-a3`、`-310p`），然后重新执行 `set_env.sh`。
    fix_type: install
    plan_b:
      en: >-
        If the package is right, the operator lacks this dtype on this chip: try float16 in
        place of bfloat16, or upgrade CANN and torch_npu.
      zh: 若算子包无误，则是该芯片上此算子不支持当前数据类型：可把 bfloat16 改为 float16，或升级 CANN 和 torch_npu。
    sources:
      - https://github.com/Ascend/pytorch/tree/HEAD/docs/zh/user_guide/troubleshooting/troubleshooting_cases (operator_called_error.md)
      - https://github.com/vllm-project/vllm-ascend/issues/4859
      - https://github.com/vllm-project/vllm-ascend/issues/3046
      - https://github.com/hiyouga/LlamaFactory/issues/3779
    sample: 'EZ9999: Cannot find binary for op Add.'

  - id: operator-unsupported
    primary:
      - '\b(EZ300[23]|ERR01007)\b'
      - 'Could not run ''[\w:.]+'' with arguments from the ''(npu|NPU|PrivateUse1|\w+NPU)'' backend'
      - '\b(EZ0501|EZ9010)\b'
      - 'Can ?not (select a valid|find any available) kernel info'
    cause:
      en: >-
        The operator is not supported on the NPU: there is no implementation for it, or for
        this dtype or format, in the installed CANN.
      zh: NPU 不支持该算子：已安装的 CANN 中没有它的实现，或没有对应数据类型、格式的实现。
    fix:
      en: >-
        Check that the kernels (ops) package is installed, and upgrade CANN and torch_npu. Otherwise
        cast the inputs to a supported dtype, replace the operator, or run it on the CPU.
      zh: 确认已安装 kernels（ops）包，并升级 CANN 和 torch_npu。否则请把输入转换为受支持的类型、替换该算子，或放到 CPU 上执行。
    fix_type: code-patch
    confidence: 0.65
    sources:
      - https://github.com/hicann/runtime/blob/HEAD/src/dfx/error_manager/error_code.json
      - https://github.com/Ascend/pytorch/tree/HEAD/docs/zh/user_guide/troubleshooting/troubleshooting_cases (unsupported_op_called.md)
      - https://www.hiascend.com/document/detail/en/CANNCommunityEdition/900/maintenref/troubleshooting/atlaserrorcode_15_0298.html
    sample: 'EZ3003: No supported Ops kernel and engine are found for [Example1], optype [Example].'

  - id: conv3d-does-not-compile
    breadth: exact
    primary:
      - '(?i)Conv3D.*(500002|illegal format)|Failed to compile Op \[Conv3D'
      - - '(code is|code:|ErrCode=|result =|ret =|errno:|failed :)[ :]*500002'
        - '(?i)conv3d'
    cause:
      en: >-
        Conv3D, used for example in the vision tower of Qwen2-VL, is only partly supported:
        its run-time (JIT) compilation fails on the NPU's internal format.
      zh: Conv3D（如 Qwen2-VL 的视觉模块会用到）只得到部分支持：它在 NPU 私有格式下在线（JIT）编译失败。
    fix:
      en: >-
        Set `torch.npu.config.allow_internal_format = False` and `torch.npu.set_compile_mode(jit_compile=False)`
        before building the model. A maintainer suggested this; it is not confirmed. Otherwise
        upgrade CANN and its kernels, or freeze the vision tower.
      zh: 构建模型前设置 `torch.npu.config.allow_internal_format = False` 和 `torch.npu.set_compile_mode(jit_compile=False)`。这是维护者的建议，尚未得到确认。否则请升级 CANN 及其 kernels 包，或冻结视觉模块。
    fix_type: code-patch
    confidence: 0.55
    sources:
      - https://github.com/Ascend/pytorch/issues/73
      - https://github.com/hiyouga/LlamaFactory/issues/7334
    sample: 'RuntimeError: OPS function error: Conv3D, error code is 500002'

  - id: kernel-address-out-of-range
    general: true
    primary:
      - 'address of the MTE instruction is out of range|MTE accesses an invalid GM address'
    fallback:
      - '(code is|code:|ErrCode=|result =|ret =|errno:|failed :)[ :]*5070(15|35|11)'
    unless:
      # A server warms up on inputs of its own making, so the fault is the framework's.
      - 'in (determine_available_memory|profile_run|capture_model)\s*$'
    cause:
      en: >-
        A kernel read or wrote out of bounds. Typically an index given to an indexing operator
        (gather, scatter, embedding) is out of range, such as a token id beyond the vocabulary;
        if it repeats on one chip only, suspect the hardware.
      zh: 算子访问越界。通常是传给索引类算子（gather、scatter、embedding）的索引超出范围，例如 token id 超过词表大小；若只在同一张卡上反复出现，则要怀疑硬件。
    fix:
      en: >-
        Find the operator under `fault kernel_name=` in the plog, rerun with `ASCEND_LAUNCH_BLOCKING=1`
        for a true stack, and check that operator's indices and shapes.
      zh: 在 plog 的 `fault kernel_name=` 处找到算子，设置 `ASCEND_LAUNCH_BLOCKING=1` 重跑以获得准确调用栈，再检查该算子的索引和形状。
    fix_type: pending-investigation
    confidence: 0.6
    references: [asynchronous-errors]
    sources:
      - https://github.com/pillumina/ascend-sleuth (reference ascend-aicore-error-triage)
      - https://github.com/vllm-project/vllm-ascend/issues/9816
    sample: 'EZ9999: errorStr: The DDR address of the MTE instruction is out of range.'

  - id: graph-replay-out-of-range
    breadth: exact
    primary:
      - - 'address of the MTE instruction is out of range'
        - 'acl_graph\.py|\breplay\b|507011'
    fallback:
      - - '\b507011\b'
        - 'acl_graph\.py|\breplay\b'
    cause:
      en: >-
        A kernel went out of bounds while a captured graph was replayed. A graph reads fixed
        buffers, so stale or wrongly padded inputs (slot mapping, block table, sequence lengths),
        as in dummy or speculative batches, can send it outside the KV cache.
      zh: 回放已捕获的图时算子访问越界。图读取的是固定缓冲区，一旦输入（slot mapping、block table、序列长度）过期或补齐有误，例如在空跑批次或投机批次中，就会访问到 KV Cache 之外。
    fix:
      en: >-
        Run with `--enforce-eager`. If the crash goes, it is in the graph path: upgrade vllm-ascend,
        where several such faults have been fixed, and stay in eager mode until then.
      zh: 加 `--enforce-eager` 运行。若不再崩溃，问题就在图模式路径：请升级 vllm-ascend（多个此类问题已修复），升级前保持 eager 模式。
    confidence: 0.6
    references: [asynchronous-errors]
    sources:
      - https://github.com/vllm-project/vllm-ascend/issues/9816
      - https://github.com/pillumina/ascend-sleuth (case VLLM-ASC-10700)
    sample: |
      RuntimeError: ACL stream synchronize failed, error code:507011
      EZ9999: errorStr: The DDR address of the MTE instruction is out of range.

  - id: quantised-matmul-on-310p
    breadth: exact
    primary:
      - '(?i)fault kernel_name=QuantBatchMatMulV3'
    unless: [{platform: A2}, {platform: A3}, {platform: A5}]
    versions:
      cann: '<9.1.0.beta2'
    platforms: [310P]
    cause:
      en: >-
        A defect in CANN's QuantBatchMatMulV3 kernel on the 310P raises an AI Core exception
        with W8A8 weights.
      zh: 310P 上 CANN 的 QuantBatchMatMulV3 算子存在缺陷，使用 W8A8 权重时会触发 AI Core 异常。
    fix:
      en: Upgrade CANN to 9.1.0.beta2 or later.
      zh: 将 CANN 升级到 9.1.0.beta2 及以上。
    fix_type: install
    confidence: 0.65
    sources:
      - https://github.com/pillumina/ascend-sleuth (case VLLM-ASC-10122)
    sample: 'EZ9999: Aicore kernel execute failed, fault kernel_name=QuantBatchMatMulV3_NZ_int8, error code is 507015'

  - id: aicpu-failure-while-sampling
    primary:
      - - 'aicpu exception|(code is|code:|ErrCode=|result =|ret =|errno:|failed :)[ :]*507018'
        - '(?i)multinomial|_sample\b|logits_process|generation/utils'
      - - 'aicpu exception|(code is|code:|ErrCode=|result =|ret =|errno:|failed :)[ :]*507018'
        - symptom: 'generat|infer|chat|predict|推理|生成|对话'
    fallback:
      - 'aicpu exception|(code is|code:|ErrCode=|result =|ret =|errno:|failed :)[ :]*507018'
    unless:
      - 'kernelName=(IndexPut|Unique|GatherElements|Scatter|Index\b)|aclnnUnique'
      # This engine does not sample with `multinomial`.
      - '/vllm_ascend/'
    cause:
      en: >-
        An AI CPU kernel failed during generation, most likely in the sampling step (`multinomial`).
      zh: 生成过程中 AI CPU 算子执行失败，最可能发生在采样（`multinomial`）这一步。
    fix:
      en: >-
        As a workaround, decode greedily with `do_sample=False`. To keep sampling, upgrade CANN,
        its kernels package and torch_npu.
      zh: 可先设置 `do_sample=False` 改用贪心解码来规避。若要保留采样，请升级 CANN、kernels 包和 torch_npu。
    confidence: 0.6
    references: [asynchronous-errors]
    sources:
      - https://github.com/hiyouga/LlamaFactory/issues/5570
      - https://github.com/modelscope/ms-swift/issues/1951
    sample:
      symptom: The chat demo stops while generating.
      log: 'RuntimeError: ACL stream synchronize failed, error code:507018'

  - id: index-put-on-310p
    breadth: exact
    primary:
      - - 'kernelName=IndexPut'
        - said: '310P|300I'
    versions:
      vllm-ascend: '<0.23.0'
    cause:
      en: >-
        vllm-ascend uses an IndexPut on the 310P that fails in the AI CPU at the first request.
      zh: vllm-ascend 在 310P 上使用的 IndexPut 会在处理第一条请求时于 AI CPU 上执行失败。
    fix:
      en: Upgrade vllm-ascend to the 0.23.0 release or later.
      zh: 将 vllm-ascend 升级到 0.23.0 正式版及以上。
    fix_type: install
    confidence: 0.65
    sources:
      - https://github.com/pillumina/ascend-sleuth (case VLLM-ASC-13050)
    sample:
      symptom: The first request crashes the server on a 310P.
      log: 'E39999: Aicpu kernel execute failed, kernelName=IndexPut, errorCode=0x2a'

  - id: operator-not-in-cann
    primary:
      - '(?P<operator>aclnn\w+) or aclnn\w+ not in libopapi\.so'
    cause:
      en: >-
        No library provides `{operator}`. CANN is too old for this torch_npu or framework, its
        kernels (ops) package is missing, or this is one of vllm-ascend's custom operators and
        they were not built or are not on the path.
      zh: 没有任何库提供 `{operator}`：CANN 对当前 torch_npu 或框架来说过旧、缺少 kernels（ops）包，或它是 vllm-ascend 的自定义算子但没有编译或不在搜索路径中。
    fix:
      en: >-
        Upgrade CANN and its kernels package to the version that the framework's release names.
        For a custom operator, rebuild vllm-ascend with `COMPILE_CUSTOM_KERNELS=1`, and keep
        its entries in `ASCEND_CUSTOM_OPP_PATH` and `LD_LIBRARY_PATH`.
      zh: 把 CANN 及其 kernels 包升级到框架版本要求的版本。若是自定义算子，请用 `COMPILE_CUSTOM_KERNELS=1` 重新编译 vllm-ascend，并保留 `ASCEND_CUSTOM_OPP_PATH` 和 `LD_LIBRARY_PATH` 中它的路径。
    fix_type: install
    confidence: 0.7
    references: [version-pairs]
    sources:
      - https://github.com/vllm-project/vllm-ascend/issues/7095
      - https://github.com/vllm-project/vllm-ascend/pull/3804
    sample: 'RuntimeError: aclnnExample or aclnnExampleGetWorkspaceSize not in libopapi.so, or libopapi.sonot found.'

  - id: operator-compilation-failed
    general: true
    breadth: broad
    primary:
      - '\bE40021\b|Failed to compile Op \['
    unless:
      - 'fatal error: .*(file not found|No such file)'
    cause:
      en: >-
        The run-time (JIT) compilation of an operator failed, usually for a shape or format
        that it does not support.
      zh: 算子在线（JIT）编译失败，通常是遇到了它不支持的形状或格式。
    fix:
      en: >-
        Use the binary kernels: install the kernels (ops) package and call `torch.npu.set_compile_mode(jit_compile=False)`.
        If it still fails, upgrade CANN.
      zh: 改用二进制算子：安装 kernels（ops）包并调用 `torch.npu.set_compile_mode(jit_compile=False)`。若仍失败，请升级 CANN。
    fix_type: code-patch
    confidence: 0.5
    sources:
      - https://github.com/hicann/runtime/blob/HEAD/src/dfx/error_manager/error_code.json
    sample: 'E40021: Failed to compile Op [Example1].'

  - id: inductor-on-npu
    primary:
      - '(BackendCompilerFailed: backend=''inductor''|InductorError)'
      - 'Device npu not supported'
    cause:
      en: >-
        `torch.compile` used its default Inductor backend, which this torch_npu does not fully
        support on the NPU.
      zh: '`torch.compile` 使用了默认的 Inductor 后端，而当前 torch_npu 在 NPU 上对它的支持不完整。'
    fix:
      en: >-
        Disable compilation with `export TORCHDYNAMO_DISABLE=1` or the framework's own switch
        (`--enforce-eager`, `use_torch_compile=False`), or use the torchair backend.
      zh: 用 `export TORCHDYNAMO_DISABLE=1` 或框架自己的开关（`--enforce-eager`、`use_torch_compile=False`）关闭编译，或改用 torchair 后端。
    fix_type: env-var
    confidence: 0.6
    sources:
      - https://github.com/sgl-project/sglang/pull/26403
      - https://github.com/vllm-project/vllm-omni/pull/1108
    sample: 'torch._dynamo.exc.BackendCompilerFailed: backend=''inductor'' raised:'

  - id: torchscript-on-npu
    primary:
      - 'Unknown device for graph fuser'
    cause:
      en: >-
        A function under `@torch.jit.script` ran on the NPU, which TorchScript's graph fuser
        does not support. The model code of ChatGLM and GLM-4 has one.
      zh: 带 `@torch.jit.script` 的函数在 NPU 上运行，而 TorchScript 的图融合器不支持 NPU。ChatGLM 和 GLM-4 的模型代码中就有这样的函数。
    fix:
      en: >-
        Comment out the `@torch.jit.script` decorator in the model's file, or turn TorchScript
        off with `export PYTORCH_JIT=0`.
      zh: 注释掉模型文件中的 `@torch.jit.script` 装饰器，或用 `export PYTORCH_JIT=0` 关闭 TorchScript。
    fix_type: code-patch
    confidence: 0.8
    sources:
      - https://github.com/hiyouga/LlamaFactory/issues/4339
      - https://github.com/pytorch/pytorch/pull/54709
    sample: 'NotImplementedError: Unknown device for graph fuser'

  - id: npu-tensor-to-numpy
    primary:
      - 'can''t convert npu:\d+ device type tensor to numpy'
    cause:
      en: >-
        The code turns a tensor into a NumPy array while it is still on the NPU. Libraries such
        as older Ray copy only CUDA tensors to the host first.
      zh: 代码把仍在 NPU 上的张量直接转成 NumPy 数组。旧版 Ray 等库只会先把 CUDA 张量拷回主机。
    fix:
      en: >-
        Call `.cpu()` before `.numpy()`. If the call is in a library, upgrade it; for vLLM's
        pipeline parallelism, upgrade Ray or use the `mp` backend.
      zh: 在 `.numpy()` 之前调用 `.cpu()`。若调用位于第三方库中，则升级该库；vLLM 流水线并行可升级 Ray 或改用 `mp` 后端。
    fix_type: code-patch
    confidence: 0.75
    sources:
      - https://github.com/vllm-project/vllm-ascend/issues/1751
    sample: 'TypeError: can''t convert npu:0 device type tensor to numpy. Use Tensor.cpu() first.'

  - id: index-out-of-range
    general: true
    primary:
      - 'Assertion .*Index -?\d+ out of range ?\[|Index out of range in dimension \d+: index value'
      - - 'vector core exception|aivec error|(code is|code:|ErrCode=|result =|ret =|errno:|failed :)[ :]*507035'
        - {log: 'Assertion .*Index -?\d+ out of range ?\[|Index out of range in dimension \d+: index value'}
    cause:
      en: >-
        A gather or index operator was given an index that is out of range, such as a token id
        beyond the vocabulary or a padding index.
      zh: gather 或索引类算子收到了越界的下标，例如超出词表的 token id 或填充位置的下标。
    fix:
      en: >-
        Rerun with `ASCEND_LAUNCH_BLOCKING=1` to find the call. If the bound in the message is
        the vocabulary size, check the token ids (also `stop_token_ids`) and resize the
        embedding after adding tokens. If the framework computes the index, upgrade it.
      zh: 设置 `ASCEND_LAUNCH_BLOCKING=1` 重跑以定位调用处。若报错中的上界等于词表大小，请检查 token id（包括 `stop_token_ids`），新增 token 后要扩展 embedding。若下标由框架计算，请升级框架。
    fix_type: code-patch
    confidence: 0.7
    sources:
      - https://github.com/vllm-project/vllm/pull/54196
      - https://github.com/vllm-project/vllm-ascend/issues/1682
    sample: |
      [ASSERT] gather_v3_base.h:137: Assertion `(0 <= val && val < this->gxSize_)' Index 512 out of range[0 512)!
      RuntimeError: ACL stream synchronize failed, error code:507035

  - id: matmul-checksum-wrong
    restart: exclude_node
    breadth: exact
    primary:
      - {log: 'The result of Matmul checksum is abnormal'}
    cause:
      en: >-
        A hardware fault: torch_npu's checksum found that this card's AI Core computed a wrong
        matrix product. Weights trained since then may be corrupt.
      zh: 硬件故障：torch_npu 的 checksum 校验发现该卡的 AI Core 算错了矩阵乘，此后训练出的权重可能已损坏。
    fix:
      en: >-
        Isolate the card, have the vendor replace it, and resume from a checkpoint written
        before the first anomaly.
      zh: 隔离该卡，联系厂商更换，并从首次异常之前保存的 checkpoint 恢复。
    severity: data-loss-risk
    fix_type: pending-investigation
    confidence: 0.85
    sources:
      - https://www.hiascend.com/document/detail/zh/Pytorch/710/ptmoddevg/trainingmigrguide/PT_LMTMOG_0024.html
    sample:
      symptom: Training crashed after the loss jumped.
      log: '[WARNING] [Rank 3] The result of Matmul checksum is abnormal'

  - id: custom-operator-without-npu-kernel
    primary:
      - - 'Could not run ''(?P<operator>\w+::[\w.]+)'' with arguments from the ''CPU'' backend'
        - log: 'is not currently supported on the NPU backend and will fall back'
    unless:
      - 'Could not run ''npu::'
    cause:
      en: >-
        The operator `{operator}` is not implemented for the NPU. torch_npu fell back to the CPU,
        where it has no kernel either: the framework took a path that was written for CUDA.
      zh: 算子 `{operator}` 没有 NPU 实现。torch_npu 回退到 CPU 执行，而 CPU 上同样没有实现：框架走进了为 CUDA 编写的分支。
    fix:
      en: >-
        Upgrade to a release of the framework that supports this model on the NPU, with the
        Ascend plugin that matches it, or turn off the feature that calls the operator.
      zh: 把框架升级到在 NPU 上支持该模型的版本，并安装配套的昇腾插件；或关闭调用该算子的特性。
    fix_type: install
    confidence: 0.7
    sources:
      - https://github.com/sgl-project/sglang/issues/12545
      - https://github.com/vllm-project/vllm-ascend/issues/16
    sample: |
      Warning: CAUTION: The operator 'engine::fused' is not currently supported on the NPU backend and will fall back to run on the CPU.
      NotImplementedError: Could not run 'engine::fused' with arguments from the 'CPU' backend.

  - id: operator-not-built-for-chip
    primary:
      - 'socVersion \[(?P<chip>\w+)\] does not support opType \[(?P<operator>\w+)\]'
    cause:
      en: >-
        The installed operator packages have no `{operator}` for the chip `{chip}`. The chip does
        not support it, or the package was built for another chip.
      zh: 已安装的算子包中没有适用于芯片 `{chip}` 的 `{operator}`：该芯片不支持此算子，或算子包是为其他芯片编译的。
    fix:
      en: >-
        Use the image, kernels (ops) package and custom operators that were built for this chip.
        If they lack it too, turn off the fused operator, or move to a chip that the framework
        lists for this model.
      zh: 改用为该芯片编译的镜像、kernels（ops）包和自定义算子。若其中同样没有，请关闭该融合算子，或换用框架为此模型列出的芯片。
    fix_type: install
    sources:
      - https://github.com/InternLM/lmdeploy/issues/2467
      - https://github.com/sgl-project/sglang/issues/31938
    sample: 'EZ1001: Get regInfo failed, The binary_info_config.json of socVersion [ascend910] does not support opType [Example].'

  - id: generator-on-another-device
    primary:
      - 'Expected a ''\w+'' device type for generator but found ''\w+'''
      - 'Cannot generate a \w+ tensor from a generator of type'
    cause:
      en: A random operator was given a `torch.Generator` of another device than its tensor.
      zh: 随机数算子收到的 `torch.Generator` 与张量不在同一类设备上。
    fix:
      en: >-
        Create the generator with `torch.Generator(device=tensor.device)`, or draw on the CPU and
        move the result. If a data loader raises it, do not make the NPU the default device.
      zh: 用 `torch.Generator(device=tensor.device)` 创建生成器，或先在 CPU 上生成再搬运。若由数据加载器抛出，请不要把 NPU 设为默认设备。
    fix_type: code-patch
    confidence: 0.7
    sources:
      - torch_npu 2.14.0 (libtorch_npu.so)
    sample: 'RuntimeError: Expected a ''npu'' device type for generator but found ''cpu'''

  - id: operator-compiler-died
    general: true
    restart: may_help
    breadth: broad
    primary:
      - 'RuntimeError: Response is empty|Try to (send request|get response) before Open\(\)'
      - '\bE22001\b'
    cause:
      en: >-
        The subprocess that compiles operators died or hung. The host is short of memory or CPU,
        or CANN's compiler is not properly installed.
      zh: 负责编译算子的子进程退出或卡住了。主机内存或 CPU 不足，或者 CANN 的算子编译器没有装好。
    fix:
      en: >-
        Deal with any earlier error first. Then lower the number of compiling processes (`export
        TE_PARALLEL_COMPILER=1`), free host memory, and turn off graph kernel fusion.
      zh: 先处理更早出现的报错，再减少并行编译进程数（`export TE_PARALLEL_COMPILER=1`）、释放主机内存，并关闭图算融合。
    confidence: 0.5
    sources:
      - https://github.com/mindspore-ai/docs/blob/HEAD/tutorials/source_en/debug/error_analysis/mindrt_debug.md
      - https://github.com/hicann/runtime/blob/HEAD/src/dfx/error_manager/error_code.json
    sample: 'RuntimeError: Response is empty'

  - id: paddle-operator-compilation
    general: true
    breadth: broad
    primary:
      - 'ACL error, the error code is : 500001.*npu_op_runner'
    cause:
      en: >-
        Paddle could not compile an operator just in time. CANN's compiler usually lacks a Python
        dependency, or its environment is not loaded.
      zh: Paddle 即时编译算子失败，通常是 CANN 的编译器缺少 Python 依赖，或者没有加载其环境变量。
    fix:
      en: >-
        Install the module that the plog names (often decorator, sympy, scipy or attrs) and source
        `set_env.sh`. `export FLAGS_npu_jit_compile=false` avoids the compilation.
      zh: 安装 plog 中提示缺少的模块（常见的是 decorator、sympy、scipy、attrs），并 source `set_env.sh`。设置 `export FLAGS_npu_jit_compile=false` 可以避开即时编译。
    fix_type: install
    confidence: 0.55
    sources:
      - https://github.com/PaddlePaddle/PaddleCustomDevice/issues/1214
      - https://github.com/PaddlePaddle/PaddleOCR/issues/13647
    sample: 'OSError: (External)  ACL error, the error code is : 500001.  (at /paddle/backends/npu/kernels/funcs/npu_op_runner.cc:9)'

  - id: ggml-operator-unsupported
    breadth: broad
    primary:
      - 'ggml-cann/\S+: GGML_ASSERT\((?P<rule>.+)\) failed'
    cause:
      en: >-
        The CANN backend of ggml does not support this case of an operator: it requires `{rule}`.
      zh: ggml 的 CANN 后端不支持该算子的这种用法：它要求 `{rule}`。
    fix:
      en: >-
        Update llama.cpp, and use F16, Q8_0 or Q4_0 weights. `-ngl 0` keeps the model on the CPU.
      zh: 更新 llama.cpp，并使用 F16、Q8_0 或 Q4_0 权重。加 `-ngl 0` 可让模型留在 CPU 上运行。
    fix_type: install
    confidence: 0.55
    sources:
      - https://github.com/ggml-org/llama.cpp/issues/10451
    sample: '/src/ggml/src/ggml-cann/aclnn_ops.cpp:9: GGML_ASSERT(mode == 0) failed'
