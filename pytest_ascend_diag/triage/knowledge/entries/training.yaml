# Training scripts and frameworks.
schema: ascend_diag.knowledge.v1
entries:
  - id: non-contiguous-tensor
    primary:
      - '[Tt]ensors must be contiguous'
    cause:
      en: A tensor that is not contiguous was passed to a collective.
      zh: 传给集合通信的张量不连续。
    fix:
      en: Call `.contiguous()` on it before the collective.
      zh: 通信前对该张量调用 `.contiguous()`。
    fix_type: code-patch
    confidence: 0.85
    sources:
      - https://github.com/Ascend/pytorch/tree/HEAD/docs/zh/user_guide/troubleshooting/troubleshooting_cases
    sample: 'RuntimeError: Tensors must be contiguous'

  - id: mixed-devices
    general: true
    primary:
      - 'Expected all tensors to be on the same device|Expected NPU tensor, please check'
      - 'Expects tensor to be on the compute device npu|to a storage on different device "npu'
    # A model that was half moved cannot be mended at the call that notices it.
    unless:
      - 'in _?(save_to_|load_from_|load_)?state_dict'
    cause:
      en: >-
        One operator was given tensors on different devices: a CPU tensor beside an NPU one,
        or tensors of two cards.
      zh: 同一个算子收到了位于不同设备上的张量：CPU 张量与 NPU 张量混用，或来自两张不同的卡。
    fix:
      en: >-
        Move them to one device with `.to(x.device)` at the last frame outside torch. With
        several cards, set each process's device first, and do not combine `device_map="auto"`
        with data parallelism. If the same code runs on a GPU, upgrade torch_npu: older builds
        refuse CPU scalars and indices that CUDA accepts.
      zh: 在 torch 之外的最后一个栈帧处用 `.to(x.device)` 把张量移到同一设备。多卡时先为每个进程设置设备，且不要把 `device_map="auto"` 与数据并行混用。若同样的代码在 GPU 上能运行，请升级 torch_npu：旧版本不接受 CUDA 允许的 CPU 标量和索引。
    fix_type: code-patch
    confidence: 0.7
    sources:
      - https://github.com/Ascend/pytorch/tree/HEAD/docs/zh/user_guide/troubleshooting/troubleshooting_cases
      - https://github.com/verl-project/verl-omni/pull/227
      - https://github.com/deepspeedai/DeepSpeed/issues/4973
    sample: 'RuntimeError: Expected all tensors to be on the same device, but found at least two devices, npu:0 and cpu!'

  - id: cpu-tensor-in-collective
    primary:
      - 'No backend type associated with device type cpu'
    cause:
      en: A CPU tensor was passed to a collective, and HCCL takes only NPU tensors.
      zh: 传给集合通信的是 CPU 张量，而 HCCL 只接受 NPU 张量。
    fix:
      en: >-
        Move the tensor to the NPU first, or create the group with the backend `cpu:gloo,npu:hccl`.
      zh: 先把张量移到 NPU 上，或用 `cpu:gloo,npu:hccl` 后端创建通信域。
    fix_type: code-patch
    confidence: 0.85
    sources:
      - https://github.com/Ascend/mind-cluster/blob/HEAD/component/ascend-faultdiag/src/ascend_fd/configuration/kg-config.json
    sample: 'RuntimeError: No backend type associated with device type cpu'

  - id: in-place-edit
    primary:
      - 'modified by an inplace operation|is being modified inplace|is being used in an in-place operation'
    cause:
      en: A tensor that autograd needs was overwritten by an in-place operation.
      zh: 自动求导需要的张量被原地（inplace）操作改写了。
    fix:
      en: >-
        Use the out-of-place form, or `.clone()` the tensor first. `torch.autograd.set_detect_anomaly(True)`
        shows which operation it is.
      zh: 改用非原地写法，或先对张量 `.clone()`。`torch.autograd.set_detect_anomaly(True)` 可以指出是哪个操作。
    fix_type: code-patch
    confidence: 0.8
    sources:
      - https://github.com/Ascend/pytorch/tree/HEAD/docs/zh/user_guide/troubleshooting/troubleshooting_cases
    sample: 'RuntimeError: one of the variables needed for gradient computation has been modified by an inplace operation'

  - id: fork-after-init
    primary:
      - 'Cannot re-initialize NPU in forked subprocess'
    cause:
      en: >-
        The parent process had already initialised the NPU, and a forked child cannot do so
        again.
      zh: 父进程已经初始化过 NPU，fork 出来的子进程无法再次初始化。
    fix:
      en: >-
        Use the spawn start method: `multiprocessing.set_start_method("spawn")`, or for vLLM
        `export VLLM_WORKER_MULTIPROC_METHOD=spawn`. Keep the NPU out of data-loader workers.
      zh: 改用 spawn 启动方式：`multiprocessing.set_start_method("spawn")`，vLLM 则执行 `export VLLM_WORKER_MULTIPROC_METHOD=spawn`。不要在数据加载子进程中使用 NPU。
    fix_type: code-patch
    confidence: 0.85
    sources:
      - https://github.com/Ascend/pytorch/blob/HEAD/torch_npu/npu/__init__.py
    sample: 'RuntimeError: Cannot re-initialize NPU in forked subprocess.'

  - id: main-guard-missing
    primary:
      - 'An attempt has been made to start a new process before'
    cause:
      en: >-
        Workers are spawned, so they import the script again, and it starts the engine at its
        top level.
      zh: 子进程以 spawn 方式启动，会重新导入脚本，而脚本在顶层就启动了引擎。
    fix:
      en: Put the script's work under `if __name__ == "__main__":`.
      zh: 把脚本的主体放到 `if __name__ == "__main__":` 之下。
    fix_type: code-patch
    confidence: 0.9
    sources:
      - https://github.com/vllm-project/vllm/blob/HEAD/docs/usage/troubleshooting.md
    sample: 'RuntimeError: An attempt has been made to start a new process before the current process has finished its bootstrapping phase.'

  - id: input-file-missing
    primary:
      - - 'FileNotFoundError'
        - '_worker_loop'
      - 'FileNotFoundError: (Couldn''t find any data file|Unable to find '')'
      - 'Error: .*(_document|dataset \S+) not exists|\.idx and \.bin files cannot be found'
    cause:
      en: >-
        A file of the dataset is missing on that node: the data path is wrong, not mounted there,
        or the data was not preprocessed.
      zh: 该节点上缺少数据集文件：数据路径有误、没有挂载到该节点，或数据尚未预处理。
    fix:
      en: >-
        Correct the data path, and check that every node sees it. For Megatron data, give the
        prefix of the `.bin` and `.idx` files.
      zh: 修正数据路径，并确认每个节点都能访问。Megatron 格式的数据要填写 `.bin` 和 `.idx` 文件的前缀。
    sources:
      - https://github.com/Ascend/mind-cluster/blob/HEAD/component/ascend-faultdiag/src/ascend_fd/configuration/kg-config.json
      - https://github.com/pillumina/ascend-sleuth (case MSLLM-1465)
    sample: |2
        File "/env/torch/utils/data/_utils/worker.py", line 9, in _worker_loop
      FileNotFoundError: [Errno 2] No such file or directory: '/data/1.jpg'

  - id: weight-exceeds-sync-bucket
    namespace: training/verl
    primary:
      - 'is too large to fit in the bucket'
    cause:
      en: >-
        One weight is larger than the bucket (2048 MB by default) in which verl sends weights
        to the rollout engine.
      zh: 某个权重大于 verl 向 rollout 引擎同步权重所用的 bucket（默认 2048 MB）。
    fix:
      en: Raise `update_weights_bucket_megabytes` above the size of that weight.
      zh: 把 `update_weights_bucket_megabytes` 调到大于该权重的大小。
    confidence: 0.9
    sources:
      - https://github.com/verl-project/verl/blob/HEAD/docs/ascend_tutorial/faq/faq.rst
    sample: 'AssertionError: Weight embed_tokens.weight is too large to fit in the bucket.'

  - id: mindspeed-too-old
    primary:
      - 'KeyError: ''?decoder\.layers\.\d+\.self_attention\.[qk]_layernorm\.weight'
    cause:
      en: This MindSpeed is too old, and does not build the model's query and key layer norms.
      zh: 当前 MindSpeed 过旧，没有构建模型的 query、key LayerNorm。
    fix:
      en: Upgrade MindSpeed to `2.3.0_core_r0.12.1`.
      zh: 把 MindSpeed 升级到 `2.3.0_core_r0.12.1`。
    fix_type: install
    sources:
      - https://github.com/verl-project/verl/blob/HEAD/docs/ascend_tutorial/faq/faq.rst
    sample: 'KeyError: ''decoder.layers.0.self_attention.q_layernorm.weight'''

  - id: checkpoint-metadata-on-one-node
    primary:
      - 'FileNotFoundError.*(common\.pt|/\.metadata|metadata\.json)'
    cause:
      en: >-
        The storage is not shared, and only the first node wrote the distributed checkpoint's
        metadata.
      zh: 存储不是共享的，分布式 checkpoint 的元数据只写在了第一个节点上。
    fix:
      en: >-
        Copy `common.pt`, `.metadata` and `metadata.json` to every node, or save to shared storage.
      zh: 把 `common.pt`、`.metadata` 和 `metadata.json` 复制到每个节点，或保存到共享存储。
    sources:
      - https://github.com/verl-project/verl/blob/HEAD/docs/ascend_tutorial/faq/faq.rst
    sample: 'FileNotFoundError: [Errno 2] No such file or directory: ''/ckpt/dist_ckpt/common.pt'''

  - id: hard-coded-npu-id
    namespace: training/verl
    breadth: exact
    primary:
      - - '''npu-smi'', ''info'', ''-t'', ''board''.*non-zero exit status'
        - 'get_npu_versions|/verl/'
    versions:
      verl: '<0.8.0'
    cause:
      en: >-
        verl asks `npu-smi` for a hard-coded NPU id, and this machine or container has no card
        with that id.
      zh: verl 用硬编码的 NPU 卡号调用 `npu-smi`，而当前机器或容器中没有这个卡号。
    fix:
      en: >-
        Upgrade verl to a version with pull request 6043, or put a visible card's id into `get_npu_versions`
        in `verl/utils/device.py`.
      zh: 把 verl 升级到包含 PR 6043 的版本，或把 `verl/utils/device.py` 中 `get_npu_versions` 的卡号改为可见的卡。
    fix_type: code-patch
    confidence: 0.85
    sources:
      - https://github.com/verl-project/verl/issues/6751
      - https://github.com/verl-project/verl/issues/6762
    sample: |2
        File "/src/verl/utils/device.py", line 9, in get_npu_versions
      subprocess.CalledProcessError: Command '['npu-smi', 'info', '-t', 'board', '-i', '7']' returned non-zero exit status 1.

  - id: hf-weights-given-to-mindspeed
    namespace: training/mindspeed-llm
    primary:
      - 'Cannot infer model type from architectures'
    cause:
      en: >-
        MindSpeed-LLM was given Hugging Face weights, and its online loading does not cover
        this model.
      zh: 传给 MindSpeed-LLM 的是 Hugging Face 权重，而它的在线加载不支持该模型。
    fix:
      en: >-
        Convert the weights to the Megatron format first, and point `CKPT_LOAD_DIR` at the result.
      zh: 先把权重转换为 Megatron 格式，再把 `CKPT_LOAD_DIR` 指向转换结果。
    sources:
      - https://github.com/pillumina/ascend-sleuth (case MSLLM-1655)
    sample: 'RuntimeError: Cannot infer model type from architectures of Huggingface config.json'

  - id: mindspeed-versions-differ
    primary:
      - '(ImportError: cannot import name ''\w+'' from|ModuleNotFoundError: No module named|AttributeError: module) ''(mindspeed(_llm)?|megatron)[.'']'
      - - 'AttributeError: ''(Namespace|\w*(Transformer|Model)Config)'' object has no attribute'
        - raised_in: '/(mindspeed\w*|megatron)/'
        - said: 'mindspeed'
    cause:
      en: >-
        The versions of MindSpeed, Megatron-LM and the trainer do not match, or one of them
        (or Megatron-Bridge) is not installed. An image's own MindSpeed often shadows the one
        installed later.
      zh: MindSpeed、Megatron-LM 与训练框架的版本不配套，或其中之一（或 Megatron-Bridge）没有安装。镜像自带的 MindSpeed 经常会遮蔽后装的版本。
    fix:
      en: >-
        Uninstall every copy of MindSpeed, then install the matching branch or commit of
        MindSpeed and Megatron-LM that the trainer's guide names. `PYTHONPATH` and
        `MEGATRON_LM_PATH` must point to the same Megatron-LM.
      zh: 卸载所有 MindSpeed，再安装训练框架指南指定的 MindSpeed 与 Megatron-LM 配套分支或 commit。`PYTHONPATH` 和 `MEGATRON_LM_PATH` 必须指向同一份 Megatron-LM。
    fix_type: install
    sources:
      - https://github.com/pillumina/ascend-sleuth (case MSLLM-1554)
      - https://github.com/pillumina/ascend-sleuth (case MSLLM-1555)
      - https://github.com/modelscope/ms-swift/blob/HEAD/docs/source_en/BestPractices/NPU-support.md
      - https://github.com/modelscope/ms-swift/pull/8121
    sample: 'ImportError: cannot import name ''ExampleFeature'' from ''mindspeed.features_manager'''

  - id: operator-registered-twice
    primary:
      - 'Tried to register an operator .* multiple times'
    cause:
      en: >-
        Two packages register the same operator: several copies of MindSpeed are installed,
        or its version does not match CANN and torch_npu.
      zh: 两个包注册了同一个算子：安装了多份 MindSpeed，或它的版本与 CANN、torch_npu 不配套。
    fix:
      en: >-
        Remove the duplicate installations, clear `~/.cache/torch_extensions`, and install one
        matching set of versions.
      zh: 删除重复的安装，清空 `~/.cache/torch_extensions`，再安装一套配套的版本。
    fix_type: install
    confidence: 0.55
    sources:
      - https://github.com/pillumina/ascend-sleuth (case MSLLM-1550)
      - https://github.com/pillumina/ascend-sleuth (case MSLLM-1707)
    sample: 'RuntimeError: Tried to register an operator (npu::example) with the same name and overload name multiple times.'

  - id: parallel-size-does-not-divide
    primary:
      - '(?i)Error.*(heads|layers|experts|world.size|batch.size).{0,60}(must be|should be|is not|not) (evenly )?divisible by'
      - 'AssertionError: \d+ is not divisible by \d+'
      - 'Error: .*(heads|groups|experts) \(\d+\) must be a multiple of'
      - 'Error: .*batch_size.*must be (>=|a positive multiple)'
    cause:
      en: >-
        The parallel layout does not divide the model: heads, layers, experts or the batch are
        not divisible by the tensor, pipeline or data parallel size.
      zh: 并行切分方式与模型不匹配：注意力头数、层数、专家数或 batch 不能被张量、流水线或数据并行数整除。
    fix:
      en: >-
        Choose parallel sizes that divide the numbers in the message. If weights were converted
        for a layout, convert them again. In Megatron, the tensor parallel size must not exceed
        `num_key_value_heads`.
      zh: 选择能整除报错中各数值的并行数。若权重是按某种切分转换的，需要重新转换。在 Megatron 中，张量并行度不能超过 `num_key_value_heads`。
    confidence: 0.8
    sources:
      - https://gitcode.com/slnh312/MindSpeed-LLM/blob/master/docs/en/FAQ.md
      - https://github.com/Ascend/MindSpeed-MM/blob/HEAD/docs/zh/FAQ.md
      - megatron-core 0.12.1 (transformer_config.py)
      - verl 0.9.1 (workers/config/actor.py)
    sample: 'ValueError: Total number of attention heads (28) must be divisible by tensor parallel size (8).'

  - id: ddp-unused-parameters
    primary:
      - 'Expected to mark a variable ready only once|Expected to have finished reduction in the prior iteration'
    cause:
      en: >-
        DDP's search for unused parameters does not suit the model. It conflicts with reentrant
        gradient checkpointing, or is off while some parameters get no gradient.
      zh: DDP 的未使用参数检测与模型不匹配：它与可重入的梯度检查点冲突，或在部分参数没有梯度时却被关闭。
    fix:
      en: >-
        For "ready only once", set `ddp_find_unused_parameters` to false, or `use_reentrant=False`.
        For "finished reduction", set it to true, or freeze the unused parameters.
      zh: 报 "ready only once" 时，把 `ddp_find_unused_parameters` 设为 false，或使用 `use_reentrant=False`；报 "finished reduction" 时，把它设为 true，或冻结未使用的参数。
    confidence: 0.7
    sources:
      - https://github.com/modelscope/ms-swift/issues/2669
    sample: 'RuntimeError: Expected to mark a variable ready only once.'

  - id: ray-sees-no-npu
    primary:
      - 'Total available (GPUs|NPUs) 0(\.0)? is less than total desired'
      - 'Cannot schedule .*''GPU''.* cannot fit .*''NPU'''
      - - '([Cc]urrent node has no|No) (NPU|GPU)s? available'
        - '(?i)ray'
      - 'Current node has no NPU available|number of required NPUs exceeds'
      - 'Not enough resources, required nodes: \d+, available: 0'
    cause:
      en: >-
        The job asks Ray for a resource that it does not have: for GPUs on an NPU machine, or
        for NPUs that Ray did not detect when it started.
      zh: 作业向 Ray 申请了它没有的资源：在 NPU 机器上申请 GPU，或申请 Ray 启动时没有识别到的 NPU。
    fix:
      en: >-
        Check that `ray status` lists `NPU`. If not, source CANN's `set_env.sh` and restart Ray
        without `--num-gpus`, and with `--resources='{"NPU": 8}'`. In verl, set
        `trainer.device=npu`.
      zh: '确认 `ray status` 中列出了 `NPU`；若没有，先执行 CANN 的 `set_env.sh`，再去掉 `--num-gpus`、加上 `--resources=''{"NPU": 8}''` 重启 Ray。verl 中还需设置 `trainer.device=npu`。'
    confidence: 0.65
    sources:
      - https://github.com/ray-project/ray/issues/55137
      - https://github.com/modelscope/twinkle/pull/4
      - https://github.com/pillumina/ascend-sleuth (case VERL-6741)
      - https://github.com/vllm-project/vllm-ascend/issues/3114
    sample: 'ValueError: Total available GPUs 0 is less than total desired GPUs 8'

  - id: extension-build-failed
    general: true
    breadth: broad
    primary:
      - 'Error building extension ''(?P<extension>\w+)'''
      - '''(?P<extension>DeepSpeedCPUAdam)'' object has no attribute ''ds_opt_adam'''
    cause:
      en: >-
        The C++ extension `{extension}` is compiled at first use, and that failed. A compiler or
        header is missing, a stale build is cached, or the package's version does not suit this
        CANN and torch_npu.
      zh: C++ 扩展 `{extension}` 在首次使用时编译，而编译失败了：缺少编译器或头文件、缓存中残留旧的构建，或该包的版本与当前 CANN、torch_npu 不配套。
    fix:
      en: >-
        Read the first compiler error above it. Install `g++`, `ninja` and the Python headers,
        source `set_env.sh`, and clear `~/.cache/torch_extensions`. DeepSpeed needs `cpu_adam`
        only for optimizer offload.
      zh: 查看它上方的第一条编译错误。安装 `g++`、`ninja` 和 Python 头文件，执行 `set_env.sh`，并清空 `~/.cache/torch_extensions`。DeepSpeed 只有在优化器 offload 时才需要 `cpu_adam`。
    fix_type: install
    confidence: 0.55
    sources:
      - https://github.com/deepspeedai/DeepSpeed/issues/1846
    sample: 'RuntimeError: Error building extension ''cpu_adam'''

  - id: remote-code-not-trusted
    primary:
      - '(?i)Error.*(set the option|pass the argument|consider setting) .?trust_remote_code=True'
    cause:
      en: >-
        The model or dataset brings code of its own, which the loader will not run without
        permission.
      zh: 模型或数据集自带代码，加载器在未获许可时不会执行它。
    fix:
      en: >-
        Read that code, and if you trust it, pass `--trust-remote-code` or `trust_remote_code:
        true`.
      zh: '先审阅这些代码，确认可信后加上 `--trust-remote-code` 或 `trust_remote_code: true`。'
    confidence: 0.85
    sources:
      - https://github.com/hiyouga/LlamaFactory/issues/6461
    sample: 'ValueError: Read the code, then set the option `trust_remote_code=True` to remove this error.'

  - id: model-not-reachable
    restart: unknown
    primary:
      - 'couldn''t connect to ''https://huggingface|LocalEntryNotFoundError'
      - 'Repo id must be in the form|Incorrect path_or_model_id|is not a local folder and is not a valid model identifier'
    cause:
      en: >-
        The model was not found: the local path does not exist here, so it was taken for a name
        on the hub, or the hub cannot be reached.
      zh: 找不到模型：本地路径在此处不存在而被当成了模型仓库名，或者无法访问模型仓库。
    fix:
      en: >-
        Check the path, and that it is mounted into the container. Otherwise download the model
        first, or use ModelScope (`VLLM_USE_MODELSCOPE=True`, `USE_MODELSCOPE_HUB=1`). Offline,
        ms-swift also needs `--check_model false`.
      zh: 检查路径以及它是否已挂载进容器。否则请先下载模型，或改用 ModelScope（`VLLM_USE_MODELSCOPE=True`、`USE_MODELSCOPE_HUB=1`）。离线使用 ms-swift 时还需加上 `--check_model false`。
    sources:
      - https://github.com/vllm-project/vllm/blob/HEAD/docs/usage/troubleshooting.md
      - https://github.com/modelscope/ms-swift/blob/HEAD/docs/source_en/Instruction/Frequently-asked-questions.md
    sample: 'OSError: Incorrect path_or_model_id: ''/models/example''.'

  - id: weights-file-damaged
    primary:
      - 'Error while deserializing header|PytorchStreamReader failed reading zip archive'
    cause:
      en: >-
        A weights file is corrupt or incomplete: its download or copy was cut short, or it is
        only a Git LFS pointer.
      zh: 某个权重文件已损坏或不完整：下载或拷贝中断，或者它只是 Git LFS 指针文件。
    fix:
      en: >-
        Compare the size and `sha256sum` of each file with the source, and download the bad ones
        again (`git lfs pull` in a clone). If training wrote the file, check for a full disk and
        use an earlier checkpoint.
      zh: 将每个文件的大小和 `sha256sum` 与来源比对，重新下载有问题的文件（克隆的仓库中执行 `git lfs pull`）。若文件由训练保存，请检查磁盘是否已满，并改用更早的 checkpoint。
    confidence: 0.85
    sources:
      - https://github.com/hiyouga/LlamaFactory/issues/327
      - https://github.com/codefuse-ai/MFTCoder/issues/20
      - https://github.com/modelscope/ms-swift/blob/HEAD/docs/source_en/Instruction/Frequently-asked-questions.md
    sample: 'safetensors_rust.SafetensorError: Error while deserializing header: MetadataIncompleteBuffer'

  - id: weights-only-load
    primary:
      - - 'Weights only load failed'
        - log: 'Unsupported (global|class)'
    cause:
      en: >-
        The checkpoint holds Python objects, and `torch.load` refuses them under `weights_only=True`,
        which is the default from PyTorch 2.6.
      zh: checkpoint 中含有 Python 对象，`torch.load` 在 `weights_only=True` 时会拒绝加载，而从 PyTorch 2.6 起这是默认值。
    fix:
      en: >-
        Upgrade the framework that loads it. For a checkpoint that you trust, pass `weights_only=False`
        or list the class in `torch.serialization.add_safe_globals`.
      zh: 升级负责加载的框架。对可信的 checkpoint，可传入 `weights_only=False`，或用 `torch.serialization.add_safe_globals` 登记该类。
    fix_type: code-patch
    confidence: 0.8
    sources:
      - https://github.com/meta-pytorch/torchtune/issues/1142
      - https://github.com/hhaentze/MRSegmentator/issues/19
    sample: '_pickle.UnpicklingError: Weights only load failed. WeightsUnpickler error: Unsupported global'

  - id: model-file-missing
    primary:
      - 'Error: .*does not appear to have a file named (?P<file>[\w.-]*\w)'
      - 'Error: Could not locate the (?P<file>\S+) inside'
      - 'Error: Error no file named (?P<file>[\w.-]*\w)'
    cause:
      en: >-
        The model's directory lacks `{file}`. The path is wrong, the download is incomplete, or
        the tool that quantised, merged or saved the weights did not copy the file.
      zh: 模型目录中缺少 `{file}`：路径有误、下载不完整，或量化、合并、保存权重的工具没有复制该文件。
    fix:
      en: >-
        Check the path. Copy the missing file, with the other config, tokenizer and `.py` files,
        from the original model, or download it again.
      zh: 检查路径。从原始模型复制缺失的文件及其他配置、tokenizer 和 `.py` 文件，或重新下载。
    sources:
      - https://github.com/vllm-project/vllm-ascend/issues/619
    sample: 'OSError: /models/m-w8a8 does not appear to have a file named tokenization_m.py.'

  - id: npu-operator-on-offloaded-tensor
    primary:
      - 'tensor \w+ must be NPU-Tensor'
      - 'Could not run ''npu::\w+'' with arguments from the ''CPU'' backend'
    cause:
      en: >-
        An NPU operator was given a tensor that is on the CPU, typically one that was offloaded.
        Older DeepSpeed and torch_npu do this under ZeRO offload.
      zh: NPU 算子收到了位于 CPU 的张量，通常是被 offload 的张量。旧版 DeepSpeed 和 torch_npu 在 ZeRO offload 下会出现这种情况。
    fix:
      en: >-
        Upgrade DeepSpeed (0.14.3 or later) and torch_npu, or turn offload off. In your own
        code, move the tensor to the NPU first.
      zh: 升级 DeepSpeed（0.14.3 及以上）和 torch_npu，或关闭 offload。自己的代码中应先把张量移到 NPU。
    fix_type: install
    sources:
      - https://github.com/hiyouga/LlamaFactory/issues/4146
      - https://github.com/wangshuai09/Notebook/blob/HEAD/QA/Error.md
    sample: 'NotImplementedError: Could not run ''npu::npu_format_cast'' with arguments from the ''CPU'' backend.'

  - id: logits-not-finite
    primary:
      - 'probability tensor contains either'
    cause:
      en: >-
        The logits are NaN or Inf when a token is sampled. Usually float16 overflowed in a model
        that was trained in bfloat16; otherwise the weights are already NaN.
      zh: 采样时 logits 出现 NaN 或 Inf。通常是以 bfloat16 训练的模型在 float16 下溢出；也可能权重本身已是 NaN。
    fix:
      en: >-
        Load the model in `bfloat16` (A2 and later) or `float32`. If it was fine-tuned, check
        that its loss stayed finite. `do_sample=False` avoids the exception, but not the bad
        values.
      zh: 以 `bfloat16`（A2 及以后）或 `float32` 加载模型。若是微调得到的模型，请确认训练时 loss 始终有限。`do_sample=False` 能避开异常，但数值依然是错的。
    confidence: 0.6
    sources:
      - https://github.com/JIA-Lab-research/LongLoRA/issues/165
      - https://github.com/zai-org/GLM-4/issues/539
    sample: 'RuntimeError: probability tensor contains either `inf`, `nan` or element < 0'

  - id: checkpoint-path-wrong
    namespace: training/mindspeed-llm
    primary:
      - 'Checkpoint path not found'
    cause:
      en: >-
        The checkpoint path does not lead to converted weights.
      zh: 权重路径没有指向转换后的权重。
    fix:
      en: >-
        Point `CKPT_LOAD_DIR` at the output of the weight conversion, and check that every node
        sees it.
      zh: 把 `CKPT_LOAD_DIR` 指向权重转换的输出目录，并确认每个节点都能访问。
    sources:
      - https://gitcode.com/Ascend/MindSpeed-LLM/blob/master/docs/en/FAQ.md
    sample: 'AssertionError: Checkpoint path not found'
