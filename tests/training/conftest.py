import json

import pytest

from hf_dialog_models.training import run
from hf_dialog_models.training.recipe import Recipe


@pytest.fixture
def settings(encoder_folder, labelled_file, tmp_path):
    """A recipe that trains in a second."""
    return {
        "dataset": str(labelled_file),
        "encoder": str(encoder_folder),
        "output_dir": str(tmp_path / "run"),
        "hidden_size": 16,
        "num_train_epochs": 1,
        "warmup_steps": 0,
        "use_cpu": True,
    }


@pytest.fixture
def train(settings, tmp_path):
    """Trains that recipe, with changes, into the folder `name` and returns the folder."""

    def train(name="run", **changes):
        run.train(Recipe.from_settings(settings | {"output_dir": str(tmp_path / name)} | changes))
        return tmp_path / name

    return train


@pytest.fixture
def recipe_file(settings, tmp_path):
    def write(**changes):
        (tmp_path / "recipe.yaml").write_text(json.dumps(settings | changes))
        return tmp_path / "recipe.yaml"

    return write
