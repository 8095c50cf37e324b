# Lines that must not decide a diagnosis.
schema: ascend_diag.knowledge.v1
lines:
  # They look like errors, and healthy jobs print them.
  harmless:
    - 'Failed to import from (vllm\._C|custom_ar)|Ignore import error when loading'
    - 'Failed to import Triton kernels|Triton not installed or not compatible'
    - 'Failed to load image Python extension'
    - 'No available shared memory broadcast block found'
    - 'Detected kernel version .* below the recommended minimum'
    - 'DrvMngGetConsoleLogLevel failed|ld\.so: object .* cannot be preloaded'
    - 'dependency resolver does not currently take into account'
    - 'Error retrieving (safetensors|file list).*retrying'
    - 'nthreads cannot be larger than environment variable'
  # The process waited for a peer, or lost it.
  waiting:
    - '\b(EI0002|EI0006|EI001[235]|EE1002)\b'
    - 'wait execution of the Notify register times out|taskType\[Notify Wait\]|Getting socket times out'
    - '(code is|code:|ErrCode=|result =|ret =|errno:)[ :]*(507048|107020|507046|507014|507034|50705[67])'
    - 'Cluster Exception Location'
    - 'cqe (error|err) status|SUSPECT REMOTE ERROR|fftsplus timeout|\[Timeout\]Task run failed'
    - 'Watchdog caught collective operation timeout|Timed out waiting \d+ms for'
    - 'Socket Timeout|client socket has timed out after|Timed out after \d+ seconds waiting for clients'
    - 'Connection (closed|reset) by peer|RPC call to \w+ timed out'
    - 'Timed out waiting for engines? (core processes|to send)|RayChannelTimeoutError'
  # They only say that something died earlier.
  consequence:
    - '\bERR(99999|0[01]100|02200)\b|Inner Error!|rtGetDevMsg execute failed'
    - 'Engine(Dead|Generate)Error|EngineCore (failed to start|encountered)|MQEngineDeadError'
    - 'Engine (core initialization|process) failed|WorkerProc (initialization failed|failed to start|hit an)'
    - 'died unexpectedly|output_handler failed|Dumping (input data|scheduler)|Received sigquit'
    - 'ChildFailedError|closing signal SIGTERM|failed \(exitcode: |exits with return code'
    - 'SignalException|Signal (2|6|15) \(SIG|KeyboardInterrupt|CancelledError|RuntimeError: cancelled'
    - 'RayTaskError\(|ActorDiedError|RayActorError|Error executing (method|job)'
    - 'main process disappeared|BrokenPipeError|EOFError\s*$|Aborted\b.*core dumped|terminate called'
    - "Command '.*(torchrun|torch\\.distributed\\.run).*non-zero exit|subprocess-exited-with-error"
    - 'Failed to load the backend extension'
    - 'ERR: Failed to init endpoint|LLMInferEngine failed to init'
  # Consequences that a job also prints as it exits, after its work is done.
  teardown:
    - 'main process disappeared|^EOFError\s*$'
