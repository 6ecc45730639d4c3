"""The one error that means "your input needs fixing"."""


class InputError(ValueError):
    """Bad data, settings or files. The message is one line that names the cause and the place."""

    @classmethod
    def at(cls, place: object, cause: Exception) -> "InputError":
        """Another error's message on one line, after the place that it does not know."""
        return cls(f"{place}: {' '.join(str(cause).split())}")
