"""`annotate`: a file, a DataFrame or a `Dataset` in, and a DataFrame of labelled turns out."""

import os
from dataclasses import fields
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from ..core.errors import InputError
from ..core.turns import chunks, join
from ..modeling.predict import TURNS_AT_ONCE
from ..reading import ReadOptions, open_turns
from ..reporting import to_frame
from .labeller import Labeller
from .loading import load_labeller

MODELS_KEPT = 4


def annotate(
    source: Any, model: str | os.PathLike = "mirer", forecast: bool | str | os.PathLike = False, **read_options: Any
) -> pd.DataFrame:
    """A row a turn, with the columns of `hf-dialog annotate`. A DataFrame's rows keep their order and their index.

    `model` is a starter's name, a folder or a Hub id, and is loaded once a process. `forecast` is true for the
    starter's, or names a model. `read_options` are those of the command, such as `text_column="body"`.
    """
    if unknown := read_options.keys() - {field.name for field in fields(ReadOptions)}:
        raise InputError(f"annotate has no option {min(unknown)!r}")
    with open_turns(source, ReadOptions(**read_options)) as turns:
        names = os.fspath(model), os.fspath(forecast) if isinstance(forecast, str | os.PathLike) else bool(forecast)
        labelled = join(map(_kept_labeller(*names, tuple(map(_version, names))), chunks(turns, TURNS_AT_ONCE)))
    frame = to_frame(labelled)
    if turns.keeps_rows and isinstance(source, pd.DataFrame):
        frame.index = source.index[np.sort(labelled["row"].to_numpy())]
    return frame


@lru_cache(MODELS_KEPT)
def _kept_labeller(model: str, forecast: bool | str, _versions: tuple) -> Labeller:
    return load_labeller(model, forecast)


def _version(name: bool | str) -> tuple:
    """A folder that has been trained again is another model."""
    files = Path(name).absolute().iterdir() if name and isinstance(name, str) and Path(name).is_dir() else ()
    return tuple(sorted((path, path.stat().st_mtime_ns) for path in files if path.is_file()))
