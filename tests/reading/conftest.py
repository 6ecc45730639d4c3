from itertools import pairwise

import pytest

from hf_dialog_models.core.errors import InputError
from hf_dialog_models.core.turns import bounds
from hf_dialog_models.reading import read_table


@pytest.fixture(scope="session")
def read(tmp_path_factory):
    """Each conversation of a source, or of a file with this content, as a list a column."""
    folder = tmp_path_factory.mktemp("inputs")

    def read(content, suffix=".csv", **options):
        source = content
        if isinstance(content, str | bytes):
            source = folder / f"chat{suffix}"
            source.write_bytes(content.encode() if isinstance(content, str) else content)
        table = read_table(source, **options)
        return [table[start:end].to_pydict() for start, end in pairwise(bounds(table))]

    return read


@pytest.fixture(scope="session")
def said(read):
    """Each conversation as a list of (speaker, text)."""

    def said(*args, **options):
        return [list(zip(turns["speaker"], turns["text"], strict=True)) for turns in read(*args, **options)]

    return said


@pytest.fixture(scope="session")
def refusal(read):
    """The one-line message that an input is refused with."""

    def refusal(*args, **options):
        with pytest.raises(InputError) as error:
            read(*args, **options)
        assert str(error.value).isprintable()
        return str(error.value)

    return refusal
