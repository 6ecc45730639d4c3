"""Modules that only an extra installs."""

from importlib import import_module
from typing import Any

from .errors import InputError

EXTRAS = {"onnx": ["onnx", "onnxruntime"], "serve": ["fastapi", "uvicorn"]}


def import_extra(module: str) -> Any:
    try:
        return import_module(module)
    except ImportError as error:
        extra = next(extra for extra, packages in EXTRAS.items() if module.partition(".")[0] in packages)
        raise InputError(f"{error}; this needs the {extra} extra: pip install {' '.join(EXTRAS[extra])}") from error
