# MindIE, SGLang and LMDeploy.
schema: ascend_diag.knowledge.v1
entries:
  - id: mindie-model-unsupported
    namespace: inference/mindie
    primary:
      - - 'unsupported model type: (?P<model>\w+)'
        - log: 'atb_llm'
    cause:
      en: >-
        This MindIE release does not support the model type `{model}`: ATB Models has no
        implementation of it.
      zh: 当前 MindIE 版本不支持模型类型 `{model}`：ATB Models 中没有它的实现。
    fix:
      en: >-
        Upgrade to a MindIE image whose model list has it, or serve it with vllm-ascend. Check
        that `model_type` in config.json is the original one.
      zh: 升级到模型支持列表中包含它的 MindIE 镜像，或改用 vllm-ascend。同时确认 config.json 中的 `model_type` 未被改动。
    fix_type: install
    confidence: 0.85
    sources:
      - https://github.com/gpustack/gpustack/issues/1765
      - https://github.com/gpustack/gpustack/issues/2016
    sample: |2
        File "/env/atb_llm/models/__init__.py", line 9, in get_model
      NotImplementedError: unsupported model type: example

  - id: mindie-tokenizer-not-loaded
    general: true
    namespace: inference/mindie
    breadth: broad
    primary:
      - 'Failed to get vocab size from tokenizer wrapper'
    cause:
      en: >-
        MindIE could not load the model's tokenizer. Usually transformers is not the version that
        the model needs; remote code may also be untrusted, or a file be missing, damaged or too
        widely permitted.
      zh: MindIE 无法加载模型的分词器。通常是 transformers 版本与模型不配套；也可能是未信任自定义代码，或文件缺失、损坏、权限过宽。
    fix:
      en: >-
        Install the model's file from `atb_llm/requirements/models`, set `trustRemoteCode` if you
        trust the model, and `chmod 640` its config.json. Try `AutoTokenizer.from_pretrained` on
        the weights to see the real error.
      zh: 按 `atb_llm/requirements/models` 下该模型的文件安装依赖；确认模型可信后开启 `trustRemoteCode`；对其 config.json 执行 `chmod 640`。可对权重目录调用 `AutoTokenizer.from_pretrained` 查看真正的报错。
    confidence: 0.55
    sources:
      - https://github.com/Ascend/MindIE-LLM/blob/HEAD/docs/zh/faq/faq.md
    sample: '[2026-01-05 10:00:00.100] [llm] [ERROR] Failed to get vocab size from tokenizer wrapper with exception: ValueError'

  - id: mindie-quantize-field-missing
    namespace: inference/mindie
    primary:
      - 'linear type not matched'
    cause:
      en: >-
        The weights are quantised, but their config.json has no `quantize` field, or a wrong one.
      zh: 权重是量化的，但其 config.json 中没有 `quantize` 字段，或取值不对。
    fix:
      en: >-
        Add the scheme to the config.json beside the weights, as in `"quantize": "w8a8"`.
      zh: '在权重目录的 config.json 中写明量化方式，如 `"quantize": "w8a8"`。'
    confidence: 0.75
    sources:
      - https://github.com/Ascend/MindIE-LLM/blob/HEAD/docs/zh/faq/faq.md
    sample: 'ValueError: linear type not matched, please check ''config.json'' ''quantize'' parameter'

  - id: out-of-memory-in-mindie
    restart: unknown
    namespace: inference/mindie
    primary:
      - 'Warmup failed.*out of memory'
      - - 'NPU out of memory|\bEL0004\b|(code is|code:|ErrCode=|result =|ret =|errno:|failed :)[ :]*207001'
        - log: 'mindie_llm|atb_llm/|mindieservice_daemon'
    cause:
      en: >-
        The NPU ran out of memory in MindIE: the weights and the KV cache leave too little for the
        prefill workspace or the vision encoder.
      zh: MindIE 显存不足：权重和 KV Cache 占用之后，留给 prefill workspace 或视觉编码器的空间不够。
    fix:
      en: >-
        In the service's config.json, lower `maxPrefillTokens`, `maxSeqLen`, `maxInputTokenLen`
        and the batch sizes, or fix `npuMemSize` at a small value such as 8. Otherwise use more
        cards. Raise `NPU_MEMORY_FRACTION` if the weights barely fit, and lower it if images fail.
      zh: 在服务的 config.json 中调小 `maxPrefillTokens`、`maxSeqLen`、`maxInputTokenLen` 和 batch 大小，或把 `npuMemSize` 固定为较小的值（如 8）；否则请增加卡数。权重勉强放得下时调高 `NPU_MEMORY_FRACTION`，输入图片才失败时则调低。
    confidence: 0.75
    sources:
      - https://github.com/Ascend/MindIE-LLM/blob/HEAD/docs/zh/faq/faq.md
      - https://github.com/gpustack/gpustack/issues/3541
      - https://github.com/gpustack/gpustack/issues/2636
    sample: 'RuntimeError: Warmup failed, because of model inference out of memory'

  - id: mindie-kv-blocks-too-few
    namespace: inference/mindie
    breadth: exact
    primary:
      - 'out of memory, need block'
    cause:
      en: >-
        The input, often a large image or video, needs more KV cache blocks than were allocated
        for it.
      zh: 输入（常见于大图或视频）所需的 KV Cache block 超过了预分配的数量。
    fix:
      en: >-
        Raise `max_input_length` in `run_pa.sh`, or shrink the input.
      zh: 调大 `run_pa.sh` 中的 `max_input_length`，或缩小输入。
    confidence: 0.8
    sources:
      - https://github.com/Ascend/MindIE-LLM/blob/HEAD/docs/zh/faq/faq.md
    sample: 'RuntimeError: out of memory, need block 40 but free block 32'

  - id: mindie-vision-graph-refused
    namespace: inference/mindie
    primary:
      - 'VIT_\w*graph.* infer ?shape +fail'
    cause:
      en: >-
        ATB refused the vision encoder's shapes: the input is too large for its attention
        operator, or this release does not support the model on this chip.
      zh: ATB 拒绝了视觉编码器的 shape：输入对其注意力算子而言过大，或当前版本不支持在该芯片上运行此模型。
    fix:
      en: >-
        Lower `maxPrefillTokens` in the service's config.json, or move to a MindIE version that
        lists the model for this hardware.
      zh: 调小服务 config.json 中的 `maxPrefillTokens`，或换用在该硬件上支持此模型的 MindIE 版本。
    confidence: 0.7
    sources:
      - https://github.com/Ascend/MindIE-LLM/blob/HEAD/docs/zh/faq/faq.md
    sample: 'RuntimeError: Qwen25VL_VIT_graph nodes[1] infershape fail'

  - id: mindie-request-too-large
    namespace: inference/mindie
    primary:
      - log: '(len not|length) in \(0, 4194304\], but the length'
    cause:
      en: >-
        The request exceeds MindIE's limit of 4 MB of text, usually through an image, audio or
        video in base64.
      zh: 请求超过了 MindIE 的 4 MB 文本上限，通常是其中带有 base64 编码的图片、音频或视频。
    fix:
      en: >-
        Send the media as a URL or a local path, or make it smaller.
      zh: 改用 URL 或本地路径传入媒体文件，或缩小文件。
    confidence: 0.85
    sources:
      - https://github.com/Ascend/MindIE-LLM/blob/HEAD/docs/zh/faq/faq.md
    sample: 'ERROR: Message len not in (0, 4194304], but the length of inputs is 5000000'

  - id: mindie-kv-pull-timeout
    general: true
    namespace: inference/mindie
    primary:
      - - 'Pull kv failed'
        - log: '(?i)(pull|status_code).*time_?out'
    cause:
      en: >-
        The decode node timed out pulling the KV cache from the prefill node, most likely over a
        poor network link.
      zh: decode 节点从 prefill 节点拉取 KV Cache 超时，多半是网络链路质量差。
    fix:
      en: >-
        Look for retransmissions with `hccn_tool -i N -stat -g`, and check the optical module of a
        card that has many. Raising `kv_trans_timeout` in `ModelDeployConfig` only hides it.
      zh: 用 `hccn_tool -i N -stat -g` 查看重传次数，并检查重传过多的卡的光模块。调大 `ModelDeployConfig` 中的 `kv_trans_timeout` 只能掩盖问题。
    fix_type: pending-investigation
    confidence: 0.65
    sources:
      - https://github.com/Ascend/MindIE-LLM/blob/HEAD/docs/zh/faq/faq.md
    sample: 'RuntimeError: Pull kv failed, status_code is LLM_TIMEOUT'

  - id: mindie-environment-not-loaded
    namespace: inference/mindie
    primary:
      - 'libboost_thread\.so\.1\.82\.0: cannot open'
      - 'No module named ''atb_llm'
    cause:
      en: >-
        MindIE's environment is not loaded in this shell, or another Python is in use, so its
        libraries or ATB Models are not found.
      zh: 当前 shell 没有加载 MindIE 的环境，或使用了别的 Python，因此找不到它的动态库或 ATB Models。
    fix:
      en: >-
        Source `set_env.sh` of MindIE and of ATB Models (`/usr/local/Ascend/atb-models`), and use
        the Python version that MindIE was installed for.
      zh: source MindIE 和 ATB Models（`/usr/local/Ascend/atb-models`）的 `set_env.sh`，并使用与 MindIE 配套的 Python 版本。
    fix_type: env-var
    confidence: 0.8
    sources:
      - https://github.com/Ascend/MindIE-LLM/blob/HEAD/docs/zh/faq/faq.md
    sample: 'ModuleNotFoundError: No module named ''atb_llm'''

  - id: sglang-pd-metadata-collision
    namespace: inference/sglang
    primary:
      - log: 'Context corruption detected.*bootstrap_room'
    cause:
      en: >-
        In SGLang's PD disaggregation, a request received another request's metadata. Overlap
        scheduling on the prefill node reorders the transfers; many long requests can also fill
        the buffer.
      zh: SGLang PD 分离中，某个请求收到了其他请求的元数据。prefill 节点的 overlap 调度会打乱传输顺序；大量长请求也可能占满缓冲区。
    fix:
      en: >-
        Start the prefill node with `--disable-overlap-schedule`. If it recurs, lower the
        concurrency.
      zh: 启动 prefill 节点时加上 `--disable-overlap-schedule`。若仍出现，请降低并发。
    confidence: 0.7
    sources:
      - https://github.com/sgl-project/sglang/blob/HEAD/docs_new/docs/hardware-platforms/ascend-npus/ascend_npu_faq.mdx
    sample: 'RuntimeError: Context corruption detected: Request a (bootstrap_room=1) received metadata from bootstrap_room=2.'

  - id: sglang-too-many-graphs
    namespace: inference/sglang
    primary:
      - - 'reason=kernel type error'
        - '(code is|return:|result =) ?507000'
        - said: 'sglang'
    cause:
      en: >-
        SGLang captured more graphs than there are streams, so they conflict on the stream that
        updates them.
      zh: SGLang 捕获的图多于可用的 stream，更新图所用的 stream 发生冲突。
    fix:
      en: >-
        Upgrade to CANN 8.5 with torch_npu 2.8, or capture at most 10 batch sizes with
        `--cuda-graph-bs`.
      zh: 升级到 CANN 8.5 和 torch_npu 2.8，或用 `--cuda-graph-bs` 把捕获的 batch 尺寸限制在 10 个以内。
    confidence: 0.65
    sources:
      - https://github.com/sgl-project/sglang/blob/HEAD/docs_new/docs/hardware-platforms/ascend-npus/ascend_npu_faq.mdx
    sample: |2
        File "/env/sglang/srt/example.py", line 9, in replay
      RuntimeError: rtsLaunchKernelWithHostArgs execution failed, reason=kernel type error, runtime result = 507000

  - id: sglang-allocator-kernel-fault
    namespace: inference/sglang
    breadth: exact
    primary:
      - 'fault kernel_name=alloc_extend'
    cause:
      en: >-
        SGLang's kernel that allocates KV cache pages (`alloc_extend_kernel` in sgl-kernel-npu)
        accessed invalid memory.
      zh: SGLang 分配 KV Cache 页的算子（sgl-kernel-npu 的 `alloc_extend_kernel`）访问了非法内存。
    fix:
      en: >-
        Update SGLang and sgl-kernel-npu. Until then, make `alloc_extend` in `allocator_npu.py`
        always take the branch without that kernel.
      zh: 升级 SGLang 和 sgl-kernel-npu。在此之前，可修改 `allocator_npu.py` 的 `alloc_extend`，使其始终走不调用该算子的分支。
    fix_type: code-patch
    confidence: 0.7
    sources:
      - https://github.com/sgl-project/sglang/blob/HEAD/docs_new/docs/hardware-platforms/ascend-npus/ascend_npu_faq.mdx
    sample: 'EZ9999: Aicore kernel execute failed, fault kernel_name=alloc_extend_kernel_3'

  - id: sglang-npu-kernels-missing
    namespace: inference/sglang
    primary:
      - '(No module named|cannot import name ''\w+'' from) ''sgl_kernel_npu'
    cause:
      en: >-
        SGLang's NPU kernel package, sgl-kernel-npu, is missing or older than this SGLang.
      zh: SGLang 的 NPU 算子包 sgl-kernel-npu 未安装，或比当前 SGLang 旧。
    fix:
      en: >-
        Build the matching sgl-kernel-npu with its `build.sh` and install the wheel, or use
        SGLang's NPU image.
      zh: 用 `build.sh` 编译配套版本的 sgl-kernel-npu 并安装其 wheel，或使用 SGLang 的 NPU 镜像。
    fix_type: install
    confidence: 0.8
    sources:
      - https://github.com/sgl-project/sglang/blob/HEAD/docs_new/docs/hardware-platforms/ascend-npus/ascend_npu_faq.mdx
    sample: 'ModuleNotFoundError: No module named ''sgl_kernel_npu.norm'''

  - id: lmdeploy-backend-missing
    namespace: inference/lmdeploy
    breadth: exact
    primary:
      - 'No module named ''dlinfer|dlinfer is not available'
      - 'dlinfer\S*\.so: undefined symbol'
    cause:
      en: >-
        LMDeploy reaches the NPU through dlinfer, which is not installed, or was built for another
        torch_npu.
      zh: LMDeploy 通过 dlinfer 使用 NPU，而 dlinfer 未安装，或是针对其他版本的 torch_npu 编译的。
    fix:
      en: >-
        Run `pip install dlinfer-ascend` with the Python and torch_npu versions that its release
        supports, or use LMDeploy's Ascend image.
      zh: 在其支持的 Python 和 torch_npu 版本下执行 `pip install dlinfer-ascend`，或使用 LMDeploy 的昇腾镜像。
    fix_type: install
    confidence: 0.8
    sources:
      - https://github.com/InternLM/lmdeploy/issues/3274
      - https://github.com/DeepLink-org/dlinfer/issues/183
    sample: 'ModuleNotFoundError: No module named ''dlinfer'''

  - id: mindie-file-permissions
    namespace: inference/mindie
    primary:
      - - log: 'Failed check model config\.json'
        - log: 'permission failed'
      - - log: '^Check path: .* failed, by:.*permission failed'
        - log: 'Failed to init endpoint'
    cause:
      en: >-
        MindIE refuses a file whose permissions are too open, or that belongs to another user.
        Usually it is the model's `config.json`.
      zh: MindIE 会拒绝权限过宽或属主不是当前用户的文件，通常是模型的 `config.json`。
    fix:
      en: >-
        Run `chmod 640` on the file that the message names and `chmod 750` on the model's
        directory, and make the service's user their owner.
      zh: 对报错指出的文件执行 `chmod 640`，对模型目录执行 `chmod 750`，并把属主改为运行服务的用户。
    sources:
      - https://www.hiascend.com/forum/thread-02104167047335054008-1-1.html
      - https://www.hiascend.com/document/detail/zh/mindie/100/maintenref/errorcodelogreference/mindie_log_0145.html
    sample: |
      Check path: config.json failed, by: Check Other group permission failed: Current permission is 4
      Failed check model config.json!
      ERR: Failed to init endpoint!
      Killed

  - id: mindie-dtype-missing
    namespace: inference/mindie
    primary:
      - 'torch_dtype.? is only supported for type'
    cause:
      en: >-
        The model's config.json has no `torch_dtype` of `float16` or `bfloat16`. Newer
        transformers, and converters that use it, write the key as `dtype`.
      zh: 模型的 config.json 中没有取值为 `float16` 或 `bfloat16` 的 `torch_dtype`。新版 transformers 及依赖它的转换脚本会把该字段写成 `dtype`。
    fix:
      en: >-
        Add `torch_dtype` to config.json, or copy the file from the original model.
      zh: 在 config.json 中补上 `torch_dtype`，或从原始模型复制该文件。
    confidence: 0.8
    sources:
      - https://www.hiascend.com/developer/techArticles/20260603-4
    sample: 'NotImplementedError: `torch_dtype` is only supported for type `float16` and `bfloat16`'

  - id: mindie-cannot-listen
    namespace: inference/mindie
    primary:
      - 'Failed to listen .*check if business ip and port are legal'
    cause:
      en: >-
        MindIE cannot listen on its address: the IP is not one of this container's, or the port
        is in use.
      zh: MindIE 无法监听所配置的地址：该 IP 不属于当前容器，或端口已被占用。
    fix:
      en: >-
        Set `ipAddress` and `port` in the service's config.json to an address that `ip addr`
        lists there, and a free port; or use the host's network.
      zh: 把服务 config.json 中的 `ipAddress` 和 `port` 改为容器内 `ip addr` 列出的地址和空闲端口，或改用主机网络。
    confidence: 0.65
    sources:
      - https://github.com/gpustack/gpustack/issues/3894
    sample: '[ERROR] [endpoint] Failed to listen 192.0.2.3:1025, please check if business ip and port are legal.'
