# Installing and importing.
schema: ascend_diag.knowledge.v1
entries:
  - id: cann-not-loaded
    primary:
      - 'lib(hccl|ascendcl|acl_op_compiler|ge_runner|graph|runtime|msprofiler|opapi)\.so: cannot open shared object'
      - 'Please check that the cann package is installed'
      - 'ASCEND_(OPP|HOME)_PATH.{0,40}(not set|is null|does not exist|is invalid)'
      - '(code is|code:|ErrCode=|result =|ret =|errno:|failed :)[ :]*561107'
      - 'ModuleNotFoundError: No module named ''acl'''
      - 'lib(acl_\w+|ascend_protobuf|nnopbase|optiling|aicpu_ascend_engine|ge_\w+|register|platform)\.so[.\d]*: cannot open shared object'
      - '\batc: command not found'
      - 'fatal error: ''?acl/acl\w*\.h''?:? (No such file|file not found)'
    cause:
      en: >-
        CANN's libraries cannot be found: the toolkit is not installed, or its environment variables
        (`LD_LIBRARY_PATH`, `ASCEND_HOME_PATH`) are not set in this shell.
      zh: 找不到 CANN 的动态库：未安装 toolkit，或当前 shell 没有设置它的环境变量（`LD_LIBRARY_PATH`、`ASCEND_HOME_PATH`）。
    fix:
      en: >-
        Run `source /usr/local/Ascend/ascend-toolkit/set_env.sh` (from CANN 8.5, `/usr/local/Ascend/cann/set_env.sh`)
        in the shell that starts the job. If there is no such file, install the driver, the
        CANN toolkit and its kernels (ops) package.
      zh: 在启动作业的 shell 中执行 `source /usr/local/Ascend/ascend-toolkit/set_env.sh`（CANN 8.5 起为 `/usr/local/Ascend/cann/set_env.sh`）。若该文件不存在，请安装驱动、CANN toolkit 和 kernels（ops）包。
    fix_type: env-var
    verify:
      en: >-
        `python -c "import torch, torch_npu; print(torch.npu.device_count())"` prints the number
        of cards.
      zh: '`python -c "import torch, torch_npu; print(torch.npu.device_count())"` 能打印出卡数。'
    confidence: 0.85
    sources:
      - https://github.com/Ascend/pytorch/blob/HEAD/docs/zh/installation_guide/faq.md
      - https://github.com/modelscope/ms-swift/blob/HEAD/docs/source_en/BestPractices/NPU-support.md
      - https://github.com/Ascend/MindSpeed-MM/blob/HEAD/docs/zh/FAQ.md
      - https://github.com/mindspore-lab/mindocr/blob/HEAD/docs/en/tutorials/frequently_asked_questions.md
    sample: 'ImportError: libhccl.so: cannot open shared object file: No such file or directory'

  - id: atb-not-loaded
    primary:
      - 'lib(atb|mki|asdops)\w*\.so: cannot open shared object'
      - 'Please check that the nnal package is installed'
      - 'Please install cann-nnal package first'
    cause:
      en: >-
        The ATB library is missing: the NNAL package is not installed, or not activated in this
        shell.
      zh: 缺少 ATB 库：未安装 NNAL 包，或当前 shell 没有激活它。
    fix:
      en: >-
        Install the NNAL package that matches CANN, then run `source /usr/local/Ascend/nnal/atb/set_env.sh`.
      zh: 安装与 CANN 配套的 NNAL 包，然后执行 `source /usr/local/Ascend/nnal/atb/set_env.sh`。
    fix_type: install
    confidence: 0.85
    sources:
      - https://github.com/vllm-project/vllm-ascend/blob/HEAD/docs/source/faqs.md
      - https://github.com/vllm-project/vllm-ascend/issues/152
      - https://support.huaweicloud.com/bestpractice-modelarts/modelarts_llm_train_590626.md
    sample: 'OSError: libatb.so: cannot open shared object file: No such file or directory'

  - id: vllm-finds-no-platform
    breadth: broad
    primary:
      - 'Failed to infer device type'
      - 'Device string must not be empty'
    cause:
      en: >-
        vLLM found no platform: the vllm-ascend plugin is absent or could not load, usually
        because the CANN environment is not set up and `import torch_npu` fails.
      zh: vLLM 没有找到可用平台：未安装 vllm-ascend 插件或插件加载失败，通常是 CANN 环境没有配好，导致 `import torch_npu` 失败。
    fix:
      en: >-
        Source the `set_env.sh` of the CANN toolkit and of NNAL, check `npu-smi info`, and run
        `python -c "import torch, torch_npu, vllm_ascend"` to see the real error. Install vllm-ascend
        if it is missing.
      zh: 执行 CANN toolkit 和 NNAL 的 `set_env.sh`，检查 `npu-smi info`，再运行 `python -c "import torch, torch_npu, vllm_ascend"` 查看真正的报错。若缺少 vllm-ascend 请先安装。
    fix_type: install
    sources:
      - https://github.com/vllm-project/vllm-ascend/blob/HEAD/docs/source/faqs.md
      - https://github.com/vllm-project/vllm-ascend/issues/262
    sample: 'RuntimeError: Failed to infer device type'

  - id: torch-npu-abi-mismatch
    primary:
      - '(libtorch_npu|torch_npu/_C[\w.-]*)\.so: undefined symbol'
      - - 'undefined symbol: _ZNK?\d*(c10|at|torch)'
        - 'torch_npu'
      - - '(ImportError|AttributeError|RuntimeError):'
        - '/torch_npu/'
        - metric: unpaired_torch > 0
    unless:
      - '(vllm_ascend\w*|torchvision|torchaudio|_atb|vllm/_C)[\w./-]*\.so: undefined symbol'
      # A symbol's name says which library should hold it.
      - 'undefined symbol: (_ZNK?\d*(atb|AsdOps|Mki|ge\d)|acl|Hccl|rt[A-Z])'
    cause:
      en: >-
        The versions of torch and torch_npu do not match, so torch_npu was built against another
        ABI. Installing another package often replaces torch unnoticed.
      zh: torch 与 torch_npu 版本不匹配，torch_npu 是按另一套 ABI 编译的。安装其他包时经常会悄悄替换 torch。
    fix:
      en: >-
        Reinstall one matching set: torch and torch_npu must have the same first three numbers,
        and suit the CANN release. Compare them with `pip list | grep torch`.
      zh: 重新安装一套配套版本：torch 与 torch_npu 的前三位版本号必须一致，并与 CANN 版本配套。可用 `pip list | grep torch` 核对。
    fix_type: install
    confidence: 0.85
    references: [version-pairs]
    sources:
      - https://github.com/modelscope/ms-swift/blob/HEAD/docs/source_en/BestPractices/NPU-support.md
      - https://github.com/vllm-project/vllm-ascend/issues/311
    sample: 'ImportError: /env/torch_npu/lib/libtorch_npu.so: undefined symbol: _ZN3c104impl8GPUTrace9haveStateE'

  - id: cann-python-dependencies
    primary:
      - 'Failed to import Python module'
      - '\b(E40020|EC0010)\b'
      - 'ModuleNotFoundError: No module named ''(tbe|te|te_fusion|decorator|sympy|attr|absl)\b'
      - 'AclSetCompileopt.*500001'
      - - '(code is|code:|ErrCode=|result =|ret =|errno:|failed :)[ :]*500001'
        - 'AclSetCompileopt|init env failed|GEInitialize|Init compiler failed'
      - '\[Init\]\[Env\]init env failed|OpCompileProcessor init failed'
    fallback:
      - '(code is|code:|ErrCode=|result =|ret =|errno:|failed :)[ :]*500001'
    unless:
      - 'PlatformInfoInit.*failed|runtime platform info failed'
    cause:
      en: >-
        CANN's operator compiler (TBE) could not start: Python dependencies are missing, or
        `PYTHONPATH` has lost CANN's entries. It needs decorator, sympy, scipy, attrs, psutil,
        cffi, protobuf and absl-py.
      zh: CANN 的算子编译器（TBE）无法启动：缺少 Python 依赖（decorator、sympy、scipy、attrs、psutil、cffi、protobuf、absl-py），或 `PYTHONPATH` 中丢失了 CANN 的路径。
    fix:
      en: >-
        Run `pip install decorator sympy scipy attrs psutil cffi protobuf absl-py "numpy<2"`,
        then source the toolkit's `set_env.sh`. Append to `PYTHONPATH`; never overwrite it.
      zh: 执行 `pip install decorator sympy scipy attrs psutil cffi protobuf absl-py "numpy<2"`，再执行 toolkit 的 `set_env.sh`。`PYTHONPATH` 只能追加，不要覆盖。
    fix_type: install
    plan_b:
      en: >-
        Error 500001 has other causes too: read the first error in the plog, and check that
        the kernels package suits the chip.
      zh: 500001 还有其他成因：请查看 plog 中的第一条报错，并确认 kernels 包与芯片匹配。
    sources:
      - https://github.com/hicann/runtime/blob/HEAD/src/dfx/error_manager/error_code.json
      - https://github.com/Ascend/pytorch/tree/HEAD/docs/zh/user_guide/troubleshooting/troubleshooting_cases (initialization_error.md)
      - https://github.com/Ascend/pytorch/issues/7
      - https://github.com/hiyouga/LlamaFactory/issues/3930
    sample: 'RuntimeError: SetPrecisionMode NPU function error: at_npu::native::AclSetCompileopt(ACL_PRECISION_MODE, mode), error code is 500001'

  - id: torch-npu-shadowed
    primary:
      - 'Error: No module named ''torch_npu\._C'''
    cause:
      en: >-
        Python was started inside the torch_npu source checkout, which shadows the installed
        package and has no compiled `_C`.
      zh: Python 是在 torch_npu 源码目录中启动的，源码目录遮蔽了已安装的包，而其中没有编译好的 `_C`。
    fix:
      en: Run from another directory, and take the checkout out of `PYTHONPATH`.
      zh: 换到其他目录运行，并把源码目录从 `PYTHONPATH` 中去掉。
    confidence: 0.75
    sources:
      - https://github.com/Ascend/pytorch/blob/HEAD/docs/zh/installation_guide/faq.md
    sample: 'ModuleNotFoundError: No module named ''torch_npu._C'''

  - id: wheel-for-another-python
    primary:
      - '\.whl is not a supported wheel on this platform'
    cause:
      en: The wheel was built for another Python version or CPU architecture.
      zh: 该 wheel 是为其他 Python 版本或 CPU 架构构建的。
    fix:
      en: >-
        Install the wheel whose tags match `python --version` and `uname -m`, such as `cp310`
        and `aarch64`.
      zh: 安装标签与 `python --version`、`uname -m` 一致的 wheel，例如 `cp310` 和 `aarch64`。
    fix_type: install
    confidence: 0.85
    sources:
      - https://github.com/Ascend/pytorch/blob/HEAD/docs/zh/installation_guide/faq.md
    sample: 'ERROR: torch_npu-2.6.0-cp39-cp39-linux_aarch64.whl is not a supported wheel on this platform.'

  - id: crash-on-import
    primary:
      - - 'Segmentation fault'
        - said: 'import torch_npu.{0,40}(segm|crash|core|崩|段错误)|(segm|crash|core dump).{0,40}import(ing)? torch_npu'
    diagnosis:
      - id: built_from_source
        ask:
          en: Was torch_npu built from source?
          zh: torch_npu 是源码编译的吗？
        needed: false
    cause:
      en: >-
        torch_npu crashes on import because it was built with a GCC whose ABI differs from torch's.
      zh: torch_npu 导入即崩溃，原因是编译它的 GCC 与 torch 的 ABI 不一致。
    fix:
      en: >-
        Rebuild it with the GCC version that its installation guide names, or install the released
        wheel.
      zh: 使用安装指南指定的 GCC 版本重新编译，或改装官方发布的 wheel。
    fix_type: install
    confidence: 0.55
    sources:
      - https://github.com/Ascend/pytorch/blob/HEAD/docs/zh/installation_guide/faq.md
    sample:
      symptom: import torch_npu crashes at once.
      log: Segmentation fault (core dumped)

  - id: torch-npu-too-old
    primary:
      - 'module ''torch_npu[\w.]*'' has no attribute'
      # Other packages register operators under `torch.ops.npu` too, without this prefix.
      - '''_OpNamespace'' (''npu'' object has no attribute ''_?npu_|''atb'' object has no attribute)'
      - 'ImportError: cannot import name ''\w+'' from ''torch_npu'
      - 'ModuleNotFoundError: No module named ''(torch_npu\.[a-z]|torchair)'
      - 'npu::npu_\w+\(\) expected at most|Unknown keyword argument ''\w+'' for operator ''(npu|atb)::'
    cause:
      en: >-
        The installed torch_npu is too old for the code that calls it, or is otherwise a version
        mismatch: it lacks this function or module.
      zh: 已安装的 torch_npu 过旧或与调用方版本不配套，缺少该函数或模块。
    fix:
      en: >-
        Upgrade torch_npu to the matching build that the framework's release pins, or to the
        newest post release for this torch, together with its CANN. Install it last, as other
        packages replace it.
      zh: 将 torch_npu 升级到框架版本指定的配套版本，或当前 torch 对应的最新 post 版本，并使用配套的 CANN。请最后安装它，以免被其他包覆盖。
    fix_type: install
    confidence: 0.8
    references: [version-pairs]
    sources:
      - https://github.com/Ascend/pytorch/issues/60
      - https://github.com/Ascend/pytorch/issues/37
      - https://github.com/vllm-project/vllm-ascend/issues/218
    sample: 'AttributeError: module ''torch_npu'' has no attribute ''npu_example_fused_op'''

  - id: torchvision-mismatch
    primary:
      - 'operator torchvision::\w+ does not exist'
      - 'partially initialized module ''torchvision'' has no attribute'
      - '(torchaudio|torchvision)[\w./-]*\.so: undefined symbol'
      - 'Couldn''t load custom C\+\+ ops'
    cause:
      en: The installed torchvision (or torchaudio) was built for another torch version.
      zh: 已安装的 torchvision（或 torchaudio）是为另一个 torch 版本构建的。
    fix:
      en: >-
        Pin the torchvision that matches torch: 0.20 for torch 2.5, 0.21 for 2.6, 0.22 for 2.7,
        and so on. torchaudio has torch's own number.
      zh: 固定安装与 torch 配套的 torchvision：torch 2.5 对应 0.20，2.6 对应 0.21，2.7 对应 0.22，依此类推。torchaudio 与 torch 同号。
    fix_type: install
    confidence: 0.85
    sources:
      - https://github.com/vllm-project/vllm-ascend/issues/477
    sample: 'RuntimeError: operator torchvision::nms does not exist'

  - id: vllm-ascend-built-for-another-machine
    primary:
      - 'does not match the installed version''s device type'
      - 'vllm_ascend[\w./-]*\.so: undefined symbol'
    cause:
      en: >-
        This vllm-ascend wheel or image was built for another chip family (A2, A3, 310P), torch
        version or C++ ABI.
      zh: 当前 vllm-ascend 的 wheel 或镜像是为其他芯片系列（A2、A3、310P）、torch 版本或 C++ ABI 构建的。
    fix:
      en: >-
        Use the image or wheel for this chip, such as the `-a3` or `-310p` tag, or rebuild vllm-ascend
        here with the right `SOC_VERSION` against the installed torch.
      zh: 改用对应芯片的镜像或 wheel（如带 `-a3`、`-310p` 的标签），或在本机按正确的 `SOC_VERSION` 和已安装的 torch 重新编译 vllm-ascend。
    fix_type: install
    confidence: 0.8
    sources:
      - https://github.com/modelscope/ms-swift/blob/HEAD/docs/source_en/BestPractices/NPU-support.md
      - https://github.com/vllm-project/vllm-ascend/issues/1249
    sample: 'AssertionError: Current device type: AscendDeviceType.A3 does not match the installed version''s device type: AscendDeviceType.A2'

  - id: vllm-and-plugin-differ
    primary:
      - - 'ModuleNotFoundError: No module named ''vllm\.[a-z]'
        - 'vllm.ascend'
      - - 'ImportError: cannot import name ''\w+'' from ''vllm[.'']'
        - 'vllm.ascend'
      - 'AttributeError: module ''vllm(\.[\w.]+)?'' has no attribute'
      - 'Failed to locate expected block while patching'
      - - 'InvalidVersion|Invalid vllm version'
        - 'vllm'
      - 'FlashAttn\w+ requires flash_attn_varlen_func'
      - - '(ModuleNotFoundError: No module named|ImportError: cannot import name ''\w+'' from) ''vllm\.[a-z]'
        - symptom: 'vllm.ascend'
    unless:
      - '\(unknown location\)'
    cause:
      en: >-
        The versions of vLLM and vllm-ascend do not match. The plugin imports and patches vLLM's
        internals, which move in every release; a development build of vLLM also has a version
        that it cannot parse.
      zh: vLLM 与 vllm-ascend 版本不匹配。插件会导入并修补 vLLM 的内部模块，而这些模块每个版本都在变；开发版 vLLM 的版本号插件也无法解析。
    fix:
      en: >-
        Install vLLM and vllm-ascend of the same version number; on the main branch, use the
        vLLM commit that the plugin names. For a development vLLM, `export VLLM_VERSION=X.Y.Z`.
      zh: 安装版本号相同的 vLLM 与 vllm-ascend；main 分支请使用插件指定的 vLLM commit。开发版 vLLM 需执行 `export VLLM_VERSION=X.Y.Z`。
    fix_type: install
    confidence: 0.8
    references: [version-pairs]
    sources:
      - https://github.com/vllm-project/vllm-ascend/blob/HEAD/docs/source/faqs.md
      - https://github.com/pillumina/ascend-sleuth (case VLLM-ASC-9305)
      - https://github.com/vllm-project/vllm-ascend/issues/7823
      - https://github.com/pillumina/ascend-sleuth/blob/HEAD/knowledge/_index/inference__vllm-ascend__interrupt.list (VLLM-ASC-9167, VLLM-ASC-11208)
    sample: |2
        File "/env/vllm_ascend/patch/example.py", line 3, in <module>
      ModuleNotFoundError: No module named 'vllm.v1.moved_module'

  - id: integer-device-goes-to-cuda
    primary:
      - - 'Torch not compiled with CUDA enabled'
        - version: torch <2.5.1
      - - 'Torch not compiled with CUDA enabled'
        - 'transformers/modeling_utils|accelerate/utils/modeling'
    unless:
      - version: torch >=2.5.1
    versions:
      torch: '<2.5.1'
    cause:
      en: >-
        Before torch 2.5.1 an integer device index, as in `.to(0)`, means CUDA. transformers
        above 4.49 passes one while it loads a model.
      zh: torch 2.5.1 之前，整数设备号（如 `.to(0)`）一律指向 CUDA，而 4.49 以上的 transformers 加载模型时会传入整数设备号。
    fix:
      en: >-
        Upgrade torch and torch_npu to 2.5.1 or later, or keep transformers at 4.49 or below.
        In your own code write `npu:0`, and replace direct `.cuda()` calls or import `transfer_to_npu`
        from `torch_npu.contrib`.
      zh: 将 torch 和 torch_npu 升级到 2.5.1 及以上，或把 transformers 保持在 4.49 及以下。自己的代码请写 `npu:0`，并替换直接的 `.cuda()` 调用，或从 `torch_npu.contrib` 导入 `transfer_to_npu`。
    fix_type: install
    confidence: 0.8
    sources:
      - https://github.com/hiyouga/LlamaFactory/issues/7986
    sample:
      versions:
        torch: '2.4.0'
      log: 'AssertionError: Torch not compiled with CUDA enabled'

  - id: code-calls-cuda
    breadth: broad
    primary:
      - 'Torch not compiled with CUDA enabled'
      - 'module ''torch\._C'' has no attribute ''_cuda_'
      - 'Found no NVIDIA driver|No CUDA GPUs are available'
      - 'Distributed package doesn''t have NCCL|ProcessGroupNCCL is only supported with GPUs'
      - 'Attempting to deserialize object on a CUDA device'
      - 'Expected a cuda device, but got: npu|Error: .*(requires|only supports?|only available (on|with)) CUDA\b'
      - 'No such file or directory: ''nvidia-smi''|NVML Shared Library Not Found'
    cause:
      en: >-
        The code has CUDA hard-coded (`torch.cuda`, `.cuda()`, the `nccl` backend), and this
        path was not adapted to the NPU. The last frame outside torch shows where.
      zh: 代码里写死了 CUDA（`torch.cuda`、`.cuda()` 或 `nccl` 后端），这条路径没有适配 NPU。torch 之外的最后一个栈帧就是出错位置。
    fix:
      en: >-
        Replace the call with `torch.npu`, the device `npu` and the backend `hccl`, or add `from
        torch_npu.contrib import transfer_to_npu` at the top of the entry script. If it is in
        a framework, upgrade that to a release with NPU support for this feature.
      zh: 把该调用改为 `torch.npu`、设备 `npu` 和后端 `hccl`，或在入口脚本开头加入 `from torch_npu.contrib import transfer_to_npu`。若位于框架内部，请升级到该特性已支持 NPU 的版本。
    fix_type: code-patch
    confidence: 0.7
    sources:
      - https://github.com/Ascend/pytorch/issues/16
      - https://github.com/vllm-project/vllm-ascend/issues/516
      - https://github.com/sgl-project/sglang/pull/33569
    sample: 'AttributeError: module ''torch._C'' has no attribute ''_cuda_setDevice'''

  - id: driver-library-missing
    primary:
      - 'lib(ascend_hal|drvdsmi_host|dcmi|c_sec)\.so: cannot open shared object'
    cause:
      en: >-
        The driver's libraries are not visible: the Ascend driver is not installed, or its directory
        is not mounted into the container or not on `LD_LIBRARY_PATH`. An image build has no
        driver either.
      zh: 看不到驱动的动态库：未安装昇腾驱动，或驱动目录没有挂载进容器、不在 `LD_LIBRARY_PATH` 中。构建镜像时同样没有驱动。
    fix:
      en: >-
        Mount it with `-v /usr/local/Ascend/driver:/usr/local/Ascend/driver`, and add its `lib64/driver`
        and `lib64/common` to `LD_LIBRARY_PATH`. While building an image, set `TORCH_DEVICE_BACKEND_AUTOLOAD=0`.
      zh: 使用 `-v /usr/local/Ascend/driver:/usr/local/Ascend/driver` 挂载，并把其中的 `lib64/driver`、`lib64/common` 加入 `LD_LIBRARY_PATH`。构建镜像时请设置 `TORCH_DEVICE_BACKEND_AUTOLOAD=0`。
    confidence: 0.85
    sources:
      - https://github.com/vllm-project/vllm-ascend/issues/1440
      - https://github.com/DeepLink-org/dlinfer/pull/47
    sample: 'ImportError: libascend_hal.so: cannot open shared object file: No such file or directory'

  - id: nnal-version-mismatch
    primary:
      - 'undefined symbol: _ZNK?\d*(3atb|AsdOps|Mki)'
    unless:
      - '/nnal/\S*\.so: undefined symbol'
    cause:
      en: >-
        The ATB library of NNAL lacks a symbol that torch_npu needs: NNAL and CANN are too old
        for this torch_npu, or the other C++ ABI of ATB is loaded.
      zh: NNAL 的 ATB 库缺少 torch_npu 需要的符号：NNAL 和 CANN 对当前 torch_npu 来说过旧，或加载了另一种 C++ ABI 的 ATB。
    fix:
      en: >-
        Upgrade NNAL and CANN to the version that matches torch_npu, and source `/usr/local/Ascend/nnal/atb/set_env.sh`
        with the `--cxx_abi` that torch was built with.
      zh: 把 NNAL 和 CANN 升级到与 torch_npu 配套的版本，并按 torch 编译时的 ABI 带 `--cxx_abi` 执行 `/usr/local/Ascend/nnal/atb/set_env.sh`。
    fix_type: install
    confidence: 0.55
    references: [version-pairs]
    sources:
      - https://github.com/vllm-project/vllm-ascend/issues/750
      - https://github.com/vllm-project/vllm-ascend/issues/1144
    sample: 'OSError: /env/torch_npu/lib/libop_plugin_atb.so: undefined symbol: _ZN3atb15CreateOperation'

  - id: vllm-ascend-version-for-caller
    primary:
      - '(ModuleNotFoundError: No module named|ImportError: cannot import name ''\w+'' from) ''vllm_ascend\.[a-z]'
    unless:
      - 'vllm_ascend\.vllm_ascend_C'
    cause:
      en: >-
        The installed vllm-ascend is not the version that its caller (trl, ms-swift, verl,
        vllm-omni) was written for. It is too old or too new, or its installation is incomplete.
      zh: 已安装的 vllm-ascend 不是调用方（trl、ms-swift、verl、vllm-omni）所适配的版本：过旧、过新，或安装不完整。
    fix:
      en: >-
        Install or upgrade to the vllm-ascend, with its matching vLLM, that the caller's release
        names.
      zh: 安装或升级到调用方版本指定的 vllm-ascend 及配套的 vLLM。
    fix_type: install
    confidence: 0.6
    sources:
      - https://github.com/modelscope/ms-swift/issues/4886
      - https://github.com/vllm-project/vllm-omni/issues/5350
    sample: 'ModuleNotFoundError: No module named ''vllm_ascend.distributed'''

  - id: python-too-old
    primary:
      - 'TypeError: unsupported operand type\(s\) for \|: ''(type|types\.GenericAlias|_GenericAlias)'''
      - 'TypeError: ''type'' object is not subscriptable|requires a different Python'
      - 'TypeError: (dataclass|zip)\(\) (got an unexpected keyword argument ''(slots|kw_only)''|takes no keyword)'
    cause:
      en: >-
        The Python version does not suit the package: it is usually too old, as the code uses
        syntax from Python 3.10.
      zh: Python 版本不适合该包：通常是过旧，代码用到了 Python 3.10 的语法。
    fix:
      en: >-
        Upgrade to Python 3.10 or 3.11, or install a release of the package that supports this
        Python.
      zh: 升级到 Python 3.10 或 3.11，或改装支持当前 Python 的版本。
    fix_type: install
    confidence: 0.8
    sources:
      - https://github.com/vllm-project/vllm-ascend/issues/3657
    sample: 'TypeError: unsupported operand type(s) for |: ''type'' and ''NoneType'''

  - id: numpy-2
    breadth: exact
    primary:
      - 'was removed in the NumPy 2\.0 release'
      - 'numpy\.dtype size changed|numpy\.core\.multiarray failed to import|_ARRAY_API not found'
      - 'RuntimeError: Numpy is not available'
    cause:
      en: >-
        NumPy 2 is installed, but CANN's Python packages, or a compiled extension, need NumPy
        1.x.
      zh: 环境中安装的是 NumPy 2，而 CANN 的 Python 包或某个已编译扩展需要 NumPy 1.x。
    fix:
      en: >-
        Downgrade NumPy with `pip install "numpy<2"` (1.26.4), and hold it there when installing
        other packages.
      zh: 执行 `pip install "numpy<2"` 降级（1.26.4），之后安装其他包时保持该约束。
    fix_type: install
    confidence: 0.85
    sources:
      - https://github.com/vllm-project/vllm-ascend/issues/1875
    sample: 'AttributeError: `np.float_` was removed in the NumPy 2.0 release. Use `np.float64` instead.'

  - id: static-tls-exhausted
    breadth: exact
    primary:
      - '(?P<library>[^\s:''"]+): cannot allocate memory in static TLS block'
    cause:
      en: >-
        glibc ran out of static TLS space, common on aarch64 when a library such as libgomp
        is loaded late. It is a matter of import order, not of memory.
      zh: glibc 的静态 TLS 空间耗尽，在 aarch64 上 libgomp 等库加载过晚时很常见。这是导入顺序问题，不是内存不足。
    fix:
      en: >-
        Preload the library with `export LD_PRELOAD={library}:$LD_PRELOAD`, or import its package
        first.
      zh: 用 `export LD_PRELOAD={library}:$LD_PRELOAD` 预加载该库，或最先导入它所属的包。
    fix_type: env-var
    confidence: 0.85
    sources:
      - https://github.com/lightgbm-org/LightGBM/issues/6509
      - https://github.com/NVIDIA/DALI/pull/5519
    sample: 'ImportError: /env/scikit_learn.libs/libgomp-0000.so.1.0.0: cannot allocate memory in static TLS block'

  - id: torch-npu-not-on-index
    primary:
      - '(Could not find a version that satisfies the requirement|No matching distribution found for) (torch.npu|triton.ascend)'
    cause:
      en: >-
        pip's index does not have this build. Development and some post releases of torch-npu
        and triton-ascend are only on Huawei's Ascend index, and each has wheels for certain
        Python versions only.
      zh: pip 使用的源里没有这个版本。torch-npu、triton-ascend 的开发版和部分 post 版本只发布在华为的昇腾镜像源上，并且只提供特定 Python 版本的 wheel。
    fix:
      en: >-
        Add the Ascend index from the framework's installation guide with `--extra-index-url` (or
        `PIP_EXTRA_INDEX_URL`, which also reaches build isolation). Check that the Python version
        is supported.
      zh: 用 `--extra-index-url`（或对隔离构建同样生效的 `PIP_EXTRA_INDEX_URL`）加入框架安装指南给出的昇腾镜像源，并确认 Python 版本受支持。
    fix_type: install
    confidence: 0.8
    sources:
      - https://github.com/modelscope/ms-swift/blob/HEAD/docs/source_en/BestPractices/NPU-support.md
      - https://github.com/Ascend/pytorch/issues/38
    sample: 'ERROR: No matching distribution found for torch-npu==2.7.1.dev20250724'

  - id: requirement-not-on-index
    breadth: broad
    primary:
      - '(Could not find a version that satisfies the requirement|No matching distribution found for) (?P<requirement>\S+)'
    cause:
      en: >-
        pip found no build of `{requirement}` for this Python version and architecture on the
        index in use.
      zh: pip 在当前源中找不到适用于该 Python 版本和架构的 `{requirement}`。
    fix:
      en: >-
        Check that the Python version is one that the package supports, upgrade pip, and try
        another mirror or add the package's own index with `--extra-index-url`.
      zh: 确认 Python 版本受该包支持，升级 pip，并更换镜像源或用 `--extra-index-url` 加入该包自己的源。
    fix_type: install
    confidence: 0.6
    sources:
      - https://github.com/vllm-project/vllm-ascend/issues/2780
    sample: 'ERROR: No matching distribution found for cmake>=99'

  - id: dependency-conflict
    primary:
      - 'ResolutionImpossible|have conflicting dependencies'
    cause:
      en: >-
        Two packages pin different versions of one dependency. On Ascend this is usually torch:
        vLLM's default build pins another version than torch-npu and vllm-ascend need.
      zh: 两个包对同一依赖固定了不同版本。在昇腾上通常是 torch：vLLM 的默认构建固定的版本与 torch-npu、vllm-ascend 需要的不同。
    fix:
      en: >-
        Install them one after the other in the documented order: vLLM first (from source with
        `VLLM_TARGET_DEVICE=empty`), then vllm-ascend, which sets torch and torch-npu. On x86,
        torch-npu needs the `+cpu` build of torch: add PyTorch's CPU index with
        `--extra-index-url`. For a trainer such as LLaMA-Factory, install torch and torch-npu
        separately, then the trainer with `--no-deps`.
      zh: 按文档顺序依次安装：先装 vLLM（源码安装时设置 `VLLM_TARGET_DEVICE=empty`），再装 vllm-ascend，由它确定 torch 和 torch-npu 的版本。x86 上 torch-npu 需要 torch 的 `+cpu` 版本，请用 `--extra-index-url` 加上 PyTorch 的 CPU 源。对 LLaMA-Factory 等训练框架，先单独安装 torch 和 torch-npu，再用 `--no-deps` 安装框架。
    fix_type: install
    confidence: 0.5
    sources:
      - https://github.com/vllm-project/vllm-ascend/blob/HEAD/docs/source/faqs.md
      - https://github.com/vllm-project/vllm-ascend/issues/1411
      - https://github.com/hiyouga/LlamaFactory/issues/5763
    sample: 'ERROR: ResolutionImpossible: for help see the pip documentation'

  - id: cuda-torch-beside-torch-npu
    primary:
      - 'Two accelerators cannot be used at the same time in PyTorch: npu and (cuda|xpu)'
    cause:
      en: >-
        The installed torch is a CUDA build, and torch_npu refuses to load beside another accelerator.
      zh: 已安装的 torch 是 CUDA 版本，torch_npu 不能与另一种加速器同时加载。
    fix:
      en: >-
        Reinstall the CPU build of the same torch version (`+cpu`), which is the normal one
        on Ascend.
      zh: 重新安装同版本的 CPU 版 torch（`+cpu`），昇腾环境本来就应使用它。
    fix_type: install
    confidence: 0.85
    sources:
      - https://github.com/Ascend/pytorch/blob/HEAD/torch_npu/__init__.py
    sample: 'RuntimeError: Two accelerators cannot be used at the same time in PyTorch: npu and cuda.'

  - id: torch-npu-imported-twice
    primary:
      - 'Two accelerators cannot be used at the same time in PyTorch: npu and npu'
    cause:
      en: >-
        torch_npu was initialised twice: torch's automatic loading of the backend failed halfway
        or was re-entered through another import.
      zh: torch_npu 被初始化了两次：torch 自动加载后端时中途失败，或被其他导入重入。
    fix:
      en: >-
        Import torch and torch_npu before anything else. To see the first error, `export TORCH_DEVICE_BACKEND_AUTOLOAD=0`
        and import torch_npu by hand.
      zh: 先导入 torch 和 torch_npu，再导入其他包。要查看最初的报错，可执行 `export TORCH_DEVICE_BACKEND_AUTOLOAD=0` 后手动导入 torch_npu。
    fix_type: env-var
    confidence: 0.55
    sources:
      - https://github.com/Ascend/pytorch/blob/HEAD/torch_npu/__init__.py
    sample: 'RuntimeError: Two accelerators cannot be used at the same time in PyTorch: npu and npu.'

  - id: torch-npu-not-imported
    primary:
      - 'module ''torch'' has no attribute ''npu'''
      - 'device type at start of device string: npu'
      - '''Tensor'' object has no attribute ''npu'''
      - 'ModuleNotFoundError: No module named ''torch_npu'''
    cause:
      en: >-
        torch does not know the `npu` device: torch_npu is not installed in this environment,
        or was not imported first.
      zh: torch 不认识 `npu` 设备：当前环境没有安装 torch_npu，或没有先导入它。
    fix:
      en: >-
        Install the torch_npu that matches torch, and add `import torch_npu` after `import torch`.
      zh: 安装与 torch 配套的 torch_npu，并在 `import torch` 之后加入 `import torch_npu`。
    fix_type: install
    confidence: 0.8
    sources:
      - https://github.com/vllm-project/vllm-ascend/issues/166
      - https://github.com/modelscope/ms-swift/blob/HEAD/docs/source_en/BestPractices/NPU-support.md
    sample: 'AttributeError: module ''torch'' has no attribute ''npu'''

  - id: vllm-ascend-kernels-not-built
    primary:
      - '''_OpNamespace'' ''_C_ascend'' object has no attribute'
      # Early releases shared `_C` with vLLM, whose other operators exist only for CUDA.
      - '''_OpNamespace'' ''_C'' object has no attribute ''(rotary_embedding|weak_ref_tensor|get_masked_input|[bs]gmv_|mla_preprocess)'
      - 'camem allocator is not available'
      - 'ModuleNotFoundError: No module named ''vllm_ascend\.(vllm_ascend_C|_build_info)'
      - 'ImportError: cannot import name ''_build_info'' from ''vllm_ascend'
      - 'Error: libvllm_ascend_kernels\.so: cannot open'
      - '_C_ascend::\w+\(\) (expected at most|is missing value for argument)'
    cause:
      en: >-
        vllm-ascend's custom kernels (`vllm_ascend_C`) were not compiled, or are stale or cannot
        be loaded. Their compilation can fail while the installation succeeds.
      zh: vllm-ascend 的自定义算子（`vllm_ascend_C`）没有编译、已过期或无法加载。算子编译失败时，安装仍可能显示成功。
    fix:
      en: >-
        Source CANN's `set_env.sh`, then rebuild and reinstall vllm-ascend with `COMPILE_CUSTOM_KERNELS=1
        pip install -v -e .`, or use the official image.
      zh: 先执行 CANN 的 `set_env.sh`，再用 `COMPILE_CUSTOM_KERNELS=1 pip install -v -e .` 重新编译安装 vllm-ascend，或改用官方镜像。
    fix_type: install
    verify:
      en: '`python -c "import torch, vllm_ascend.vllm_ascend_C"` succeeds.'
      zh: '`python -c "import torch, vllm_ascend.vllm_ascend_C"` 执行成功。'
    sources:
      - https://github.com/vllm-project/vllm-ascend/issues/3342
      - https://github.com/vllm-project/vllm-ascend/issues/556
    sample: 'AttributeError: ''_OpNamespace'' ''_C_ascend'' object has no attribute ''weak_ref_tensor'''

  - id: soc-version-not-detected
    primary:
      - 'Could not determine chip type|Get chip info failed|Please set the ''SOC_VERSION''|Undefined soc_version'
      - - '''npu-smi'''
        - 'setup\.py|get_chip_type|build_meta'
    cause:
      en: >-
        The source build asks `npu-smi` for the chip type, and there is no NPU or no `npu-smi`
        where it runs, as in an image build.
      zh: 源码构建会通过 `npu-smi` 获取芯片型号，而构建环境（如构建镜像时）没有 NPU 或没有 `npu-smi`。
    fix:
      en: >-
        Set `SOC_VERSION` before building: `ascend910b1` for A2, `ascend910_9391` for A3, `ascend310p1`
        for 310P.
      zh: 构建前设置 `SOC_VERSION`：A2 为 `ascend910b1`，A3 为 `ascend910_9391`，310P 为 `ascend310p1`。
    fix_type: env-var
    confidence: 0.8
    sources:
      - https://github.com/vllm-project/vllm-ascend/blob/HEAD/docs/source/faqs.md
      - https://github.com/vllm-project/vllm-ascend/pull/7278
    sample: 'RuntimeError: Could not determine chip type automatically via ''npu-smi''.'

  - id: compiler-or-headers-missing
    primary:
      - 'No CMAKE_(CXX|C)_COMPILER could be found'
      - 'fatal error: ''?(Python\.h|numa\.h|cstdint|type_traits|cstddef|iostream|cstdio)''?:? (No such file|file not found)'
      - 'Failed to find C compiler|Ninja is required to load C\+\+ extensions'
    cause:
      en: >-
        A build tool or header is missing: the C++ compiler, ninja, the Python or NUMA headers,
        or the C++ standard library's include path.
      zh: 缺少构建工具或头文件：C++ 编译器、ninja、Python 或 NUMA 头文件，或 C++ 标准库的头文件路径。
    fix:
      en: >-
        Install `gcc g++ cmake ninja-build libnuma-dev python3-dev`, or your system's equivalents.
        If they are there, as on openEuler, add GCC's C++ include directories to `CPLUS_INCLUDE_PATH`.
      zh: 安装 `gcc g++ cmake ninja-build libnuma-dev python3-dev` 或系统中对应的包。若已安装（如 openEuler），请把 GCC 的 C++ 头文件目录加入 `CPLUS_INCLUDE_PATH`。
    fix_type: install
    sources:
      - https://github.com/vllm-project/vllm-ascend/issues/439
      - https://github.com/vllm-project/vllm-ascend/issues/591
      - https://github.com/deepspeedai/DeepSpeed/issues/1846
    sample: 'kernel.cpp:1:10: fatal error: ''cstdint'' file not found'

  - id: vllm-ascend-build-failed
    general: true
    breadth: broad
    primary:
      - '(vllm_ascend_C|vllm_ascend_kernels).*(Error \d|non-zero exit status)'
      - - 'Command ''\[''cmake''.*non-zero exit status'
        - said: 'vllm.ascend'
      - - 'build_aclnn\.sh.*non-zero exit status|opbuild_gen\w+.*Error \d'
        - said: 'vllm.ascend'
    cause:
      en: >-
        The compilation of vllm-ascend's custom kernels failed. Usually CANN's environment is not
        loaded, the compiler does not find its headers, the installed torch and torch_npu are not
        the pinned ones, or an earlier build left a cache.
      zh: vllm-ascend 自定义算子编译失败：通常是没有加载 CANN 环境、编译器找不到头文件、torch 与 torch_npu 不是指定版本，或残留了上次构建的缓存。
    fix:
      en: >-
        Source `set_env.sh`, run `python setup.py clean`, install the pinned requirements and
        build with `--no-build-isolation`. The first `error:` line names what is lacking. As
        a workaround, `COMPILE_CUSTOM_KERNELS=0` skips the kernels.
      zh: 执行 `set_env.sh` 和 `python setup.py clean`，安装指定版本的依赖后加 `--no-build-isolation` 构建。第一条 `error:` 会指出缺少什么。临时规避可设置 `COMPILE_CUSTOM_KERNELS=0` 跳过算子编译。
    fix_type: install
    confidence: 0.5
    sources:
      - https://github.com/vllm-project/vllm-ascend/blob/HEAD/docs/source/faqs.md
      - https://github.com/vllm-project/vllm-ascend/issues/591
      - https://github.com/vllm-project/vllm-ascend/issues/3998
      - https://github.com/vllm-project/vllm-ascend/issues/7697
    sample: 'gmake: *** [Makefile:286: vllm_ascend_C] Error 2'

  - id: system-library-too-old
    primary:
      - 'version .(GLIBCXX|CXXABI|GLIBC)_[\d.]+'' not found'
    cause:
      en: >-
        A wheel needs a newer libstdc++ or glibc than the one that is loaded. A conda environment
        often brings an old libstdc++ of its own.
      zh: 某个 wheel 需要的 libstdc++ 或 glibc 比实际加载的更新。conda 环境经常自带较旧的 libstdc++。
    fix:
      en: >-
        Install a newer libstdc++ (with conda, `libstdcxx-ng`) or a newer GCC, and put it first
        on `LD_LIBRARY_PATH`. For glibc, use a newer base image.
      zh: 安装更新的 libstdc++（conda 中为 `libstdcxx-ng`）或更新的 GCC，并放在 `LD_LIBRARY_PATH` 最前面。若是 glibc，请换用更新的基础镜像。
    fix_type: install
    confidence: 0.7
    sources:
      - https://github.com/flagos-ai/FlagTree/issues/376
      - https://github.com/vllm-project/vllm-ascend/issues/1249
    sample: 'ImportError: /usr/lib64/libstdc++.so.6: version `GLIBCXX_3.4.29'' not found (required by example.so)'

  - id: package-shadowed
    breadth: exact
    primary:
      - 'ImportError: cannot import name ''\w+'' from ''(?P<package>\w+)'' \(unknown location\)'
      - 'AttributeError: module ''(?P<package>vllm|vllm_ascend|torch_npu|sglang|transformers|deepspeed)'' has no attribute ''(__version__|register)'''
    cause:
      en: >-
        Python imported a bare directory called `{package}` in place of the package. The working
        directory holds a checkout of that name, or a broken installation left one behind.
      zh: Python 导入的是一个名为 `{package}` 的空目录而不是真正的包：工作目录下有同名源码目录，或损坏的安装留下了残余。
    fix:
      en: >-
        Start from another working directory, or rename that folder. If the installation is
        broken, run `pip uninstall {package}`, and reinstall it only if you need it.
      zh: 换一个工作目录启动，或给该目录改名。若是安装损坏，请执行 `pip uninstall {package}`，确有需要再重装。
    sources:
      - https://github.com/hiyouga/LlamaFactory/issues/6261
      - https://github.com/pillumina/ascend-sleuth (case VLLM-ASC-6774)
      - https://github.com/vllm-project/vllm-ascend/issues/718
    sample: 'ImportError: cannot import name ''LLM'' from ''vllm'' (unknown location)'

  - id: cuda-only-package
    primary:
      - '(ModuleNotFoundError: No module named|PackageNotFoundError:.*) ''?(?P<package>flash_attn|bitsandbytes|xformers|flashinfer|sgl_kernel\b|transformer_engine|deep_gemm|vllm\._C|vllm\.vllm_flash_attn)'
      - 'Error: .*(?P<package>bitsandbytes).*(cannot open shared|requires|CUDA)'
      - - '(Error|Exception):'
        - '/(?P<package>transformer_engine)/common/'
      - 'Error: .*the package (?P<package>flash_attn) seems to be not installed'
      - 'Error: .*not found in your environment: (?P<package>flash_attn)'
      - 'Error: (?P<package>libcuda(rt)?\.so)[.\d]*: cannot open'
      - 'Error: .*the package for (?P<package>FlashAttention\d) doesn''t seem to be installed'
    cause:
      en: >-
        The job reached `{package}`, which is made for CUDA and is not supported on the NPU
        in its usual build.
      zh: 作业用到了 `{package}`，它是为 CUDA 开发的，常规版本不支持 NPU。
    fix:
      en: >-
        Turn off the option that selects it (use `sdpa` or `eager` attention, and no bitsandbytes
        quantization). Then uninstall the CUDA package, or install its NPU build where there is
        one. If a framework imports it unasked, upgrade the framework. Recent transformers runs
        `flash_attention_2` on the NPU without flash-attn.
      zh: 关闭会用到它的选项（注意力改用 `sdpa` 或 `eager`，不使用 bitsandbytes 量化）并卸载 CUDA 版的包；若有 NPU 版本则改装 NPU 版。若是框架自行导入的，请升级框架。较新的 transformers 无需 flash-attn 即可在 NPU 上使用 `flash_attention_2`。
    fix_type: install
    confidence: 0.65
    sources:
      - https://github.com/pillumina/ascend-sleuth (case MSLLM-1459)
      - https://github.com/hiyouga/LlamaFactory/issues/5655
      - https://github.com/modelscope/ms-swift/issues/6968
      - https://github.com/huggingface/transformers/pull/39844
      - transformers 5.27.1 (modeling_utils.py)
    sample: 'ModuleNotFoundError: No module named ''flash_attn'''

  - id: transformers-too-new
    breadth: exact
    primary:
      - 'is already used by a Transformers config'
    cause:
      en: 'transformers is too new for this vLLM: both now register the same model type.'
      zh: transformers 对当前 vLLM 来说过新：两者注册了同名的模型类型。
    fix:
      en: >-
        Downgrade transformers to the version that the vLLM release was made for (for `aimv2`,
        `pip install "transformers<4.54.0"`), or upgrade vLLM and vllm-ascend.
      zh: 把 transformers 降到该 vLLM 版本配套的版本（`aimv2` 冲突时执行 `pip install "transformers<4.54.0"`），或升级 vLLM 与 vllm-ascend。
    fix_type: install
    confidence: 0.85
    sources:
      - https://github.com/vllm-project/vllm-ascend/issues/2046
    sample: 'ValueError: ''aimv2'' is already used by a Transformers config, pick another name.'

  - id: library-version-mismatch
    breadth: broad
    primary:
      - '(ImportError: cannot import name ''\w+'' from|AttributeError: module) ''(?P<package>transformers|accelerate|peft|trl|deepspeed|diffusers|huggingface_hub|datasets|torch|vllm|sglang|ray|pydantic|numpy)[.'']'
      - 'ModuleNotFoundError: No module named ''(?P<package>transformers|vllm|torch|trl|peft|sglang)\.[a-z]'
      - 'ImportError: (?P<package>[\w-]+)[<>=!].* is required .* but found'
      - - '(TypeError|AttributeError):'
        - 'transformers_modules/.*(modeling|tokenization)_'
        - '/(?P<package>transformers)/'
      - - '(TypeError|AttributeError):'
        - '/(?P<package>transformers)/(tokenization_utils\w*|configuration_utils|processing_utils|cache_utils)\.py'
      - - '(TypeError|AttributeError):'
        - 'verl/models/(?P<package>transformers)/'
      - 'The ''(?P<package>[\w-]+)[<>=!][^'']*'' distribution was not found'
    unless:
      # A value that is missing is no interface that changed, except in a model's own code.
      - ['''NoneType'' object', raised_in: '/(verl|transformers)/']
    cause:
      en: >-
        The installed version of `{package}` is incompatible with the code that uses it: it
        is too old or too new, and the interface has changed.
      zh: 已安装的 `{package}` 版本与调用它的代码不兼容：版本过旧或过新，接口已经变化。
    fix:
      en: >-
        Upgrade or downgrade `{package}` to the version that the framework or the model's own code
        requires, and pin it. Or upgrade the framework to a release that supports it.
      zh: 把 `{package}` 升级或降级到框架或模型自带代码要求的版本并固定下来，或把框架升级到支持它的版本。
    fix_type: install
    confidence: 0.65
    sources:
      - https://github.com/vllm-project/vllm-ascend/pull/5250
      - https://github.com/pillumina/ascend-sleuth (case VERL-6707)
      - https://github.com/vllm-project/vllm-ascend/pull/4424
      - https://github.com/pillumina/ascend-sleuth/blob/HEAD/knowledge/_index/training__verl__interrupt.list (VERL-6707)
      - https://github.com/hiyouga/LlamaFactory/issues/6884
    sample: 'ImportError: cannot import name ''MovedHelper'' from ''transformers.utils'' (/env/transformers/utils/__init__.py)'

  - id: setuptools-without-pkg-resources
    breadth: exact
    primary:
      - 'ModuleNotFoundError: No module named ''pkg_resources'''
    cause:
      en: >-
        `pkg_resources` is missing: setuptools 82 no longer ships it, and older packages still
        import it.
      zh: 缺少 `pkg_resources`：setuptools 82 已不再提供它，而较旧的包仍会导入它。
    fix:
      en: Install an older setuptools with `pip install "setuptools<81"`.
      zh: 执行 `pip install "setuptools<81"` 安装较旧的 setuptools。
    fix_type: install
    confidence: 0.8
    sources:
      - https://github.com/pytorch/vision/issues/9380
    sample: 'ModuleNotFoundError: No module named ''pkg_resources'''

  - id: python-module-missing
    breadth: broad
    primary:
      - 'ModuleNotFoundError: No module named ''(?P<module>\w+)'''
    cause:
      en: >-
        The Python package `{module}` is missing: this dependency is not installed in the environment
        that runs the job, or is not on `PYTHONPATH`.
      zh: 缺少 Python 包 `{module}`：运行作业的环境中没有安装该依赖，或它不在 `PYTHONPATH` 中。
    fix:
      en: >-
        Install the package that provides `{module}` with the job's own interpreter (`python
        -m pip install`), on every node. If CANN provides it, source `set_env.sh` instead.
      zh: 在每个节点上用作业自己的解释器（`python -m pip install`）安装提供 `{module}` 的包。若它由 CANN 提供，则执行 `set_env.sh`。
    fix_type: install
    confidence: 0.6
    sources:
      - https://github.com/vllm-project/vllm-ascend/issues/166
      - https://github.com/pillumina/ascend-sleuth (case MSLLM-1707)
    sample: 'ModuleNotFoundError: No module named ''einops'''

  - id: windows-line-endings
    primary:
      - '\$''[^'']*\\r''+: command not found|unexpected token .\$''[^'']*\\r|\^M: bad interpreter'
    cause:
      en: The launch script has Windows line endings (CRLF).
      zh: 启动脚本使用了 Windows 换行符（CRLF）。
    fix:
      en: Convert it with `dos2unix`.
      zh: 用 `dos2unix` 转换该脚本。
    confidence: 0.9
    sources:
      - https://support.huaweicloud.com/bestpractice-modelarts/modelarts_mindspeed_train_007.md
    sample: 'train.sh: line 2: $''\r'': command not found'

  - id: too-many-open-files
    primary:
      - 'Error.*Too many open files'
    cause:
      en: >-
        The process reached its limit of open files (file descriptors), which is often only
        1024.
      zh: 进程打开的文件（文件描述符）数达到上限，该上限常常只有 1024。
    fix:
      en: >-
        Raise it before the launch, with `ulimit -n 65535` or `docker run --ulimit nofile=65535`.
        Fewer dataloader workers need fewer.
      zh: 启动前用 `ulimit -n 65535` 或 `docker run --ulimit nofile=65535` 调大上限；减少 dataloader worker 数也能降低用量。
    confidence: 0.8
    sources:
      - https://github.com/pytorch/pytorch/issues/137695
      - https://github.com/facebookresearch/fairseq/issues/87
    sample: 'OSError: [Errno 24] Too many open files'

  - id: kernel-cache-not-writable
    breadth: exact
    primary:
      - '(Permission denied|Read-only file system).*kernel_meta'
    cause:
      en: >-
        CANN writes compiled operators to `kernel_meta` in the working directory, and this user
        has no permission to write there.
      zh: CANN 会把编译好的算子写到工作目录下的 `kernel_meta`，而当前用户对该目录没有写权限。
    fix:
      en: >-
        Start the job from a writable directory, or point `ASCEND_CACHE_PATH` and `ASCEND_WORK_PATH`
        to one.
      zh: 在可写的目录下启动任务，或把 `ASCEND_CACHE_PATH` 和 `ASCEND_WORK_PATH` 指向可写目录。
    confidence: 0.8
    sources:
      - https://github.com/vllm-project/vllm-ascend/issues/433
    sample: 'PermissionError: [Errno 13] Permission denied: ''/kernel_meta'''

  - id: unknown-option
    breadth: broad
    primary:
      - 'error: unrecognized arguments: (?P<option>-[\w-]+)'
      - 'ValueError: remaining_argv: \[''(?P<option>[\w-]+)'
      - 'Some (keys|specified arguments) are not used by the HfArgumentParser: \[''(?P<option>[\w-]+)'
    cause:
      en: >-
        The installed version does not know the argument `{option}`: it is misspelt, was removed
        or renamed, or belongs to another version or framework.
      zh: 所安装的版本不认识参数 `{option}`：可能拼写有误、已被移除或改名，或属于其他版本或框架。
    fix:
      en: >-
        Remove `{option}`, or replace it with the name that `--help` lists. Take scripts and
        examples from the same version as the installed framework.
      zh: 去掉 `{option}`，或换成 `--help` 中列出的名称。脚本和示例应取自与所安装框架相同的版本。
    confidence: 0.7
    sources:
      - https://github.com/modelscope/ms-swift/issues/8115
    sample: 'train.py: error: unrecognized arguments: --use-fused-example'

  - id: shared-library-missing
    breadth: broad
    primary:
      - '(Error: |shared libraries: )(?P<library>[\w.+-]+\.so[.\d]*): cannot open shared object'
      - 'cannot load library ''(?P<library>[\w.+-]+)''.*cannot open shared'
    unless:
      - 'libcu(da|dnn|blas)|libnv|libtorch_cuda'
    cause:
      en: >-
        The loader cannot find the shared library `{library}`: it is not installed, or its
        directory is not on `LD_LIBRARY_PATH`.
      zh: 加载器找不到动态库 `{library}`：它没有安装，或所在目录不在 `LD_LIBRARY_PATH` 中。
    fix:
      en: >-
        Look for it with `find / -name {library}` and add its directory to `LD_LIBRARY_PATH`;
        Mooncake's libraries are usually in `/usr/local/lib`. If it is absent, install the
        package that provides it.
      zh: 用 `find / -name {library}` 查找，并把所在目录加入 `LD_LIBRARY_PATH`（Mooncake 的库通常在 `/usr/local/lib`）。若不存在，则安装提供该库的软件包。
    fix_type: install
    confidence: 0.7
    sources:
      - https://github.com/vllm-project/vllm-ascend/issues/6949
      - https://github.com/Ascend/MindSpeed-Core-MS/blob/HEAD/docs/FAQ.md
    sample: 'ImportError: libtransfer_engine.so: cannot open shared object file: No such file or directory'

  - id: compiler-in-daemon-process
    breadth: exact
    primary:
      - - 'daemonic processes are not allowed to have children'
        - 'te_fusion|/tbe/'
    cause:
      en: >-
        CANN's operator compiler starts child processes, and the NPU was first used in a daemon
        process, which may not have any.
      zh: CANN 的算子编译器需要启动子进程，而 NPU 是在守护（daemon）进程中首次使用的，这类进程不允许有子进程。
    fix:
      en: >-
        Start that worker with `daemon=False`, or keep NPU work out of pool and data-loader
        workers.
      zh: 以 `daemon=False` 启动该工作进程，或不要在进程池、数据加载进程中使用 NPU。
    fix_type: code-patch
    sources:
      - https://github.com/wangshuai09/Notebook/blob/HEAD/QA/Error.md
    sample: |
      File "/usr/local/Ascend/site-packages/te_fusion/parallel_compilation.py", line 9, in start
      AssertionError: daemonic processes are not allowed to have children

  - id: build-needs-cuda
    primary:
      - 'CUDA_HOME (environment variable is not set|does not exist|is not set)|No such file or directory: ''\S*bin/nvcc'''
    cause:
      en: >-
        A package tried to build CUDA code, which an Ascend machine cannot do. It is a CUDA-only
        dependency such as flash-attn, or one that did not detect the NPU.
      zh: 某个包试图编译 CUDA 代码，这在昇腾机器上无法完成。它要么是 flash-attn 这类仅支持 CUDA 的依赖，要么没有识别到 NPU。
    fix:
      en: >-
        Remove flash-attn from the requirements and use `sdpa` attention, or install the
        project's NPU requirements. Build vLLM with `VLLM_TARGET_DEVICE=empty`. For DeepSpeed,
        install torch_npu and source `set_env.sh` first.
      zh: 从依赖中去掉 flash-attn 并改用 `sdpa` 注意力，或安装项目的 NPU 版依赖。编译 vLLM 时设置 `VLLM_TARGET_DEVICE=empty`。DeepSpeed 则需先安装 torch_npu 并 source `set_env.sh`。
    fix_type: install
    confidence: 0.75
    sources:
      - https://github.com/areal-project/AReaL/issues/505
      - https://github.com/huggingface/transformers/issues/36618
      - https://github.com/huggingface/transformers/pull/36383
    sample: 'OSError: CUDA_HOME environment variable is not set. Please set it to your CUDA install root.'

  - id: decord-on-arm
    breadth: exact
    primary:
      - '(satisfies the requirement|No matching distribution found for) decord\b'
    cause:
      en: decord has no wheel for aarch64.
      zh: decord 没有 aarch64 的 wheel 包。
    fix:
      en: Build decord from source against FFmpeg 4, or replace it with the fork `decord2`.
      zh: 基于 FFmpeg 4 从源码编译 decord，或改用其分支版本 `decord2`。
    fix_type: install
    confidence: 0.8
    sources:
      - https://github.com/dmlc/decord/issues/297
      - https://github.com/PKU-YuanGroup/Open-Sora-Plan/issues/192
      - https://github.com/efogdev/apollo/issues/2
    sample: 'ERROR: No matching distribution found for decord==0.6.0'

  - id: tensordict-too-old
    breadth: exact
    primary:
      - 'TensorDict does not support membership checks'
    cause:
      en: >-
        The installed tensordict is too old. pip falls back to it on aarch64, where several
        releases have no wheel.
      zh: 已安装的 tensordict 版本过旧。aarch64 上有若干版本没有 wheel 包，pip 因此退回到了旧版本。
    fix:
      en: >-
        Upgrade tensordict to the version that verl requires, from source if it has no wheel.
      zh: 把 tensordict 升级到 verl 要求的版本，没有 wheel 包时从源码安装。
    fix_type: install
    confidence: 0.85
    sources:
      - https://github.com/verl-project/verl/blob/HEAD/docs/faq/faq.rst
    sample: 'NotImplementedError: TensorDict does not support membership checks with the `in` keyword.'

  - id: python-built-without-library
    breadth: exact
    primary:
      - 'ModuleNotFoundError: No module named ''(?P<module>_lzma|_bz2|_sqlite3|_ssl|_ctypes)'''
    cause:
      en: >-
        This Python was compiled without the system library that its standard module `{module}`
        needs.
      zh: 编译该 Python 时缺少标准库模块 `{module}` 所需的系统库。
    fix:
      en: >-
        Install the library's development package and rebuild Python, or use conda's Python. The
        package is `xz-devel`, `bzip2-devel`, `sqlite-devel`, `openssl-devel` or `libffi-devel`;
        on Ubuntu, `liblzma-dev` and so on.
      zh: 安装对应的开发包（`xz-devel`、`bzip2-devel`、`sqlite-devel`、`openssl-devel` 或 `libffi-devel`；Ubuntu 上为 `liblzma-dev` 等）后重新编译 Python，或改用 conda 的 Python。
    fix_type: install
    confidence: 0.85
    sources:
      - https://www.hiascend.com/doc_center/source/zh/quick-installation/23.0.RC1/quickinstg/800_9000/quickinstg_800_9000_0068.html
    sample: 'ModuleNotFoundError: No module named ''_bz2'''

  - id: opencv-without-opengl
    breadth: exact
    primary:
      - 'libGL\.so\.1: cannot open shared object'
    cause:
      en: OpenCV's desktop build needs the OpenGL library, which server images lack.
      zh: 桌面版 OpenCV 依赖 OpenGL 库，而服务器镜像中没有。
    fix:
      en: >-
        Install `mesa-libGL` (`libgl1` on Ubuntu), or replace `opencv-python` with
        `opencv-python-headless`.
      zh: 安装 `mesa-libGL`（Ubuntu 上为 `libgl1`），或用 `opencv-python-headless` 替换 `opencv-python`。
    fix_type: install
    confidence: 0.85
    sources:
      - https://blog.csdn.net/qq_29220369/article/details/135363191
    sample: 'ImportError: libGL.so.1: cannot open shared object file: No such file or directory'

  - id: submodules-not-fetched
    breadth: exact
    primary:
      - 'The path does not exist: \S*third_party/op-plugin|No such file or directory.*third_party/op-plugin/\S*\.(yaml|sh)'
    cause:
      en: The torch_npu checkout lacks its git submodules.
      zh: torch_npu 源码目录缺少 git 子模块。
    fix:
      en: Run `git submodule update --init --recursive` in it, and build again.
      zh: 在源码目录执行 `git submodule update --init --recursive` 后重新编译。
    fix_type: install
    confidence: 0.85
    sources:
      - https://github.com/Ascend/pytorch/blob/HEAD/docs/zh/installation_guide/FAQ.md
    sample: 'RuntimeError: The path does not exist: /src/pytorch/third_party/op-plugin/op_plugin/config/functions.yaml'

  - id: cmake-too-new
    breadth: exact
    primary:
      - {log: 'Compatibility with CMake < 3\.5 has been removed'}
    cause:
      en: CMake 4 refuses a bundled project that declares a minimum version below 3.5.
      zh: CMake 4 不再接受最低版本声明低于 3.5 的子项目。
    fix:
      en: >-
        Pass `-DCMAKE_POLICY_VERSION_MINIMUM=3.5`, or downgrade with `pip install "cmake<4"`.
      zh: 传入 `-DCMAKE_POLICY_VERSION_MINIMUM=3.5`，或用 `pip install "cmake<4"` 降级。
    fix_type: install
    confidence: 0.85
    sources:
      - https://github.com/Ascend/pytorch/blob/HEAD/docs/zh/installation_guide/FAQ.md
    sample: |
      CMake Error at third_party/lib/CMakeLists.txt:1 (cmake_minimum_required):
        Compatibility with CMake < 3.5 has been removed from CMake.

  - id: gcc-too-old
    breadth: exact
    primary:
      - 'fatal error: ''?filesystem''?:? (file not found|No such file)|trying to build PyTorch with a too old version of GCC'
    cause:
      en: The GCC version is too old for the C++17 that this build uses.
      zh: GCC 版本过旧，不支持本次编译所需的 C++17。
    fix:
      en: Upgrade GCC to 9 or later, point `CC` and `CXX` at it, and clear the build folder.
      zh: 把 GCC 升级到 9 或更高，让 `CC` 和 `CXX` 指向它，并清理编译目录。
    fix_type: install
    confidence: 0.8
    sources:
      - https://github.com/Ascend/pytorch/blob/HEAD/docs/zh/installation_guide/FAQ.md
    sample: 'src/paths.cpp:3:10: fatal error: filesystem: No such file or directory'

  - id: driver-module-not-built
    primary:
      - 'Dkms install failed|Driver_ko_install failed|Drv_dkms_env_check failed'
    cause:
      en: >-
        The driver's kernel modules could not be compiled. The kernel headers, dkms or a suitable
        GCC are missing, the kernel is not supported, or an earlier attempt left files behind.
      zh: 驱动的内核模块编译失败：缺少内核头文件、dkms 或合适的 GCC，内核版本不受支持，或上次安装留有残余文件。
    fix:
      en: >-
        Read `/var/log/ascend_seclog/ascend_install.log`. Install `make`, `dkms`, `gcc` and the
        headers for `uname -r` (`linux-headers` or `kernel-devel`), remove a leftover
        `/var/lib/dkms/davinci_ascend`, and reinstall the driver.
      zh: 查看 `/var/log/ascend_seclog/ascend_install.log`。安装 `make`、`dkms`、`gcc` 以及与 `uname -r` 一致的内核头文件（`linux-headers` 或 `kernel-devel`），删除残留的 `/var/lib/dkms/davinci_ascend` 后重装驱动。
    fix_type: install
    confidence: 0.8
    sources:
      - https://www.hiascend.com/document/detail/zh/canncommercial/800/softwareinst/instg/instg_0069.html
      - https://www.hiascend.com/document/detail/zh/canncommercial/601/troublemanagement/troubleshooting/troubleshooting_0053.html
    sample: '[Driver] [2026-01-05 10:00:00] [ERROR]Dkms install failed, details in : /var/log/ascend_seclog/ascend_install.log'

  - id: driver-installer-lacks-tools
    breadth: exact
    primary:
      - 'The list of missing tools: ?(?P<tools>[\w,]*\w)'
    cause:
      en: >-
        The driver's installer needs commands that are missing: `{tools}`.
      zh: 驱动安装程序缺少所需的命令：`{tools}`。
    fix:
      en: >-
        Install them (`pciutils` has `lspci`, and `net-tools` has `ifconfig`), and run the
        installer again.
      zh: 安装这些命令（`lspci` 在 `pciutils` 中，`ifconfig` 在 `net-tools` 中）后重新运行安装程序。
    fix_type: install
    confidence: 0.9
    sources:
      - https://www.hiascend.com/document/detail/zh/canncommercial/800/softwareinst/instg/instg_0069.html
    sample: '[Driver] [2026-01-05 10:00:00] [ERROR]The list of missing tools: lspci'

  - id: autoawq-breaks-import
    breadth: exact
    primary:
      - - 'ImportError: cannot import name ''\w+'' from ''transformers'
        - '/awq/'
    cause:
      en: An installed autoawq imports something that this transformers version has removed.
      zh: 已安装的 autoawq 导入了当前 transformers 版本中已删除的接口。
    fix:
      en: >-
        Run `pip uninstall autoawq`. If you need it, downgrade transformers to a version that it
        supports.
      zh: 执行 `pip uninstall autoawq`。若确实需要它，请把 transformers 降级到它支持的版本。
    fix_type: install
    confidence: 0.75
    sources:
      - https://github.com/modelscope/ms-swift/blob/HEAD/docs/source_en/Instruction/Frequently-asked-questions.md
    sample: |
      Traceback (most recent call last):
        File "/env/awq/models/base.py", line 13, in <module>
      ImportError: cannot import name 'shard_checkpoint' from 'transformers.modeling_utils'

  - id: transformers-4-52-on-old-torch
    breadth: exact
    primary:
      - - 'argument of type ''NoneType'' is not iterable'
        - {log: 'not in ALL_PARALLEL_STYLES'}
    cause:
      en: >-
        transformers 4.52 checks the model's tensor-parallel plan against a table that exists
        only with torch 2.5 or later.
      zh: transformers 4.52 会用一张表校验模型的张量并行方案，而这张表只在 torch 2.5 及以上版本中才存在。
    fix:
      en: >-
        Downgrade with `pip install transformers==4.51.3`, or upgrade torch and torch_npu to
        2.5.1 or later.
      zh: 用 `pip install transformers==4.51.3` 降级，或把 torch 和 torch_npu 升级到 2.5.1 或更高。
    fix_type: install
    confidence: 0.85
    sources:
      - https://github.com/hiyouga/LlamaFactory/issues/8397
      - https://github.com/modelscope/ms-swift/issues/4843
    sample: |
      Traceback (most recent call last):
        File "/env/transformers/modeling_utils.py", line 1969, in post_init
          if v not in ALL_PARALLEL_STYLES:
      TypeError: argument of type 'NoneType' is not iterable

  - id: protobuf-too-new
    breadth: exact
    primary:
      - 'Descriptors cannot (not )?be created directly'
    cause:
      en: >-
        The installed protobuf version is too new for a package's generated `_pb2.py` files.
      zh: 已安装的 protobuf 版本过新，与某个包中生成的 `_pb2.py` 文件不兼容。
    fix:
      en: >-
        Upgrade that package, or downgrade with `pip install "protobuf==3.20.*"`. `export
        PROTOCOL_BUFFERS_PYTHON_IMPLEMENTATION=python` also works, but is slower.
      zh: 升级该包，或用 `pip install "protobuf==3.20.*"` 降级。也可以 `export PROTOCOL_BUFFERS_PYTHON_IMPLEMENTATION=python`，但速度较慢。
    fix_type: install
    confidence: 0.85
    sources:
      - https://blog.csdn.net/Vertira/article/details/136288182
    sample: 'TypeError: Descriptors cannot be created directly.'

  - id: flash-attn-placeholder
    breadth: exact
    primary:
      - '''flash_attn'' is not a package'
    cause:
      en: >-
        `flash_attn` here is only a placeholder, such as the dummy module that MindSpeed
        registers. vLLM takes it for the real package, and imports from it.
      zh: 这里的 `flash_attn` 只是占位模块（如 MindSpeed 注册的假模块）。vLLM 把它当成了真正的包，并从中导入。
    fix:
      en: >-
        Upgrade the trainer and vllm-ascend to releases that skip this import on the NPU; verl
        does since pull request 5640. Do not install flash-attn. If the placeholder is a stray
        `flash_attn.py`, remove it.
      zh: 把训练框架和 vllm-ascend 升级到在 NPU 上会跳过该导入的版本（verl 自 PR 5640 起已跳过）。不要安装 flash-attn。若占位模块是遗留的 `flash_attn.py`，删除即可。
    fix_type: install
    sources:
      - https://github.com/verl-project/verl/pull/5640
      - https://github.com/vllm-project/vllm-ascend/pull/7277
    sample: 'ModuleNotFoundError: No module named ''flash_attn.ops''; ''flash_attn'' is not a package'

  - id: package-incomplete
    primary:
      - - 'No module named ''(?P<package>vllm)\.[a-z]'
        - raised_in: '/(\w+-packages|vllm)/vllm/[\w/]+\.py'
      - - 'No module named ''(?P<package>transformers)\.[a-z]'
        - raised_in: '-packages/transformers/[\w/]+\.py'
      - - 'No module named ''(?P<package>torch)\.[a-z]'
        - raised_in: '-packages/torch/[\w/]+\.py'
    unless:
      - 'vllm_flash_attn'
      # These import a module by a name that their caller gives.
      - raised_in: '/(import_utils|utils(/__init__)?|registry|serialization)\.py'
    cause:
      en: >-
        `{package}` cannot import a module of its own, so its installation is incomplete: the
        build left files out, or two versions are mixed in one folder.
      zh: '`{package}` 无法导入它自己的模块，说明安装不完整：打包时漏掉了文件，或同一目录下混有两个版本。'
    fix:
      en: >-
        Uninstall `{package}`, delete what is left of its folder, and install it again. If the
        module is still missing, install from the release's source with `pip install -e`.
      zh: 卸载 `{package}`，删除残留目录后重新安装。若仍缺少该模块，请用 `pip install -e` 从该版本的源码安装。
    fix_type: install
    confidence: 0.65
    sources:
      - https://github.com/vllm-project/vllm-ascend/issues/707
    sample: |
      File "/env/site-packages/vllm/entrypoints/cli/main.py", line 4, in <module>
      ModuleNotFoundError: No module named 'vllm.example'

  - id: built-against-another-cann
    primary:
      - - 'fatal error: ''?(?P<name>[\w/]*(?:aclnn|kernel_operator|kernel_tiling|hccl)[\w/]*\.h)''?:? (No such file|file not found)'
        - 'error'
      - - 'error: .{1,3}?(?P<name>(?:acl|ACL_|Hccl|HCCL_)\w+).{1,3} (was not declared|does not name a type|has not been declared)'
        - 'error'
      - 'undefined symbol: (?P<name>(?:acl|Hccl|rt[A-Z])\w+)'
    cause:
      en: >-
        The code needs `{name}`, which the installed CANN lacks. It was written or built for
        another CANN version, or the kernels (ops) package is missing.
      zh: 代码需要 `{name}`，而已安装的 CANN 中没有。它是针对另一个 CANN 版本编写或编译的，或者没有安装 kernels（ops）包。
    fix:
      en: >-
        Install the CANN version that this release requires, with its kernels (ops) package,
        source its `set_env.sh` alone, and build from a clean tree.
      zh: 安装该版本要求的 CANN 及其 kernels（ops）包，只 source 这一个版本的 `set_env.sh`，并清理后重新编译。
    fix_type: install
    confidence: 0.65
    sources:
      - https://github.com/vllm-project/vllm-ascend/issues/9421
      - https://github.com/Ascend/MindSpeed-MM/blob/HEAD/docs/zh/FAQ.md
    sample: 'op.cpp:9:10: fatal error: aclnnop/aclnn_example.h: No such file or directory'

  - id: python-unsupported-by-cann
    breadth: exact
    primary:
      - '\bE40002\b|cannot pickle ''FrameLocalsProxy'' object'
    cause:
      en: CANN's operator compiler does not support this version of Python.
      zh: CANN 的算子编译器不支持当前的 Python 版本。
    fix:
      en: Use a Python that this CANN release lists, such as 3.10, and put it first on `PATH`.
      zh: 改用该 CANN 版本支持的 Python（如 3.10），并把它放在 `PATH` 最前面。
    fix_type: install
    confidence: 0.7
    sources:
      - https://github.com/hicann/runtime/blob/HEAD/src/dfx/error_manager/error_code.json
      - https://gitcode.com/DoubleCore/model-agent/blob/master/skills/deployment/atc-model-converter/references/FAQ.md
    sample: 'TypeError: cannot pickle ''FrameLocalsProxy'' object'

  - id: extension-built-for-another-torch
    breadth: broad
    primary:
      - '(?P<library>[\w.+-]+\.so): undefined symbol: _ZNK?\d*(c10|at|torch)'
    cause:
      en: >-
        `{library}` was compiled against another version of torch or torch_npu, or with another
        C++ ABI, than the installed one.
      zh: 编译 `{library}` 所用的 torch 或 torch_npu 版本（或 C++ ABI）与已安装的不一致。
    fix:
      en: >-
        Install the build of that package that matches torch, or compile it again here with
        `--no-build-isolation`.
      zh: 安装与当前 torch 配套的该包，或在当前环境中加 `--no-build-isolation` 重新编译。
    fix_type: install
    confidence: 0.65
    sources:
      - https://github.com/modelscope/ms-swift/pull/9245
    sample: 'ImportError: /env/example/_ops.so: undefined symbol: _ZN3c104impl7exampleEv'

  - id: build-isolation-hides-package
    breadth: exact
    primary:
      - - 'ModuleNotFoundError: No module named ''(?P<module>torch|torch_npu|mindspore)'''
        - 'pip-build-env'
    cause:
      en: >-
        pip builds in an isolated environment, in which the installed `{module}` is not visible.
      zh: pip 在隔离环境中构建，那里看不到已安装的 `{module}`。
    fix:
      en: Install `{module}` first, then build with `pip install --no-build-isolation`.
      zh: 先安装 `{module}`，再用 `pip install --no-build-isolation` 构建。
    fix_type: install
    confidence: 0.8
    sources:
      - https://www.mindspore.cn/vllm_mindspore/docs/en/master/_sources/faqs/faqs.md.txt
    sample: |
      File "/tmp/pip-build-env-x/overlay/setuptools/build_meta.py", line 9, in run_setup
      ModuleNotFoundError: No module named 'torch'
