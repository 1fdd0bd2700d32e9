"""Checks of the results that plots are given."""

from typing import Any

from infotheory.data.columns import is_a
from infotheory.distributions.joint import JointDistribution
from infotheory.trees.fitted import FittedTree


def frame_unit(name: str, frame: Any, columns: list[str], source: str) -> str:
    """The unit of `frame`, which must be a result of `source` with these columns."""
    if not is_a(frame, "pandas", "DataFrame"):
        raise TypeError(f"{name} is of type {type(frame).__name__}; pass the result of {source}")
    for column in columns:
        if column not in frame:
            raise ValueError(f"{name} has no column {column!r}; pass the result of {source}")
    return str(frame.attrs.get("unit", "bits"))


def check_joint(joint: Any, *sizes: int) -> None:
    if not isinstance(joint, JointDistribution):
        raise TypeError(
            f"joint is of type {type(joint).__name__}; pass a JointDistribution, such as "
            "JointDistribution.from_samples(data)"
        )
    if len(joint.names) not in sizes:
        raise ValueError(
            f"joint has {len(joint.names)} variables and this plot takes "
            f"{' or '.join(map(str, sizes))}; choose them with joint.marginal(...)"
        )


def fitted_model(tree: Any) -> FittedTree:
    model = tree if isinstance(tree, FittedTree) else getattr(tree, "model_", None)
    if isinstance(model, FittedTree):
        return model
    if is_a(tree, "infotheory.sklearn.tree_base", "TreeEstimator"):
        raise ValueError("tree is not fitted; call its fit method first")
    raise TypeError(
        f"tree is of type {type(tree).__name__}; pass a fitted TreeClassifier or TreeRegressor"
    )
