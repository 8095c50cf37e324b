# Loading weights, and quantisation.
schema: ascend_diag.knowledge.v1
entries:
  - id: nz-weights-in-rl
    namespace: inference/vllm-ascend
    primary:
      - 'FRACTAL_NZ mode is enabled'
    cause:
      en: >-
        Weights are kept in the FRACTAL_NZ format, which a weight update or a wake-up from sleep
        mode would corrupt, so vllm-ascend refuses.
      zh: 权重以 FRACTAL_NZ 格式存放，更新权重或从 sleep 模式唤醒会破坏其精度，因此 vllm-ascend 拒绝执行。
    fix:
      en: >-
        Run `export VLLM_ASCEND_ENABLE_NZ=0` for every worker (before `ray start`), or set
        `weight_nz_mode` to 0 in `--additional-config` if the message names it.
      zh: 为所有 worker 设置 `export VLLM_ASCEND_ENABLE_NZ=0`（在 `ray start` 之前）；若报错提到 `weight_nz_mode`，则在 `--additional-config` 中把它设为 0。
    fix_type: env-var
    confidence: 0.9
    sources:
      - vllm-ascend 0.23.0 (worker/worker.py)
    sample: 'ValueError: FRACTAL_NZ mode is enabled.'

  - id: memory-changed-while-profiling
    restart: may_help
    namespace: inference/vllm-ascend
    primary:
      - 'Error in memory profiling'
    cause:
      en: >-
        Free device memory grew while vLLM measured its own use: another process, or a trainer on
        the same card, released memory at that moment.
      zh: vLLM 测量自身显存占用期间空闲显存变多了：同一张卡上的其他进程或训练任务恰好释放了显存。
    fix:
      en: >-
        Give vLLM a card of its own with `ASCEND_RT_VISIBLE_DEVICES`. On a shared card, start
        instances one after another, and call `torch.npu.empty_cache()` before creating the
        engine.
      zh: 用 `ASCEND_RT_VISIBLE_DEVICES` 让 vLLM 独占一张卡。若须共用，请逐个启动实例，并在创建引擎前调用 `torch.npu.empty_cache()`。
    confidence: 0.7
    sources:
      - vllm-ascend 0.23.0 (worker_310p.py)
      - https://github.com/vllm-project/vllm-ascend/issues/109
      - https://github.com/vllm-project/vllm/issues/56830
    sample: 'AssertionError: Error in memory profiling. Initial free memory 40.0 GiB, current free memory 44.0 GiB.'

  - id: quantisation-flag-conflicts
    namespace: inference/vllm-ascend
    primary:
      - 'Quantization method specified in the model config \((?P<method>[\w-]+)\) does not match'
    cause:
      en: >-
        The model's config.json declares `{method}` quantisation, and `--quantization` names
        another method.
      zh: 模型的 config.json 声明的量化方式是 `{method}`，而 `--quantization` 指定了另一种。
    fix:
      en: >-
        Drop `--quantization`, or use weights that match it. If ModelSlim weights inherited
        `quantization_config` from an FP8 original, delete that key from config.json and keep
        `--quantization ascend`.
      zh: 去掉 `--quantization`，或换用与之匹配的权重。若 ModelSlim 权重沿用了 FP8 原模型的 `quantization_config`，请从 config.json 中删除该字段并保留 `--quantization ascend`。
    confidence: 0.8
    sources:
      - https://github.com/vllm-project/vllm/issues/19050
      - https://github.com/pillumina/ascend-sleuth/blob/HEAD/knowledge/_index/inference__vllm-ascend__interrupt.list (VLLM-ASC-9719)
    sample: 'ValueError: Quantization method specified in the model config (fp8) does not match the quantization method specified in the `quantization` argument (ascend).'

  - id: quantisation-scheme-unsupported
    primary:
      - 'No compressed-tensors compatible (scheme|quantization type) was found|vLLM Ascend (doesn''t|only) supports? .*(quant|\bW\d+A\d+)|There is no available ascend quantizer'
      - 'Unexpected type fp8'
    cause:
      en: >-
        This release has no NPU kernel for the quantisation scheme of these weights, or of one
        kind of layer in them.
      zh: 当前版本没有适用于该权重（或其中某类层）量化方案的 NPU 算子。
    fix:
      en: >-
        Upgrade vllm-ascend or SGLang, or use the weights that the model's tutorial names: W8A8 or
        W4A8 from the matching msModelSlim version, or BF16. vllm-ascend 0.7.3 also needs
        `mindie_turbo` for quantisation.
      zh: 升级 vllm-ascend 或 SGLang，或使用模型教程指定的权重：配套版本 msModelSlim 生成的 W8A8、W4A8，或 BF16。vllm-ascend 0.7.3 的量化还需要 `mindie_turbo`。
    fix_type: install
    confidence: 0.7
    sources:
      - vllm-ascend 0.23.0 (compressed_tensors_config.py, fp8_config.py)
      - https://github.com/vllm-project/vllm-ascend/issues/346
      - https://github.com/sgl-project/sglang/blob/HEAD/docs_new/docs/hardware-platforms/ascend-npus/ascend_npu_faq.mdx
    sample: 'NotImplementedError: No compressed-tensors compatible scheme was found for quant_type=W4A4'

  - id: fused-layer-partly-quantised
    namespace: inference/vllm-ascend
    primary:
      - 'Detected some but not all shards of (?P<layer>\S+) are quantized'
    cause:
      en: >-
        The engine fuses several projections into `{layer}`, but the checkpoint quantises only
        some of them.
      zh: 引擎把多个投影层融合为 `{layer}`，但权重中只量化了其中一部分。
    fix:
      en: >-
        Quantise again so that the parts of a fused layer (q, k and v; gate and up) are all
        quantised or all skipped.
      zh: 重新量化，使融合层的各部分（q、k、v；gate、up）要么全部量化，要么全部回退。
    confidence: 0.85
    sources:
      - vllm-ascend 0.23.0 (modelslim_config.py)
    sample: 'ValueError: Detected some but not all shards of model.layers.0.mlp.gate_up_proj are quantized.'

  - id: quantised-experts-split-too-far
    namespace: inference/vllm-ascend
    primary:
      - 'weight does not support moe part tp>16|Expecting `intermediate_size_per_partition` \d+ can be divided by'
    cause:
      en: >-
        Tensor parallelism cuts the quantised MoE experts into slices that their 4-bit packing or
        group size does not allow.
      zh: 张量并行把量化后的 MoE 专家切得过细，不满足 4 bit 打包或 group size 的要求。
    fix:
      en: >-
        Add `--enable-expert-parallel`, so that experts stay whole, or lower
        `--tensor-parallel-size`.
      zh: 加上 `--enable-expert-parallel` 使专家不被切分，或调小 `--tensor-parallel-size`。
    confidence: 0.8
    sources:
      - vllm-ascend 0.23.0 (w4a8.py, w4a16.py)
    sample: 'ValueError: The current weight does not support moe part tp>16.'

  - id: feature-missing-on-310p
    namespace: inference/vllm-ascend
    primary:
      - '(?P<feature>Expert Parallel|Sparse Attention|MLAAttention|KV cache transfer) is not supported (for|on) 310P'
    cause:
      en: >-
        The 310P (Atlas 300I) build of vllm-ascend does not support this feature: {feature}.
      zh: vllm-ascend 的 310P（Atlas 300I）版本不支持该特性：{feature}。
    fix:
      en: >-
        Turn the feature off, for example by removing `--enable-expert-parallel`. A model that
        needs it, such as DeepSeek, has to run on Atlas A2 or A3.
      zh: 关闭该特性，例如去掉 `--enable-expert-parallel`。依赖它的模型（如 DeepSeek）须在 Atlas A2 或 A3 上运行。
    confidence: 0.85
    sources:
      - vllm-ascend 0.23.0 (_310p)
    sample: 'RuntimeError: Expert Parallel is not supported on 310P.'

  - id: eagle3-target-unsupported
    namespace: inference/vllm-ascend
    primary:
      - 'Model does not support EAGLE3 interface'
    cause:
      en: >-
        EAGLE3 speculative decoding needs auxiliary hidden states, which this model does not
        provide in this release.
      zh: EAGLE3 投机解码需要辅助隐状态，而当前版本中该模型不提供。
    fix:
      en: >-
        Choose another `method` in `--speculative-config`, drop the option, or upgrade vLLM and
        vllm-ascend.
      zh: 在 `--speculative-config` 中换用其他 `method` 或去掉该选项，或升级 vLLM 和 vllm-ascend。
    confidence: 0.8
    sources:
      - vllm-ascend 0.23.0 (model_runner_v1.py)
    sample: 'RuntimeError: Model does not support EAGLE3 interface but aux_hidden_state_outputs was requested'

  - id: attention-mask-fills-310p
    namespace: inference/vllm-ascend
    breadth: exact
    primary:
      - - 'NPU out of memory'
        - 'attention_mask\.py'
        - said: '(Ascend ?|\b|_)310P|\b300I ?(Duo|Pro)'
    cause:
      en: >-
        The NPU ran out of memory for the attention mask. On the 310P it grows with the square of
        `max_model_len`, which defaults to the model's whole context.
      zh: 构造 attention mask 时显存不足。310P 上该 mask 随 `max_model_len` 的平方增长，而后者默认取模型的完整上下文长度。
    fix:
      en: >-
        Set a small `--max-model-len` explicitly, such as 4096.
      zh: 显式设置较小的 `--max-model-len`，如 4096。
    confidence: 0.85
    sources:
      - https://docs.vllm.ai/projects/ascend/zh-cn/v0.18.0/tutorials/hardwares/310p.html
    sample: |2
        File "/env/vllm_ascend/_310p/attention/attention_mask.py", line 9, in build
      RuntimeError: NPU out of memory. Tried to allocate 128.00 GiB

  - id: weights-absent-from-checkpoint
    namespace: inference/vllm-ascend
    breadth: broad
    primary:
      - 'Following weights were not initialized from checkpoint'
    cause:
      en: >-
        The checkpoint lacks weights that the model needs. Shards are missing from an incomplete
        download, or fine-tuning saved the weights under other names.
      zh: 权重文件缺少模型所需的参数：下载不完整导致分片缺失，或微调保存时改变了参数名。
    fix:
      en: >-
        On every node, check the files against `model.safetensors.index.json` and download what is
        missing. For a fine-tuned model, compare its weight names with the original and export it
        again.
      zh: 在每个节点对照 `model.safetensors.index.json` 检查文件并补全下载。若是微调模型，请与原模型比对参数名后重新导出。
    confidence: 0.55
    sources:
      - https://github.com/hiyouga/LlamaFactory/issues/7837
      - https://github.com/OpenBMB/AgentCPM-GUI/issues/80
    sample: 'ValueError: Following weights were not initialized from checkpoint: {''model.norm.weight''}'

  - id: weight-shape-differs
    general: true
    breadth: broad
    primary:
      - - 'Attempted to load weight \(torch\.Size|start \(\d+\) \+ length \(\d+\) exceeds dimension size|size of tensor a \(\d+\) must match the size of tensor b'
        - raised_in: 'in \w*(weight_loader|load_w(13|2)|load_\w+_weight)\w*\s*$'
      - 'Attempted to load weight \(torch\.Size.* into parameter'
      - - 'AssertionError'
        - raised_in: 'in \w*(weight_loader|load_\w+_weight)\w*\s*$'
        - log: 'assert .*shape.* == .*shape'
    cause:
      en: >-
        A weight in the checkpoint has another shape than the parameter that was built for it. Its
        quantisation format or config.json does not match what this release expects, or the tensor
        parallel size does not suit it.
      zh: 权重文件中某个权重的形状与为它创建的参数不一致。其量化格式或 config.json 与当前版本的预期不符，或者张量并行度不适合它。
    fix:
      en: >-
        Use the weights, `--quantization` and parallel size that the framework's guide gives for
        this model. Quantise again with the matching ModelSlim version, or upgrade the framework.
      zh: 使用框架文档为该模型给出的权重、`--quantization` 和并行度。也可以用配套版本的 ModelSlim 重新量化，或升级框架。
    confidence: 0.55
    sources:
      - https://github.com/vllm-project/vllm-ascend/issues/7088
      - https://github.com/vllm-project/vllm/issues/12682
      - https://github.com/verl-project/verl/issues/834
    sample: 'AssertionError: Attempted to load weight (torch.Size([64])) into parameter (torch.Size([32]))'
