"""Information theory for Python, with mutual information at its centre.

The public names are listed in ``__init__.pyi`` and load on first use, so that importing the
package costs nothing and needs no optional dependency.
"""

import sys
from typing import Any

import lazy_loader

__version__ = "0.1.0"

_load, __dir__, _names = lazy_loader.attach_stub(__name__, __file__)
_NEED_EXTRAS = {
    "plot",
    "testing",
    "FeatureSelector",
    "TreeClassifier",
    "TreeRegressor",
    "mutual_info_scores",
}

# A star import must work without the extras.
__all__ = sorted(set(_names) - _NEED_EXTRAS)


def __getattr__(name: str) -> Any:
    try:
        return _load(name)
    except ImportError as error:
        # `hasattr` and `help` expect an AttributeError. An import statement would drop its
        # message, which says what to install, so that gets the error as it is.
        if name not in _NEED_EXTRAS or sys._getframe(1).f_code.co_name == "_handle_fromlist":
            raise
        raise AttributeError(str(error)) from error
