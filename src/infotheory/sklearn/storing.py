"""Estimators that pickle as plain state."""

from typing import Any, Self

from sklearn.base import BaseEstimator

from infotheory._base.pickling import Stored


class StoredEstimator(Stored, BaseEstimator):  # type: ignore[misc]
    """It goes through `__getstate__` and `__setstate__`, which a user's subclass may override."""

    def _state(self) -> dict[str, Any]:
        state: Any = self.__getstate__()
        return dict(state)

    @classmethod
    def _from_state(cls, state: dict[str, Any]) -> Self:
        restored = cls.__new__(cls)
        restored.__setstate__(state)
        return restored
