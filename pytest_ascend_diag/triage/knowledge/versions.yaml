# The versions that were released together. An unlisted pair is unverified, not known to be broken.
# The pairs of CANN and torch_npu, which precision needs too, are in `_ascend/versions.py`.
schema: ascend_diag.knowledge.v1
matrices:
  - component: torch
    sources: https://github.com/Ascend/pytorch/blob/HEAD/COMPATIBILITY.en.md
    rows:
      '2.1': {python: '>=3.8,<=3.11'}
      '2.2': {python: '>=3.8,<=3.10'}
      '>=2.3,<=2.4': {python: '>=3.8,<=3.11'}
      '>=2.5,<=2.6': {python: '>=3.9,<=3.11'}
      '>=2.7,<=2.8': {python: '>=3.9,<=3.13'}
      '>=2.9,<=2.10': {python: '>=3.10,<=3.13'}
      '>=2.11,<=2.13': {python: '>=3.10,<=3.14'}

  - component: vllm-ascend
    sources: https://github.com/vllm-project/vllm-ascend/blob/HEAD/docs/source/community/versioning_policy.md
    rows:
      '0.23.0': {cann: 9.1.0, torch_npu: 2.10.0.post4}
      '0.23.0rc1': {cann: 9.0.1, torch_npu: 2.10.0.post2}
      '>=0.20.2rc1,<=0.22.1rc1': {cann: 9.0.0, torch_npu: 2.10.0}
      '0.18.0': {cann: 8.5.1, torch_npu: 2.9.0.post1}
      '>=0.16.0rc1,<=0.19.1rc1': {cann: 8.5.1, torch_npu: 2.9.0}
      '>=0.14.0rc1,<=0.15.0rc1': {cann: 8.5.0, torch_npu: 2.9.0}
      '0.13.0': {cann: 8.5.0, torch_npu: 2.8.0.post2}
      '>=0.12.0rc1,<=0.13.0rc1': {cann: 8.3.RC2, torch_npu: 2.8.0}
      '0.11.0': {cann: 8.3.RC2, torch_npu: 2.7.1.post1}
      '>=0.10.0rc1,<=0.11.0rc0': {cann: 8.2.RC1, torch_npu: 2.7.1.dev20250724}
      '0.9.1': {cann: 8.2.RC1, torch_npu: 2.5.1.post1}
      '0.9.0rc2': {cann: 8.1.RC1, torch_npu: 2.5.1}
      '0.8.5rc1': {cann: 8.1.RC1, torch_npu: 2.5.1}
      '0.7.3': {cann: 8.1.RC1, torch_npu: 2.5.1}
