import csv
import io

import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

CLEAN = 'conversation_id,speaker,text,emotion\nc1,Zoë,"Hi, you",joy\nc1,Bo,007,anger\n'


@pytest.mark.parametrize(
    "saved",
    [
        "\ufeff" + CLEAN,
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace("\n", ",\n"),
        CLEAN.replace("\nc1,Bo", "\n\n , ,,\nc1,Bo"),
        "Messages\nExported,2026-03-02\n\n" + CLEAN,
        "Messages,,,\n" + CLEAN,
        "Details,,,Values\n" + CLEAN,
        "Content,all tickets\nBy,Al\nTeam,web\nFor,Bo\n" + CLEAN,
        CLEAN.replace("joy\n", "joy,\n").replace("anger\n", "anger,,\n"),
        CLEAN + "Total,,,2\n",
        CLEAN.replace("c1,Bo", "conversation_id,speaker,text,emotion\nc1,Bo"),
        CLEAN.replace("conversation_id,speaker,text,emotion", "Conversation ID,AUTHOR ,Message,Sentiment"),
        CLEAN.replace("Zoë", " Zoe\u0308 ").replace("joy", " JOY "),
        "sep=;\nconversation_id;speaker;text;emotion\nc1;Zoë;Hi, you;joy\nc1;Bo;007;anger",
        'conversation_id, speaker, text, emotion\nc1, Zoë, "Hi, you", joy\nc1, Bo, 007, anger\n',
    ],
)
def test_a_file_as_people_save_it_reads_like_the_clean_one(read, saved):
    (conversation,) = read(saved)
    assert [conversation[name] for name in ("dialogue_id", "speaker", "text", "label:emotion")] == [
        ["c1", "c1"],
        ["Zoë", "Bo"],
        ["Hi, you", "007"],
        ["joy", "anger"],
    ]


texts = st.text(st.characters(exclude_categories=["Cs"], exclude_characters="\r") | st.sampled_from(',;"\t\n |'))


@settings(derandomize=True, deadline=None, max_examples=60)
@given(
    st.lists(st.tuples(st.sampled_from("abc"), texts.filter(str.strip) | st.sampled_from(["NA", "null"])), min_size=1),
    st.sampled_from(",;\t|"),
)
def test_any_text_in_interleaved_conversations_comes_back_at_its_position(read, rows, separator):
    # A cell with both could read as several rows, which is refused.
    assume(not any(separator in text and "\n" in text for _, text in rows))
    file = io.StringIO()
    csv.writer(file, delimiter=separator).writerows([("thread", "text"), *rows])
    conversations = read(file.getvalue())
    found = {
        position: (conversation["dialogue_id"][0], text)
        for conversation in conversations
        for position, text in zip(conversation["row"], conversation["text"], strict=True)
    }
    assert found == dict(enumerate(rows))
    assert [conversation["dialogue_id"][0] for conversation in conversations] == list(dict(rows))


def test_turn_numbers_set_the_order_and_other_columns_are_kept(read):
    (conversation,) = read("Turn,text,Addressee,at\n10,c,Bo,09:03\n2,a,,09:01\n2,b,Al,09:02\n")
    assert conversation["dialogue_id"][0] == "chat"
    assert conversation["text"] == ["a", "b", "c"]
    assert conversation["row"] == [1, 2, 0]
    assert [conversation[name][2] for name in ("input:Turn", "addressee", "input:at")] == ["10", "Bo", "09:03"]


def test_an_empty_turn_keeps_its_row_without_labels(read):
    (conversation,) = read("speaker,text,act\nAl, ,inform\nBo,null,NA\nal,NA,na\n")
    assert conversation["text"] == ["", "null", "NA"]
    assert conversation["label:act"] == [None, None, "na"]
    assert conversation["speaker"] == ["Al", "Bo", "Al"]


def test_a_bare_id_is_the_conversation_only_if_most_rows_share_it(read):
    assert len(read("id,text\n1,a\n2,b\n3,c\n")) == 1
    assert len(read("id,text\n1,a\n2,b\n2,c\n3,d\n")) == 1
    assert len(read("id,text\n1,a\n2,b\n2,b\n")) == 1
    assert len(read("id,text\n1,a\n1,b\n2,c\n")) == 2


