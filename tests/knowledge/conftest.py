import pytest

from tests.knowledge.tiny import write_sources


@pytest.fixture(autouse=True)
def cache_folder(tmp_path, monkeypatch):
    folder = tmp_path / "assets"
    monkeypatch.setattr("huggingface_hub.utils._cache_assets.HF_ASSETS_CACHE", folder)
    monkeypatch.delenv("HF_DIALOG_DATA", raising=False)
    return folder


@pytest.fixture
def sources(tmp_path):
    return write_sources(tmp_path / "sources")
