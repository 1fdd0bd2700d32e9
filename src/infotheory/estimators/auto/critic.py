"""Nonlinear features of two variables, learned by telling true pairs of rows from false ones.

Two small networks f and g are trained so that f(x)·g(y) is highest where x and y come from one
row. The objective is InfoNCE (van den Oord, Li and Vinyals, 2018), a lower bound on I(x; y).
"""

import itertools
import math
from typing import NamedTuple

import numpy as np

from infotheory._base.arrays import Array

_HIDDEN = 48
_OUTPUTS = 8
_BATCH = 128
_LEARNING_RATE = 0.01
#: Adam's usual decay rates, for the mean gradient and for its mean square.
_MOMENTUM = 0.9
_SQUARE_MOMENTUM = 0.99
#: The pull of each input's weights toward 0, which silences the inputs that are only noise.
_SPARSITY = 0.5
#: The share of the running average of the weights that each step replaces.
_AVERAGING = 0.04
_STEPS_A_ROUND = 50
_MOST_ROUNDS = 12
#: Training stops after this many rounds that gain less than `_LEAST_GAIN` nats on unseen rows.
_PATIENCE = 2
_LEAST_GAIN = 0.005
#: One row in this many is kept from training, to tell when to stop.
_VALIDATION_EVERY = 6


class Network:
    """Two layers of rectified units and a linear one, with all the weights in one vector."""

    def __init__(self, inputs: int, weights: Array) -> None:
        self.inputs = inputs
        self.weights = weights
        self._layers = self._split(weights)

    @staticmethod
    def _shapes(inputs: int) -> list[tuple[int, int]]:
        """Each layer has a row for each input, and a last row of biases."""
        sizes = [inputs, _HIDDEN, _HIDDEN, _OUTPUTS]
        return [(fan_in + 1, fan_out) for fan_in, fan_out in itertools.pairwise(sizes)]

    @classmethod
    def random(cls, inputs: int, rng: np.random.Generator) -> "Network":
        layers = [rng.normal(0, shape[0] ** -0.5, shape).ravel() for shape in cls._shapes(inputs)]
        return cls(inputs, np.concatenate(layers, dtype=np.float32))

    def _split(self, vector: Array) -> list[Array]:
        layers = []
        for shape in self._shapes(self.inputs):
            layers.append(vector[: math.prod(shape)].reshape(shape))
            vector = vector[math.prod(shape) :]
        return layers

    def copy(self) -> "Network":
        return Network(self.inputs, self.weights.copy())

    def __call__(self, features: Array) -> Array:
        """The outputs, one a row, for features that are one a row."""
        return self.activations(features.T.astype(np.float32))[-1].T.astype(np.float64)

    def activations(self, batch: Array) -> list[Array]:
        """The input and every layer's output, for a batch with one sample a row."""
        found = [batch]
        for layer in self._layers:
            output = found[-1] @ layer[:-1]
            output += layer[-1]
            if layer is not self._layers[-1]:
                np.maximum(output, 0, out=output)
            found.append(output)
        return found

    def gradient(self, activations: list[Array], slope: Array) -> Array:
        """Backpropagation, from the objective's `slope` at the outputs."""
        parts: list[Array] = []
        for layer, inputs in zip(self._layers[::-1], activations[-2::-1], strict=True):
            parts[:0] = (inputs.T @ slope).ravel(), slope.sum(axis=0)
            if layer is not self._layers[0]:
                slope = slope @ layer[:-1].T
                slope *= inputs > 0
        return np.concatenate(parts)

    def shrink_inputs(self, amount: float) -> None:
        """Shorten each input's vector of weights by `amount`, as the group lasso does."""
        first = self._layers[0][:-1]
        lengths = np.sqrt(np.einsum("ij,ij->i", first, first))
        first *= (1 - amount / np.maximum(lengths, amount))[:, np.newaxis]


class _Trainer:
    """Adam (Kingma and Ba, 2015) for one network, with a running average of its weights."""

    def __init__(self, network: Network) -> None:
        self.network = network
        self.average = network.copy()
        self._mean = np.zeros_like(network.weights)
        self._mean_square = np.zeros_like(network.weights)
        self._steps = 0

    def ascend(self, gradient: Array) -> None:
        self._steps += 1
        self._mean += (1 - _MOMENTUM) * (gradient - self._mean)
        # The small constant keeps idle weights clear of 0 / 0 and of slow subnormal numbers.
        self._mean_square += (1 - _SQUARE_MOMENTUM) * (gradient**2 + 1e-12 - self._mean_square)
        warm_up = math.sqrt(1 - _SQUARE_MOMENTUM**self._steps) / (1 - _MOMENTUM**self._steps)
        self.network.weights += _LEARNING_RATE * warm_up * self._mean / np.sqrt(self._mean_square)
        self.network.shrink_inputs(_LEARNING_RATE * _SPARSITY)
        self.average.weights += _AVERAGING * (self.network.weights - self.average.weights)


class Critic(NamedTuple):
    """The pair of networks."""

    f: Network
    g: Network
    #: The bound on the rows that were kept from training.
    validated: float
    #: How much higher it is on the rows that were not.
    optimism: float


def train_critic(x: Array, y: Array, rng: np.random.Generator) -> Critic:
    """Train on features of about unit scale, one a row, whose samples are in random order."""
    held = x.shape[1] // _VALIDATION_EVERY
    x_samples = np.ascontiguousarray(x.T[held:], np.float32)
    y_samples = np.ascontiguousarray(y.T[held:], np.float32)
    f = _Trainer(Network.random(len(x), rng))
    g = _Trainer(Network.random(len(y), rng))
    diagonal = np.eye(_BATCH, dtype=np.float32)

    best = Critic(f.average, g.average, -math.inf, 0.0)
    idle_rounds = 0
    for _ in range(_MOST_ROUNDS):
        for _ in range(_STEPS_A_ROUND):
            batch = rng.choice(len(x_samples), _BATCH, replace=False)
            of_x = f.network.activations(x_samples[batch])
            of_y = g.network.activations(y_samples[batch])
            slope = diagonal - _softmax(of_x[-1] @ of_y[-1].T)
            f.ascend(f.network.gradient(of_x, slope @ of_y[-1]))
            g.ascend(g.network.gradient(of_y, slope.T @ of_x[-1]))
        validated = contrastive_bound(f.average(x[:, :held]), g.average(y[:, :held]))
        idle_rounds = 0 if validated > best.validated + _LEAST_GAIN else idle_rounds + 1
        if validated > best.validated:
            best = Critic(f.average.copy(), g.average.copy(), validated, 0.0)
        if idle_rounds == _PATIENCE:
            break
    trained = contrastive_bound(best.f(x[:, held:]), best.g(y[:, held:]))
    return best._replace(optimism=max(trained - best.validated, 0))


def _softmax(scores: Array) -> Array:
    scores -= scores.max(axis=1, keepdims=True)
    np.maximum(scores, -40, out=scores)  # below this, products would be subnormal and slow
    np.exp(scores, out=scores)
    scores /= scores.sum(axis=1, keepdims=True)
    return scores


def contrastive_bound(f: Array, g: Array) -> float:
    """InfoNCE: the mean log of how much likelier than chance each row's own partner is picked."""
    terms = []
    for rows in np.array_split(np.arange(f.shape[1]), -(-f.shape[1] // 400)):
        chances = _softmax((f[:, rows].T @ g[:, rows]).astype(np.float32)).diagonal()
        terms.append(np.log(chances * len(rows)))
    return float(np.concatenate(terms).mean())
