import pytest
import typer

from hf_dialog_cli.options import EITHER_SPELLING, READ_OPTIONS, reads_files
from hf_dialog_models.core.errors import InputError
from hf_dialog_models.reading import ReadOptions


def test_the_command_line_has_each_option_in_either_spelling():
    app, given = typer.Typer(), []

    @app.command(context_settings=EITHER_SPELLING)
    @reads_files
    def command(*, read_options: dict):
        given.append(ReadOptions(**read_options))

    app(["--text_column", "a_b", "--turn-column", "", "--agents", "Li, Bo", "--agents", "Cy"], standalone_mode=False)
    assert given == [ReadOptions(text_column="a_b", turn_column="", agents=["Li, Bo", "Cy"])]
    assert READ_OPTIONS.keys() == ReadOptions.__dataclass_fields__.keys()


def test_an_unknown_date_order_is_refused():
    with pytest.raises(InputError, match="choose one of dmy, mdy, ymd"):
        ReadOptions(date_order="us")
