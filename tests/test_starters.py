"""The shipped models, as a user meets them. They download their encoder. No text here is in their training data."""

import csv
import json
import re
from pathlib import Path

import pytest
import torch
from transformers import AutoModel, AutoProcessor, pipeline

from hf_dialog_models import InputError, LiveConversation, annotate, starter
from hf_dialog_models.corpora import CORPORA
from hf_dialog_models.corpora.starter_labels import ACTS, EMOTIONS
from hf_dialog_models.hub.loading import load_model
from hf_dialog_models.hub.starters import SHIPPED, starter_names
from hf_dialog_models.modeling.card import PERMISSIVE_LICENCES
from hf_dialog_models.training.evaluation import evaluate
from hf_dialog_models.training.sources import Source

ROOT = Path(__file__).parents[1]
TRACEBACK = "Traceback (most recent call last):\n" + "".join(
    f'  File "/srv/shop/orders/step_{number}.py", line {17 * number}, in handle\n    return queue.pop(key)\n'
    for number in range(1, 30)
)
OUTBURST = "I have reported this three times and nobody cares. I am sick of it!"


@pytest.fixture(scope="module")
def tag():
    return pipeline("dialogue-classification", model=starter("mirer"))


@pytest.fixture(scope="module")
def forecast():
    return pipeline("emotion-inference", model=starter("ceicg"))


@pytest.fixture(scope="module")
def fast():
    return pipeline("dialogue-classification", model=starter("mirer-fast"))


def test_a_starter_is_an_ordinary_checkpoint_built_once():
    folder = starter("mirer")
    built = Path(folder, "model.safetensors").stat().st_mtime_ns
    tasks = {"act": sorted(ACTS), "emotion": sorted(EMOTIONS)}
    assert AutoModel.from_pretrained(folder).config.tasks == AutoProcessor.from_pretrained(folder).tasks == tasks
    assert Path(starter("mirer"), "model.safetensors").stat().st_mtime_ns == built


def test_all_starters_fit_in_eighteen_megabytes():
    assert starter_names() == ["ceicg", "mirer", "mirer-fast"]
    assert sum(path.stat().st_size for path in SHIPPED.glob("*/*")) < 18_000_000


def test_an_unknown_starter_names_the_others():
    with pytest.raises(InputError, match="ceicg, mirer"):
        starter("miror")


@pytest.mark.parametrize("name", starter_names())
def test_a_starter_learnt_only_from_open_data_and_its_card_credits_it(name):
    data = json.loads((SHIPPED / name / "config.json").read_bytes())["provenance"]["data"]
    assert {source["licence"] for source in data} <= set(PERMISSIVE_LICENCES)
    assert not {source["credit"] for source in data} & {each.credit for each in CORPORA.values() if not each.trainable}
    card = Path(starter(name), "README.md").read_text()
    assert all(part in card for part in ("license: apache-2.0", "Demszky", "not grounds to judge a person"))


def test_a_card_s_code_runs():
    card, names = Path(starter("mirer"), "README.md").read_text(), {}
    exec(re.search(r"```python\n(.*?)```", card, re.DOTALL)[1], names)
    assert names["read"].model.config.act_labels == sorted(ACTS)


def test_the_card_s_scores_are_reproduced():
    recorded = json.loads((SHIPPED / "mirer-fast/config.json").read_bytes())["provenance"]["scores"]["validation.csv"]
    reports = evaluate(*load_model("mirer-fast"), Source(str(ROOT / "recipes/data/validation.csv")))
    assert {task: report["f1"] for task, report in reports.items()} == {
        task: pytest.approx(report["f1"], abs=0.005) for task, report in recorded.items()
    }


def test_the_forecast_has_the_tagger_s_encoder(tag, forecast):
    theirs, ours = (each.model.turn_encoder.state_dict() for each in (tag, forecast))
    assert theirs.keys() == ours.keys()
    assert all(torch.equal(theirs[name], ours[name]) for name in theirs)


def test_the_examples_were_not_trained_on():
    written = {
        row["text"].casefold()
        for path in (ROOT / "recipes/data/written").iterdir()
        for row in csv.DictReader(path.open(encoding="utf-8", newline=""))
    }
    lines = (ROOT / "examples/support-chat.txt").read_text(encoding="utf-8").splitlines()
    sentences = {line.partition(": ")[2].casefold() for line in lines if len(line.split()) > 4}
    assert len(written) > 10_000
    assert not sentences & written


def test_the_demo_gets_labels_that_a_reader_would_give():
    calm, cross = {"neutral"}, {"anger"}
    expected = [
        ({"complaint", "inform"}, calm | cross | {"sadness"}),
        ({"request", "question"}, calm),
        ({"complaint"}, cross),
        ({"inform"}, calm),
        ({"complaint", "question"}, cross | {"surprise"}),
        ({"offer", "question"}, calm),
        ({"agree"}, calm),
        ({"inform", "offer"}, calm),
        ({"thanks"}, {"happiness"}),
    ]
    turns = annotate(ROOT / "examples/support-chat.txt", forecast=True)
    for turn, (acts, emotions) in zip(turns.itertuples(), expected, strict=True):
        assert turn.act in acts, turn.text
        assert turn.emotion in emotions, turn.text
    assert turns.addressee.tolist() == ["Bo", "Ana"] * 4 + ["Bo"]


