# Errors that any framework or library can raise.
schema: ascend_diag.knowledge.v1
entries:
  - id: framework-refuses-setting
    general: true
    breadth: broad
    primary:
      - - '(?:NotImplementedError|ValueError|AssertionError|RuntimeError): (?P<rule>.*(?:(?:not|n''t) (?:yet |currently |be )?(?:support|compatible|implemented)|[Oo]nly (?:be )?(?:support|enabled|used)|[Uu]nsupported|incompatible with|cannot be (?:used|enabled)).*)'
        - raised_in: '/(vllm_ascend|vllm|vllm_omni|sglang|lmdeploy|verl|swift|llamafactory|megatron|mindspeed\w*|mindformers|deepspeed|atb_llm)/'
    unless:
      - '\bE[A-Z0-9]\d{4}\b|unsupported operand|does not support (item assignment|the context manager|indexing)|not supported between'
      # Settings are checked before the weights load. Here one part of the framework refuses another.
      - raised_in: 'in \w*weight_loader\w*\s*$'
    cause:
      en: >-
        The framework does not support this setting, model or combination of features in this
        release: `{rule}`
      zh: 框架的当前版本不支持该配置、模型或特性组合：`{rule}`
    fix:
      en: >-
        Turn off or change the option that the message names, in the arguments or in a
        configuration file. If you need it, upgrade to a release that supports it on Ascend.
      zh: 在启动参数或配置文件中关闭或修改报错所指的选项。若确实需要，请升级到在昇腾上支持它的版本。
    confidence: 0.45
    sources:
      - vllm-ascend 0.23.0 (platform.py, ascend_config.py)
    sample: |
      File "/env/vllm_ascend/ascend_config.py", line 9, in check
      ValueError: Mix placement is not supported with shared expert DP.

  - id: name-undefined-in-library
    general: true
    breadth: broad
    primary:
      - - 'NameError: name ''(?P<name>\w+)'' is not defined'
        - raised_in: '-packages/|/(vllm_ascend|sglang|transformers|verl|swift|llamafactory|mindspeed\w*)/'
    unless:
      # At import no path has been chosen yet: a dependency of another version lacks the name.
      - raised_in: 'in <module>'
    cause:
      en: >-
        A library uses `{name}` on a path where it was never defined. It is imported or set only
        for CUDA or beside an optional package, or this is a bug of the release.
      zh: 某个库在从未定义 `{name}` 的路径上使用了它。它只在 CUDA 上或装有某个可选包时才会被导入或赋值，或者这是该版本的缺陷。
    fix:
      en: >-
        Upgrade the library of the last frame. Until then, install the optional package or turn
        off the feature, such as flash attention, that leads there.
      zh: 升级最后一个栈帧所在的库。在此之前，可安装该可选包，或关闭走到这条路径的特性（如 flash attention）。
    fix_type: install
    confidence: 0.5
    sources:
      - https://github.com/huggingface/transformers/pull/39166
      - https://github.com/huggingface/transformers/issues/38189
    sample: |
      File "/env/site-packages/transformers/example.py", line 9, in forward
      NameError: name 'flash_attn_func' is not defined

  - id: optional-package-missing
    breadth: broad
    primary:
      - 'ImportError: .*requires the .?(?P<package>[\w-]+).? library but it was not found'
      - '(?:ImportError|ModuleNotFoundError|RuntimeError|ValueError): .*pip3? install (?:-U |--upgrade )?[''\x22]?(?P<package>[A-Za-z][\w.\[\]<>=-]*[\w\]])'
    cause:
      en: >-
        The feature in use needs the package `{package}`, which is missing or of an unsuitable
        version.
      zh: 所用特性需要 `{package}` 包，而它没有安装或版本不合适。
    fix:
      en: >-
        Install `{package}` in the job's environment, and check that pip does not replace torch on
        the way.
      zh: 在任务所用的环境中安装 `{package}`，并留意 pip 不要顺带替换了 torch。
    fix_type: install
    confidence: 0.55
    sources:
      - transformers 5.27.1 (utils/import_utils.py)
    sample: 'ImportError: Example requires the PyAv library but it was not found in your environment.'

  - id: call-signature-differs
    general: true
    breadth: broad
    primary:
      - - 'TypeError: (?P<call>[\w.<>]+)\(\) (got an unexpected keyword argument|takes (from \d+ to )?\d+ positional arguments? but \d+|got multiple values for)'
        - raised_in: '-packages/|/(vllm|vllm_omni|sglang|lmdeploy|transformers|verl|swift|llamafactory|megatron|mindspeed\w*|mindformers)/'
    unless:
      # The plugin calls a method of its own.
      - ['TypeError: (Ascend|NPU)\w+\._?[a-z]', raised_in: 'vllm_ascend/']
      - '__deepcopy__|/pickle\.py'
    cause:
      en: >-
        A library calls `{call}` with arguments that it does not take. The interface changed
        between versions, so the two packages do not match, or an NPU patch replaces the function
        with an older signature.
      zh: 某个库调用 `{call}` 时传入了它不接受的参数。该接口在不同版本间发生了变化，两个包的版本不匹配，或者 NPU 补丁用旧的函数签名替换了它。
    fix:
      en: >-
        Install the versions that the calling framework pins for Ascend, or upgrade it to a
        release that supports the installed ones.
      zh: 安装调用方框架为昇腾指定的依赖版本，或把该框架升级到支持现有依赖的版本。
    fix_type: install
    confidence: 0.45
    sources:
      - https://github.com/huggingface/transformers/pull/37575
    sample: |
      File "/env/site-packages/verl/example.py", line 9, in run
      TypeError: Engine.generate() got an unexpected keyword argument 'old_option'
