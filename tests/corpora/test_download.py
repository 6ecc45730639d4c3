import hashlib
import io
import zipfile
from dataclasses import replace
from http.server import BaseHTTPRequestHandler
from types import SimpleNamespace

import pytest

from hf_dialog_models import InputError, load_corpus
from hf_dialog_models.corpora import CORPORA
from hf_dialog_models.corpora.download import hashes
from tests.loopback import serve

CONTENT = b"0 +_H hello there\n"


@pytest.fixture
def mirror(tmp_path, monkeypatch):
    """Serves a one-file Mastodon, and points `load_corpus` at it with an empty cache."""
    mirror = SimpleNamespace(status=200, body=CONTENT, requests=[])

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            mirror.requests.append(self.path)
            self.send_response(mirror.status)
            self.send_header("Content-Length", str(len(CONTENT)))
            self.end_headers()
            self.wfile.write(mirror.body)

    monkeypatch.delenv("HF_DIALOG_DATA", raising=False)
    monkeypatch.setattr("huggingface_hub.utils._cache_assets.HF_ASSETS_CACHE", tmp_path)
    with serve(Handler) as url:
        files = {"datatestJoint.txt": hashlib.sha256(CONTENT).hexdigest()}
        monkeypatch.setitem(CORPORA, "mastodon", replace(CORPORA["mastodon"], url=url, files=files))
        yield mirror


def test_a_corpus_is_downloaded_once(mirror):
    for _ in range(2):
        assert load_corpus("mastodon")["test"][0]["utterances"] == ["hello there"]
    assert mirror.requests == ["/datatestJoint.txt"]


def test_each_file_may_have_its_own_source_and_folder(mirror, monkeypatch):
    corpus = CORPORA["mastodon"]
    sources = {"a/datatrainJoint.txt": f"{corpus.url}/one", "b/datatestJoint.txt": f"{corpus.url}/two"}
    monkeypatch.setitem(CORPORA, "mastodon", replace(corpus, url=sources, files=dict.fromkeys(sources)))
    assert list(load_corpus("mastodon")) == ["train", "test"]
    assert sorted(mirror.requests) == ["/one/a/datatrainJoint.txt", "/two/b/datatestJoint.txt"]


@pytest.mark.parametrize(
    ("status", "body", "message"),
    [
        (200, CONTENT.upper(), "the SHA-256 is"),
        (200, CONTENT[:5], "HF_DIALOG_DATA"),
        (404, CONTENT, "404.*HF_DIALOG_DATA"),
    ],
    ids=["wrong hash", "cut short", "missing"],
)
def test_a_failed_download_leaves_nothing_behind(mirror, tmp_path, status, body, message):
    mirror.status, mirror.body = status, body
    with pytest.raises(InputError, match=f"datatestJoint.txt: .*{message}"):
        load_corpus("mastodon")
    assert not [path for path in tmp_path.rglob("*") if path.is_file()]


def test_a_zips_hash_is_of_its_texts_however_they_are_packed():
    def packed(names, compression):
        with zipfile.ZipFile(buffer := io.BytesIO(), "w", compression) as archive:
            for name in names:
                archive.writestr(name, name)
        return buffer.getvalue()

    expected = hashlib.sha256(b"x/a.txtx/b.txt").hexdigest()
    assert expected in hashes(packed(["x/a.txt", "x/b.txt"], zipfile.ZIP_STORED))
    assert expected in hashes(packed(["x/b.txt", "__MACOSX/x/._a.txt", "x/a.txt"], zipfile.ZIP_DEFLATED))
    assert expected not in hashes(packed(["x/a.txt"], zipfile.ZIP_STORED))
