"""The one error that means "your input needs fixing"."""


class InputError(ValueError):
    """Bad data, settings or files. The message is one line that names the cause and the place."""
