"""Errors that another layer acts on, so that none has to read a message."""


class ContinuousColumnError(ValueError):
    """A column of measurements was passed where labels are counted.

    The remedy is kept apart from the cause, since each interface has remedies of its own.
    """

    def __init__(self, cause: str, remedy: str) -> None:
        super().__init__(cause, remedy)
        self.cause = cause
        self.remedy = remedy

    def __str__(self) -> str:
        return f"{self.cause}; {self.remedy}"
