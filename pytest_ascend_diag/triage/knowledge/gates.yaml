# What to ask, and what to give, when measurements are lacking.
schema: ascend_diag.knowledge.v1
gates:
  # Nothing is asked beforehand: the steps are given only when the logs are not enough.
  - category: interrupt
    no_data: [collect-plog, collect-stacks]
  - category: precision
    question:
      en: Do you already have msprobe dumps, or do you need the steps to collect them?
      zh: 你已经有 dump 数据了吗？还是需要采集步骤？
    no_data: [collect-dump, collect-dump-in-framework]
    caveats: [tools-disturb]
  - category: performance
    question:
      en: Do you already have a profile, or do you need the steps to collect one?
      zh: 你已经有 profiling 数据了吗？还是需要采集指引？
    no_data: [collect-profile, collect-profile-of-server]
    caveats: [tools-disturb]
