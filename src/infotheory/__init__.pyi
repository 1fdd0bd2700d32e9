from .distributions.joint import JointDistribution as JointDistribution
from .distributions.marginal import Distribution as Distribution
from .measures.divergences import cross_entropy as cross_entropy
from .measures.divergences import js_divergence as js_divergence
from .measures.divergences import kl_divergence as kl_divergence
from .measures.entropies import conditional_entropy as conditional_entropy
from .measures.entropies import entropy as entropy
from .measures.entropies import gini_impurity as gini_impurity
from .measures.entropies import joint_entropy as joint_entropy
from .measures.gain import GainIdentity as GainIdentity
from .measures.gain import gain_ratio as gain_ratio
from .measures.gain import gini_gain as gini_gain
from .measures.gain import information_gain as information_gain
from .measures.gain import verify_gain as verify_gain
from .measures.information import mutual_information as mutual_information
from .measures.information import pointwise_mutual_information as pointwise_mutual_information
from .measures.information import specific_information as specific_information
from .measures.normalized import normalized_mutual_information as normalized_mutual_information
from .measures.normalized import uncertainty_coefficient as uncertainty_coefficient
from .measures.normalized import variation_of_information as variation_of_information

__version__: str
