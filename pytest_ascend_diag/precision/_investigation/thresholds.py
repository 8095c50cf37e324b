"""The numbers by which logs are weighed against dumps, and risks are noted.

tests/precision/test_case_thresholds.py fails if one of them is doubled or halved.
"""

# With more than this share of a mismatch left in the logs, it is still there. A change that
# removes a fault leaves only rounding, and one that merely softens it leaves much more.
SURVIVING_SHARE = 0.25
# With less than this share left under msprobe, the dump has plainly made it vanish. It is far
# below the one above because it raises an alarm over logs that are within tolerance.
HIDDEN_BY_DUMP = 1 / 30
# With a smaller share of their records paired, two dumps say nothing about each other. It is low
# because the calls inside a fused operator have no counterpart.
LEAST_COMPARED = 0.2
# The most that rounding moves a loss, in machine epsilons: one for each run.
LOSS_ROUNDING = 2
# Sound runs drift apart, so the mean error may be this many times that of the dumped steps.
ERROR_GROWTH = 3
# Losses this many times `tolerance.first_loss` apart still come from the same samples. The limit
# holds for every step, and later steps are further apart than the first.
SAME_SAMPLES = 2
# The noise floor is an estimate, so a difference under this many times it is noted as a risk.
NEAR_THE_FLOOR = 2
# A log that ends before this share of the other's iterations is noted: jobs that are stopped by
# hand seldom end at the very same one.
NEARLY_ALL = 0.9
