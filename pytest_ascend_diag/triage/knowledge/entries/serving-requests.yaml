# Starting the server, and requests that it refuses.
schema: ascend_diag.knowledge.v1
entries:
  - id: thread-pool-lost-in-fork
    primary:
      - log: 'ParallelOpenMP\.cpp.*Invalid thread pool'
    cause:
      en: >-
        A worker was forked from a process in which PyTorch had already started its OpenMP thread
        pool, which does not survive a fork.
      zh: worker 是从已启动 PyTorch OpenMP 线程池的进程 fork 出来的，而线程池在 fork 之后不可用。
    fix:
      en: >-
        Run `export VLLM_WORKER_MULTIPROC_METHOD=spawn` (outside vLLM, use the `spawn` start
        method), and set `OMP_NUM_THREADS=1`.
      zh: 执行 `export VLLM_WORKER_MULTIPROC_METHOD=spawn`（vLLM 之外请使用 `spawn` 启动方式），并设置 `OMP_NUM_THREADS=1`。
    fix_type: env-var
    confidence: 0.7
    sources:
      - https://github.com/vllm-project/vllm-ascend/issues/10819
    sample: |2
      terminate called after throwing an instance of 'c10::Error'
        what():  pool INTERNAL ASSERT FAILED at ParallelOpenMP.cpp:64. Invalid thread pool!

  - id: ascend-config-not-initialised
    namespace: inference/vllm-ascend
    primary:
      - 'Ascend config is not initialized'
    cause:
      en: >-
        Code read vllm-ascend's config before `init_ascend_config` had run in this process. It is
        an ordering bug of the release (0.11.0rc0 with Qwen3-Next), or of a caller that builds its
        own workers, such as vllm-omni.
      zh: 代码在本进程执行 `init_ascend_config` 之前读取了 vllm-ascend 的配置。这是该版本的初始化顺序缺陷（如 0.11.0rc0 运行 Qwen3-Next），或出自自行创建 worker 的调用方（如 vllm-omni）。
    fix:
      en: >-
        Upgrade vllm-ascend, and the framework that calls it, to matching versions. In your own
        worker, call `init_ascend_config(vllm_config)` first.
      zh: 把 vllm-ascend 及调用它的框架升级到配套版本。自己编写的 worker 中，请先调用 `init_ascend_config(vllm_config)`。
    fix_type: install
    confidence: 0.65
    sources:
      - https://github.com/vllm-project/vllm-ascend/issues/3291
      - https://github.com/vllm-project/vllm-omni/pull/4386
    sample: 'RuntimeError: Ascend config is not initialized.'

  - id: local-media-not-allowed
    namespace: inference/vllm-ascend
    primary:
      - 'Cannot load local files without .?--allowed-local-media-path'
    cause:
      en: >-
        A request names a local file, and the server reads none unless it is told which folder is
        allowed.
      zh: 请求引用了本地文件，而服务只有在指定了允许的目录后才会读取本地文件。
    fix:
      en: >-
        Start with `--allowed-local-media-path` set to the media folder, or send a URL or base64.
      zh: 启动时用 `--allowed-local-media-path` 指定媒体目录，或改用 URL、base64 传入。
    confidence: 0.9
    sources:
      - https://github.com/vllm-project/vllm/pull/9915
    sample: 'RuntimeError: Cannot load local files without `--allowed-local-media-path`.'

  - id: media-exceeds-encoder-cache
    namespace: inference/vllm-ascend
    primary:
      - 'exceeds the pre-allocated encoder cache size'
    cause:
      en: >-
        An image or video becomes more tokens than the encoder cache, which is sized at start-up,
        can hold.
      zh: 图片或视频转换出的 token 数超过了启动时确定的编码器缓存容量。
    fix:
      en: >-
        Make the input smaller, or enlarge the cache through `--limit-mm-per-prompt` and
        `--max-num-batched-tokens`.
      zh: 缩小输入，或通过 `--limit-mm-per-prompt` 和 `--max-num-batched-tokens` 扩大该缓存。
    confidence: 0.8
    sources:
      - https://github.com/vllm-project/vllm/issues/34040
    sample: 'ValueError: The prompt contains an image item with length 9000, which exceeds the pre-allocated encoder cache size 4096.'

  - id: fastapi-breaks-metrics
    namespace: inference/vllm-ascend
    breadth: exact
    primary:
      - '''_IncludedRouter'' object has no attribute ''path'''
    cause:
      en: >-
        FastAPI 0.137 changed its routes in a way that the installed
        prometheus-fastapi-instrumentator cannot read, so every request returns 500.
      zh: FastAPI 0.137 改变了路由结构，已安装的 prometheus-fastapi-instrumentator 无法识别，所有请求都返回 500。
    fix:
      en: >-
        Run `pip install "fastapi<0.137"`, or upgrade prometheus-fastapi-instrumentator to 8.0.2
        or later.
      zh: 执行 `pip install "fastapi<0.137"`，或把 prometheus-fastapi-instrumentator 升级到 8.0.2 及以上。
    fix_type: install
    confidence: 0.9
    sources:
      - https://github.com/vllm-project/vllm/pull/45594
      - https://github.com/NVIDIA-NeMo/Gym/pull/1785
    sample: 'AttributeError: ''_IncludedRouter'' object has no attribute ''path'''

  - id: vocabulary-not-downloadable
    primary:
      - 'error downloading or loading vocab file'
      - 'Error.*openaipublic\.blob\.core\.windows\.net'
    cause:
      en: >-
        The tokenizer (Harmony for gpt-oss, or tiktoken) downloads its vocabulary at start-up, and
        this machine is offline.
      zh: 分词器（gpt-oss 的 Harmony 或 tiktoken）启动时要下载词表，而本机无法联网。
    fix:
      en: >-
        Copy `o200k_base.tiktoken` into a folder and name that in `TIKTOKEN_ENCODINGS_BASE`. For
        plain tiktoken, fill `TIKTOKEN_CACHE_DIR` on a connected machine.
      zh: 把 `o200k_base.tiktoken` 拷到某个目录，并用 `TIKTOKEN_ENCODINGS_BASE` 指向它。若直接使用 tiktoken，请在可联网的机器上预先填好 `TIKTOKEN_CACHE_DIR`。
    fix_type: env-var
    confidence: 0.85
    sources:
      - https://github.com/openai/harmony/issues/95
      - https://github.com/openai/tiktoken/issues/287
    sample: 'openai_harmony.HarmonyError: error downloading or loading vocab file'

  - id: chat-template-missing
    namespace: inference/vllm-ascend
    primary:
      - 'default chat template is no longer allowed'
      - 'tokenizer\.chat_template is not set'
    cause:
      en: >-
        A chat request reached a model whose tokenizer has no chat template: a base model, or a
        copy that lost the file.
      zh: 对话请求发给了分词器中没有 chat template 的模型：它是 base 模型，或拷贝时遗漏了模板文件。
    fix:
      en: >-
        Pass one with `--chat-template`, restore the original's `chat_template.jinja` or
        `tokenizer_config.json`, or use `/v1/completions`.
      zh: 用 `--chat-template` 指定模板，或补回原模型的 `chat_template.jinja` 或 `tokenizer_config.json`，或改用 `/v1/completions`。
    confidence: 0.85
    sources:
      - https://github.com/vllm-project/vllm/issues/39279
      - transformers 5.27.1 (tokenization_utils_base.py)
    sample: 'ValueError: As of transformers v4.44, default chat template is no longer allowed'

  - id: tool-calling-not-enabled
    namespace: inference/vllm-ascend
    primary:
      - 'tool choice requires --enable-auto-tool-choice|--enable-auto-tool-choice requires --tool-call-parser'
    cause:
      en: >-
        Tool calling needs a tool parser, and the server was started without one.
      zh: 工具调用需要解析器，而服务启动时没有配置。
    fix:
      en: >-
        Start with both `--enable-auto-tool-choice` and the model's `--tool-call-parser`, such as
        `hermes` for Qwen.
      zh: 启动时同时加上 `--enable-auto-tool-choice` 和该模型对应的 `--tool-call-parser`（如 Qwen 用 `hermes`）。
    confidence: 0.9
    sources:
      - https://github.com/vllm-project/vllm/pull/30613
      - https://github.com/vllm-project/vllm/issues/17792
    sample: 'ValueError: "auto" tool choice requires --enable-auto-tool-choice and --tool-call-parser to be set'

  - id: glm-tokenizer-outdated
    breadth: exact
    primary:
      - '_pad\(\) got an unexpected keyword argument ''padding_side'''
    cause:
      en: >-
        The tokenizer code that came with the weights (ChatGLM, GLM-4) is older than transformers,
        which now passes `padding_side`.
      zh: 权重自带的分词器代码（ChatGLM、GLM-4）比 transformers 旧，不接受新传入的 `padding_side`。
    fix:
      en: >-
        Replace `tokenization_chatglm.py` with the model's current one, or add a `padding_side`
        parameter to its `_pad`.
      zh: 用模型仓库最新的 `tokenization_chatglm.py` 替换，或给其中的 `_pad` 增加 `padding_side` 参数。
    fix_type: code-patch
    confidence: 0.85
    sources:
      - https://support.huaweicloud.com/bestpractice-modelarts/modelarts_llm_infer_5905034.html
    sample: 'TypeError: ChatGLM4Tokenizer._pad() got an unexpected keyword argument ''padding_side'''

  - id: prompt-too-long
    restart: unknown
    primary:
      - 'maximum context length is \d+ tokens|(is longer than|exceeds) the (maximum model length|model''s (maximum )?context length)'
    cause:
      en: >-
        The prompt and the requested output together have more tokens than the server's maximum
        length.
      zh: 提示词与请求的输出加起来超过了服务的最大长度。
    fix:
      en: >-
        Shorten the prompt or lower `max_tokens`, or restart with a larger `--max-model-len`
        (`--context-length` in SGLang).
      zh: 缩短提示词或调小 `max_tokens`，或用更大的 `--max-model-len`（SGLang 中为 `--context-length`）重启服务。
    confidence: 0.8
    sources:
      - sglang 1.0.1 (tokenizer_manager.py)
    sample: 'ValueError: This model''s maximum context length is 4096 tokens.'

  - id: server-port-taken
    restart: may_help
    breadth: broad
    primary:
      - '(?i)\[Errno 98\].*address already in use'
    cause:
      en: A port that the job listens on is already in use, often by an earlier instance.
      zh: 任务要监听的端口已被占用，占用者往往是之前启动的实例。
    fix:
      en: Find the process with `ss -ltnp` and end it, or choose another port.
      zh: 用 `ss -ltnp` 找到该进程并结束它，或换一个端口。
    confidence: 0.65
    sources:
      - https://github.com/Ascend/pytorch/blob/HEAD/docs/zh/troubleshooting/port_number_distributed_task_in_use.md
    sample: 'OSError: [Errno 98] Address already in use'
