"""The two ways in which work stops on purpose."""


class InputError(ValueError):
    """The input cannot be used. The message names the cause and is fit to show to the user."""


class Cancelled(BaseException):
    """The work is no longer wanted. Not an Exception, so that code which survives failures lets it pass."""
