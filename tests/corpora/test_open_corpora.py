"""The layout and the label map of each corpus that the starters learn from or are scored on, on made-up files."""

import bz2
import io
import json
import zipfile
from dataclasses import replace

import pandas as pd
import pytest

from hf_dialog_models import load_corpus
from hf_dialog_models.corpora import CORPORA, tatoeba_manythings
from hf_dialog_models.corpora.parsing import untokenize


@pytest.fixture
def load(tmp_path, monkeypatch):
    """A corpus that has only these files: bytes, text, or values to write as JSON."""

    def load(name, files):
        for file, content in files.items():
            (tmp_path / name / file).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name / file).write_bytes(encoded(content))
        monkeypatch.setitem(CORPORA, name, replace(CORPORA[name], files=dict.fromkeys(files)))
        return load_corpus(name, tmp_path)

    return load


def encoded(content):
    if isinstance(content, bytes):
        return content
    return (content if isinstance(content, str) else json.dumps(content)).encode()


def zipped(files):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        for name, content in files.items():
            archive.writestr(name, encoded(content))
    return buffer.getvalue()


def turns(split, *columns):
    return [turn for row in split for turn in zip(*(row[column] for column in columns), strict=True)]


def test_only_corpora_whose_terms_allow_it_are_trainable():
    assert {name for name, corpus in CORPORA.items() if not corpus.trainable} == {"cped", "maia", "mrda", "swda"}


@pytest.mark.parametrize(
    ("tokens", "text"),
    [
        ("I ca n't , we 'd  go ( soon ) . \n Ok ?", "I can't, we'd go (soon). Ok?"),
        ("Well ... it is 'small' at .5 :D", "Well... it is 'small' at .5 :D"),
    ],
)
def test_untokenize(tokens, text):
    assert untokenize(tokens) == text


def test_goemotions_unites_its_labels(load):
    rows = '"A ""tab""\there"\t3\ta\nTa\t15\tb\nUgh, so sad\t2,25\tc\nWhy?\t7,27\td\n'
    assert turns(load("goemotions", {"dev.tsv": rows})["validation"], "utterances", "acts", "emotions") == [
        ('A "tab"\there', None, "anger"),
        ("Ta", "complaint|question|request|thanks", "happiness|neutral"),
        ("Ugh, so sad", None, "anger|sadness"),
        ("Why?", None, "neutral|surprise"),
    ]


def test_multidogo_orders_by_number_and_gathers_its_domains(load):
    header = "conversationId\tturnNumber\tutterance\tintent\n"
    rows = "x\t10.0\tno ta\trejection<div>thankyou\nx\t2.0\ta soup\tordersoup\nx\t11.0\t\tthankyou\n"
    files = {"food/train.tsv": header + rows, "bank/train.tsv": header + "x\t0\tnice owl\toutofdomain\n"}
    train = load("multidogo", files)["train"]
    assert train["id"][:] == ["food-x", "bank-x"]
    assert train["acts"][:] == [["question|request", "disagree", None], [None]]


def test_ami_merges_speakers_by_time_and_narrows_replies(load):
    def xml(*elements):
        return f'<n:root xmlns:n="http://nite.sourceforge.net/">{"".join(elements)}</n:root>'

    def words(*timed):
        return xml(*(f'<{tag} n:id="w{time}" starttime="{time}">{text}</{tag}>' for time, tag, text in timed))

    def pointer(role, target):
        return f'<n:pointer role="{role}" href="x#id({target})"/>'

    def act(name, kind, span):
        return f'<dact n:id="{name}">{pointer("da-aspect", f"ami_da_{kind}")}<n:child href="x#{span}"/></dact>'

    meetings = xml('<meeting observation="M" visibility="unseen"/><meeting observation="unannotated"/>')
    files = {
        "corpusResources/meetings.xml": meetings,
        "words/M.A.words.xml": words((1, "w", "T_V_"), (2, "vocalsound", ""), (3, "w", "?"), (10, "w", "Fair")),
        "words/M.B.words.xml": words((4, "w", "Nah"), (5, "vocalsound", "")),
        "dialogueActs/M.A.dialog-act.xml": xml(act("a1", 5, "id(w1)..id(w3)"), act("a2", 9, "id(w10)")),
        "dialogueActs/M.B.dialog-act.xml": xml(act("b1", 9, "id(w4)"), act("b2", 1, "id(w5)")),
        "dialogueActs/M.adjacency-pairs.xml": xml(f"<pair>{pointer('type', 'apt_2')}{pointer('target', 'b1')}</pair>"),
    }
    test = load("ami", {f"data/AMI/corpus/{file}": content for file, content in files.items()})["test"]
    assert turns(test, "speakers", "utterances", "acts") == [
        ("A", "TV?", "question"),
        ("B", "Nah", "disagree|inform"),
        ("A", "Fair", "agree|disagree|inform"),
    ]


