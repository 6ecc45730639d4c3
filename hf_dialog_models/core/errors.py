"""The one error that means "your input needs fixing"."""


class InputError(ValueError):
    """Bad data, settings or files. The message is one line that names the cause and the place."""

    @classmethod
    def at(cls, place: object, cause: Exception) -> "InputError":
        """Another error's message on one line, after the place that it does not know."""
        return cls(f"{place}: {' '.join(str(cause).split())}")


def printable(text: str) -> str:
    """Escape codes and line breaks, spelt out so that a terminal does not obey them."""
    return "".join(character if character.isprintable() else repr(character)[1:-1] for character in text)
