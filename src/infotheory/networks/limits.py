"""The refusal of a search that would not finish."""

#: Values that a search may have to count or multiply: some ten minutes of one core.
MOST_STEPS = 4 * 10**11


def check_steps(steps: int, search: str, remedy: str) -> None:
    if steps > MOST_STEPS:
        raise ValueError(
            f"{search} would take about {steps:.1e} steps, and the limit is {MOST_STEPS:.0e}; "
            f"{remedy}"
        )