def test_persuasion_joins_sentences_into_turns(load):
    rows = [
        ("d", 0, 0, "Hello.", "greeting", None),
        ("d", 0, 0, "Any pets?", "personal-related-inquiry", None),
        ("d", 1, 0, "None", None, "off-task"),
    ]
    frame = pd.DataFrame(rows, columns=["B2", "B4", "Turn", "Unit", "er_label_1", "ee_label_1"])
    frame.to_excel(sheet := io.BytesIO())
    (split,) = load("persuasion4good", {"300_dialog.xlsx": sheet.getvalue()}).values()
    assert turns(split, "speakers", "utterances", "acts") == [
        ("persuader", "Hello. Any pets?", "question"),
        ("persuadee", "None", None),
    ]


def test_clinc150_puts_out_of_scope_queries_in_their_split(load):
    parts = {"val": [["cheers", "thank_you"], ["wake me", "alarm"]], "oos_val": [["owls", "oos"]]}
    validation = load("clinc150", {"data_full.json": parts})["validation"]
    assert validation["id"][:] == ["val-0", "val-1", "oos_val-0"]
    assert validation["acts"][:] == [["thanks"], ["question|request"], [None]]


@pytest.mark.parametrize(
    ("intents", "act"),
    [
        ({"intents": ["greet"]}, "greeting"),
        ({"intents": ["greet", "card"]}, "inform|question|request"),
        ({"intents": ["greet", "why", "card"]}, "question"),
        ({"intents": ["card"]}, None),
        ({}, None),
    ],
)
def test_nlupp(load, intents, act):
    assert load("nlupp", {"hotels/fold19.json": [{"text": "x", **intents}]})["test"][0]["acts"] == [act]


def test_multiwoz_reads_an_act_by_its_speaker(load):
    said = [["Taxi-Inform"], ["Taxi-Inform"], [], ["Booking-Inform"], ["general-thank"], ["x-welcome", "general-bye"]]
    log = [{"text": "It 's late .", "dialog_act": dict.fromkeys(acts)} for acts in said]
    (row,) = load("multiwoz", {"val.json.zip": zipped({"val.json": {"D1": {"log": log}}})})["validation"]
    assert row["acts"] == ["inform|question|request", "inform", None, "offer|question", "thanks", "closing"]
    assert (row["utterances"][0], row["speakers"][:2]) == ("It's late.", ["customer", "agent"])


def test_swedish_speech_acts(load):
    text = "# sent_id = 7\n# text = Kom hit !\n# speech_act = directive\n1\tKom\n\n"
    (row,) = load("swedish_speech_acts", {"test-set.conllu.bz2": bz2.compress(text.encode())})["test"]
    assert (row["id"], row["utterances"], row["acts"]) == ("7", ["Kom hit!"], ["request"])


@pytest.mark.parametrize(
    ("ratings", "emotion"),
    [  # not abusive, ambiguous, sexual, aimed at the bot
        (["0001", "0001", "0000"], "anger|disgust"),
        (["0001", "0000"], None),
        (["0001", "0011"], None),
        (["0001", "0001", "0100"], None),
        (["1000", "1000"], None),
    ],
)
def test_convabuse_labels_only_clear_abuse_of_the_bot(load, ratings, emotion):
    row = {"example_id": "3.0", "prev_agent": "_", "prev_user": "hi", "agent": "Go on.", "user": "daft bot"}
    for number, rating in enumerate([*ratings, *[[""] * 4] * (8 - len(ratings))], start=1):
        names = ("is_abuse.1", "is_abuse.0", "sex_harassment", "target.system")
        row |= {f"Annotator{number}_{name}": vote for name, vote in zip(names, rating, strict=True)}
    (found,) = load("convabuse", {"ConvAbuseEMNLPvalid.csv": pd.DataFrame([row]).to_csv()})["validation"]
    assert (found["id"], found["speakers"]) == ("3", ["customer", "agent", "customer"])
    assert found["emotions"] == [None, None, emotion]


