"""Each benchmark corpus's layout and the quirks of its older releases, on made-up files."""

import json
import zipfile

import pytest
from datasets import List, Value

from hf_dialog_models import InputError, load_corpus

MELD_HEADER = "Sr No.,Utterance,Speaker,Emotion,Sentiment,Dialogue_ID,Utterance_ID\n"


@pytest.fixture
def load(tmp_path):
    """The corpus that has one file: this text, or a DailyDialog zip of these texts, acts and emotions."""

    def load(file, content):
        path = tmp_path / file
        path.parent.mkdir()
        if isinstance(content, str):
            path.write_bytes(content.encode())
        else:
            with zipfile.ZipFile(path, "w") as archive:
                for kind, text in zip(("", "act_", "emotion_"), content, strict=True):
                    archive.writestr(f"train/dialogues_{kind}train.txt", text)
        return load_corpus(path.parent.name, tmp_path)

    return load


def test_dailydialog(load):
    corpus = load("dailydialog/train.zip", ["Tea ? __eou__ I ’ d love some . __eou__\n", "2 4 \n", "0 4 \n"])
    lists = dict.fromkeys(("utterances", "speakers", "acts", "emotions"), List(Value("string")))
    assert corpus["train"].features == {"id": Value("string"), **lists}
    assert corpus["train"].to_list() == [
        {
            "id": "train-0",
            "utterances": ["Tea ?", "I ’ d love some ."],
            "speakers": ["A", "B"],
            "acts": ["question", "commissive"],
            "emotions": ["neutral", "happiness"],
        }
    ]


def test_a_dailydialog_line_with_a_label_too_few_is_kept_unlabelled(load):
    train = load("dailydialog/train.zip", ["a __eou__ b __eou__\nc __eou__\n", "1\n3\n", "0\n1\n"])["train"]
    assert train["acts"][:] == [[None, None], ["directive"]]
    assert train["emotions"][:] == [[None, None], ["anger"]]


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_mastodon(load, newline):
    lines = ["0 *_Q any tea left ?", "1 -_W none\u2028at all", "0 +_T thanks", ""]
    test = load("mastodon/datatestJoint.txt", newline.join(lines))["test"]
    assert test["utterances"][:] == [["any tea left ?", "none\u2028at all"], ["thanks"]]
    assert test["acts"][:] == [["yes/no question", "answer"], ["thanking"]]
    assert test["emotions"][:] == [["neutral", "negative"], ["positive"]]


def test_meld_orders_by_number_across_gaps_and_mends_old_punctuation(load):
    rows = '1,Bye,Ana,joy,positive,10,0\n2,"Well\x85 it\x92s, late",Bo,neutral,neutral,2,11\n3,NA,Cy,joy,positive,2,3\n'
    validation = load("meld/dev_sent_emo.csv", MELD_HEADER + rows)["validation"]
    assert validation["id"][:] == ["validation-2", "validation-10"]
    assert validation["utterances"][:] == [["NA", "Well… it’s, late"], ["Bye"]]
    assert (validation[0]["speakers"], validation[0]["acts"]) == (["Cy", "Bo"], [None, None])


def test_topical_chat(load):
    turn = {"agent": "agent_2", "message": "Owls hum?", "sentiment": "Curious to dive deeper"}
    dialogue = load("topical_chat/test_rare.json", json.dumps({"t_1": {"content": [turn]}}))["test_rare"][0]
    assert (dialogue["id"], dialogue["speakers"], dialogue["emotions"]) == (
        "t_1",
        ["agent_2"],
        ["curious to dive deeper"],
    )


@pytest.mark.parametrize(
    ("file", "content", "message"),
    [
        ("mastodon/datatestJoint.txt", "0 *_I fine\n1 *_Z what\n", r"datatestJoint\.txt, line 2: expected"),
        ("dailydialog/train.zip", "PK cut short", r"train\.zip: is damaged"),
        ("dailydialog/train.zip", ["a __eou__\n", "9\n", "0\n"], r"train\.zip: is damaged"),
        ("meld/dev_sent_emo.csv", "<html>\nNot found\n", r"dev_sent_emo\.csv: is damaged"),
        ("topical_chat/train.json", '{"t_1": {"cont', r"train\.json: is damaged"),
        ("meld/notes.txt", "", "found none of train_sent_emo.csv"),
        ("melt/dev_sent_emo.csv", "", "unknown corpus 'melt'; choose from .*meld"),
    ],
)
def test_a_bad_file_is_named(load, file, content, message):
    with pytest.raises(InputError, match=message):
        load(file, content)
