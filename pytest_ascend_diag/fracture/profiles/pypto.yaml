name: PyPTO
modules: [pypto, pypto_pro.language]
namespaces: [Tensor, frontend, experimental, distributed, runtime, op, nn]
helpers:
  [tensor, from_torch, jit, frontend.jit, function, "[A-Z]*", element, symbolic_scalar,
   "set_*", "get_*"]
operators: {"%": remainder, "**": pow, "@": matmul}
concepts:
  [tile, tensor, pass, codegen, ub, gm, l1, tiling, schedule, operator, golden, ascend, cann, npu,
   aiv, aic, dtype, shape, broadcast, reduce, workspace, kernel]
file_keywords: [pypto, operator, golden, docs, custom, examples]
error_code: '\bF[0-9A-F]{5}\b|\b(?:507|107)\d{3}\b'
internals: ["frontend/*", _controller.py, _op_wrapper.py, _utils.py, cost_model.py, error.py, runtime.py]
errors:
  banner: '^(?:ERROR:root:Record function \w+ failed:|(?:ERROR|INTERNAL BUG) \S+:\d+:\d+:) '
  heading: '(?:CHECK|ASSERT) FAILED.*|Err[Cc]ode: \w+[!,]?(?: Enum: \S+)?|\[[A-Z]+\]:'
  noise: ', func \S+, file \S+, line \d+|^location: .*'
  native_frame: '^(?:E +)?[\w./+-]+\(.*\) \[0x[0-9a-f]+\]'
  # After an error in a kernel, what was built of it is still compiled, without its settings.
  side_effect: 'op \[\w+\]tile shape not set'
  # Two scripts that draw the simulation print this in a run that succeeds.
  harmless: "^ModuleNotFoundError: No module named 'matplotlib'"