def test_an_utterance_id_sets_the_order_only_if_it_is_a_number(said):
    assert said("utterance_id,text\n2,b\n1,a\n") == [[("A", "a"), ("B", "b")]]
    assert said("utterance_id,text\nu2,b\nu1,a\n") == [[("A", "b"), ("B", "a")]]


def test_options_name_columns_or_switch_them_off(read):
    table = "turn,text,Said,emotion,sentiment\nx,no,yes,joy,positive\n"
    assert read(table, turn_column="")[0]["label:emotion"] == ["joy"]
    (conversation,) = read(table, text_column="said", emotion_column="sentiment", turn_column="")
    assert (conversation["text"], conversation["label:emotion"]) == (["yes"], ["positive"])


def test_tab_separated_text_may_hold_bare_quotes(said):
    assert said('speaker\ttext\nAl\t"Soon" he said\nBo\t"Hm\n', ".tsv") == [[("Al", '"Soon" he said'), ("Bo", '"Hm')]]


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ("text,message\na,b\n", "line 1: the text column could be 'text' or 'message'; choose with --text-column"),
        ("text,text\na,b\n", "'text' or 'text (2)'"),
        ("author,sender,text\na,b,c\n", "--speaker-column"),
        ("who;said\na;b\n", "line 1: no text column among 'who', 'said'"),
        ("speaker,text\nAl,Hi, you\n", "line 2: 3 cells under a header of 2"),
        ("speaker,text,act\nAl,Hi, you,\n", "line 2: 4 cells under a header of 3"),
        ("speaker,text,act\nAl,Pay 1,000,\n", "line 2: 4 cells under a header of 3"),
        ("kind,party,said\nmessage,user,a\nnote,agent,b\n", "line 1: no text column among 'kind', 'party', 'said'"),
        ("Messages,\nwho,said\nAl,a\n", "line 2: no text column among 'who', 'said'; name it with --text-column"),
        ("Team,web\nspeaker,text\nAl,a\n", "if the header is at line 2, delete the rows above it"),
        ("text\nHi, you\nYes, me\n", "if the header is at line 1, name every column"),
        ("text\na\nname, comment\nb\n", "line 3: 2 cells under a header of 1"),
        ('speaker\ttext\nAl\t"So\nBo\tno\nAl\tit is 27"\n', "line 2: a quote opens a cell"),
        ("speaker,text\nAl,Hi\nyou\n", "line 3: 1 cells"),
        ('speaker,text\nAl,"Hi\nBo,Bye\n', "line 2: a cell is too long or has an unmatched quote"),
        ("speaker,text\nAl,a\n,b\n", "line 3: no speaker"),
        ("thread,text\n1,a\n,b\n", "line 3: the conversation column 'thread' is empty"),
        ("turn,text\nn/a,a\n", "line 2: the turn column 'turn' holds 'n/a'"),
        ("turn,text\n1,a\n2,b\n1,c\n", "line 4: turn 1 comes twice"),
        ("speaker,text\n", "holds no turns"),
        ("```\ntext\na\n```\n", "code fence"),
    ],
)
def test_an_ambiguous_table_is_refused_with_cause_and_place(refusal, table, message):
    assert message in refusal(table)


def test_a_named_column_must_exist(refusal):
    assert "--act-column 'tag' is not among 'conversation_id', 'speaker'" in refusal(CLEAN, act_column="tag")


@pytest.mark.parametrize("kind", ["1", "a"])
def test_a_data_row_of_column_names_is_not_the_header(said, kind):
    table = f"ticket_id,channel,type,author_type,body\n{kind},chat,message,user,Late!\n{kind},chat,message,admin,Oh.\n"
    assert said(table) == [[("user", "Late!"), ("admin", "Oh.")]]


def test_a_dated_title_may_be_as_wide_as_the_table(said):
    assert said("Exported,2026-03-02\nspeaker,text\nAl,a\n") == [[("Al", "a")]]


def test_a_quoted_tab_separated_cell_may_hold_line_breaks(said):
    assert said('speaker\ttext\nAl\t"a\nb"\n', ".tsv") == [[("Al", "a\nb")]]


def test_a_help_desk_s_names_are_known(said):
    assert said("Ticket Number,Sent By,Message\n1,Al,a\n2,Bo,b\n") == [[("Al", "a")], [("Bo", "b")]]


