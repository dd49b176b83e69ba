"""Errors whose message is written for the user."""


class DbpError(Exception):
    """A refusal that names its cause and, where there is one, the fix."""


class LimitError(DbpError):
    """Input is past one of the limits in `dbp.limits`."""


class AmbiguousLabelsError(DbpError):
    """The positive class has to be named. `values` holds the labels that were found."""

    def __init__(self, message: str, values: list[str]) -> None:
        super().__init__(message)
        self.values = values
