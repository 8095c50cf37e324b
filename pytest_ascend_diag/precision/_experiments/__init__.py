"""From a candidate to a verified root cause: propose experiments, run them, judge them."""