def test_system_and_tool_rows_are_not_turns(said):
    assert said("Role,Content\nsystem,Be kind\nuser,a\ntool,{}\n") == [[("user", "a")]]


def test_an_addressee_is_spelled_as_that_speaker_is(read):
    (conversation,) = read("speaker,text,addressee\nAna,a, BO\nBo,b,ana \nAna,c, \nBo,d,Cy\n")
    assert conversation["addressee"] == ["Bo", "Ana", None, "Cy"]


@pytest.mark.parametrize("text", ["Hi, you\nYes, me", "Dear Al,\nPay 1,000", "a,b,c\nd"])
def test_a_quoted_cell_of_prose_is_not_taken_for_rows(said, text):
    assert said(f'speaker,text\nAl,"{text}"\n') == [[("Al", text)]]


def test_a_conversation_s_key_may_be_several_columns(read):
    table = "shop,desk,text\n1,2,a\n1,3,b\n1,2,c\n"
    first, second = read(table, conversation_column="shop, desk")
    assert (first["dialogue_id"], first["input:shop"], second["text"]) == (["1-2", "1-2"], ["1", "1"], ["b"])


@pytest.mark.parametrize(
    "cell",
    [
        "Customer: a\nOrder number: 7\nAgent: b",
        '[{"role": "Customer", "content": "a\\nOrder number: 7"}, {"role": "Agent", "content": "b"}]',
        "[{'speaker': 'Customer', 'text': 'a\\nOrder number: 7'}, {'speaker': 'Agent', 'text': 'b'}]",
    ],
)
def test_a_cell_may_hold_a_whole_dialogue(read, cell):
    file = io.StringIO()
    csv.writer(file).writerows([("ticket", "transcript", "shop"), (7, cell, "x"), (8, cell, "y")])
    _, turns = read(file.getvalue())
    assert (turns["dialogue_id"], turns["input:shop"]) == (["8", "8"], ["y", "y"])
    assert (turns["text"], turns["role"]) == (["a\nOrder number: 7", "b"], ["customer", "agent"])


def test_a_cell_that_holds_a_form_is_one_turn(said):
    assert said('text\n"From: Al\nTo: Bo\nSubject: late"\n') == [[("A", "From: Al\nTo: Bo\nSubject: late")]]


def test_labels_are_exactly_the_named_tasks(read, refusal):
    table = "text,Intent,urgent,emotion\na,Ask|Tell,TRUE,joy\n"
    (turns,) = read(table, label=["intent", "urgent"])
    assert {name: values[0] for name, values in turns.items() if ":" in name} == {
        "label:intent": "ask|tell",
        "label:urgent": "true",
        "input:Intent": "Ask|Tell",
        "input:urgent": "TRUE",
        "input:emotion": "joy",
    }
    assert "--label 'mood' is not among 'text', 'Intent'" in refusal(table, label="mood")
    assert "--label 'mood'" in refusal("Al: a\nBo: b\n", ".txt", label="mood")


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("It costs £5 – or 6 €", "cp1252"),
        ("Где моя посылка?", "cp1251"),
        ("荷物がまだ届きません", "cp932"),
        ("Zoë 🙂", "utf-16"),
    ],
)
def test_a_windows_file_is_read_with_a_notice_however_late_it_shows(said, caplog, text, encoding):
    content = "speaker,text\r\n" + f"Al,{'word ' * 200}\r\n" * 99 + f"Al,{text}\r\n"
    assert said(content.encode(encoding))[0][-1] == ("Al", text)
    assert f"read as {encoding}" in caplog.text


@pytest.mark.parametrize(
    ("content", "texts"),
    [
        ("text,speaker,score\na,Al,1\nTotal,,1\n", ["a"]),
        ("text,score\na,1\nGRAND TOTAL:,1\n", ["a"]),
        ("text,speaker,score\na,Al,1\nTotal,Bo,1\n", ["a", "Total"]),
        ("text,chat\na,1\nTotal,1\n", ["a", "Total"]),
        ("text\na\nTotal\n", ["a", "Total"]),
    ],
)
def test_total_in_the_text_column_is_a_message_unless_only_sums_stand_beside_it(read, content, texts):
    assert read(content)[0]["text"] == texts
