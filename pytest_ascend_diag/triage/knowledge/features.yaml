# Optional features that logs show switched on. For a symptom with no error, they are switched off
# in this order: those that most often change results, and cost least to try, come first.
schema: ascend_diag.knowledge.v1
features:
  - id: speculative-decoding
    name: {en: speculative decoding, zh: 投机解码}
    shown_by:
      - log: 'speculative_config=Spec|.speculative_config.: \{|SpecDecoding metrics|Loading drafter model'
      - log: 'speculative_algorithm=.[A-Z]{3}'
    symptom: 'specul|\bmtp\b|eagle|draft|投机|接受率'
    switches:
      vllm-ascend: {en: leave out `--speculative-config`, zh: 去掉 `--speculative-config`}
      sglang: {en: leave out `--speculative-algorithm`, zh: 去掉 `--speculative-algorithm`}

  - id: graph-mode
    name: {en: graph mode, zh: 图模式}
    shown_by:
      - log: 'enforce_eager=False|Replaying aclgraph|Graph capturing finished|Capturing (ACL|CUDA) graphs'
      - log: 'compilation enabled on NPU|(npu|cuda) graph: True|Capture (npu|cuda) graph begin'
    symptom: 'graph|图模式'
    switches:
      vllm-ascend: {en: add `--enforce-eager`, zh: 加上 `--enforce-eager`}
      sglang: {en: add `--disable-cuda-graph`, zh: 加上 `--disable-cuda-graph`}

  - id: asynchronous-scheduling
    name: {en: asynchronous scheduling, zh: 异步调度}
    shown_by:
      - log: 'Asynchronous scheduling is enabled|.async_scheduling.: True|disable_overlap_schedule=False'
    symptom: 'async|overlap|异步'
    switches:
      vllm-ascend: {en: add `--no-async-scheduling`, zh: 加上 `--no-async-scheduling`}
      sglang: {en: add `--disable-overlap-schedule`, zh: 加上 `--disable-overlap-schedule`}

  - id: prefix-caching
    name: {en: prefix caching, zh: 前缀缓存}
    shown_by:
      - log: 'enable_prefix_caching(=|.: )True|Prefix cache hit rate: ([1-9]|0\.[1-9])|disable_radix_cache=False'
    symptom: 'prefix|radix|second (request|time)|multi.?turn|前缀|多轮|第二次'
    switches:
      vllm-ascend: {en: add `--no-enable-prefix-caching`, zh: 加上 `--no-enable-prefix-caching`}
      sglang: {en: add `--disable-radix-cache`, zh: 加上 `--disable-radix-cache`}

  - id: chunked-prefill
    name: {en: chunked prefill, zh: 分块预填充}
    shown_by:
      - log: 'Chunked prefill is enabled|(enable_chunked_prefill|chunked_prefill_enabled)=True|chunked_prefill_size=[1-9]'
    symptom: 'chunk|long (prompt|input|context|sequence)|长(文本|序列|输入|上下文)'
    switches:
      vllm-ascend: {en: add `--no-enable-chunked-prefill`, zh: 加上 `--no-enable-chunked-prefill`}
      sglang: {en: set `--chunked-prefill-size -1`, zh: 设置 `--chunked-prefill-size -1`}

  - id: fusion-passes
    name: {en: the fusion passes, zh: 算子融合}
    shown_by:
      - log: '.fuse_(norm_quant|qknorm_rope|muls_add).: True|Enabled custom fusions'
    symptom: 'fus(ed|ion)|融合'
    switches:
      vllm-ascend:
        en: set `fuse_norm_quant`, `fuse_qknorm_rope` and `fuse_muls_add` to false under `ascend_compilation_config` in `--additional-config`
        zh: 在 `--additional-config` 的 `ascend_compilation_config` 中把 `fuse_norm_quant`、`fuse_qknorm_rope` 和 `fuse_muls_add` 设为 false

  - id: expert-parallelism
    name: {en: expert parallelism, zh: 专家并行}
    shown_by:
      - log: 'enable_expert_parallel(=|.: )True|Expert parallelism is enabled|\bep_size=([2-9]|\d\d)'
    symptom: 'expert|\bep\b|专家'
    switches:
      vllm-ascend: {en: leave out `--enable-expert-parallel`, zh: 去掉 `--enable-expert-parallel`}
      sglang: {en: set `--ep-size 1`, zh: 设置 `--ep-size 1`}

  - id: kv-transfer
    name: {en: the transfer of the KV cache, zh: KV cache 传输}
    shown_by:
      - log: 'kv_transfer_config.: KVTransferConfig|Creating v1 connector|disaggregation_mode=.(prefill|decode)'
    symptom: '\bpd\b|disaggregat|mooncake|分离'
    switches:
      vllm-ascend: {en: run one instance without `--kv-transfer-config`, zh: 去掉 `--kv-transfer-config`，只运行一个实例}
      sglang: {en: run one instance without `--disaggregation-mode`, zh: 去掉 `--disaggregation-mode`，只运行一个实例}

  - id: quantisation
    name: {en: quantisation, zh: 量化}
    shown_by:
      - log: '\bquantization(=|.: ).?[a-z]{3}|Using the vLLM Ascend \w* ?Quantization'
    symptom: 'quant|w[48]a\d|int[48]|量化'
    switches:
      vllm-ascend: &unquantised
        en: serve the unquantised weights, without `--quantization`
        zh: 改用未量化的权重，并去掉 `--quantization`
      sglang: *unquantised

  - id: fused-attention
    name: {en: fused attention, zh: 融合注意力}
    shown_by:
      - log: '(?i)using Flash.?Attention|attn_impl\w*\W{1,4}flash|use_flash_attn \.+ True'
    symptom: 'attention|attn|注意力'
    switches:
      llama-factory: {en: 'set `flash_attn: disabled`', zh: '设置 `flash_attn: disabled`'}
      ms-swift: {en: set `--attn_impl eager`, zh: 设置 `--attn_impl eager`}
      mindspeed-llm: {en: leave out `--use-flash-attn`, zh: 去掉 `--use-flash-attn`}
      any: {en: load the model with `attn_implementation="eager"`, zh: 加载模型时使用 `attn_implementation="eager"`}

  - id: fused-operators
    name: {en: the fused operators, zh: 融合算子}
    shown_by:
      - log: 'use_fused_(rmsnorm|swiglu|rotary_pos_emb) \.+ True'
    symptom: 'fus(ed|ion)|融合'
    switches:
      any:
        en: leave out `--use-fused-rmsnorm`, `--use-fused-swiglu` and `--use-fused-rotary-pos-emb`
        zh: 去掉 `--use-fused-rmsnorm`、`--use-fused-swiglu` 和 `--use-fused-rotary-pos-emb`

  - id: gradient-accumulation-fusion
    name: {en: fused gradient accumulation, zh: 梯度累加融合}
    shown_by:
      - log: 'gradient_accumulation_fusion \.+ True'
    symptom: 'gradient|grad.?norm|梯度'
    switches:
      any: {en: add `--no-gradient-accumulation-fusion`, zh: 加上 `--no-gradient-accumulation-fusion`}

  - id: communication-overlap
    name: {en: overlapped communication, zh: 通信与计算重叠}
    shown_by:
      - log: 'overlap_(grad_reduce|param_gather) \.+ True'
    symptom: 'overlap|重叠|掩盖'
    switches:
      any:
        en: leave out `--overlap-grad-reduce` and `--overlap-param-gather`
        zh: 去掉 `--overlap-grad-reduce` 和 `--overlap-param-gather`
