import pytest

from hf_dialog_models.core.errors import InputError
from hf_dialog_models.data.files import ReadOptions, open_conversations


@pytest.fixture(scope="session")
def read(tmp_path_factory):
    """The conversations of a path, or of a file with this content."""
    folder = tmp_path_factory.mktemp("inputs")

    def read(content, suffix=".csv", **options):
        path = content
        if isinstance(content, str | bytes):
            path = folder / f"chat{suffix}"
            path.write_bytes(content.encode() if isinstance(content, str) else content)
        with open_conversations(path, ReadOptions(**options)) as conversations:
            return list(conversations)

    return read


@pytest.fixture(scope="session")
def said(read):
    """Each conversation as a list of (speaker, text)."""

    def said(*args, **options):
        dialogues = [conversation.dialogue for conversation in read(*args, **options)]
        return [list(zip(dialogue["speakers"], dialogue["utterances"], strict=True)) for dialogue in dialogues]

    return said


@pytest.fixture(scope="session")
def refusal(read):
    """The one-line message that an input is refused with."""

    def refusal(*args, **options):
        with pytest.raises(InputError) as error:
            read(*args, **options)
        assert "\n" not in str(error.value)
        return str(error.value)

    return refusal
