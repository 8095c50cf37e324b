"""The numbers of the comparison with a golden run. A test fails if one is doubled or halved."""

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
# In float32 and in half precision. More than this from a peer is not taken for its noise.
MOST_RECEIVED = (2e-3, 0.03)

# Floors for (level, bulk). Rounding can move an activation across a kink, or tip a near tie in a
# router. A few elements then change wholly, which shows in the extremes but hardly in Norm.
AFTER_A_FLIP = (0.6, 0.02)
# Many flips together do move Norm, by as much as an input with this noise would.
MOST_FLIP_NOISE = 0.03
# A token that is known to have gone to another expert changes small experts' norms as well.
AFTER_REROUTING = (1.2, 0.6)
# None of that rescales a tensor. This is the floor for one whose Max, Min and Norm moved alike:
# the least of them by this share of the most, in a tensor of at least so many elements.
RESCALED, ALIKE, FEWEST_RESCALED = 0.2, 0.7, 16
# In half precision, one element of a trained model's gradient can be off by half.
EXTREMES_OF_GRADIENTS = 0.7
# An ordinary tensor's peak is this many times that of a normal distribution.
ORDINARY_TAILS = 1.5
# From the first peak that is this many times higher still, half precision is this much noisier.
HUGE, WITH_OUTLIERS = 8, 2

# A weight this many times smaller than a typical one is made of updates alone, as LoRA's B is.
FRESH = 10
# However small, a bias that drifted shifts all that follows in one direction.
LEAST_DRIFT = 2e-4
# Gradients that agree this well leave no excuse for a parameter that does not.
TIGHT_GRADIENTS = 1e-3
# An update is off when the runs part by this share of the distance that they moved.
SHARE_OF_MOVE = 0.3

# An input explains an output when its error is at least this share of the output's.
EXPLAINING_SHARE = 0.35
# An input this many times the floor is bad, however much worse the output is.
PLAINLY_BAD = 10
# A scalar computed from the data carries noise too; a setting differs by more than this.
ARGUMENT_TOLERANCE = 0.05
# A difference does not matter if the gradients show this many times less of it.
FADED = 100
