"""The numbers of the comparison with a golden run. A test holds each between half and double."""

# The floor, in rounding steps of the dtype, and also in multiples of the noise that arrives.
GAIN = 6
# The same for Norm, which is steadier, and for the noise of a record's own inputs.
MODEST_GAIN = 3
# A float32 sum over a large tensor is no better than this, whatever its elements.
SUMMATION_ERROR = 1e-5
# The share of an element's error that is common to its neighbours, and so does not average out.
SHARED_IN_NORM, SHARED_IN_MEAN = 0.1, 0.05
# The noise that arrives is measured over this many records: four statistics are a poor sample.
RECENT_RECORDS = 40

# Floors for (level, bulk). Rounding can move an activation across a kink, or tip a near tie in a
# router. A few elements then change wholly, which shows in the extremes but hardly in Norm.
AFTER_A_FLIP = (0.6, 0.02)
# A weight this many times smaller than a typical one is made of updates alone, as LoRA's B is.
FRESH = 10

# An input explains an output when its error is at least this share of the output's.
EXPLAINING_SHARE = 0.35
# An input this many times the floor is bad, however much worse the output is.
PLAINLY_BAD = 10
# A scalar computed from the data carries noise too; a setting differs by more than this.
ARGUMENT_TOLERANCE = 0.05
# A difference does not matter if the gradients show this many times less of it.
FADED = 100
