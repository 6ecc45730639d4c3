import pytest

from hf_dialog_models.hub.loading import load_model
from hf_dialog_models.inference.onnx.export import export


@pytest.fixture(scope="session")
def exports(checkpoints, tmp_path_factory):
    """The folders of `checkpoints`, exported. Copy one before changing it."""
    folders = {kind: tmp_path_factory.mktemp("exports") / kind for kind in checkpoints}
    for kind, folder in folders.items():
        export(*load_model(str(checkpoints[kind])), folder)
    return folders
