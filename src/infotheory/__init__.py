"""Information theory for Python, with mutual information at its center.

The public names are listed in ``__init__.pyi`` and load on first use, so that importing the
package costs nothing and needs no optional dependency.
"""

import lazy_loader

__version__ = "0.1.0"

__getattr__, __dir__, _names = lazy_loader.attach_stub(__name__, __file__)

# A star import must work without the extras.
__all__ = sorted(
    set(_names) - {"plot", "testing", "FeatureSelector", "TreeClassifier", "mutual_info_scores"}
)
