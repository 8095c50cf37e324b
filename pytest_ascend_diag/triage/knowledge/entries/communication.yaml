# HCCL, Gloo and the rendezvous.
schema: ascend_diag.knowledge.v1
entries:
  - id: collective-timeout
    general: true
    breadth: broad
    primary:
      - '\bEI0002\b|wait execution of the Notify register times out|taskType\[Notify Wait\]'
      - '(code is|code:|ErrCode=|result =|ret =|errno:|failed :)[ :]*(507048|107020)'
      - 'Watchdog caught collective operation timeout'
    cause:
      en: >-
        A collective timed out while these ranks waited for another. That rank died, was slow, or
        ran other collectives (as with uneven data), or the network lost packets.
      zh: 集合通信超时。这些 rank 只是受害者：另一个 rank 已退出、过慢或执行了不同的集合通信（如各 rank 数据量不均），或者网络丢包。
    mechanism:
      en: >-
        A collective finishes only when every rank of the group has entered it. Each rank waits
        on a notify register for its peer. When one rank never arrives, its neighbours wait,
        then their neighbours, until the timeout expires everywhere at nearly the same moment.
        So the loudest errors come last and from healthy ranks, and the faulty one shows an
        earlier error or nothing.
      zh: 集合通信要等通信域内所有 rank 都进入后才能完成，每个 rank 都在 Notify 寄存器上等待对端。某个 rank 始终不到，它的邻居就会等待，邻居的邻居也随之等待，直到各处几乎同时超时。所以最显眼的报错出现得最晚，而且来自正常的 rank；出问题的 rank 要么更早报错，要么毫无输出。
    fix:
      en: >-
        Find the rank that has an earlier, different error or no timeout at all, and fix that.
        Only if a rank is slow for a good reason, such as saving a checkpoint, raise
        `HCCL_EXEC_TIMEOUT` (1836 s by default) on all ranks.
      zh: 找出更早报出其他错误或根本没有超时的那个 rank，并解决它的问题。只有当某个 rank 慢得合理（如保存 checkpoint）时，才在所有 rank 上调大 `HCCL_EXEC_TIMEOUT`（默认 1836 秒）。
    fix_type: pending-investigation
    confidence: 0.55
    references: [first-rank]
    sources:
      - https://github.com/Ascend/pytorch/tree/HEAD/docs/zh/user_guide/troubleshooting/troubleshooting_cases (HCCL_timeout.md)
      - https://github.com/hicann/hccl/tree/HEAD/docs/zh/user_guide/fault_diagnosis
      - https://github.com/hicann/hccl/tree/HEAD/docs/zh/user_guide/hccl_env
    sample: 'EI0002: The wait execution of the Notify register times out.'

  - id: link-setup-timeout
    general: true
    primary:
      - '\bEI0006\b|Getting socket times out'
    cause:
      en: >-
        Setting up an HCCL link timed out: a peer reached its first collective more than 120
        s late or had died, or the network between the devices is down.
      zh: HCCL 建链超时：对端到达第一个集合通信的时间晚了 120 秒以上或已经退出，或者设备之间的网络不通。
    fix:
      en: >-
        Check the log of the peer that the message names. If it was only late, `export HCCL_CONNECT_TIMEOUT=1800`
        (120 to 7200) on all ranks. Across nodes, test the links with `hccn_tool -i N -ping
        -g address IP`, and compare their TLS settings.
      zh: 查看报错中指出的对端的日志。若它只是来得晚，请在所有 rank 上执行 `export HCCL_CONNECT_TIMEOUT=1800`（范围 120 至 7200）。跨节点时用 `hccn_tool -i N -ping -g address IP` 测试链路，并核对各卡的 TLS 设置。
    fix_type: env-var
    rollback: '`unset HCCL_CONNECT_TIMEOUT`'
    confidence: 0.7
    references: [first-rank]
    sources:
      - https://github.com/hicann/hccl/tree/HEAD/docs/zh/user_guide/fault_diagnosis (param_link_stage.md)
      - https://github.com/hicann/hccl/tree/HEAD/docs/zh/user_guide/hccl_env
      - https://github.com/modelscope/ms-swift/pull/8281
    sample: 'Communication_Error_Get_Socket(EI0006): Getting socket times out.'

  - id: previous-job-still-alive
    restart: may_help
    primary:
      - '\b(EJ0001|E30003)\b|Failed to initialize the HCCP process'
    cause:
      en: >-
        Leftover processes of a previous job still hold the devices, so HCCL's HCCP process
        cannot start.
      zh: 上一个作业的残留进程仍占用着设备，HCCL 的 HCCP 进程无法启动。
    fix:
      en: Find them with `npu-smi info`, kill those that are yours, wait 10 s and start again.
      zh: 用 `npu-smi info` 找到残留进程，结束属于自己的那些，等待 10 秒后重新启动。
    confidence: 0.75
    sources:
      - https://github.com/hicann/runtime/blob/HEAD/src/dfx/error_manager/error_code.json
      - https://github.com/Ascend/mind-cluster/blob/HEAD/component/ascend-faultdiag/src/ascend_fd/configuration/kg-config.json
    sample: 'EJ0001: Failed to initialize the HCCP process.'

  - id: hccl-port-taken
    restart: may_help
    primary:
      - '\b(EI0019|EI0020|EJ0003)\b|ha(ve|s) (already been|been) bound|Failed to bind the IP port'
    cause:
      en: >-
        HCCL cannot bind its port: another process already uses it. Often two processes share
        one NPU, as a trainer and its rollout engine do, or an earlier job is left over.
      zh: HCCL 无法绑定端口：端口已被其他进程占用。常见于两个进程共用一张 NPU（如训练与 rollout 引擎共卡），或上一个作业有残留。
    fix:
      en: >-
        End leftover processes. To share cards, give each process ports of its own with `export
        HCCL_HOST_SOCKET_PORT_RANGE=60000-60050 HCCL_NPU_SOCKET_PORT_RANGE=61000-61050`, or
        move `HCCL_IF_BASE_PORT`.
      zh: 结束残留进程。若需共卡，请用 `export HCCL_HOST_SOCKET_PORT_RANGE=60000-60050 HCCL_NPU_SOCKET_PORT_RANGE=61000-61050` 让各进程使用不同端口，或修改 `HCCL_IF_BASE_PORT`。
    fix_type: env-var
    confidence: 0.8
    sources:
      - https://github.com/hicann/hccl/tree/HEAD/docs/zh/user_guide/fault_diagnosis
    sample: 'EJ0003: Failed to bind the IP port. Reason: The IP address and port have been bound already.'

  - id: ranks-cannot-meet
    primary:
      - '\bEI0015\b'
    cause:
      en: >-
        The ranks could not find each other: one never joined, or HCCL chose a host NIC that
        the other nodes cannot reach.
      zh: 各 rank 之间无法互相发现：有 rank 没有加入，或 HCCL 选中了其他节点访问不到的主机网卡。
    fix:
      en: >-
        Find the missing rank. Set `HCCL_SOCKET_IFNAME` (or `HCCL_IF_IP`) to the right NIC on
        every node, open the ports from 60000 in the firewall, and raise `HCCL_CONNECT_TIMEOUT`
        if a node starts late.
      zh: 找出缺席的 rank。在每个节点上把 `HCCL_SOCKET_IFNAME`（或 `HCCL_IF_IP`）设为正确的网卡，在防火墙中放通 60000 起的端口；若有节点启动较晚，请调大 `HCCL_CONNECT_TIMEOUT`。
    fix_type: env-var
    references: [first-rank]
    sources:
      - https://github.com/hicann/hccl/tree/HEAD/docs/zh/user_guide/fault_diagnosis (cluster_info_nego.md)
    sample: 'EI0015: Failed to collect cluster information of the communicator.'

  - id: ranks-disagree
    primary:
      - '\bEI0005\b|inconsistent between ranks'
    cause:
      en: >-
        The ranks called one collective with inconsistent arguments: its count (the tensor's
        shape), dtype or operation differs.
      zh: 各 rank 调用同一个集合通信时参数不一致：数据量（张量形状）、数据类型或操作类型不同。
    fix:
      en: >-
        Give every rank the same script, settings, shapes and dtypes. The message names the
        argument that differs; pad tensors whose length varies by rank.
      zh: 让所有 rank 使用相同的脚本、配置、形状和数据类型。报错会指出不一致的参数；长度随 rank 变化的张量需要补齐。
    fix_type: code-patch
    confidence: 0.8
    sources:
      - https://github.com/hicann/hccl/tree/HEAD/docs/zh/user_guide/fault_diagnosis
      - https://github.com/vllm-project/speculators/pull/1116
    sample: 'EI0005: The arguments for collective communication are inconsistent between ranks.'

  - id: bad-hccl-variable
    primary:
      - '\bEI0001\b'
    cause:
      en: An HCCL environment variable has an invalid value.
      zh: 某个 HCCL 环境变量的取值无效。
    fix:
      en: >-
        Set the variable that the message names to a value in the range that it prints, or unset
        it.
      zh: 把报错中指出的变量改为其给出范围内的值，或取消该变量。
    fix_type: env-var
    confidence: 0.85
    sources:
      - https://github.com/hicann/hccl/tree/HEAD/docs/zh/user_guide/fault_diagnosis (env_config_error_EI0001.md)
    sample: 'EI0001: Environment variable [HCCL_EXEC_TIMEOUT] is invalid.'

  - id: unknown-nic
    breadth: exact
    primary:
      - 'by HCCL_SOCKET_IFNAME, but not found|\[?HCCL_(SOCKET_IFNAME|IF_IP)\]? is invalid'
    cause:
      en: >-
        `HCCL_SOCKET_IFNAME` or `HCCL_IF_IP` names a network interface that this node or container
        does not have.
      zh: '`HCCL_SOCKET_IFNAME` 或 `HCCL_IF_IP` 指定的网卡在当前节点或容器中不存在。'
    fix:
      en: Pick a NIC that `ip addr` lists on that node; the name may differ from node to node.
      zh: 改用该节点上 `ip addr` 列出的网卡；不同节点的网卡名可能不同。
    fix_type: env-var
    confidence: 0.85
    sources:
      - https://github.com/hicann/hccl/tree/HEAD/docs/zh/user_guide/fault_diagnosis (env_config_error_EI0001.md)
    sample: 'EI0001: set ifname to [eth9] by HCCL_SOCKET_IFNAME, but not found in the environment'

  - id: tls-differs
    breadth: exact
    primary:
      - 'config "tls" is invalid|tlsStatus are inconsistent'
    fallback:
      - '\bEI0016\b'
    cause:
      en: The TLS switch differs among the NPUs, so they refuse to link.
      zh: 各 NPU 的 TLS 开关不一致，因此无法建链。
    fix:
      en: >-
        Compare `hccn_tool -i N -tls -g` on every card, and make it uniform with `hccn_tool
        -i N -tls -s enable 0` or `1`, as your security policy requires.
      zh: 在每张卡上执行 `hccn_tool -i N -tls -g` 进行比对，并按安全策略用 `hccn_tool -i N -tls -s enable 0` 或 `1` 统一设置。
    confidence: 0.85
    sources:
      - https://github.com/hicann/hccl/tree/HEAD/docs/zh/user_guide/fault_diagnosis (cluster_info_verify_fail.md)
      - https://github.com/Ascend/mind-cluster/blob/HEAD/component/ascend-faultdiag/src/ascend_fd/configuration/kg-config.json
    sample: 'EI0016: Value disable for config "tls" is invalid.'

  - id: mixed-cann-versions
    primary:
      - '\bEI0008\b'
    cause:
      en: The nodes run different versions of CANN, and so of HCCL.
      zh: 各节点的 CANN 版本不同，HCCL 版本因此不一致。
    fix:
      en: Install the same CANN version on every node.
      zh: 在所有节点上安装相同版本的 CANN。
    fix_type: install
    confidence: 0.85
    sources:
      - https://github.com/hicann/runtime/blob/HEAD/src/dfx/error_manager/error_code.json
    sample: 'EI0008: The HCCL versions are inconsistent.'

  - id: rdma-link-error
    general: true
    restart: may_help
    primary:
      - '\bEI001[23]\b|cqe (error|err) status'
    cause:
      en: 'An RDMA or SDMA transfer failed: the network link flapped, or the peer exited first.'
      zh: RDMA 或 SDMA 传输失败：网络链路闪断，或对端先退出了。
    fix:
      en: >-
        Read the peer's log first. If it has no earlier error, check both ports with `hccn_tool
        -i N -link_stat -g`, then the cable, the optical module and the switch.
      zh: 先查看对端日志。若对端没有更早的报错，请用 `hccn_tool -i N -link_stat -g` 检查两端网口，再检查线缆、光模块和交换机。
    fix_type: pending-investigation
    confidence: 0.65
    references: [first-rank]
    sources:
      - https://github.com/hicann/runtime/blob/HEAD/src/dfx/error_manager/error_code.json
      - https://github.com/Ascend/mind-cluster/blob/HEAD/component/ascend-faultdiag/src/ascend_fd/configuration/kg-config.json
    sample: 'EI0013: An error CQE occurred during operator execution.'

  - id: rank-table-wrong
    primary:
      - '\bEI00(04|14|17)\b|devices have same superDeviceId'
    cause:
      en: The rank table (ranktable) is invalid, or does not match the machines.
      zh: rank table（ranktable）无效，或与实际机器不符。
    fix:
      en: >-
        Generate the rank table again from the real servers, device ids and device IPs, and
        check `RANK_TABLE_FILE`. Without a file, check that each NPU has an IP in `/etc/hccn.conf`.
      zh: 按实际的服务器、设备号和设备 IP 重新生成 rank table，并检查 `RANK_TABLE_FILE`。若未使用该文件，请确认 `/etc/hccn.conf` 中每张 NPU 都配置了 IP。
    sources:
      - https://github.com/hicann/hccl/tree/HEAD/docs/zh/user_guide/fault_diagnosis
    sample: 'EI0004: The ranktable is invalid.'

  - id: npu-port-down
    restart: exclude_node
    primary:
      - '\bEJ0002\b'
    cause:
      en: The NPU's own network port is down.
      zh: NPU 自身的网口未连通。
    fix:
      en: >-
        Check it with `hccn_tool -i N -link -g` and `hccn_tool -i N -ip -g`, and repair the
        link: cable, optical module or switch port.
      zh: 用 `hccn_tool -i N -link -g` 和 `hccn_tool -i N -ip -g` 检查，并修复链路：线缆、光模块或交换机端口。
    fix_type: pending-investigation
    sources:
      - https://github.com/hicann/runtime/blob/HEAD/src/dfx/error_manager/error_code.json
    sample: 'EJ0002: The network port is down.'

  - id: p2p-link-failed
    primary:
      - '\bEI0010\b'
    cause:
      en: >-
        Two cards of one server cannot reach each other directly: one is faulty, or the topology
        does not join them.
      zh: 同一服务器内的两张卡无法直接通信：其中一张卡有故障，或拓扑上二者不连通。
    fix:
      en: >-
        Check the cards' health and `npu-smi info -t topo`. Choose cards of one group, or `export
        HCCL_INTRA_ROCE_ENABLE=1 HCCL_INTRA_PCIE_ENABLE=0`.
      zh: 检查各卡健康状态和 `npu-smi info -t topo`。改用同一组内的卡，或执行 `export HCCL_INTRA_ROCE_ENABLE=1 HCCL_INTRA_PCIE_ENABLE=0`。
    fix_type: env-var
    confidence: 0.65
    sources:
      - https://github.com/hicann/runtime/blob/HEAD/src/dfx/error_manager/error_code.json
    sample: 'EI0010: P2P communication failed.'

  - id: collective-dtype-unsupported
    primary:
      - 'HCCL [\w &]+: Unsupported data type|Unsupported data type for HCCL'
      - '\bEI0003\b.*(?i:data ?type)'
    cause:
      en: >-
        HCCL does not support this tensor's dtype in this collective; float64 (double) is the
        usual case.
      zh: HCCL 的该集合通信不支持这个张量的数据类型，最常见的是 float64（double）。
    fix:
      en: >-
        Cast the tensor to float32 (or int32) before the collective. If a framework makes the
        call, upgrade it.
      zh: 通信前把张量转换为 float32（或 int32）。若调用来自框架，请升级框架。
    fix_type: code-patch
    confidence: 0.8
    sources:
      - https://github.com/hicann/runtime/blob/HEAD/src/dfx/error_manager/error_code.json
      - https://github.com/PaddlePaddle/PaddleCustomDevice/pull/341
      - https://github.com/wangshuai09/Notebook/blob/HEAD/QA/Error.md
    sample: 'RuntimeError: HCCL allreduce: Unsupported data type at::kDouble'

  - id: hccl-buffer-too-small
    breadth: exact
    primary:
      - '(?i)HCCL.BUFFSIZE\w* is too SMALL'
    cause:
      en: >-
        `HCCL_BUFFSIZE` is too small for the MoE dispatch and combine operators at this batch
        size.
      zh: 在当前 batch 大小下，`HCCL_BUFFSIZE` 对 MoE 的 dispatch 和 combine 算子来说太小。
    fix:
      en: >-
        Raise `HCCL_BUFFSIZE` (in MB) on all ranks to at least the `NEEDED_HCCL_BUFFSIZE` in
        the message, or lower the number of batched tokens. Each communicator takes twice that
        much device memory.
      zh: 在所有 rank 上把 `HCCL_BUFFSIZE`（单位 MB）调到不低于报错中的 `NEEDED_HCCL_BUFFSIZE`，或减少每批 token 数。每个通信域会占用两倍于该值的显存。
    fix_type: env-var
    confidence: 0.85
    sources:
      - https://github.com/vllm-project/vllm-ascend/pull/6130
      - https://github.com/vllm-project/vllm-ascend/issues/2674
      - https://github.com/vllm-project/vllm-ascend/issues/16835
    sample: 'EZ9999: HCCL_BUFFSIZE is too SMALL, NEEDED_HCCL_BUFFSIZE = 900MB, HCCL_BUFFSIZE=200MB.'

  - id: communicator-not-created
    general: true
    breadth: broad
    primary:
      - '[hH]cclCommInit\w+.*error code is [57]\b'
    fallback:
      - '[hH]cclCommInit\w+.*error code is|[hH]cclGetRootInfo.*error code is'
    cause:
      en: >-
        HCCL could not create its communicator, and gave no code that says why. The known causes
        are a driver (HDK) version that does not suit the image's CANN, and socket ports that
        are taken or wrongly set when processes share a card.
      zh: HCCL 创建通信域失败，且没有给出说明原因的错误码。已知原因有两类：驱动（HDK）版本与镜像中的 CANN 不配套；多进程共卡时端口被占用或端口范围设置不当。
    fix:
      en: >-
        Use a driver version that the image's CANN release lists, and check `HCCL_HOST_SOCKET_PORT_RANGE`
        and `HCCL_NPU_SOCKET_PORT_RANGE`. The first HCCL error in the plog tells the two apart.
      zh: 使用镜像中 CANN 版本明确配套的驱动，并检查 `HCCL_HOST_SOCKET_PORT_RANGE` 和 `HCCL_NPU_SOCKET_PORT_RANGE`。plog 中第一条 HCCL 报错可以区分这两种原因。
    fix_type: pending-investigation
    confidence: 0.45
    sources:
      - https://github.com/pillumina/ascend-sleuth (case VERL-6608)
      - https://github.com/pillumina/ascend-sleuth (case VERL-5074)
    sample: 'RuntimeError: HCCL function error: hcclCommInitRootInfoConfig(numRanks), error code is 5'

  - id: gloo-wrong-interface
    primary:
      - 'Gloo connectFullMesh failed'
      - 'gloo.*Unable to find (address|interface) for'
    cause:
      en: >-
        Gloo, which carries the CPU side's messages, chose a network interface that the other
        nodes cannot reach. Often that is the loopback one, or a name that does not exist.
      zh: 负责 CPU 侧通信的 Gloo 选中了其他节点访问不到的网卡（常为回环网卡），或被指定了不存在的网卡。
    fix:
      en: >-
        On every node, set `GLOO_SOCKET_IFNAME`, `TP_SOCKET_IFNAME` and `HCCL_SOCKET_IFNAME`
        to its real NIC, and `HCCL_IF_IP` and `VLLM_HOST_IP` to its address. With Ray, do so
        before `ray start`.
      zh: 在每个节点上把 `GLOO_SOCKET_IFNAME`、`TP_SOCKET_IFNAME` 和 `HCCL_SOCKET_IFNAME` 设为真实网卡，把 `HCCL_IF_IP` 和 `VLLM_HOST_IP` 设为其地址。使用 Ray 时须在 `ray start` 之前设置。
    fix_type: env-var
    sources:
      - https://github.com/vllm-project/vllm/blob/HEAD/docs/usage/troubleshooting.md
      - https://github.com/sgl-project/sglang/issues/3226
    sample: 'RuntimeError: Gloo connectFullMesh failed with [pair.cc:144] no error'

  - id: rendezvous-port-taken
    restart: may_help
    primary:
      - 'server socket has failed to (listen|bind).*(?i:address already in use|EADDRINUSE)'
      - - 'server socket has failed to listen'
        - '(?i)address already in use|EADDRINUSE'
    cause:
      en: The rendezvous port is already in use by a leftover or parallel job.
      zh: 分布式初始化使用的端口已被残留的或同时运行的作业占用。
    fix:
      en: End that job, or choose another port with `MASTER_PORT` or `--master_port`.
      zh: 结束该作业，或通过 `MASTER_PORT`、`--master_port` 换一个端口。
    fix_type: env-var
    confidence: 0.85
    sources:
      - https://github.com/Ascend/pytorch/tree/HEAD/docs/zh/user_guide/troubleshooting/troubleshooting_cases
    sample: 'RuntimeError: The server socket has failed to listen on any local network address (errno: 98 - Address already in use).'

  - id: store-timeout
    restart: may_help
    general: true
    primary:
      - 'Socket Timeout|client socket has timed out after|Timed out after \d+ seconds waiting for clients'
    cause:
      en: >-
        A rank timed out at the rendezvous store: rank 0 is slow, dead or unreachable, or not
        all ranks were started.
      zh: 有 rank 等待分布式 store 超时：rank 0 过慢、已退出或无法访问，或者并非所有 rank 都已启动。
    fix:
      en: >-
        Read rank 0's log. Check `MASTER_ADDR`, the port and the world size on every node, and
        that no proxy or firewall is in the way. If rank 0 is only slow, as when it prepares
        data, raise the timeout (`ddp_timeout`).
      zh: 查看 rank 0 的日志。核对各节点的 `MASTER_ADDR`、端口和 world size，并确认没有代理或防火墙阻挡。若 rank 0 只是慢（如正在预处理数据），请调大超时（`ddp_timeout`）。
    fix_type: pending-investigation
    confidence: 0.6
    references: [first-rank]
    sources:
      - https://github.com/Ascend/pytorch/tree/HEAD/docs/zh/user_guide/troubleshooting/troubleshooting_cases
      - https://github.com/vllm-project/vllm-ascend/issues/167
    sample: 'torch.distributed.DistStoreError: Socket Timeout'

  - id: process-group-without-hccl
    primary:
      - 'No backend type associated with device type npu'
    cause:
      en: >-
        The process group was created with `gloo` or `nccl`, so it has no backend for NPU tensors.
      zh: 进程组是用 `gloo` 或 `nccl` 创建的，没有可处理 NPU 张量的后端。
    fix:
      en: >-
        Import `torch_npu`, and create the group with `backend="hccl"`. In Ray Train, pass `TorchConfig(backend="hccl")`.
      zh: 导入 `torch_npu`，并用 `backend="hccl"` 创建进程组。在 Ray Train 中传入 `TorchConfig(backend="hccl")`。
    fix_type: code-patch
    confidence: 0.75
    sources:
      - https://github.com/ray-project/ray/issues/49024
      - https://github.com/ray-project/ray/issues/49997
    sample: 'RuntimeError: No backend type associated with device type npu'

  - id: reduce-operation-unsupported
    breadth: exact
    primary:
      - 'Cannot use ReduceOp\.(?P<operation>\w+) with HCCL'
    cause:
      en: HCCL does not support `ReduceOp.{operation}` in this torch_npu version.
      zh: 当前 torch_npu 版本的 HCCL 不支持 `ReduceOp.{operation}`。
    fix:
      en: >-
        For `AVG`, reduce with `SUM` and divide by the world size, or upgrade torch_npu. For
        flags, use `MIN` or `MAX` in place of the bitwise operations.
      zh: 对 `AVG`，改用 `SUM` 再除以 world size，或升级 torch_npu。对标志位，用 `MIN` 或 `MAX` 代替按位运算。
    fix_type: code-patch
    confidence: 0.85
    sources:
      - https://github.com/Ascend/pytorch/blob/HEAD/torch_npu/csrc/distributed/ProcessGroupHCCL.cpp
      - https://github.com/verl-project/verl/pull/332
    sample: 'RuntimeError: Cannot use ReduceOp.AVG with HCCL'

  - id: peer-card-not-visible
    primary:
      - 'rtGetDeviceIndexByPhyId execute failed'
    cause:
      en: >-
        HCCL cannot map a peer's physical card to a device of this process. It was seen where
        each data-parallel rank sees only its own cards, on CANN before 8.1.RC1.
      zh: HCCL 无法把对端的物理卡映射为本进程的设备。该问题见于 CANN 8.1.RC1 之前、各数据并行 rank 只能看到自己那几张卡的场景。
    fix:
      en: >-
        Upgrade CANN to 8.1.RC1 or later, or give all ranks of a node the same
        `ASCEND_RT_VISIBLE_DEVICES`.
      zh: 把 CANN 升级到 8.1.RC1 或更高，或让同一节点的所有 rank 使用相同的 `ASCEND_RT_VISIBLE_DEVICES`。
    fix_type: install
    confidence: 0.65
    sources:
      - https://github.com/vllm-project/vllm-ascend/issues/672
      - https://github.com/vllm-project/vllm-ascend/issues/454
    sample: 'EE9999: rtGetDeviceIndexByPhyId execute failed, reason=[device id error]'

  - id: tensor-off-communicator-device
    breadth: exact
    primary:
      - 'hccl communicator is created to work on npu:\d+, but the input tensor is on'
    cause:
      en: >-
        A tensor for weight synchronization is on another device than the HCCL communicator.
      zh: 用于权重同步的张量与 HCCL 通信域不在同一个设备上。
    fix:
      en: >-
        Upgrade the framework (ms-swift fixes it in pull request 7036), or allocate the tensor
        on the communicator's device.
      zh: 升级框架（ms-swift 已在 PR 7036 中修复），或把张量分配在通信域所在的设备上。
    fix_type: code-patch
    confidence: 0.85
    sources:
      - https://github.com/modelscope/ms-swift/pull/7036
    sample: 'AssertionError: this hccl communicator is created to work on npu:1, but the input tensor is on cpu'

  - id: card-count-unsupported
    breadth: exact
    primary:
      - 'devNum must be divisible by 8'
    cause:
      en: HCCL cannot form a group from this number of cards on this hardware.
      zh: 在当前硬件上，HCCL 无法用这个卡数组成通信域。
    fix:
      en: >-
        Use 1, 2, 4 or a multiple of 8 cards, in the job and in each of its parallel groups.
      zh: 作业整体以及每个并行通信域都使用 1、2、4 或 8 的倍数张卡。
    confidence: 0.8
    sources:
      - https://github.com/Ascend/mind-cluster/blob/HEAD/component/ascend-faultdiag/src/ascend_fd/configuration/kg-config.json
    sample: 'RuntimeError: devNum must be divisible by 8, or equal to 1, 2 or 4'

  - id: p2p-peer-missing
    general: true
    primary:
      - 'connected p2p timeout|Wait timeout for get P2P status'
    cause:
      en: >-
        A card timed out waiting for a peer in the same server: that rank exited, hung or was
        too slow, or fewer ranks started than were configured.
      zh: 某张卡等待同一服务器内的对端超时：对端 rank 已退出、卡住或过慢，或实际启动的 rank 数少于配置。
    fix:
      en: >-
        Read the other ranks' logs for an earlier error, and compare the number of processes
        with the world size or rank table. If a rank is only slow, raise `HCCL_CONNECT_TIMEOUT`.
      zh: 查看其他 rank 的日志中是否有更早的报错，并核对进程数与 world size 或 rank table 是否一致。若只是某个 rank 较慢，可调大 `HCCL_CONNECT_TIMEOUT`。
    confidence: 0.65
    sources:
      - https://github.com/Ascend/mind-cluster/blob/HEAD/component/ascend-faultdiag/src/ascend_fd/configuration/kg-config.json
    sample: 'EI9999: connected p2p timeout, timeout:120 s. local logicDevid:1, remote physic id:2'

  - id: peer-heartbeat-lost
    restart: may_help
    primary:
      - 'Cluster Exception Location\[IP/ID\]: ?\[(?P<place>[^\]]+)\].*Heartbeat Lost'
    cause:
      en: >-
        The process at `{place}` (IP and device) sent no heartbeat for 30 s: it exited, or its
        network went down. The ranks that report this only waited for it until they timed out.
      zh: 位于 `{place}`（IP 和设备号）的进程已有 30 秒没有心跳：它已退出，或网络已断开。报出此错误的 rank 只是在等待它，直到超时。
    fix:
      en: >-
        Read that process's log and plog, and its node's `dmesg`, for why it exited. If it is
        still alive, check its network link.
      zh: 查看该进程的日志、plog 和所在节点的 `dmesg`，找出退出原因。若进程仍在，请检查它的网络链路。
    fix_type: pending-investigation
    references: [first-rank]
    sources:
      - https://www.hiascend.com/document/detail/zh/CANNCommunityEdition/850alpha002/hccl/hcclug/hcclug_000055.html
    sample: '[ERROR] Cluster Exception Location[IP/ID]:[192.0.2.7/3], ExceptionType:[Heartbeat Lost Occurred]'

  - id: peer-stuck
    general: true
    primary:
      - 'Cluster Exception Location\[IP/ID\]: ?\[(?P<place>[^\]]+)\].*Stuck Occurred'
    cause:
      en: >-
        The process at `{place}` (IP and device) is alive but hangs, and enters no more
        collectives. The ranks that report this only waited for it until they timed out.
      zh: 位于 `{place}`（IP 和设备号）的进程仍在，但已卡死，不再进入集合通信。报出此错误的 rank 只是在等待它，直到超时。
    fix:
      en: >-
        While it hangs, take its stack with `py-spy dump --native --pid PID`, and compare that
        with another rank's.
      zh: 趁它卡住时用 `py-spy dump --native --pid PID` 抓取调用栈，并与其他 rank 的调用栈比对。
    fix_type: pending-investigation
    confidence: 0.65
    references: [first-rank]
    sources:
      - https://www.hiascend.com/document/detail/zh/CANNCommunityEdition/850alpha002/hccl/hcclug/hcclug_000055.html
    sample: '[ERROR] Cluster Exception Location[IP/ID]:[192.0.2.7/3], ExceptionType:[Stuck Occurred]'

  - id: npu-address-missing
    breadth: exact
    primary:
      - 'device.ip''? is not set correctly'
      - '(?i)(No such file|not (be )?found|fail\w* to (open|read)|not exist).*/etc/hccn\.conf|/etc/hccn\.conf.*(No such file|not (be )?found|not exist)'
    cause:
      en: >-
        The NPUs' own IP addresses are unknown: `/etc/hccn.conf` is not mounted into the
        container, or the cards have no addresses. Transfers between nodes and over RoCE need
        them.
      zh: 无法得知 NPU 自身的 IP 地址：容器没有挂载 `/etc/hccn.conf`，或者卡上没有配置地址。跨节点传输和 RoCE 传输都需要它。
    fix:
      en: >-
        Start the container with `-v /etc/hccn.conf:/etc/hccn.conf`. If the host's file is empty,
        give each card an address with `hccn_tool`.
      zh: 启动容器时加上 `-v /etc/hccn.conf:/etc/hccn.conf`。若宿主机上的该文件为空，请用 `hccn_tool` 为每张卡配置地址。
    confidence: 0.8
    sources:
      - https://github.com/vllm-project/vllm-ascend/issues/7711
      - https://github.com/kvcache-ai/Mooncake/pull/502
    sample: '[ERROR] HCCL(7,python):2026-01-02-03:04:05.678.901 [topoinfo.cc:9] ''device_ip'' is not set correctly'

  - id: ray-head-unreachable
    general: true
    breadth: broad
    primary:
      - 'Failed to connect to GCS|Timed out while waiting for GCS|Could not find any running Ray instance'
    cause:
      en: >-
        This node cannot reach Ray's head: it is not running, listens on another address or port,
        or a firewall or proxy is in between.
      zh: 本节点连不上 Ray 的 head 节点：它没有运行、监听的地址或端口不对，或者中间有防火墙或代理。
    fix:
      en: >-
        Run `ray stop` everywhere, start the head with `ray start --head --port=PORT`, and join
        with that address. Use the host's network in containers, and unset `http_proxy`.
      zh: 在所有节点执行 `ray stop`，用 `ray start --head --port=PORT` 启动 head，再用该地址加入。容器请使用宿主机网络，并取消 `http_proxy`。
    confidence: 0.55
    sources:
      - https://github.com/gpustack/gpustack/issues/4171
    sample: 'ConnectionError: Failed to connect to GCS at address 192.0.2.1:6379'