@pytest.mark.parametrize("model", ["tag", "fast"])
@pytest.mark.parametrize(
    ("calm", "unhappy"),
    [
        ("I'd like to move my delivery to Friday.", "I have been waiting since Monday and still nobody has answered."),
        ("Ich möchte die Lieferung auf Freitag legen.", "Ich warte seit Montag und immer noch antwortet niemand."),
        ("Queria mudar a entrega para sexta.", "Estou esperando desde segunda e até agora ninguém respondeu."),
        ("Quisiera pasar la entrega al viernes.", "Llevo esperando desde el lunes y todavía nadie contesta."),
        ("Je voudrais décaler la livraison à vendredi.", "J'attends depuis lundi et toujours personne ne répond."),
        ("Хочу перенести доставку на пятницу.", "Жду с понедельника, и до сих пор никто не ответил."),
        ("我想把送货改到周五。", "我从周一等到现在，还是没有人回复。"),
    ],
)
def test_quiet_frustration_is_found_in_many_languages(request, model, calm, unhappy):
    (first,), (second,) = request.getfixturevalue(model)([[calm], [unhappy]])
    assert first["negativity"] < 0.5 < second["negativity"]


def test_an_agent_s_sympathy_is_not_unhappiness(tag):
    _, reply = tag([OUTBURST, "I'm terribly sorry, that must be so frustrating and disappointing."])
    assert (reply["act"], reply["emotion"]) == ("apology", "neutral")
    assert reply["negativity"] < 0.2


@pytest.mark.parametrize(
    ("face", "emotion"),
    [("👍", "neutral"), ("😡", "anger"), ("😊", "happiness"), ("😢", "sadness"), ("🤮", "disgust"), ("😨", "fear")],
)
def test_emoji_have_their_usual_meaning_alone_and_after_text(tag, face, emotion):
    assert [turn["emotion"] for (turn,) in tag([[face], [f"see you monday {face}"]])] == [emotion, emotion]


@pytest.mark.parametrize("model", ["tag", "fast"])
def test_an_outburst_counts_wherever_it_stands_in_a_long_turn(request, model):
    texts = [TRACEBACK, f"{OUTBURST}\n{TRACEBACK}", f"{TRACEBACK}{OUTBURST}", f"{TRACEBACK}{OUTBURST}\n{TRACEBACK}"]
    calm, *angry = (turn for (turn,) in request.getfixturevalue(model)([[text] for text in texts]))
    assert not any(turn.get("truncated") for turn in angry)
    assert calm["negativity"] < 0.5 < min(turn["negativity"] for turn in angry)


@pytest.mark.parametrize(
    "edit",
    [
        lambda text: re.sub(r"[.,!?]", "", text.lower()),
        lambda text: text.replace("Marta", "Kwame").replace("Jonas", "Li Wei").replace("4471", "90238"),
    ],
    ids=["plain typing", "other names and numbers"],
)
def test_the_way_a_turn_is_typed_changes_few_labels(tag, edit):
    chat = [
        "Good morning, Jonas!",
        "Hello Marta, what can I do for you?",
        "Invoice 4471 was charged twice, and it's the second month running.",
        "I apologise for that, Marta.",
        "Please refund it today.",
        "I'll send the money for 4471 back right away.",
        "How long will it take?",
        "It usually arrives within three days.",
        "Thank you, Jonas.",
        "Goodbye, Marta.",
    ]
    pairs = zip(*tag([chat, [edit(text) for text in chat]]), strict=True)
    assert sum(before[task] != after[task] for before, after in pairs for task in ("act", "emotion")) <= 1


def test_a_short_reply_is_read_in_its_context(tag):
    refused = [OUTBURST, "There is nothing we can do. You will have to pay again.", "Fine."]
    proposed = ["Can we meet this week?", "How about Thursday at ten?", "Fine."]
    sullen, agreeing = (turns[-1] for turns in tag([refused, proposed]))
    assert sullen["negativity"] > agreeing["negativity"] + 0.2
    assert (agreeing["act"], agreeing["emotion"]) == ("agree", "neutral")


def test_a_refusal_is_forecast_to_go_down_worse_than_a_remedy(tag, forecast):
    def after(reply):
        live = LiveConversation(tag, forecast)
        live.add(OUTBURST, speaker="Ana")
        return live.add(reply, speaker="Bo")

    refusal, remedy = after("We cannot help with that."), after("It's fixed now, and I have refunded the whole month.")
    assert refusal["addressee"] == "Ana"
    assert refusal["next_negativity"] > remedy["next_negativity"]


def test_the_readme_s_python_runs(capsys):
    readme = (ROOT / "README.md").read_text()
    code, printed = re.search(r"```python\n(.*?)```\s+```\n(.*?)```", readme, re.DOTALL).groups()
    exec(code, {})
    assert capsys.readouterr().out == printed


def test_the_research_checkpoint_loads_by_its_folder_with_its_own_labels_and_licence():
    folder = ROOT / "checkpoints/mirer-dailydialog"
    turns = annotate(ROOT / "examples/support-chat.txt", model=str(folder))
    assert set(turns.act) <= {"inform", "question", "directive", "commissive"}
    assert "license: cc-by-nc-sa-4.0" in Path(starter(str(folder)), "README.md").read_text()