def test_casino_drops_button_presses(load):
    logs = [{"text": "Wood for water?", "id": "one"}, {"text": "Accept-Deal", "id": "two"}]
    (row,) = load("casino", {"casino_test.json": [{"dialogue_id": 0, "chat_logs": logs}]})["test"]
    assert (row["id"], row["utterances"]) == ("0", ["Wood for water?"])


def test_conture_drops_prefixes_and_empty_turns(load):
    exchanges = [{"user": "User: Owls?", "chatbot": "Chatbot: Yes."}, {"user": "User:", "chatbot": "Chatbot: Hm."}]
    (split,) = load("conture", {"data.json": [{"dialog_id": 4, "turns": exchanges}]}).values()
    assert turns(split, "speakers", "utterances") == [("customer", "Owls?"), ("agent", "Yes."), ("agent", "Hm.")]


def test_dbdc3_reads_each_dialogue_once(load):
    chat = {"turns": [{"speaker": "S", "utterance": "やあ"}, {"speaker": "U", "utterance": " "}]}
    members = {f"DBDC3/{release}/ja/eval/X/1.log.json": chat for release in ("dbdc3", "dbdc3_revised")}
    (row,) = load("dbdc3", {"DBDC3.zip": zipped(members)})["test"]
    assert (row["id"], row["speakers"], row["utterances"]) == ("ja-1", ["agent"], ["やあ"])


def test_tatoeba_caps_a_language_and_keeps_an_english_sentence_in_one_split(load, monkeypatch):
    monkeypatch.setattr(tatoeba_manythings, "PAIRS_A_LANGUAGE", 40)
    lines = [f'"Owl {number}\tUil {number}\tCC-BY\n' for number in range(50)]
    corpus = load("tatoeba_manythings", {"nld-eng.zip": zipped({"nld.txt": "".join(lines)}), "kor.txt": "".join(lines)})
    rows = [(split, row) for split in corpus for row in corpus[split]]
    assert (len(corpus), len(rows), len({(split, row["utterances"][0]) for split, row in rows})) == (3, 80, 40)
    for _, row in rows:
        language, line = row["id"].split("-")
        assert (row["utterances"], row["speakers"]) == ([f'"Owl {line}', f"Uil {line}"], ["eng", language])


def test_mrda_takes_questions_from_the_general_tag(load):
    lines = "a|is it?|Q|qy|rt\nb|pass it?|Q|qy|co\na|really?|B|qy|bh\na|um|F|fh|fh\na|sorry.|S|s|fa\n"
    (row,) = load("mrda", {"val/M1.txt": lines})["validation"]
    assert row["acts"] == ["question", "request", "acknowledge", None, "apology"]


def test_swda(load):
    (row,) = load("swda", {"test/1.txt": "A|Owls, uh,|%\nA|you like them?|qy^d\nB|No.|nn\n"})["test"]
    assert (row["speakers"], row["acts"]) == (["A", "A", "B"], [None, "question", "disagree|inform"])


def test_cped(load):
    header = "\ufeffDialogue_ID,Utterance_ID,Speaker,Emotion,DA,Utterance\n"
    rows = "1,1_001,乙,worried,irony,是吗\n1,1_000,甲,grateful,thanking,多谢\n"
    assert turns(load("cped", {"valid_split.csv": header + rows})["validation"], "speakers", "acts", "emotions") == [
        ("甲", "thanks", "happiness|neutral"),
        ("乙", None, "fear"),
    ]


def test_maia_has_a_turn_a_sentence(load):
    messages = [
        {"floor": "inbound", "text_src": ["Oi", "Que coruja"], "text_mt": ["Hi", "What an owl"], "Emotion": [2, 5]},
        {"floor": "outbound", "text_src": ["Poor you"], "text_mt": ["Coitado"], "Emotion": [0]},
    ]
    assert load("maia", {"pt_pt_client_03_a.json": [{"id": "c", "turns": messages}]})["test_pt_pt"].to_list() == [
        {
            "id": "c",
            "utterances": ["Oi", "Que coruja", "Poor you"],
            "speakers": ["customer", "customer", "agent"],
            "acts": [None, None, None],
            "emotions": ["neutral", "frustration", "empathy"],
            "translations": ["Hi", "What an owl", "Coitado"],
            "roles": ["customer", "customer", "agent"],
            "messages": [0, 0, 1],
        }
    ]
