"""Finding a local copy of a corpus."""

import io
import json
import tarfile

import pytest

from hf_dialog_models import InputError, load_corpus

FILE = "data/data_full.json"


def queries(text):
    return json.dumps({"train": [[text, "greeting"]]}).encode()


def write(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content)


def archive(text, member=FILE):
    entry = tarfile.TarInfo(member)
    entry.size = len(queries(text))
    with tarfile.open(fileobj=(buffer := io.BytesIO()), mode="w:xz") as packed:
        packed.addfile(entry, io.BytesIO(queries(text)))
    return buffer.getvalue()


def first_text(root):
    return load_corpus("clinc150", root)["train"][0]["utterances"][0]


@pytest.fixture(autouse=True)
def cache(tmp_path_factory, monkeypatch):
    folder = tmp_path_factory.mktemp("cache")
    monkeypatch.setattr("huggingface_hub.utils._cache_assets.HF_ASSETS_CACHE", folder)
    return folder


@pytest.mark.parametrize("place", ["", "acts/"])
@pytest.mark.parametrize(("path", "pack"), [(f"clinc150/{FILE}", queries), ("clinc150.tar.xz", archive)])
def test_a_folder_or_an_archive_is_found_there_or_one_folder_down(tmp_path, place, path, pack):
    write(tmp_path / f"{place}{path}", pack("hiya"))
    assert first_text(tmp_path) == "hiya"


def test_an_archive_is_unpacked_once_and_again_when_it_changes(tmp_path, cache):
    write(tmp_path / "clinc150.tar.xz", archive("hiya"))
    first_text(tmp_path)
    (unpacked,) = cache.rglob("data_full.json")
    unpacked.write_bytes(queries("from the cache"))
    assert first_text(tmp_path) == "from the cache"
    write(tmp_path / "clinc150.tar.xz", archive("morning"))
    assert first_text(tmp_path) == "morning"


@pytest.mark.parametrize(
    "content", [archive("hiya")[:60], b"<html>", archive("hiya", f"../{FILE}")], ids=["cut", "no archive", "escapes"]
)
def test_a_bad_archive_is_named_and_leaves_nothing(tmp_path, cache, content):
    write(tmp_path / "clinc150.tar.xz", content)
    with pytest.raises(InputError, match=r"clinc150\.tar\.xz: cannot be unpacked"):
        first_text(tmp_path)
    assert not list(cache.rglob("*.json"))


def test_a_missing_corpus_and_an_incomplete_one_are_refused(tmp_path):
    with pytest.raises(InputError, match=r"found no nlupp/ or nlupp\.tar\.xz"):
        load_corpus("nlupp", tmp_path)
    write(tmp_path / "nlupp/nlupp/data/banking/fold0.json", b"[]")
    with pytest.raises(InputError, match=r"lacks 39 of nlupp's files, such as .*fold1\.json"):
        load_corpus("nlupp", tmp_path)
