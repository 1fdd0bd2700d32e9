"""Permutation tests of independence for numbers, alone or beside labels. In nats."""

import numpy as np

from infotheory._base.arrays import Array, check_fits
from infotheory._base.checks import plural
from infotheory.data.columns import Column
from infotheory.data.plan import FEW_VALUES
from infotheory.data.variables import SampleOptions, Variables
from infotheory.estimators.copula import normal_scores
from infotheory.estimators.estimator import Estimator
from infotheory.estimators.reading import Reading, find_amounts, read_amounts
from infotheory.estimators.sample import Sample, class_rows
from infotheory.inference.canonical import FeatureInformation, Features
from infotheory.inference.conditioning import Condition
from infotheory.inference.permutation import Shuffled, Statistic, permutation_test

#: Shuffled rows that an estimator gets through in a few seconds.
_ESTIMATOR_BUDGET = 10**6
#: Three rows have six orders, so no p-value could be below 1/6.
_FEWEST_ROWS = 4
#: Numbers are taken for labels only if each value has this many rows on average.
_ROWS_A_CLASS = 4
#: Few, since Ctrl-C waits for a batch.
_CALLS_A_BATCH = 4
#: Each label is a feature, and the work grows with the square of their number.
_MOST_CLASSES = 500


def read_samples(variables: Variables, estimator: str) -> list[Sample] | None:
    """x, y and what is given; or None if the estimator is "auto" and they are all labels."""
    can_measure = variables.distribution is None and variables.weights is None
    if estimator == "auto" and (
        not can_measure or variables.options.categorical or not find_amounts(variables)
    ):
        return None
    reading = read_amounts(variables, estimator)
    classes = _classes(reading)
    if len(classes) == len(reading.amounts):
        if estimator == "auto":
            return None
        # The user asked for an estimator of numbers.
        classes = [title for title in classes if title in reading.titles(variables.given)]
        if len(classes) == len(reading.amounts):
            classes = []
    if reading.rows < _FEWEST_ROWS:
        raise ValueError(
            f"{plural(reading.rows, 'row')} can be put in too few orders for a test; pass at least "
            f"{_FEWEST_ROWS}"
        )
    return reading.with_classes(classes).samples()


def _classes(reading: Reading) -> list[str]:
    """The columns of numbers to take for labels.

    A condition is labels wherever its values repeat enough to shuffle within them. That is exact,
    and holds for codes, such as of sites, whose order means nothing.
    """
    variables = reading.variables
    found = []
    for title, column in reading.amounts.items():
        is_whole = column.values.dtype.kind in "iub"
        most = reading.rows // _ROWS_A_CLASS
        if title not in reading.titles(variables.given):
            most = min(most, FEW_VALUES) if is_whole else 0
        elif not is_whole:
            most = min(most, FEW_VALUES)
        if most and len(reading.class_sizes([title])) <= max(most, 2):
            found.append(title)
    # Many such conditions together would leave each row alone in its class.
    given = [title for title in found if title in reading.titles(variables.given)]
    if len(given) > 1 and len(reading.class_sizes(given)) * _ROWS_A_CLASS > reading.rows:
        return [title for title in found if title not in given]
    return found


def shuffled_information(
    samples: list[Sample],
    estimator: Estimator,
    resamples: int | None,
    rng: "np.random.Generator",
    n_jobs: int | None,
) -> Shuffled:
    """For x, y and what is given. Without `resamples`, it stops once the result is plain."""
    x, y, given = samples
    outcomes = np.empty((0, len(x.columns[0])))
    if len(given.numbers):
        outcomes = normal_scores([*x.columns, *y.columns])
    condition = Condition(given, outcomes, rng)
    x, y, given = (_in_order(sample, condition.order) for sample in samples)
    statistic = _statistic(x, y, given, condition, estimator, n_jobs)
    return permutation_test(statistic, condition, resamples, rng)


def _in_order(sample: Sample, order: Array) -> Sample:
    numbers = np.array(sample.numbers, float).reshape(-1, len(order))
    return Sample(numbers[:, order], [codes[order] for codes in sample.labels])


