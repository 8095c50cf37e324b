# Reaching the devices.
schema: ascend_diag.knowledge.v1
entries:
  - id: device-not-visible
    primary:
      - 'NPU device is not available or visible|No NPUs? (are|is) available'
      - 'number of visible devices \(0\)'
      - '(code is|code:|ErrCode=|result =|ret =|errno:|failed :)[ :]*507008'
      - '[gG]et soc version failed|Failed to obtain the SOC version'
      - '\bEL0001\b|[gG]et ?[dD]ev(ice)? ?(count|Num|number) fail'
    cause:
      en: >-
        The process sees no NPU. The driver is not installed, the container lacks the device files
        or the driver directory, the user may not open them, or `ASCEND_RT_VISIBLE_DEVICES` names
        none of them.
      zh: 进程看不到 NPU：未安装驱动、容器里没有挂载设备文件或驱动目录、当前用户没有访问权限，或 `ASCEND_RT_VISIBLE_DEVICES` 没有指向任何可用设备。
    fix:
      en: >-
        Mount `/dev/davinciN`, `/dev/davinci_manager`, `/dev/devmm_svm`, `/dev/hisi_hdc` and
        `/usr/local/Ascend/driver` into the container. Check that no other container holds the
        card. A user other than root needs the permission of the group `HwHiAiUser`.
      zh: 把 `/dev/davinciN`、`/dev/davinci_manager`、`/dev/devmm_svm`、`/dev/hisi_hdc` 和 `/usr/local/Ascend/driver` 挂载进容器，并确认该卡没有被其他容器占用。非 root 用户需要加入 `HwHiAiUser` 组。
    verify:
      en: '`npu-smi info` lists the cards inside the container.'
      zh: 在容器内执行 `npu-smi info` 能列出这些卡。
    sources:
      - https://github.com/verl-project/verl/blob/HEAD/docs/ascend_tutorial/faq/faq.rst
      - https://github.com/modelscope/ms-swift/blob/HEAD/docs/source_en/BestPractices/NPU-support.md
      - https://github.com/vllm-project/vllm-ascend/issues/9490
      - https://github.com/PaddlePaddle/PaddleOCR/issues/16162
    sample: 'AssertionError: local_world_size (8) must be less than or equal to the number of visible devices (0).'

  - id: bad-device-id
    general: true
    primary:
      - '(code is|code:|ErrCode=|result =|ret =|errno:|failed :)[ :]*107001'
      - 'Invalid[ _][dD]evice[ _](ID|id)|Set visible device failed|\bEL0002\b'
      - 'number of visible devices \([1-9]'
      - 'Error setting ASCEND_RT_VISIBLE_DEVICES'
      - 'World size \(\d+\) is larger than the number of available'
    # Under Ray the world spans nodes, so it may well exceed one node's cards.
    unless:
      - ['number of visible devices \([1-9]', 'RayTaskError|RayWorkerWrapper|/ray_\w*executor']
    cause:
      en: >-
        The device id is beyond the visible devices. There are more processes than cards, or
        `ASCEND_RT_VISIBLE_DEVICES` holds host ids, while a container numbers its cards from 0.
      zh: 设备号超出了可见设备范围：进程数多于卡数，或 `ASCEND_RT_VISIBLE_DEVICES` 填的是宿主机卡号，而容器内的卡从 0 开始编号。
    fix:
      en: >-
        Make the process count (`nproc_per_node`, or tensor times data parallel size) equal the
        number of cards in `ASCEND_RT_VISIBLE_DEVICES`. List them in ascending order with the
        container's own ids.
      zh: 让进程数（`nproc_per_node`，或张量并行数乘数据并行数）等于 `ASCEND_RT_VISIBLE_DEVICES` 中的卡数，并按容器内的卡号升序填写。
    confidence: 0.8
    sources:
      - https://github.com/hicann/runtime/tree/HEAD/docs/zh/FAQ
      - https://github.com/modelscope/ms-swift/blob/HEAD/docs/source_en/BestPractices/NPU-support.md
      - https://github.com/Ascend/mind-cluster/blob/HEAD/component/ascend-faultdiag/src/ascend_fd/configuration/kg-config.json
    sample: 'RuntimeError: NPU function error: c10_npu::SetDevice(device), error code is 107001'

  - id: no-device-context
    breadth: broad
    primary:
      - '(code is|code:|ErrCode=|result =|ret =|errno:|failed :)[ :]*107002'
      - 'The context is empty'
    fallback:
      - 'context pointer null|ctx is NULL'
    unless:
      - '(code is|code:|ErrCode=|result =|ret =|errno:|failed :)[ :]*(10700[013-9]|[2-5]\d{5})'
    cause:
      en: >-
        The calling thread has no device context. The device is set per thread, and a new thread
        or process used the NPU without `set_device`.
      zh: 调用线程没有设备上下文。设备是按线程设置的，新线程或新进程在未调用 `set_device` 的情况下使用了 NPU。
    fix:
      en: Call `torch.npu.set_device(index)` at the start of every thread that uses the NPU.
      zh: 在每个使用 NPU 的线程开头调用 `torch.npu.set_device(index)`。
    fix_type: code-patch
    confidence: 0.65
    sources:
      - https://github.com/hicann/runtime/blob/HEAD/include/external/acl/error_codes/rt_error_codes.h
      - https://github.com/Ascend/mind-cluster/blob/HEAD/component/ascend-faultdiag/src/ascend_fd/configuration/kg-config.json
      - https://github.com/Ascend/pytorch/issues/13
    sample: 'RuntimeError: allocate NPU error, error code is 107002'

  - id: device-held-elsewhere
    restart: may_help
    primary:
      - '\bEL00(05|15)\b'
      - 'because the device is used|dcmi \w+ initiali[sz]e(d)? failed.*-80(20|05)'
    cause:
      en: >-
        The NPU is occupied: it is in use by another container or process, and cannot be shared
        between containers.
      zh: NPU 已被占用：它正被另一个容器或进程使用，且不能在容器之间共享。
    fix:
      en: >-
        Stop the container or process that holds the card (see `npu-smi info` on the host),
        or choose a free card. Privileged containers can share one.
      zh: 停止占用该卡的容器或进程（在宿主机上用 `npu-smi info` 查看），或改用空闲的卡。特权容器之间可以共用。
    confidence: 0.8
    sources:
      - https://github.com/hicann/runtime/blob/HEAD/src/dfx/error_manager/error_code.json
      - https://github.com/Ascend/cann-container-image/issues/46
      - https://github.com/vllm-project/vllm-ascend/issues/2698
    sample: dcmi model initialized failed, because the device is used. ret is -8020

  - id: operator-package-rejected
    primary:
      - '\bE30006\b|Failed to verify the OPP|Package_Error_Verify'
      - 'Verify Aicpu package failed|checksum aicpu package failed|\bE30009\b'
    fallback:
      - '(code is|code:|ErrCode=|result =|ret =|errno:|failed :)[ :]*507033'
    cause:
      en: >-
        The device refused to start because the operator package (OPP) failed its signature
        verification. It is altered, does not match the driver and firmware version, or the card
        has ECC errors.
      zh: 算子包（OPP）未通过签名校验，设备拒绝启动：算子包被改动过、与驱动和固件版本不配套，或该卡存在 ECC 错误。
    fix:
      en: >-
        Reinstall the official CANN ops package, and upgrade the driver and firmware (HDK) to
        a version that matches CANN. Check the card with `npu-smi info -t ecc -i N`.
      zh: 重新安装官方的 CANN ops 包，并把驱动和固件（HDK）升级到与 CANN 配套的版本。用 `npu-smi info -t ecc -i N` 检查该卡。
    confidence: 0.65
    sources:
      - https://github.com/hicann/runtime/blob/HEAD/src/dfx/error_manager/error_code.json
      - https://github.com/vllm-project/vllm-ascend/issues/4284
      - https://github.com/mindspore-lab/mindocr/blob/HEAD/docs/en/tutorials/frequently_asked_questions.md
    sample: 'E30006: Failed to verify the OPP.'

  - id: chip-not-supported
    primary:
      - '(?i)(Unsupported|Can ?not support) soc[ _]?version'
      - 'SOC_VERSION \w+ does not support'
      - 'support for Ascend\w+ is not implemented'
    cause:
      en: >-
        This release does not support the chip. Either the chip is newer than torch_npu or the
        framework, or it is one that vllm-ascend does not cover: the first-generation 910 (910A,
        910 Pro B, soc version 100 to 104) and 310B, while 310P works only in some releases.
      zh: 当前版本不支持该芯片：芯片比 torch_npu 或框架更新，或不在 vllm-ascend 的支持范围内，即第一代 910（910A、910 Pro B，soc version 100 至 104）和 310B；310P 只有部分版本支持。
    fix:
      en: >-
        Upgrade torch_npu, CANN and the framework to a release that lists the chip; on 310P
        use a `-310p` image of such a release. Otherwise move to supported hardware (Atlas A2
        or A3).
      zh: 把 torch_npu、CANN 和框架升级到明确支持该芯片的版本；310P 请使用这类版本的 `-310p` 镜像。否则请换用受支持的硬件（Atlas A2 或 A3）。
    fix_type: install
    sources:
      - https://github.com/vllm-project/vllm-ascend/blob/HEAD/docs/source/faqs.md
      - https://github.com/RLinf/RLinf/pull/1577
      - https://github.com/vllm-project/vllm-ascend/issues/6796
      - https://github.com/ggml-org/llama.cpp/issues/10719
      - https://github.com/ggml-org/llama.cpp/issues/18133
    sample: 'RuntimeError: Unsupported soc version: Ascend950PR 9579'

  - id: feature-needs-newer-driver
    general: true
    breadth: broad
    primary:
      - '(code is|code:|ErrCode=|result =|ret =|errno:|failed :)[ :]*207000'
    unless:
      - - 'record event failed'
        - 'capture_end'
    cause:
      en: >-
        The runtime lacks a feature that was asked for: the driver (HDK) or CANN version is
        too old for it, or the chip does not have it.
      zh: 运行时不具备所请求的特性：驱动（HDK）或 CANN 版本过旧，或芯片不支持。
    fix:
      en: >-
        Upgrade the driver, firmware and CANN to versions that match torch_npu, or turn the
        feature off (often graph mode or `expandable_segments`).
      zh: 把驱动、固件和 CANN 升级到与 torch_npu 配套的版本，或关闭该特性（常见的是图模式或 `expandable_segments`）。
    fix_type: install
    confidence: 0.55
    sources:
      - https://github.com/hicann/runtime/tree/HEAD/docs/zh/FAQ
      - https://github.com/hicann/runtime/blob/HEAD/include/external/acl/error_codes/rt_error_codes.h
    sample: 'RuntimeError: NPU function error: aclrtExample, error code is 207000'

  - id: stream-of-another-device
    primary:
      - 'stream (is )?not in current (ctx|context)'
    unless:
      - '(?i)captur'
    cause:
      en: >-
        A stream was used while another device was current. A stream belongs to the context of
        the device on which it was made.
      zh: 使用某个 stream 时，当前设备已不是创建它的设备。stream 只属于创建它的那个设备上下文。
    fix:
      en: >-
        Set the stream's own device before using or destroying it, with `torch.npu.set_device` or
        `aclrtSetDevice`. If a framework makes the call, upgrade it, or give each process one card.
      zh: 使用或销毁 stream 之前，先用 `torch.npu.set_device` 或 `aclrtSetDevice` 切回它所属的设备。若调用来自框架，请升级框架，或让每个进程只使用一张卡。
    fix_type: code-patch
    confidence: 0.65
    sources:
      - https://github.com/ggml-org/llama.cpp/issues/9250
      - https://github.com/ggml-org/llama.cpp/pull/9627
    sample: 'EE9999: Stream synchronize failed, stream is not in current ctx, stream_id=5.'

  - id: device-does-not-start
    general: true
    breadth: broad
    primary:
      - 'TsdOpen failed|drvDeviceOpen failed|\b(E3900[4-79]|E30005)\b'
    cause:
      en: >-
        The driver could not start the card's side of the process. Leftover processes hold the
        card, the driver and firmware do not match CANN, or the card is in a faulty state.
      zh: 驱动无法在卡上启动该进程的 Device 侧服务。可能是残留进程占着卡、驱动和固件与 CANN 不配套，或者卡处于异常状态。
    fix:
      en: >-
        Check the card's health and processes with `npu-smi info` on the host, end leftover jobs,
        and try another card. If every card fails, install the driver and firmware that match
        CANN, and source `set_env.sh`. If one does, reset it or reboot.
      zh: 在宿主机上用 `npu-smi info` 查看卡的健康状态和进程，结束残留任务，并换一张卡试试。若所有卡都失败，请安装与 CANN 配套的驱动和固件，并 source `set_env.sh`；若只有一张失败，请复位该卡或重启。
    fix_type: pending-investigation
    confidence: 0.55
    sources:
      - https://github.com/mindspore-lab/mindocr/blob/HEAD/docs/en/tutorials/frequently_asked_questions.md
      - https://github.com/hicann/runtime/blob/HEAD/src/dfx/error_manager/error_code.json
      - https://github.com/vllm-project/vime/issues/434
    sample: |
      RuntimeError: SetDevice NPU function error, error code is 507033
      E39999: TsdOpen failed. devId=0, tdt error=1

  - id: cann-or-driver-too-old
    breadth: broad
    primary:
      - - '(?i)(cann|hdk|driver) version is too (low|old)|(please|need to) (upgrade|update) (the )?(CANN|hccl|driver)|Failed to find function \w+'
        - 'Error'
    cause:
      en: >-
        torch_npu needs a function that the installed CANN or driver lacks: their version is too
        old for this torch_npu.
      zh: torch_npu 需要的接口在已安装的 CANN 或驱动中不存在：它们的版本对当前 torch_npu 来说过旧。
    fix:
      en: >-
        Upgrade CANN, its kernels (ops) package and the driver to the versions that match
        torch_npu, or install the torch_npu that matches them.
      zh: 把 CANN、kernels（ops）包和驱动升级到与 torch_npu 配套的版本，或改装与它们配套的 torch_npu。
    fix_type: install
    confidence: 0.7
    sources:
      - torch_npu 2.14.0 (libtorch_npu.so)
    sample: 'RuntimeError: Failed to find function HcclCommResume, maybe you cann version is too low, please upgrade it'
