"""The ways in which work stops on purpose, and how any other fault is told."""

import traceback
from pathlib import Path


class InputError(ValueError):
    """The input cannot be used. The message names the cause and is fit to show to the user.

    Parameters
    ----------
    cause : what is wrong. A report gives this alone, since its reader cannot act on the remedy.
    remedy : what to do about it, which ends the message.

    Examples
    --------
    >>> import diabcore as dc
    >>> try:
    ...     dc.auc([1, 2], [0.1, 0.9])
    ... except dc.InputError as error:
    ...     print(error)
    The outcome must be 1 (or True) for the event and 0 (or False) otherwise.
    """

    def __init__(self, cause: str, remedy: str = "") -> None:
        super().__init__(f"{cause} {remedy}" if remedy else cause)
        self.cause = cause


class CannotFit(InputError):
    """These patients do not allow this model. Validation counts such a fold as failed; any other error is a bug."""


class Cancelled(BaseException):
    """The work is no longer wanted. Not an Exception, so that code which survives failures lets it pass."""


def whereabouts(error: BaseException) -> str:
    """An error's type and place, without its message, which may quote a patient's value."""
    frames = traceback.extract_tb(error.__traceback__)[-8:]
    return f"{type(error).__name__} at " + " < ".join(f"{Path(f.filename).name}:{f.lineno}" for f in reversed(frames))
