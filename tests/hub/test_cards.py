"""A card is rewritten only while nobody has edited it, in a folder or on a loopback hub."""

import subprocess
import sys
from functools import partial

import pytest
from huggingface_hub import HfApi, ModelCard, constants, get_session
from transformers import AutoModel
from transformers.dynamic_module_utils import get_imports

from hf_dialog_models.modeling import base
from tests.loopback import serve
from tests.modeling.loopback_hub import hub_handler
from tests.tiny import make_dialogues, tiny_model
from tests.training.runs import ROOT

REPOSITORY = "ana/tagger"


@pytest.fixture
def pushed(monkeypatch):
    """The files of `REPOSITORY`."""
    repositories = {REPOSITORY: {}}
    with serve(hub_handler(repositories)) as url:

        def stay_here(request):
            assert str(request.url).startswith(url)

        monkeypatch.setitem(get_session().event_hooks, "request", [stay_here])
        monkeypatch.setenv("HF_TOKEN", "made-up")
        for name, value in {"HF_HUB_OFFLINE": False, "HF_HUB_DISABLE_XET": True}.items():
            monkeypatch.setattr(constants, name, value)
        monkeypatch.setattr(base, "HfApi", partial(HfApi, endpoint=url))
        yield repositories[REPOSITORY]


@pytest.fixture
def folder(tmp_path):
    save(tmp_path / "tagger", "Sarcasm.")
    return tmp_path / "tagger"


def save(folder, weaknesses):
    model, processor = tiny_model("mirer", provenance={"data": [], "weaknesses": weaknesses})
    model.save_checkpoint(folder, processor)
    return model, processor


def push(folder, **options):
    AutoModel.from_pretrained(folder).push_to_hub(REPOSITORY, **options)


EDITS = {
    "text": lambda card: card.replace(b"Sarcasm.", b"Sarcasm, and puns."),
    "addition": lambda card: card + b"\nAsk Ana.\n",
    "metadata": lambda card: card.replace(b"tags:", b"language: de\ntags:"),
    "replacement": lambda card: "# Mía".encode(),
}
EACH_EDIT = pytest.mark.parametrize("edit", EDITS.values(), ids=list(EDITS))


@pytest.mark.parametrize("line_end", [b"\n", b"\r\n"])
def test_an_unedited_card_follows_the_model_and_keeps_its_tags(folder, pushed, line_end):
    push(folder, tags=["support"])
    pushed["README.md"] = pushed["README.md"].replace(b"\n", line_end)
    save(folder, "Irony.")
    push(folder)
    for card in (ModelCard(pushed["README.md"].decode()), ModelCard.load(folder / "README.md")):
        assert "Irony." in card.text and "Sarcasm." not in card.text
    assert "support" in ModelCard(pushed["README.md"].decode()).data.tags


@EACH_EDIT
def test_a_card_edited_in_the_folder_is_kept_and_pushed(folder, pushed, edit):
    card = folder / "README.md"
    card.write_bytes(edited := edit(card.read_bytes()))
    save(folder, "Irony.")
    push(folder)
    assert card.read_bytes() == pushed["README.md"] == edited


@EACH_EDIT
def test_a_card_edited_on_the_hub_is_kept_even_against_the_folders(folder, pushed, edit, caplog):
    push(folder)
    pushed["README.md"] = edited = edit(pushed["README.md"])
    (folder / "README.md").write_text("Another.")
    push(folder)
    assert pushed["README.md"] == edited
    assert "its card is edited" in caplog.text


def test_tags_join_an_edited_cards_own(folder, pushed):
    pushed["README.md"] = b"---\ntags: [mine]\n---\nBy Ana."
    push(folder, tags=["support", "mine"])
    card = ModelCard(pushed["README.md"].decode())
    assert (card.data.tags, card.text) == (["mine", "support"], "By Ana.")


def test_a_repository_made_with_only_a_licence_keeps_it_and_gets_our_text(folder, pushed):
    pushed["README.md"] = b"---\nlicense: mit\n---\n"
    push(folder)
    card = ModelCard(pushed["README.md"].decode())
    assert card.data.license == "mit" and "Sarcasm." in card.text


def test_the_folders_card_does_not_go_with_weights_trained_since(tmp_path, pushed):
    _, processor = save(tmp_path, "Sarcasm.")
    (tmp_path / "README.md").write_text("It scores 99.")
    model = AutoModel.from_pretrained(tmp_path).train()
    model(**processor(make_dialogues(1)[0], return_tensors="pt")).loss.backward()
    model.push_to_hub(REPOSITORY)
    assert f"# {REPOSITORY}" in pushed["README.md"].decode()


def test_shards_and_a_whole_file_replace_each_other(folder, pushed):
    pushed["notes.txt"] = b"mine"
    push(folder)
    whole = set(pushed)
    push(folder, max_shard_size="40KB")
    assert "model.safetensors" not in pushed
    assert sum(name.endswith(".safetensors") for name in pushed) > 1
    push(folder)
    assert set(pushed) == whole


def test_without_the_package_even_an_old_checkpoint_saved_again_names_no_pip_command(tmp_path):
    AutoModel.from_pretrained(ROOT / "tests/released/format-1/mirer").save_pretrained(tmp_path)
    module = tmp_path / "dialogue_models.py"
    assert get_imports(module) == []  # What transformers would tell people to install.
    done = subprocess.run([sys.executable, "-I", "-S", module], capture_output=True, text=True)
    assert "ImportError: This model needs the hf-dialog-models package" in done.stderr
    assert "pip" not in done.stderr.splitlines()[-1]
