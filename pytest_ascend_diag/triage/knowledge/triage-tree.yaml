# From the user's symptom to a category. Case is ignored. Where several branches match, the first
# sets the category and the others are followed as well.
schema: ascend_diag.knowledge.v1
branches:
  - id: wrong-numbers
    category: precision
    symptoms:
      - '\b(nan|inf)\b|overflow|underflow|diverg|converg|spike|溢出|收敛|发散|跑飞|尖刺|毛刺'
      - '(loss|grad.?norm|reward).{0,30}(differ|mismatch|ris(e|ing)|explod|zero|\b0\b|flat|high)'
      - '(loss|损失|梯度).{0,12}(异常|不降|不下降|上升|为 ?0|对不齐|不一致|爆炸|偏高|偏大)'
      - 'accuracy|precision (issue|problem|drop|loss)|精度(问题|异常|下降|不|差|对不|劣化|掉)|掉点|准确率'
  - id: wrong-output
    category: precision
    symptoms:
      - 'garbl|nonsens|gibberish|meaningless|incoherent|garbage (out|text|tok)|乱码|胡言|答非所问|复读'
      - '(wrong|incorrect|repetitive|repeated|empty|bad) (output|answer|result|text|response|token)'
      - '(output|answer|result|response|repl(y|ie)|embedding|score)s?\b.{0,40}(wrong|incorrect|differ|repeat|inconsistent|var(y|ies)|exclamation)'
      - 'different (output|answer|result)|non.?determin|not (determin|reproducib)'
      - '(输出|回答|结果|回复).{0,12}(不一致|不一样|不同|不对|不正确|错误|异常|重复|感叹号|为空|不稳定)'
  - id: slow
    category: performance
    symptoms:
      - '\bslow|sluggish|latency|throughput|performance|\bspeed\b|jitter|\b(ttft|tpot|mfu|qps|tflops)\b'
      - 'tokens?(/| per | a )s|step.time|takes? (much |far )?(longer|too long|minutes)|\bidle'
      - '(low|poor|zero).{0,20}(utili[sz]ation|hit rate)|(utili[sz]ation|hit rate).{0,20}(low|zero|\b0)'
      - '慢|性能|吞吐|时延|延迟|耗时|速度|抖动|利用率.{0,4}低|命中率'
  - id: stops
    category: interrupt
    symptoms:
      - '\b(fail|crash|abort|exit|kill|error|exception|traceback|segfault|refus|reject|rais|throw)'
      - '\b(die[sd]?|dead|oom|hang(s|ing)?|hung|stuck|stall\w*|froze\w*|freez\w*|stop(s|ped)?|br(eak|oke)\w*)\b'
      - '\w(error|exception)\b|core dump|segmentation|out of memory|time[sd]? ?out|(dead|live)lock|unresponsive'
      - '\b(cannot|can.t|unable|won.t|never|is down)\b|(not|n.t) (start|work|run|load|import|install|respond|answer|found|finish|complet|return)'
      - '报错|错误|失败|异常|崩|退出|中断|挂|卡住|卡死|卡在|超时|不足|无法|不能|不了|不上|起不来|拉不起|无响应|不响应|找不到|宕机'
  # These count only where no branch above matches, and the logs show no failure.
  - id: all-is-well
    category: none
    symptoms:
      - '\b(finish|complet|succe|routine|normal|healthy|fine\b|ok\b|okay|all ?right|go(es)? through|well\b|as expected|smooth|to the end|seems to work|ke(pt|eps) (running|serving))'
      - '\b(check|review|confirm|verif|audit|look (at|over)|harmless|worry|benign|anything|sanity|inspect)'
      - '正常|完成|成功|跑完|例行|巡检|检查|确认|看看|看一下|有没有影响|是否有|稳定|查看'
