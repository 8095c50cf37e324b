"""Every number that decides a verdict. A test fails if one is doubled or halved."""

# Pairing two runs' calls

# Calls whose inputs agree to this level, or to the floor, work on the same tensors.
SAME_INPUTS = 0.02
# A weight identifies its call. The other inputs only choose among weights that are this close.
INPUTS_BESIDE_A_WEIGHT = 0.005
# A tensor with this share of the embedded batch's elements is an activation, and grows with it.
ACTIVATION_SHARE = 0.25
# A tensor keeps this many digits of its Norm when it is transposed, and summed in another order.
FINGERPRINT_DIGITS = 4
# A micro-batch is known by this many of its first weights. One is not enough: an encoder and a
# decoder may share their embedding, and fresh norms are all alike.
MARKER_WEIGHTS = 8
# It is a recomputation if this many of those calls repeat their results. A norm's may by chance.
MARKER_RESULTS = 2

# The noise floor

# The floor, in rounding steps of the dtype, and also in multiples of the noise that arrives.
GAIN = 6
# The same for what is steadier: Norm, a record's own inputs, or several signs that agree.
MODEST_GAIN = 3
# Two roundings of one number are at most one step apart. From here on they count as two.
ONE_STEP = 1.5
# A float32 sum over a large tensor is no better than this, whatever its elements.
SUMMATION_ERROR = 1e-5
# A dtype that only one run has sets the floor if this share of that run's results are in it.
COMMON_DTYPE = 0.25
# The share of an element's error that is common to its neighbours, and so does not average out.
SHARED_IN_NORM, SHARED_IN_MEAN = 0.1, 0.05
# The rest moves an average by up to this many standard errors.
STANDARD_ERRORS = 2
# A gradient this many times smaller than what came in may be a piece of it. Beyond, it is a sum.
MOST_PIECES = 2
# The noise that arrives is measured over this many records: four statistics are a poor sample.
RECENT_RECORDS = 40
# It is the level that this share of them reach. The very highest could be the fault itself.
NOISIEST = 0.2
# In float32 and in half precision. More than this from a peer is not taken for its noise.
MOST_RECEIVED = (2e-3, 0.03)
# A mask's fill value is this many times the largest score, which a real Min never is.
FILL_OVER_SCORES = 100

# Floors for (level, bulk). Rounding can move an activation across a kink, or tip a near tie in a
# router. A few elements then change wholly, which shows in the extremes but hardly in Norm.
AFTER_A_FLIP = (0.6, 0.02)
# Many flips together do move Norm, by as much as an input with this noise would.
MOST_FLIP_NOISE = 0.03
# A token that is known to have gone to another expert changes small experts' norms as well.
AFTER_REROUTING = (1.2, 0.6)
# The share of an expert's tokens that lie within rounding of a tie, in multiples of the noise.
NEAR_TIES = 40
# This many more may move by chance, but none if fewer than the least are expected to.
STRAY_TOKENS, LEAST_EXPECTED_TOKENS = 3, 0.05
# None of that rescales a tensor. This is the floor for one whose Max, Min and Norm moved alike,
# if it has at least so many elements.
RESCALED, FEWEST_RESCALED = 0.2, 16
# Moves are alike if the least is this share of the most.
ALIKE = 0.7
# Two moves that agree to this share did not do so by chance.
BEYOND_CHANCE = 0.05
# In half precision, one element of a trained model's gradient can be off by half.
EXTREMES_OF_GRADIENTS = 0.7
# An ordinary tensor's peak is this many times that of a normal distribution, and a huge one's is
# this many times higher still.
ORDINARY_TAILS, HUGE = 1.5, 8
# Half precision is this much noisier where single elements decide: in an activation's Max and
# Min, and everywhere from the first huge peak on.
SINGLE_ELEMENTS = 2

# Parameters

# A weight this many times smaller than a typical one is made of updates alone, as LoRA's B is.
FRESH = 10
# However small, a bias that drifted shifts all that follows in one direction.
LEAST_DRIFT = 2e-4
# Gradients that agree this well leave no excuse for a parameter that does not.
TIGHT_GRADIENTS = 1e-3
# An update is off when the runs part by this share of the distance that they moved.
SHARE_OF_MOVE = 0.3
# This many extremes can part so by their rounding alone.
STRAY_EXTREMES = 3

# Placing the blame

# An earlier error explains a later one if it is at least this share of it.
EXPLAINING_SHARE = 0.35
# An error this many times the floor, or another error, is plainly not the same noise.
PLAINLY_BAD = 10
# A scalar computed from the data carries noise too; a setting differs by more than this.
ARGUMENT_TOLERANCE = 0.05
# A difference does not matter if the gradients show this many times less of it.
FADED = 100
# A difference that lasts shows within this many records, which is about one sublayer's calls.
PAIRS_THAT_CONFIRM = 12
# Ranks whose errors agree to this many decimals are equally wrong, and the lowest comes first.
ERROR_DECIMALS = 2

# A log against another run's

# Rounding noise in a logged metric: a multiple of the machine epsilon, and its least value.
LOSS_NOISE, GRAD_NORM_NOISE = (0.25, 2e-5), (1.0, 1e-4)
# Healthy runs part gradually: a step's error is at most this many times the largest before it.
NOISE_GROWTH = 5
# In multiples of that noise: a move that it cannot plausibly explain, and one that dwarfs it.
CLEAR_MOVE, SUDDEN_MOVE = 3, 30
# A value below this share of the median is crossing zero, where a relative error means nothing.
NEAR_ZERO = 0.1
# Terms of order 1 that cancel leave at most this in float32. Errors in such a loss are taken
# relative to a size at which that residue is rounding noise, however small the loss itself is.
FLOAT32_RESIDUE, LEAST_SIGNED_LOSS = 1e-6, 0.01
# Logs are paired against their own numbering if that brings them this many times closer.
CLOSER_PAIRING = 3

# A run against its own earlier steps

# A value is held against this many before it. With fewer than the least, its scatter is unknown.
WINDOW, LEAST_HISTORY = 20, 3
# A logged one stands out if it exceeds their median by this share, and by this many deviations.
RISE, DEVIATIONS = 0.25, 8
# A slow change is sought between stretches of a log, of which it has at least this many.
STRETCHES = 4
# A loss that falls by less over the second half of the log has stalled.
LEAST_FALL = 0.01
# A scaler halves its scale at each overflow; after this many in a row, scale was not the reason.
MOST_SKIPS_IN_A_ROW = 32
# A size that has risen to some times its median may rise to this power of that.
SCATTER_POWER = 2
# Beyond its scatter: a leap that counts where the log leaps too, and one that needs no witness.
LEAP, PLAIN_LEAP = 3, 10
# The same for the whole model's gradient norm, and for the loss.
GRADIENT_LEAP, LOSS_LEAP = 2, 1.25
# Products raise a leap to this power at most, so a slighter one is not the cause of the largest.
COMPOUNDING = 3

# A rank against its replicas

# Two statistics of one tensor agree to this share of its peak, in whatever order they were summed.
SAME = 1e-6
# Replicas that drift stay within this share of the distance between two independent shards.
NEAR = 0.1
# The extremes of two such shards differ by this share of their standard deviation.
EXTREMES_BY_CHANCE = 1 / 3
# With this share of their matrices alike, two ranks hold the same model and no shards of it.
MOSTLY = 0.75
# Fewer rounding steps between Min and Max, and two different tensors can have equal statistics.
DISTINCT_VALUES = 16
