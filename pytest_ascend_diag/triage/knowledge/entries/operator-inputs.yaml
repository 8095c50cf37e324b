# Operators that refuse their input.
schema: ascend_diag.knowledge.v1
entries:
  - id: bf16-unsupported
    breadth: exact
    primary:
      - 'not implemented for DT_BFLOAT16'
      - '(?i)(doesn''t|does not|not) support (bf16|bfloat16)|(bf16|bfloat16) is not supported'
    unless:
      - 'Your setup doesn''t support bf16/gpu'
    cause:
      en: >-
        The operator does not take bfloat16 on this chip. The first-generation 910 (910A) and
        the 310P do not support bf16 at all.
      zh: 该算子在当前芯片上不支持 bfloat16。第一代 910（910A）和 310P 完全不支持 bf16。
    fix:
      en: >-
        Use float16: `--dtype float16`, `fp16: true` or `infer_dtype: float16`, and also set
        `torch_dtype` to `float16` in the model's config.json.
      zh: '改用 float16：`--dtype float16`、`fp16: true` 或 `infer_dtype: float16`，并把模型 config.json 中的 `torch_dtype` 改为 `float16`。'
    confidence: 0.8
    sources:
      - https://github.com/hiyouga/LlamaFactory/issues/4339
      - https://github.com/hiyouga/LlamaFactory/issues/8511
      - https://github.com/pillumina/ascend-sleuth (case VLLM-ASC-10303)
    sample: 'RuntimeError: call aclnnCast failed, detail:EZ1001: self not implemented for DT_BFLOAT16, should be in dtype support list [DT_FLOAT16,DT_FLOAT].'

  - id: dtype-refused
    primary:
      - 'not implemented for (?P<dtype>DT_\w+)'
      - '(?P<dtype>DT_\w+).*should be in dtype support list'
      - 'EZ1001.*dtype.{0,20}(?P<dtype>DT_\w+).* not support'
    cause:
      en: >-
        An operator was given a tensor of dtype `{dtype}`, which it does not support on the
        NPU.
      zh: 算子收到了数据类型为 `{dtype}` 的张量，而它在 NPU 上不支持该类型。
    fix:
      en: >-
        Cast the tensor to a dtype from the list in the message before the call. Use float32 for
        float64, real pairs for complex, int32 for int64, and float16 on inference chips. If a
        framework makes the call, upgrade it and CANN. In diffusers, the usual source is the
        rotary embedding's frequencies.
      zh: 调用前把张量转换为报错列表中的类型（float64 转 float32，复数拆成实数对，int64 转 int32，推理芯片上转 float16）。若调用来自框架，请升级框架和 CANN。在 diffusers 中，这类张量通常是旋转位置编码的频率。
    fix_type: code-patch
    sources:
      - https://github.com/hicann/runtime/blob/HEAD/src/dfx/error_manager/error_code.json
      - https://github.com/vllm-project/vllm-ascend/issues/6636
      - https://github.com/hiyouga/LlamaFactory/issues/4388
      - https://github.com/huggingface/diffusers/pull/10123
    sample: 'AclNN_Parameter_Error(EZ1001): Tensor self not implemented for DT_COMPLEX64, should be in dtype support list [DT_FLOAT].'

  - id: attention-mask-shape
    primary:
      - '(?i)(unsupported|invalid) atten_?mask shape|atten_?mask.{0,40}shape.{0,60}(should|must|not support|invalid)'
    cause:
      en: >-
        The fused attention operator refuses the shape of the attention mask. It does not broadcast
        a mask such as `[B, 1, 1, S]` as torch does.
      zh: 融合注意力算子不接受该注意力掩码的形状。它不会像 torch 那样广播 `[B, 1, 1, S]` 这类掩码。
    fix:
      en: >-
        Expand the mask to `[B, 1, Sq, Skv]` or `[Sq, Skv]` before the call, or fall back to
        `eager` attention.
      zh: 调用前把掩码扩展为 `[B, 1, Sq, Skv]` 或 `[Sq, Skv]`，或退回 `eager` 注意力。
    fix_type: code-patch
    confidence: 0.6
    sources:
      - https://github.com/huggingface/diffusers/pull/13490
      - https://github.com/vllm-project/vllm-ascend/issues/6573
    sample: 'EZ9999: get unsupported atten_mask shape, the shape is [2, 1, 1, 77]'

  - id: quantisation-group-size
    primary:
      - 'antiquantGroupSize should be'
    cause:
      en: >-
        The weights were quantised with a group size that the dequantising matmul does not support
        in the NZ format.
      zh: 权重量化时使用的 group size 不被 NZ 格式下的反量化矩阵乘支持。
    fix:
      en: >-
        Use weights with a `group_size` that the message lists, or keep them out of the NZ format
        with `export VLLM_ASCEND_ENABLE_NZ=0`.
      zh: 改用报错中列出的 `group_size` 量化的权重，或执行 `export VLLM_ASCEND_ENABLE_NZ=0` 不使用 NZ 格式。
    confidence: 0.6
    sources:
      - https://github.com/pillumina/ascend-sleuth (case VLLM-ASC-10834)
    sample: 'AclNN_Parameter_Error(EZ1001): antiquantGroupSize should be 128 or 64, but actual [256]'

  - id: more-than-eight-dimensions
    breadth: exact
    primary:
      - 'cannot be larger than 8 dimensions'
      - 'num of dimensions of .* should be in the range of \[0, 8\]'
    cause:
      en: >-
        Ascend operators take tensors of at most 8 dimensions, and this one has more. The fast
        image processors of Qwen-VL models reshape patches into such a tensor.
      zh: 昇腾算子最多支持 8 维张量，而该张量超过了 8 维。Qwen-VL 系列的快速图像处理器会把 patch 变形成这样的张量。
    fix:
      en: >-
        Run that preprocessing on the CPU (the slow image processor), or merge dimensions before
        the `permute` or `reshape`. If it is in a framework, upgrade to a release that does
        so.
      zh: 把这段预处理放到 CPU 上（使用慢速图像处理器），或在 `permute`、`reshape` 之前合并维度。若代码在框架中，则升级到已处理该问题的版本。
    fix_type: code-patch
    confidence: 0.75
    sources:
      - https://github.com/sgl-project/sglang/issues/14159
      - https://github.com/mindspore-ai/docs/blob/HEAD/tutorials/source_en/debug/error_analysis/mindrt_debug.md
    sample: 'AclNN_Parameter_Error(EZ1001): The self tensor cannot be larger than 8 dimensions.'

  - id: operator-refuses-shapes
    general: true
    breadth: broad
    primary:
      - '(?P<operator>\w+) do tiling failed'
      - 'Failed to execute operator (?P<operator>[A-Za-z0-9]+).*Failed to execute tiling'
    unless:
      - 'MoeDistribute|out of memory|Cannot find bin|not ha(s|ve) any binary'
      - '\bE[Z8]\d{4}\b.*(\b(same|broadcast\w*|(mis)?match|(in)?consistent)\b|expected shape|equal (to|with) [a-zA-Z])'
    cause:
      en: >-
        The operator `{operator}` refused its inputs while planning its work (tiling). Their
        shapes or dtypes are outside what it takes in this CANN version.
      zh: '`{operator}` 的 tiling 阶段拒绝了输入：输入的形状或数据类型超出了该算子在当前 CANN 版本中的约束。'
    fix:
      en: >-
        Read the broken limit in the error lines just before, or in the plog. Change what sets
        that dimension (parallel size, batched tokens, block size), or turn off the feature that
        reshapes the input, such as speculative decoding. If the set-up is a documented one,
        upgrade the framework and CANN.
      zh: 从紧邻的前几行报错或 plog 中查看违反了哪条约束。调整决定该维度的配置（并行度、批 token 数、block size），或关闭改变输入形状的特性（如投机解码）。若配置来自官方文档，请升级框架和 CANN。
    fix_type: pending-investigation
    confidence: 0.5
    sources:
      - https://github.com/vllm-project/vllm-ascend/issues/9551
    sample: 'EZ9999: RmsNorm do tiling failed, ret is -1.'

  - id: atb-refuses-inputs
    general: true
    breadth: broad
    primary:
      - '(?P<operator>[A-Z][A-Za-z]+Operation)\w* CheckIniMatch Failed'
    fallback:
      - '(?P<operator>[A-Z]\w+Operation) setup failed'
      - 'working operator name is (?P<operator>[A-Z]\w+Operation)'
    cause:
      en: >-
        The ATB operator `{operator}` refused its inputs: on this chip it does not support their
        dtypes, formats or shapes.
      zh: ATB 算子 `{operator}` 拒绝了输入：它在当前芯片上不支持这些数据类型、格式或形状。
    fix:
      en: >-
        Compare them with the combinations in ATB's log (`ATB_LOG_TO_STDOUT=1`). On the 310P use
        `float16`. Otherwise use a release and image that support this model on this chip.
      zh: 对照 ATB 日志（`ATB_LOG_TO_STDOUT=1`）中列出的组合检查输入。310P 上请使用 `float16`；否则换用在该芯片上支持此模型的版本和镜像。
    fix_type: pending-investigation
    confidence: 0.55
    sources:
      - https://www.hiascend.com/forum/thread-0266176536130956018-1-1.html
      - https://github.com/vllm-project/vllm-ascend/issues/2658
    sample: '[error] [operation_base.cpp:231] LinearOperation_2_0 CheckIniMatch Failed! Supported Combs:'

  - id: partial-rotary-refused
    namespace: inference/vllm-ascend
    primary:
      - - 'RopeOperation( setup failed|\.)'
        - said: 'glm|partial.rotary|rotary_dim'
    cause:
      en: >-
        The model rotates only part of each head (`rotary_dim` is below the head size, as in
        GLM-4), and ATB's RoPE operator was called as if it rotated all of it.
      zh: 该模型只对每个 head 的一部分做旋转（`rotary_dim` 小于 head size，如 GLM-4），而调用 ATB 的 RoPE 算子时却按整个 head 处理。
    fix:
      en: >-
        Upgrade vllm-ascend to a release that supports partial rotary embeddings.
      zh: 把 vllm-ascend 升级到支持部分旋转位置编码的版本。
    fix_type: install
    confidence: 0.6
    sources:
      - https://github.com/vllm-project/vllm-ascend/issues/309
      - https://gitcode.com/quzhi_1981/model-agent/tree/master/skills/examples (the GLM-4-chat-9B case)
    sample:
      log: 'RuntimeError: RopeOperation setup failed!'
      symptom: GLM-4 fails at start.

  - id: view-of-strided-tensor
    primary:
      - 'view size is not compatible with input tensor''s size and stride'
    cause:
      en: >-
        `.view()` was called on a tensor that is not contiguous. An NPU operator may return
        other strides than its CUDA counterpart.
      zh: 对不连续的张量调用了 `.view()`。NPU 算子输出的 stride 可能与 CUDA 上不同。
    fix:
      en: >-
        Use `.reshape()`, or call `.contiguous()` first. If the call is in a framework, upgrade
        it.
      zh: 改用 `.reshape()`，或先调用 `.contiguous()`。若调用位于框架内，请升级框架。
    fix_type: code-patch
    confidence: 0.8
    sources:
      - https://github.com/sgl-project/sglang/pull/29011
    sample: 'RuntimeError: view size is not compatible with input tensor''s size and stride'

  - id: dtypes-differ
    general: true
    primary:
      - '(?i)(same|equal|consistent|match).*\bDT_[A-Z]\w+.*\bDT_[A-Z]\w+|\bDT_[A-Z]\w+.*\bDT_[A-Z]\w+.*(same|not equal|consistent|match)'
      - 'Expected both tensors to have same dtype'
      - 'Error: .*(mat1 and mat2 (must|to) have the same dtype|Input type \(.*\) and (weight|bias) type \(.*\) should be the same|expected scalar type \w+ but found|Expected query, key, and value to have the same dtype|Index put requires the source and destination dtypes match)'
    unless:
      - 'dtype support list|not implemented for DT_'
      - 'Input type \(.*\btorch\.\w+Tensor\).*npu|Input type \(npu.*\(torch\.\w+Tensor\)'
    cause:
      en: >-
        An operator was given tensors of different dtypes, and needs them to be the same. NPU
        operators often do not promote mixed dtypes as CUDA's do, and an autocast that is enabled
        for `cuda` only does nothing here.
      zh: 算子收到了数据类型不一致的张量，而它要求类型相同。NPU 算子往往不像 CUDA 那样自动提升混合类型，只对 `cuda` 开启的 autocast 在这里也不生效。
    fix:
      en: >-
        Cast the inputs to one dtype before the call, load the whole model in one dtype, or enable
        autocast for `npu`. If a framework makes the call, upgrade it.
      zh: 调用前把各输入转换为同一数据类型，或以同一类型加载整个模型，或为 `npu` 开启 autocast。若调用来自框架，请升级框架。
    fix_type: code-patch
    confidence: 0.65
    sources:
      - https://github.com/vllm-project/vllm-omni/pull/6664
      - https://github.com/vllm-project/vllm-ascend/pull/9928
      - https://e-com-net.com/article/1598255731407093760.htm
    sample: 'AclNN_Parameter_Error(EZ1001): The data type of table[DT_INT32] and lengths[DT_INT64] are not equal.'

  - id: quantised-model-in-float16
    breadth: exact
    primary:
      - - 'Tensor scale not implemented for DT_FLOAT16'
        - '(?i)quant_?matmul'
    cause:
      en: >-
        A quantised model was loaded as float16, so its scales are float16, which the quantised
        matmul does not take.
      zh: 量化模型以 float16 加载，其 scale 也成了 float16，而量化矩阵乘不接受该类型。
    fix:
      en: Start it with `--dtype bfloat16`, or use weights that were quantised for float16.
      zh: 改用 `--dtype bfloat16` 启动，或换用针对 float16 量化的权重。
    confidence: 0.7
    sources:
      - https://github.com/vllm-project/vllm-ascend/issues/12907
    sample: |
      RuntimeError: call aclnnQuantMatmulV5 failed, error code is 161002
      AclNN_Parameter_Error(EZ1001): Tensor scale not implemented for DT_FLOAT16, should be in dtype support list [DT_FLOAT].

  - id: matmul-shapes-differ
    general: true
    breadth: broad
    primary:
      - 'k-axis of the two inputs are different'
      - 'mat1 and mat2 shapes cannot be multiplied'
    cause:
      en: >-
        The inner dimensions of a matrix product differ: the input's shape does not match the
        weight's. The weight is transposed, packed or sharded in another way than the layer
        expects, or the model is wrongly configured.
      zh: 矩阵乘两个输入的内维不一致：输入与权重的形状不匹配。权重的转置、打包或切分方式与该层的预期不同，或者模型配置有误。
    fix:
      en: >-
        Print both shapes in the last frame. Check that config.json, the quantisation and the
        parallel sizes are those of the weights. If they are, upgrade the framework to a release
        that supports this model.
      zh: 在最后一个栈帧处打印两个形状。确认 config.json、量化方式和并行度与权重一致；若都一致，请把框架升级到支持该模型的版本。
    fix_type: pending-investigation
    confidence: 0.5
    sources:
      - https://github.com/vllm-project/vllm-ascend/issues/5297
    sample: 'AclNN_Parameter_Error(EZ1001): The k-axis of the two inputs are different.'

  - id: empty-tensor-refused
    general: true
    primary:
      - '(?i)(E[A-Z0-9]\d{4}|Error).*(not support.*empty tensor|empty tensors? (is|are) not support|tensor (cannot|can not|should not) be empty)'
    cause:
      en: >-
        An operator was given an empty tensor, which its NPU kernel does not take. A rank, an
        expert or a batch received no tokens.
      zh: 算子收到了空张量，而它的 NPU kernel 不支持空输入。某个 rank、专家或批次没有分到任何 token。
    fix:
      en: >-
        Skip the call when `numel()` is 0, or pad the input. If a framework makes the call,
        upgrade it or change the parallel layout.
      zh: 在 `numel()` 为 0 时跳过该调用，或对输入做填充。若调用来自框架，请升级框架或调整并行方式。
    fix_type: code-patch
    confidence: 0.65
    sources:
      - https://github.com/hicann/runtime/blob/HEAD/src/dfx/error_manager/error_code.json (EZ1001)
    sample: 'AclNN_Parameter_Error(EZ1001): Example not support to process empty tensor currently'

  - id: required-input-is-none
    general: true
    primary:
      - 'EZ1001.*(but instead found nullptr|cannot be nullptr|but got null)'
      - 'npu::\w+\(\) Expected a value of type ''Tensor'' for argument ''\w+'' but instead found type ''NoneType'''
    cause:
      en: >-
        An NPU operator was given `None` for a tensor that it requires, such as the weight of a
        norm that has none. The CUDA path treats it as optional.
      zh: NPU 算子的某个必选张量收到了 `None`，例如没有权重的归一化层的 weight。CUDA 路径把它当作可选参数。
    fix:
      en: >-
        Pass a tensor (ones for a norm's weight), or use the native implementation in this case.
        If a library makes the call, upgrade it.
      zh: 传入一个张量（归一化的 weight 可用全 1），或在这种情况下改用原生实现。若调用来自第三方库，请升级该库。
    fix_type: code-patch
    confidence: 0.65
    sources:
      - https://github.com/huggingface/diffusers/issues/14380
    sample: 'RuntimeError: npu::npu_rms_norm() Expected a value of type ''Tensor'' for argument ''gamma'' but instead found type ''NoneType''.'

  - id: internal-format-refused
    primary:
      - '(?i)current operator (?P<operator>\w+) do not support internal format'
    cause:
      en: >-
        `{operator}` was given a tensor in a private NPU format, such as FRACTAL_NZ, and takes
        only the plain ND format.
      zh: '`{operator}` 收到了 NPU 私有格式（如 FRACTAL_NZ）的张量，而它只接受普通的 ND 格式。'
    fix:
      en: >-
        Set `torch.npu.config.allow_internal_format = False` before the model is built, or convert
        the tensor with `torch_npu.npu_format_cast(x, 2)`. In vllm-ascend, run `export
        VLLM_ASCEND_ENABLE_NZ=0`.
      zh: 在构建模型前设置 `torch.npu.config.allow_internal_format = False`，或用 `torch_npu.npu_format_cast(x, 2)` 转换该张量。在 vllm-ascend 中可执行 `export VLLM_ASCEND_ENABLE_NZ=0`。
    fix_type: code-patch
    confidence: 0.7
    sources:
      - torch_npu 2.14.0 (libtorch_npu.so)
    sample: 'RuntimeError: Current operator _fft_c2c do not support internal format.'

  - id: operator-constraint-broken
    general: true
    breadth: broad
    primary:
      - - 'AclNN_Parameter_Error\(EZ1001\): +(?P<rule>[^\[\s].*?\b(?:should|must|only support|not support|[Uu]nsupported|cannot|can not|exceeds?|out of range|larger than|greater than|less than|not equal|[Ee]xpected).*?)\.?(?:\[FUNC:|\\n|$)'
        - '\bEZ1001\b'
      - - '\b(?:EZ1001|EZ000[1-7])(?:\)?:|\[PID: ?\d+\])(?: ?\[PID: ?\d+\])?(?: +\d{4}-[\d:.-]+)?(?: \(\w+\):)? +(?P<rule>[^\[\s].*?\b(?:should|must|only support|not support|[Uu]nsupported|cannot|can not|exceeds?|out of range|larger than|greater than|less than|not equal|[Ee]xpected).*?)\.?(?:\[FUNC:|\\n|$)'
        - '\bEZ(1001|000[1-7])\b'
      - - '\bE[Z8]9999(?:\)?:|\[PID: ?\d+\])(?: ?\[PID: ?\d+\])?(?: \d{4}-[\d:.-]+)?(?: \(\w+\):)? +(?P<rule>[^\[\s].*?\b(?:should|must|only support|not support|[Uu]nsupported|cannot|can not|exceeds?|out of range|larger than|greater than|less than|not equal|[Ee]xpected).*?)\.?(?:\[FUNC:|\\n|$)'
        - '(?i)tiling|infer_?shape|\b(561002|161002)\b'
      - - '''errCode'': ''E[5-8]\d{4}''.*''(?P<rule>In op[^'']+)'''
        - 'RuntimeError'
    unless:
      - 'out of memory|MTE instruction|aicore exception|vector core exception'
      # Inputs that disagree with each other are the caller's bug, not a limit of the operator.
      - '\bE[Z8]\d{4}\b.*(\b(same|broadcast\w*|(mis)?match|(in)?consistent)\b|expected shape|equal (to|with) [a-zA-Z])'
    cause:
      en: >-
        An input's shape, dtype or value is outside what the operator supports in this CANN
        version. It says: `{rule}`
      zh: 某个输入的形状、数据类型或取值超出了当前 CANN 版本中该算子支持的范围。算子给出的约束是：`{rule}`
    fix:
      en: >-
        If the call is yours, reshape, pad, split or cast the input to fit; if it is a
        framework's, turn off the feature that uses the operator. That may be a fusion, graph
        mode, quantisation or speculative decoding. Otherwise change what sets the dimension
        (parallel size, batched tokens, block size), use the unfused implementation, or upgrade
        the framework and CANN.
      zh: 若是自己的代码，请对输入做 reshape、填充、切分或类型转换以满足约束；若调用来自框架，请关闭用到该算子的特性。这类特性可能是算子融合、图模式、量化或投机解码。也可以调整决定该维度的配置（并行度、单批 token 数、block size）、改用非融合实现，或升级框架和 CANN。
    fix_type: pending-investigation
    confidence: 0.55
    sources:
      - https://github.com/mindspore-ai/docs/blob/HEAD/tutorials/source_en/debug/error_analysis/cann_error_cases.md
      - https://www.hiascend.com/document/detail/en/CANNCommunityEdition/900/maintenref/troubleshooting/atlaserrorcode_15_0298.html
      - https://github.com/vllm-project/vllm-ascend/issues/8107
    sample: '[PID: 7] 2026-01-02-03:04:05.678.901 AclNN_Parameter_Error(EZ1001): The last dimension of x should be at most 65535, but is 70000.'
