"""What the estimators of amounts take: one variable's columns, as arrays."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from infotheory._base.arrays import Array
from infotheory.counts.counting import join
from infotheory.data.encoding import Coded


class Sample(NamedTuple):
    """The columns of one variable, all of one length. With no columns it is a constant."""

    #: Columns of finite numbers. A 2-D array stands for its rows.
    numbers: Sequence[Array] | Array = ()
    #: Columns of labels, as integer codes from 0 up.
    labels: Sequence[Array] = ()

    @property
    def columns(self) -> list[Array]:
        return [*self.numbers, *self.labels]

    def take(self, rows: Array) -> "Sample":
        return Sample([v[rows] for v in self.numbers], [codes[rows] for codes in self.labels])


NOTHING = Sample()


def joined(samples: Sequence[Sample]) -> Sample:
    """The variables as one."""
    return Sample(
        [column for sample in samples for column in sample.numbers],
        [column for sample in samples for column in sample.labels],
    )


def class_rows(labels: Sequence[Array]) -> list[Array]:
    """The rows of each combination of these labels that occurs."""
    codes = join([Coded(column, 0, int(column.max()) + 1) for column in labels]).values
    # NumPy sorts small integers by radix, in linear time.
    codes = codes.astype(np.min_scalar_type(codes.max()))
    order = codes.argsort(kind="stable")
    ordered = codes[order]
    return np.split(order, np.flatnonzero(ordered[1:] != ordered[:-1]) + 1)
