"""Refuse bad input without the seconds that torch takes to import."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.util import find_spec, module_from_spec
from typing import Any

PACKAGE = "hf_dialog_models"


@contextmanager
def before_torch() -> Iterator[None]:
    """Put off the package's `__init__.py`, which registers the models, until the block has ended without an error.

    The block may import the folders that need no torch: `core`, `reading` and `reporting`.
    """
    if PACKAGE in sys.modules:
        yield
        return
    spec: Any = find_spec(PACKAGE)
    package = sys.modules[PACKAGE] = module_from_spec(spec)
    yield
    spec.loader.exec_module(package)
