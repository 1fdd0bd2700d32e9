from . import batch as batch, plot as plot, testing as testing
from ._base.pickling import restore as restore
from .distributions.algebra import independent as independent, mixture as mixture
from .distributions.joint import JointDistribution as JointDistribution
from .distributions.marginal import Distribution as Distribution
from .inference.independence import (
    IndependenceTest as IndependenceTest,
    independence_test as independence_test,
)
from .inference.intervals import (
    Interval as Interval,
    entropy_interval as entropy_interval,
    mutual_information_interval as mutual_information_interval,
)
from .inference.surrogates import SurrogateTest as SurrogateTest
from .io.files import File as File
from .measures.bottleneck import (
    Bottleneck as Bottleneck,
    information_bottleneck as information_bottleneck,
    information_curve as information_curve,
)
from .measures.channels import (
    Capacity as Capacity,
    channel_capacity as channel_capacity,
    channel_joint as channel_joint,
    rate_distortion as rate_distortion,
)
from .measures.divergences import (
    cross_entropy as cross_entropy,
    js_divergence as js_divergence,
    kl_divergence as kl_divergence,
)
from .measures.entropies import (
    conditional_entropy as conditional_entropy,
    entropy as entropy,
    gini_impurity as gini_impurity,
    joint_entropy as joint_entropy,
)
from .measures.gain import (
    GainIdentity as GainIdentity,
    gain_ratio as gain_ratio,
    gini_gain as gini_gain,
    information_gain as information_gain,
    verify_gain as verify_gain,
)
from .measures.generalized import (
    hellinger_distance as hellinger_distance,
    renyi_divergence as renyi_divergence,
    renyi_entropy as renyi_entropy,
    total_variation as total_variation,
    tsallis_entropy as tsallis_entropy,
)
from .measures.information import (
    InformationEstimate as InformationEstimate,
    explain_information as explain_information,
    mutual_information as mutual_information,
)
from .measures.local import (
    local_entropy as local_entropy,
    local_mutual_information as local_mutual_information,
)
from .measures.markov import (
    MarkovChain as MarkovChain,
    block_entropy as block_entropy,
    markov_chain as markov_chain,
)
from .measures.maximum_entropy import (
    connected_information as connected_information,
    maximum_entropy as maximum_entropy,
)
from .measures.multivariate import (
    coinformation as coinformation,
    dual_total_correlation as dual_total_correlation,
    o_information as o_information,
    s_information as s_information,
    total_correlation as total_correlation,
)
from .measures.normalized import (
    adjusted_mutual_information as adjusted_mutual_information,
    normalized_mutual_information as normalized_mutual_information,
    uncertainty_coefficient as uncertainty_coefficient,
    variation_of_information as variation_of_information,
)
from .measures.partial import (
    PartialInformation as PartialInformation,
    partial_information as partial_information,
)
from .measures.pointwise import (
    pointwise_mutual_information as pointwise_mutual_information,
    specific_information as specific_information,
)
from .networks.bayesian import bayesian_network as bayesian_network
from .networks.blanket import markov_blanket as markov_blanket
from .networks.multiplets import find_multiplets as find_multiplets
from .networks.pairwise import aracne_network as aracne_network, chow_liu_tree as chow_liu_tree
from .networks.transfer import transfer_entropy_network as transfer_entropy_network
from .sklearn.regressor import TreeRegressor as TreeRegressor
from .sklearn.selection import (
    FeatureSelector as FeatureSelector,
    mutual_info_scores as mutual_info_scores,
)
from .sklearn.tree import TreeClassifier as TreeClassifier
from .storage.documents import load as load, save as save
from .tables.binning import bin_edges as bin_edges, discretize as discretize
from .tables.description import describe_columns as describe_columns
from .tables.interactions import find_interactions as find_interactions
from .tables.matrix import mutual_information_matrix as mutual_information_matrix
from .tables.ranking import rank_features as rank_features
from .tables.selection import select_features as select_features
from .timeseries.lagged import lagged_mutual_information as lagged_mutual_information
from .timeseries.measures import (
    active_information as active_information,
    entropy_rate as entropy_rate,
    transfer_entropy as transfer_entropy,
)
from .timeseries.over_time import information_over_time as information_over_time
from .timeseries.surrogates import (
    lagged_mutual_information_test as lagged_mutual_information_test,
    transfer_entropy_test as transfer_entropy_test,
)
from .trees.splits import Split as Split, best_split as best_split
from .warmup import compile_kernels as compile_kernels

__version__: str
from .report.page import html_report as html_report
from .tables.drift import compare_tables as compare_tables
from .tables.evidence import evidence_table as evidence_table
