# Device memory, host memory and storage.
schema: ascend_diag.knowledge.v1
entries:
  - id: uncorrectable-memory-error
    restart: exclude_node
    breadth: exact
    primary:
      - 'UCE ERROR|(?i:multi.?bit ECC error)'
      - '(code is|code:|ErrCode=|result =|ret =|errno:|failed :)[ :]*50705[345]'
    cause:
      en: >-
        A hardware fault: the card's memory (HBM) has an uncorrectable ECC error. What was computed
        or saved around that time may be corrupt.
      zh: 硬件故障：该卡的显存（HBM）出现了不可纠正的 ECC 错误。该时刻前后计算或保存的数据可能已损坏。
    fix:
      en: >-
        Isolate the card, have the vendor replace it, and resume from a checkpoint written before
        the fault.
      zh: 隔离该卡，联系厂商更换，并从故障发生前保存的 checkpoint 恢复。
    fix_type: pending-investigation
    severity: data-loss-risk
    confidence: 0.9
    sources:
      - https://github.com/hicann/runtime/blob/HEAD/include/external/acl/error_codes/rt_error_codes.h
      - https://github.com/Ascend/mind-cluster/blob/HEAD/component/ascend-faultdiag/src/ascend_fd/configuration/kg-config.json
    sample: 'RuntimeError: UCE ERROR, error code is 507053'

  - id: out-of-device-memory
    restart: unknown
    breadth: broad
    primary:
      - 'NPU out of memory'
      - '\b(EL0004|EI0011)\b|(code is|code:|ErrCode=|result =|ret =|errno:|failed :)[ :]*2070(01|18)'
      - 'Failed to allocate memory.*(NPU|HBM|device)|rtMalloc execute failed, reason=\[?driver error:out of memory'
      - 'alloc size : \d+ is more than total mem size'
    cause:
      en: >-
        The NPU ran out of memory: weights, activations and buffers together exceed the card.
      zh: NPU 显存不足：权重、激活值和各类缓冲区之和超过了单卡容量。
    fix:
      en: >-
        Reduce the batch size or sequence length, turn on recomputation (gradient checkpointing),
        or shard the model over more cards. ZeRO-3, offload and tensor parallelism all do the
        last. `PYTORCH_NPU_ALLOC_CONF=expandable_segments:True` and a lower `HCCL_BUFFSIZE` free a
        little more.
      zh: 减小 batch size 或序列长度，开启重计算（梯度检查点），或把模型切分到更多卡上（ZeRO-3、offload、张量并行）。设置 `PYTORCH_NPU_ALLOC_CONF=expandable_segments:True`、调小 `HCCL_BUFFSIZE` 也能省出少量显存。
    confidence: 0.8
    references: [memory-account]
    sources:
      - https://github.com/vllm-project/vllm-ascend/blob/HEAD/docs/source/faqs.md
      - https://github.com/hicann/runtime/blob/HEAD/src/dfx/error_manager/error_code.json
      - https://github.com/hicann/hccl/tree/HEAD/docs/zh/user_guide/fault_diagnosis
      - https://github.com/candle-org/MindAct/issues/1761
    sample: 'RuntimeError: NPU out of memory. Tried to allocate 2.00 GiB'

  - id: out-of-memory-in-vllm
    restart: unknown
    primary:
      - - 'NPU out of memory|\b(EL0004|EI0011)\b|(code is|code:|ErrCode=|result =|ret =|errno:|failed :)[ :]*2070(01|18)'
        - '/vllm(_ascend)?/|\((EngineCore|Worker_|VllmWorker)|\[(core|engine|multiproc_executor)\.py:'
      - - 'NPU out of memory|\b(EL0004|EI0011)\b|(code is|code:|ErrCode=|result =|ret =|errno:|failed :)[ :]*2070(01|18)'
        - symptom: 'vllm'
    cause:
      en: >-
        The NPU ran out of memory in vLLM: the weights and the reserved KV cache leave too little
        for activations, graphs and HCCL buffers. Or the model does not fit at all.
      zh: vLLM 运行时 NPU 显存不足：权重和预留的 KV Cache 没有给激活值、图和 HCCL 缓冲区留下足够空间，或模型本身就放不下。
    fix:
      en: >-
        Lower `--gpu-memory-utilization`, `--max-model-len`, `--max-num-seqs` or
        `--max-num-batched-tokens` (the batch size). Also set
        `PYTORCH_NPU_ALLOC_CONF=expandable_segments:True`. If it fails while loading weights,
        raise `--tensor-parallel-size` or use quantised weights. If ModelSlim weights take twice
        their size, remove `quantization_config` from their config.json.
      zh: 调低 `--gpu-memory-utilization`、`--max-model-len`、`--max-num-seqs` 或 `--max-num-batched-tokens`（即 batch 大小），并设置 `PYTORCH_NPU_ALLOC_CONF=expandable_segments:True`。若在加载权重时就失败，请增大 `--tensor-parallel-size` 或使用量化权重。若 ModelSlim 权重占用了两倍显存，请删除其 config.json 中的 `quantization_config`。
    references: [memory-account]
    sources:
      - https://github.com/vllm-project/vllm-ascend/blob/HEAD/docs/source/faqs.md
    sample: |2
        File "/env/vllm/model_executor/models/example.py", line 9, in forward
      RuntimeError: NPU out of memory. Tried to allocate 2.00 GiB

  - id: out-of-memory-in-sglang
    restart: unknown
    primary:
      - - 'NPU out of memory|\bEL0004\b|(code is|code:|ErrCode=|result =|ret =|errno:|failed :)[ :]*2070(01|18)'
        - '/sglang/|Scheduler hit an exception'
      - 'Not enough memory\. Please try to increase --mem-fraction-static'
    cause:
      en: >-
        The NPU ran out of memory in SGLang: the static pool for weights and KV cache is out
        of balance with what activations need.
      zh: SGLang 运行时 NPU 显存不足：权重与 KV Cache 的静态内存池和激活值所需空间不平衡。
    fix:
      en: >-
        Lower `--mem-fraction-static` and `--chunked-prefill-size`. Raise the fraction only
        if the message asks for that, at start-up. If `npu-smi info` shows the cards in use,
        choose others with `--base-gpu-id`; if the model does not fit, raise `--tp`.
      zh: 调低 `--mem-fraction-static` 和 `--chunked-prefill-size`。只有启动时报错明确要求调大，才调高该比例。若 `npu-smi info` 显示卡已被占用，用 `--base-gpu-id` 换卡；若模型放不下，调大 `--tp`。
    confidence: 0.8
    references: [memory-account]
    sources:
      - https://github.com/sgl-project/sglang/issues/29838
      - https://github.com/sgl-project/sglang/blob/HEAD/docs_new/docs/hardware-platforms/ascend-npus/ascend_npu_faq.mdx
    sample: |2
        File "/env/sglang/srt/managers/scheduler.py", line 9, in run_batch
      torch.OutOfMemoryError: NPU out of memory. Tried to allocate 2.00 GiB

  - id: memory-fragmented
    breadth: exact
    primary:
      - - 'NPU out of memory'
        - metric: reserved_over_allocated > 1.15
    cause:
      en: >-
        The NPU ran out of memory through fragmentation: the allocator has reserved far more than
        it has allocated, in pieces too small to use. That happens when tensor sizes keep
        changing.
      zh: 显存碎片导致 NPU 显存不足：张量大小不断变化，分配器保留的显存远多于实际分配的，而空闲块都太小无法使用。
    fix:
      en: >-
        Run `export PYTORCH_NPU_ALLOC_CONF=expandable_segments:True`. If that is not enough,
        reduce the batch size or sequence length (in vLLM, lower `--max-model-len` or `--gpu-memory-utilization`;
        in SGLang, `--mem-fraction-static`).
      zh: 执行 `export PYTORCH_NPU_ALLOC_CONF=expandable_segments:True`。若仍不够，请减小 batch size 或序列长度（vLLM 中调低 `--max-model-len` 或 `--gpu-memory-utilization`，SGLang 中调低 `--mem-fraction-static`）。
    fix_type: env-var
    rollback: '`unset PYTORCH_NPU_ALLOC_CONF`'
    references: [memory-account]
    sources:
      - https://github.com/vllm-project/vllm-ascend/blob/HEAD/docs/source/faqs.md
      - https://github.com/pillumina/ascend-sleuth (case COMMON-NPU-MEM-FRAGMENTATION)
    sample: 'RuntimeError: NPU out of memory. Tried to allocate 2.00 GiB (NPU 0; 61.00 GiB total capacity; 44.00 GiB already allocated; 44.00 GiB current active; 1.00 GiB free; 59.00 GiB reserved in total by PyTorch)'

  - id: memory-held-elsewhere
    breadth: exact
    primary:
      - - 'NPU out of memory'
        - metric: held_elsewhere_share > 0.35
    cause:
      en: >-
        The NPU ran out of memory although this process holds only part of it. The rest is occupied
        outside torch's allocator: by another or leftover process on the same card, an inference
        engine that shares it, or HCCL buffers.
      zh: NPU 显存不足，但本进程只占用了其中一部分。其余显存在 torch 分配器之外被占用：同一张卡上的其他进程或残留进程、共卡的推理引擎，或 HCCL 缓冲区。
    fix:
      en: >-
        Look at the card's processes with `npu-smi info`, and free it or pick another with `ASCEND_RT_VISIBLE_DEVICES`.
        Check that the ranks do not all use card 0. If sharing is intended, lower the engine's
        `gpu_memory_utilization`, `HCCL_BUFFSIZE` or the batch size.
      zh: 用 `npu-smi info` 查看该卡上的进程，释放显存或通过 `ASCEND_RT_VISIBLE_DEVICES` 换卡，并确认各 rank 没有都落在 0 号卡上。若确需共卡，请调低引擎的 `gpu_memory_utilization`、`HCCL_BUFFSIZE` 或 batch size。
    confidence: 0.7
    references: [memory-account]
    sources:
      - https://github.com/vllm-project/vllm-ascend/blob/HEAD/docs/source/faqs.md
      - https://github.com/hicann/runtime/blob/HEAD/src/dfx/error_manager/error_code.json
    sample: 'RuntimeError: NPU out of memory. Tried to allocate 2.00 GiB (NPU 0; 61.00 GiB total capacity; 10.00 GiB already allocated; 10.00 GiB current active; 12.00 MiB free; 10.20 GiB reserved in total by PyTorch)'

  - id: checkpoint-write-failed
    primary:
      - 'file write failed|PytorchStreamWriter failed writing'
      - - 'No space left on device'
        - 'save_checkpoint|save_pretrained|serialization\.py|save_file'
    cause:
      en: >-
        A checkpoint could not be written: the disk is full, or the job has no permission. The
        file is incomplete.
      zh: checkpoint 写入失败：磁盘已满或作业没有写权限，该文件不完整。
    fix:
      en: Free space or correct the permission, and resume from the last complete checkpoint.
      zh: 释放磁盘空间或修正权限，并从最近一个完整的 checkpoint 恢复。
    severity: data-loss-risk
    confidence: 0.85
    sources:
      - https://github.com/Ascend/mind-cluster/blob/HEAD/component/ascend-faultdiag/src/ascend_fd/configuration/kg-config.json
    sample: 'RuntimeError: PytorchStreamWriter failed writing file data/7: file write failed'

  - id: copy-fails-with-expandable-segments
    primary:
      - 'copy_d2d.*error code is 507001'
    diagnosis:
      - id: expandable_segments_on
        ask:
          en: Is `expandable_segments:True` set in `PYTORCH_NPU_ALLOC_CONF`?
          zh: '`PYTORCH_NPU_ALLOC_CONF` 中是否设置了 `expandable_segments:True`？'
        needed: false
        confirm:
          - said: 'expandable_segments:True'
        refute:
          - said: 'expandable_segments:False'
    cause:
      en: >-
        A copy between two cards failed, as it does for memory that was allocated with `expandable_segments`.
      zh: 两张卡之间的拷贝失败，用 `expandable_segments` 分配的显存会出现这种情况。
    fix:
      en: Run `export PYTORCH_NPU_ALLOC_CONF=expandable_segments:False`.
      zh: 执行 `export PYTORCH_NPU_ALLOC_CONF=expandable_segments:False`。
    fix_type: env-var
    confidence: 0.6
    sources:
      - https://github.com/vllm-project/vllm-ascend/issues/116
    sample: 'RuntimeError: copy_d2d:CopyKernel.cpp:274 NPU function error: AclrtSynchronizeStreamWithTimeout(copy_stream), error code is 507001'

  - id: host-out-of-memory
    restart: unknown
    breadth: broad
    primary:
      - 'exitcode: -9\b|Signal 9 \(SIGKILL\)|exits with return code = -9|killed by signal: Killed|(^|\d )Killed\b'
      - 'running low on memory|Out of memory: Killed process|DefaultCPUAllocator: (can''t allocate|not enough) memory'
    unless:
      - '\bE[A-Z]\d{4}\b|\[ERROR\] [A-Z]+\(\d+,|error code is \d|call aclnn|Scheduler hit an exception|\b(Value|Type|Key|Index|Attribute|Assertion|Import)Error: '
      - log: 'Failed to init endpoint|LLMInferEngine failed to init'
    cause:
      en: >-
        The process was killed with SIGKILL or refused memory. That is nearly always the host's
        RAM (or the container's limit) running out, and the kernel's or Ray's OOM killer acting;
        it is not device memory.
      zh: 进程被 SIGKILL 终止或申请内存被拒。这几乎总是主机内存（或容器内存上限）耗尽、内核或 Ray 的 OOM killer 介入所致，与显存无关。
    fix:
      en: >-
        Confirm it with `dmesg -T | grep -i kill`. Then raise the container's memory limit,
        or use less CPU memory: fewer data workers, less offload, streaming data.
      zh: 先用 `dmesg -T | grep -i kill` 确认，再调高容器内存上限或减少主机内存用量：减少数据加载进程、减少 offload、改用流式数据。
    confidence: 0.6
    sources:
      - https://github.com/deepspeedai/DeepSpeed/issues/4239
      - https://github.com/OpenRLHF/OpenRLHF/issues/1013
    sample: 'ERROR:torch.distributed.elastic.multiprocessing.api:failed (exitcode: -9) local_rank: 1 (pid: 70)'

  - id: shared-memory-too-small
    primary:
      - 'insufficient shared memory|out of shared memory|exceeds memory available in /dev/shm'
      - 'Bus error|exitcode: -7\b|Signal 7 \(SIGBUS\)'
      - 'unable to (write to|allocate shared memory).*torch_'
      - '[Ss]hared memory (available|size) is not enough'
    cause:
      en: >-
        Shared memory (`/dev/shm`) is too small. A container gets only 64 MB by default, and
        data loaders, vLLM and Ray need far more.
      zh: 共享内存（`/dev/shm`）太小。容器默认只有 64 MB，而数据加载、vLLM 和 Ray 需要的远多于此。
    fix:
      en: Start the container with `--shm-size=16g` or more, or with `--ipc=host`.
      zh: 启动容器时加上 `--shm-size=16g` 或更大的值，或使用 `--ipc=host`。
    confidence: 0.7
    sources:
      - https://github.com/vllm-project/vllm-ascend/pull/3519
      - https://github.com/gpustack/gpustack/issues/5014
      - https://www.hiascend.com/forum/thread-02101179372557937167-1-1.html
    sample: 'ERROR: Unexpected bus error encountered in worker. This might be caused by insufficient shared memory (shm).'

  - id: allocator-setting-invalid
    primary:
      - 'Unrecognized CachingAllocator option|Expected a single True/False argument for|Error, expecting \w+ value|Both PYTORCH_NPU_ALLOC_CONF and PYTORCH_ALLOC_CONF have been set'
    cause:
      en: >-
        `PYTORCH_NPU_ALLOC_CONF` is malformed, names an option that this torch_npu lacks, or is
        set together with `PYTORCH_ALLOC_CONF`.
      zh: '`PYTORCH_NPU_ALLOC_CONF` 格式有误、含有当前 torch_npu 不认识的选项，或者与 `PYTORCH_ALLOC_CONF` 同时设置了。'
    fix:
      en: >-
        Set only one of the two, without spaces, as in `export
        PYTORCH_NPU_ALLOC_CONF=expandable_segments:True`.
      zh: 两个变量只设置一个，且不要带空格，例如 `export PYTORCH_NPU_ALLOC_CONF=expandable_segments:True`。
    fix_type: env-var
    confidence: 0.85
    sources:
      - torch_npu 2.14.0 (libtorch_npu.so)
    sample: 'RuntimeError: Both PYTORCH_NPU_ALLOC_CONF and PYTORCH_ALLOC_CONF have been set, please set only one of them.'