def _statistic(
    x: Sample,
    y: Sample,
    given: Sample,
    condition: Condition,
    estimator: Estimator,
    n_jobs: int | None,
) -> Statistic:
    is_confounded = len(given.numbers) > 0
    has_labels = bool(x.labels or y.labels or given.labels)
    if estimator.name == "knn":
        return _by_estimator([x, y, given], condition, estimator, n_jobs)
    # With labels, a Gaussian estimate fits each class on its own, which features cannot express.
    if estimator.name != "auto" and has_labels and not is_confounded and _fits_classes(x, y, given):
        return _by_estimator([x, y, given], condition, estimator, n_jobs)

    first, second = (_features(sample, condition, estimator.name) for sample in (x, y))
    corrected = estimator.name != "gaussian"
    information = FeatureInformation(first, second, condition, corrected)
    return Statistic.of_arrays(
        information.observed(), information.shuffled, information.width * len(condition.order)
    )


def _fits_classes(x: Sample, y: Sample, given: Sample) -> bool:
    """Whether no shuffle could leave a class too small or too tied for a normal of its own."""
    numbers = [*x.numbers, *y.numbers]
    if x.labels and y.labels:  # their classes would change size
        return False
    classes = class_rows([*x.labels, *y.labels, *given.labels])
    ties = max(np.unique(column, return_counts=True)[1].max() for column in numbers)
    is_roomy = min(map(len, classes)) >= 2 * (ties + len(numbers))
    return bool(is_roomy) and len(classes) <= FEW_VALUES


def _features(sample: Sample, condition: Condition, estimator: str) -> Features:
    numbers = np.asarray(sample.numbers)
    indicators = _indicators(sample, len(condition.order))
    if estimator == "auto":
        return Features.with_waves(numbers, indicators, condition)
    if estimator == "copula" and len(numbers):
        numbers = normal_scores(numbers)
    return Features.of([np.vstack([numbers, indicators])], condition)


def _indicators(sample: Sample, rows: int) -> Array:
    """One row for each combination of the labels but the first, which is 1 where it occurs."""
    classes = class_rows(sample.labels)[1:] if sample.labels else []
    if len(classes) > _MOST_CLASSES:
        raise ValueError(
            f"x or y has {len(classes) + 1:,} labels, and the limit beside numbers is "
            f'{_MOST_CLASSES:,}; merge the rare ones, or pass estimator="knn"'
        )
    check_fits(8 * rows * len(classes), f"{len(classes) + 1:,} labels", "merge the rare ones")
    indicators = np.zeros((len(classes), rows))
    for indicator, members in zip(indicators, classes, strict=True):
        indicator[members] = 1
    return indicators


def _less_condition(sample: Sample, condition: Condition) -> Sample:
    """Taking a function of the condition from a variable changes no conditional information."""
    if not len(sample.numbers):
        return sample
    return sample._replace(numbers=condition.free_part(normal_scores(sample.numbers)))


def _by_estimator(
    samples: list[Sample], condition: Condition, estimator: Estimator, n_jobs: int | None
) -> Statistic:
    """One call to the estimator for each shuffle."""
    x, y, given = samples
    if x.labels and not y.labels:  # labels cannot be freed of the condition, so they stay put
        x, y = y, x
    is_regressed = len(given.numbers) > 0 and len(x.numbers) > 0
    if len(given.numbers):
        x, y = (_less_condition(sample, condition) for sample in (x, y))
    # A fit leaves the same marks on the residuals of x and y, so each shuffle must bear them too.
    restored = (
        x._replace(numbers=np.asarray(x.numbers) / condition.shrinkage()) if is_regressed else x
    )
    fixed = [_columns(y), _columns(given)]

    def information(moved: Sample) -> float:
        return estimator.mutual_information(_variables([_columns(moved), *fixed], n_jobs))

    def shuffled(order: Array) -> Sample:
        moved = _in_order(restored, order)
        if not is_regressed:
            return moved
        return moved._replace(numbers=condition.residuals(np.asarray(moved.numbers)))

    def evaluate(orders: Array) -> Array:
        return np.array([information(shuffled(order)) for order in orders])

    affordable = _ESTIMATOR_BUDGET // len(condition.order)
    return Statistic(information(x), evaluate, _CALLS_A_BATCH, affordable, n_jobs)


def _columns(sample: Sample) -> list[Column]:
    labels = [
        Column(codes, np.arange(codes.max() + 1), categorical=True) for codes in sample.labels
    ]
    return [*map(Column, sample.numbers), *labels]


def _variables(groups: list[list[Column]], n_jobs: int | None) -> Variables:
    columns: dict[str, Column] = {}
    positions = []
    for title, group in zip(("x", "y", "given"), groups, strict=True):
        positions.append(list(range(len(columns), len(columns) + len(group))))
        columns |= {f"column {i} of {title}": column for i, column in enumerate(group)}
    return Variables(columns, positions[:2], positions[2], SampleOptions(n_jobs=n_jobs))
