# Parallel layouts, Ray, and prefill and decode on separate instances.
schema: ascend_diag.knowledge.v1
entries:
  - id: pd-layout-differs
    namespace: inference/vllm-ascend
    primary:
      - 'KV transfer ''\w+'' config has a conflicting (tensor|data) parallel size'
    cause:
      en: >-
        The `tp_size` or `dp_size` under `prefill` or `decode` in `kv_connector_extra_config`
        differs from the parallel size that this instance runs with.
      zh: '`kv_connector_extra_config` 中 `prefill` 或 `decode` 下的 `tp_size` 或 `dp_size` 与本实例实际的并行数不一致。'
    fix:
      en: >-
        Make them equal `--tensor-parallel-size` and `--data-parallel-size` on both sides. The
        value that the message expects is the one in effect.
      zh: 让两侧的这两个值分别等于 `--tensor-parallel-size` 和 `--data-parallel-size`。报错中的期望值就是实际生效的值。
    confidence: 0.8
    sources:
      - vllm-ascend 0.23.0 (utils.py)
      - https://github.com/vllm-project/vllm-ascend/issues/8345
    sample: 'ValueError: KV transfer ''decode'' config has a conflicting tensor parallel size. Expected 4, but got 2.'

  - id: prefill-narrower-than-decode
    namespace: inference/vllm-ascend
    breadth: exact
    primary:
      - 'prefill_tp_size: \d+ must be greater than|Only support P node tp size|prefill tp size\(\d+\) must be divisible by decode tp size|prefill TP_size must equal or larger|does not support different TP size with Mamba'
    cause:
      en: >-
        The KV connector cannot map the prefill ranks to the decode ranks. The prefill tensor
        parallel size must be a multiple of the decode one, and some connectors need them equal
        for Mamba models.
      zh: KV connector 无法把 prefill 的 rank 映射到 decode 的 rank：prefill 的张量并行数必须是 decode 的整数倍，部分 connector 对 Mamba 模型还要求两者相等。
    fix:
      en: >-
        Raise `--tensor-parallel-size` on the prefill side, or lower it on the decode side and use
        data parallelism there. Update `tp_size` in `kv_connector_extra_config`.
      zh: 调大 prefill 侧的 `--tensor-parallel-size`，或调小 decode 侧并改用数据并行，同时更新 `kv_connector_extra_config` 中的 `tp_size`。
    confidence: 0.85
    sources:
      - vllm-ascend 0.23.0 (mooncake_connector.py, ascend_config.py)
    sample: 'ValueError: prefill_tp_size: 2 must be greater than or equal to the decode_tp_size: 4'

  - id: engine-id-reused
    namespace: inference/vllm-ascend
    breadth: exact
    primary:
      - 'Conflict engine id \S+ with local engine id'
    cause:
      en: >-
        The prefill and decode instances have the same `engine_id`.
      zh: prefill 与 decode 实例使用了相同的 `engine_id`。
    fix:
      en: >-
        Give every instance its own `engine_id` in `--kv-transfer-config`.
      zh: 在 `--kv-transfer-config` 中为每个实例设置不同的 `engine_id`。
    confidence: 0.9
    sources:
      - vllm-ascend 0.23.0 (mooncake_connector.py)
      - https://github.com/vllm-project/vllm-ascend/pull/4182
    sample: 'AssertionError: Conflict engine id 0 with local engine id 0.'

  - id: option-for-another-pd-role
    namespace: inference/vllm-ascend
    primary:
      - '(?P<option>recompute_scheduler_enable|layer_sharding) can only be enabled (on|in) PD'
      - '(?P<option>\w+) (is only supported in pd scenario|only supports PD-mixed mode|is not supported on PD-disaggregated)'
      - '(?P<option>PP\+MTP) is only supported on PD'
      - '(?P<option>FLASHCOMM2) primarily targets P-scenario'
    cause:
      en: >-
        `{option}` is not allowed in this instance's role (`kv_role`). Some options work only on a
        prefill node, only on a decode node, or only without PD disaggregation.
      zh: 本实例的角色（`kv_role`）不允许使用 `{option}`。有些选项只能用于 prefill 节点、decode 节点或 PD 混部。
    fix:
      en: >-
        Remove `{option}` from this instance (`--additional-config` or the environment), and keep
        it only in the role that the message names.
      zh: 从本实例的 `--additional-config` 或环境变量中去掉 `{option}`，只在报错指明的角色上保留。
    confidence: 0.85
    sources:
      - vllm-ascend 0.23.0 (platform.py, ascend_config.py)
      - https://github.com/pillumina/ascend-sleuth/blob/HEAD/knowledge/_index/inference__vllm-ascend__interrupt.list (VLLM-ASC-8587)
    sample: 'ValueError: recompute_scheduler_enable can only be enabled on PD-disaggregated D nodes'

  - id: mooncake-not-installed
    namespace: inference/vllm-ascend
    primary:
      - 'Please install mooncake by following|No module named ''mooncake'
    cause:
      en: >-
        The KV connector needs Mooncake, which is not installed, or whose libraries are not on the
        search path.
      zh: KV connector 依赖 Mooncake，但它没有安装，或其动态库不在搜索路径中。
    fix:
      en: >-
        Build and install Mooncake with `cmake -DUSE_ASCEND_DIRECT=ON`. Add the folders of its
        libraries (`/usr/local/lib`, and `mooncake` in site-packages) to `LD_LIBRARY_PATH`.
      zh: 用 `cmake -DUSE_ASCEND_DIRECT=ON` 编译安装 Mooncake，并把其动态库目录（`/usr/local/lib` 和 site-packages 下的 `mooncake`）加入 `LD_LIBRARY_PATH`。
    fix_type: install
    confidence: 0.8
    sources:
      - vllm-ascend 0.23.0 (mooncake_backend.py)
      - https://docs.vllm.ai/projects/ascend/zh-cn/v0.18.0/user_guide/feature_guide/kv_pool.html
    sample: 'ModuleNotFoundError: No module named ''mooncake'''

  - id: kv-pool-not-configured
    namespace: inference/vllm-ascend
    breadth: exact
    primary:
      - '''MOONCAKE_CONFIG_PATH'' is not set'
    cause:
      en: >-
        The KV pool uses Mooncake, and `MOONCAKE_CONFIG_PATH` does not name its configuration.
      zh: KV 池使用 Mooncake 后端，但没有用 `MOONCAKE_CONFIG_PATH` 指定其配置文件。
    fix:
      en: >-
        Export `MOONCAKE_CONFIG_PATH` with the path of mooncake.json on every node.
      zh: 在每个节点把 `MOONCAKE_CONFIG_PATH` 设为 mooncake.json 的路径。
    fix_type: env-var
    confidence: 0.9
    sources:
      - vllm-ascend 0.23.0 (mooncake_backend.py)
    sample: 'ValueError: The environment variable ''MOONCAKE_CONFIG_PATH'' is not set.'

  - id: flashcomm-needs-expert-parallel
    namespace: inference/vllm-ascend
    primary:
      - 'Flash Comm v1 requires enable_expert_parallel'
    cause:
      en: >-
        FlashComm1 is on for a MoE model without expert parallelism, which it requires.
      zh: MoE 模型开启了 FlashComm1，却没有开启它所需的专家并行。
    fix:
      en: >-
        Add `--enable-expert-parallel`, or unset `VLLM_ASCEND_ENABLE_FLASHCOMM1`.
      zh: 加上 `--enable-expert-parallel`，或取消 `VLLM_ASCEND_ENABLE_FLASHCOMM1`。
    confidence: 0.9
    sources:
      - vllm-ascend 0.23.0 (platform.py)
    sample: 'AssertionError: Flash Comm v1 requires enable_expert_parallel=True for MoE models.'

  - id: context-parallel-layout-refused
    namespace: inference/vllm-ascend
    breadth: exact
    primary:
      - 'PCP \(Prefill Context Parallelism\) and DP .*cannot be enabled|DCP for SFA is only supported when|cp_kv_cache_interleave_size\(\d+\) and block_size|greater than total num kv heads \d+ when enable decode context|decode context parallel size must less than'
    cause:
      en: >-
        Context parallelism does not fit the rest of the parallel layout, and the start-up check
        refused it.
      zh: 上下文并行与其余并行配置不匹配，被启动检查拒绝。
    fix:
      en: >-
        Meet the rule in the message. Prefill context parallelism needs `--data-parallel-size 1`;
        `--decode-context-parallel-size` may be at most the tensor parallel size over the KV heads
        (with sparse attention, equal to the tensor parallel size); and with KV transfer,
        `--cp-kv-cache-interleave-size` must equal the block size.
      zh: 按报错满足约束：prefill 上下文并行要求 `--data-parallel-size 1`；`--decode-context-parallel-size` 不能超过张量并行数除以 KV 头数（稀疏注意力下须等于张量并行数）；有 KV 传输时 `--cp-kv-cache-interleave-size` 须等于 block size。
    confidence: 0.85
    sources:
      - vllm-ascend 0.23.0 (platform.py)
    sample: 'AssertionError: DCP for SFA is only supported when dcp_size(2) == tp_size(8).'

  - id: eplb-variable-missing
    namespace: inference/vllm-ascend
    primary:
      - 'environment variable DYNAMIC_EPLB or EXPERT_MAP_RECORD'
    cause:
      en: >-
        Expert load balancing (EPLB) is configured, but the variable that switches it on is not
        set.
      zh: 配置了专家负载均衡（EPLB），但没有设置启用它的环境变量。
    fix:
      en: >-
        Run `export DYNAMIC_EPLB=true` (or `EXPERT_MAP_RECORD=true` to record a map) on every
        node.
      zh: 在每个节点执行 `export DYNAMIC_EPLB=true`（记录专家映射时用 `EXPERT_MAP_RECORD=true`）。
    fix_type: env-var
    confidence: 0.9
    sources:
      - vllm-ascend 0.23.0 (ascend_config.py)
    sample: 'AssertionError: The environment variable DYNAMIC_EPLB or EXPERT_MAP_RECORD of the EPLB must be set to true.'

  - id: more-ranks-than-cards
    namespace: inference/vllm-ascend
    primary:
      - 'local.rank \d+ is out of bounds'
      - 'local_world_size \(\d+\) exceeds assigned'
    cause:
      en: >-
        This node was given more ranks than it has visible NPUs: the local data parallel size
        times the tensor parallel size exceeds the cards.
      zh: 本节点的 rank 数多于可见的 NPU 数：本地数据并行数乘以张量并行数超过了卡数。
    fix:
      en: >-
        Lower `--data-parallel-size-local` or `--tensor-parallel-size`, or list enough cards in
        `ASCEND_RT_VISIBLE_DEVICES` and mount them in the container.
      zh: 调小 `--data-parallel-size-local` 或 `--tensor-parallel-size`，或在 `ASCEND_RT_VISIBLE_DEVICES` 中列出足够的卡并挂载进容器。
    confidence: 0.7
    sources:
      - vllm-ascend 0.23.0 (worker/worker.py)
    sample: 'AssertionError: DP adjusted local rank 8 is out of bounds for 8 devices.'

  - id: ray-node-address-differs
    namespace: inference/vllm-ascend
    primary:
      - 'Every node should have a unique IP address'
      - 'No available node types can fulfill resource request.*''node:'
    unless:
      - 'resource request.*''GPU'''
    cause:
      en: >-
        vLLM and Ray chose different IP addresses for a node, as happens on a host with several
        network interfaces.
      zh: vLLM 与 Ray 为同一节点选用了不同的 IP 地址，多网卡主机上常见。
    fix:
      en: >-
        On every node, export `VLLM_HOST_IP` with that node's own address, and pass the same one
        to `ray start --node-ip-address`. `ray status` should then list the NPUs of all nodes.
      zh: 在每个节点把 `VLLM_HOST_IP` 设为本节点的地址，并把同一地址传给 `ray start --node-ip-address`。之后 `ray status` 应列出所有节点的 NPU。
    fix_type: env-var
    confidence: 0.7
    sources:
      - https://github.com/vllm-project/vllm/pull/43095
      - https://github.com/vllm-project/vllm/issues/7815
      - https://github.com/vllm-project/vllm/pull/15071
    sample: 'RuntimeError: Every node should have a unique IP address. Got 2 nodes and 3 unique IP addresses.'

  - id: parallel-group-not-initialised
    general: true
    breadth: broad
    primary:
      - 'AssertionError: (?P<group>[\w -]+ group) is not initialized'
    cause:
      en: >-
        The code asked for the `{group}`, which was never created. The feature that creates it is
        off, or the caller skips the framework's own set-up of parallel groups.
      zh: 代码用到了 `{group}`，但它从未被创建。创建它的特性没有开启，或者调用方跳过了框架自身的并行组初始化。
    fix:
      en: >-
        Turn on the parallel mode that it belongs to, such as `--enable-expert-parallel`, or
        initialise the groups before the model is built. If a framework embeds the engine, upgrade
        both to matching versions.
      zh: 开启它所属的并行方式（如 `--enable-expert-parallel`），或在构建模型前初始化并行组。若引擎被其他框架内嵌调用，请把两者升级到配套版本。
    confidence: 0.5
    sources:
      - https://github.com/vllm-project/vllm-ascend/issues/6999
      - megatron-core 0.12.1 (parallel_state.py)
    sample: 'AssertionError: mc2 group is not initialized'
