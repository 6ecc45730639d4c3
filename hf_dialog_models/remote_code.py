"""Let a checkpoint load in a process that has not imported this package (`trust_remote_code=True`)."""

import os
from pathlib import Path
from typing import Any

MODULE = "dialogue_models"
# Outside a `try`, transformers would answer a missing import with "pip install", for a name that we do not hold.
SOURCE = """\
try:
    from hf_dialog_models import *  # noqa: F403
except ModuleNotFoundError as error:
    if error.name != "hf_dialog_models":
        raise
    raise ImportError(
        "This model needs the hf-dialog-models package. Install it from its source repository: "
        "it is not on PyPI, and a package of that name there would be somebody else's."
    ) from None
"""


class PointsAtPackage:
    """Saves a module that imports the installed package, since stock code copying cannot follow sub-packages."""

    auto_map: dict[str, str]

    @classmethod
    def register_for_auto_class(cls, auto_class: Any = None) -> None:
        """Do nothing: once registered, a class would copy its source into checkpoints in place of that module."""

    def point_at_package(self, folder: str | os.PathLike, **classes: str) -> None:
        """Write the module, and map each Auto class (a keyword) to the class of ours that it loads."""
        self.auto_map = {auto_class: f"{MODULE}.{name}" for auto_class, name in classes.items()}
        Path(folder).mkdir(parents=True, exist_ok=True)
        Path(folder, f"{MODULE}.py").write_text(SOURCE)
