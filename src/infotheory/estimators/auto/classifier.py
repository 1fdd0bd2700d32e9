"""Information on labels from how well a logistic regression predicts them on other rows.

For any model q, H(y) + E ln q(y | x) is at most I(x; y) (Barber and Agakov, 2003). Where many
columns each tell a little of a class, that bound is closer than a search for neighbors.
"""

import numpy as np

from infotheory._base.arrays import Array
from infotheory.estimators.auto.projections import LABEL_SPACING, Scores

#: More classes than this leave too few rows for each one's weights.
_MOST_CLASSES = 30
#: The parts of the learning rows, each predicted from the others to score the model.
_PARTS = 3
#: Ridge penalties to choose from, for features of about unit scale.
_PENALTIES = (3.0, 0.3)
_MOST_STEPS = 60
#: The weight of the classes' plain shares in each prediction, in rows. It bounds the loss that
#: one confident mistake can cause.
_DOUBT = 1


class Classifier:
    """A model of the classes, fitted and scored on the `learning` rows."""

    def __init__(self, features: Array, classes: Array, learning: slice) -> None:
        self._features = np.vstack([features, np.ones(len(classes))])
        self._classes = classes
        self._shares = np.bincount(classes) / len(classes)
        rows = np.arange(len(classes))[learning]
        #: What the learning rows expect of the estimate.
        self.score, penalty = max((self._validated(rows, each), each) for each in _PENALTIES)
        self._weights = self._fit(rows, penalty)

    @classmethod
    def of(cls, x: Scores, y: Scores, learning: slice) -> "Classifier | None":
        """The model of one column of labels from the other variable's several, if they are so."""
        for inputs, labels in (x, y), (y, x):
            if inputs.width > 1 and labels.width == 1 and 0 < labels.levels[0] <= _MOST_CLASSES:
                return cls(
                    inputs.linear(), (labels.values[0] / LABEL_SPACING).astype(int), learning
                )
        return None

    def terms(self, rows: slice) -> Array:
        return self._terms(self._weights, rows)

    def _terms(self, weights: Array, rows: Array | slice) -> Array:
        classes = self._classes[rows]
        predicted = _softmax(weights @ self._features[:, rows])[classes, np.arange(len(classes))]
        doubt = _DOUBT / len(self._classes)
        return np.asarray(np.log((1 - doubt) * predicted / self._shares[classes] + doubt))

    def _validated(self, rows: Array, penalty: float) -> float:
        parts = np.array_split(rows, _PARTS)
        terms = [self._terms(self._fit(np.setdiff1d(rows, part), penalty), part) for part in parts]
        return float(np.concatenate(terms).mean())

    def _fit(self, rows: Array, penalty: float) -> Array:
        from scipy.optimize import minimize

        features = self._features[:, rows]
        is_class = self._classes[rows] == np.arange(len(self._shares))[:, np.newaxis]
        # The penalty draws the model toward the plain shares.
        plain = np.zeros((len(is_class), len(features)))
        plain[:, -1] = np.log(self._shares)

        def loss(flat: Array) -> tuple[float, Array]:
            change = flat.reshape(plain.shape)
            predicted = _softmax((plain + change) @ features)
            surprise = -np.log(predicted[is_class] + np.finfo(float).tiny).sum()
            slope = (predicted - is_class) @ features.T + penalty * change
            return surprise + penalty * (flat @ flat) / 2, slope.ravel()

        start = np.zeros(plain.size)
        found = minimize(loss, start, jac=True, method="L-BFGS-B", options={"maxiter": _MOST_STEPS})
        return np.asarray(plain + found.x.reshape(plain.shape))


def _softmax(logits: Array) -> Array:
    odds = np.exp(logits - logits.max(axis=0))
    return np.asarray(odds / odds.sum(axis=0))
