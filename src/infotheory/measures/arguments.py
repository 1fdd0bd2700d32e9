"""Tables for the tests and intervals."""

from infotheory.counts.sample_size import tabulate_sample
from infotheory.data.variables import SampleOptions, read_one, read_pair


def single_cells(x, weights, missing, purpose):
    return tabulate_sample(read_one(x, (), None, SampleOptions(weights, None, missing)), purpose)[0]


def pair_cells(x, y, given, weights, missing, purpose):
    options = SampleOptions(weights, None, missing)
    return tabulate_sample(read_pair(x, y, None, given, options), purpose)[0]
