"""Times, order, threads and roles, which are the same for every format."""

import random
from datetime import UTC, datetime, timedelta, timezone

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hf_dialog_models.reading.threads import climb
from tests.reading.files import lines


def timed(*times):
    return "sent_at\ttext\n" + "".join(f"{time}\t{row}\n" for row, time in enumerate(times))


@pytest.mark.parametrize(
    "style",
    [
        "%Y-%m-%d %H:%M:%S",
        "%Y-%m-%dT%H:%M:%S.%f000Z",
        "%d/%m/%Y %H:%M:%S",
        "%m/%d/%y, %I:%M:%S\u202f%p",
        "%d.%m.%y, %H.%M.%S",
        "%d-%b-%Y %H:%M:%S",
        "%B %d, %Y at %I:%M:%S %p",
        "%a %b %d %H:%M:%S %z %Y",
        "%a, %d %b %Y %H:%M:%S %z",
        "%Y-%m-%dT%H:%M:%S%z",
        "%Y年%m月%d日 %H:%M:%S",
        "%H:%M:%S, %d/%m/%Y",
    ],
)
def test_times_come_back_as_python_wrote_them(read, style):
    seconds = sorted(random.Random(0).sample(range(10**8), 60))
    times = [datetime(2022, 1, 1) + timedelta(seconds=second) for second in seconds]
    zone = timezone(timedelta(hours=-3, minutes=-30)) if "%z" in style else UTC
    written = [time.replace(tzinfo=UTC).astimezone(zone).strftime(style) for time in times]
    (turns,) = read(timed(*written), ".tsv")
    assert (turns["time"], turns["input:sent_at"]) == (times, written)


@pytest.mark.parametrize(
    "count", [1741080000, 1741080000.0, "1741080000.000000", 1741080000000, 1741080000 * 10**9, "45720,38888889"]
)
def test_a_count_of_seconds_or_excel_s_days_is_a_time(read, count):
    assert read(lines({"text": "a", "timestamp": count}), ".jsonl")[0]["time"] == [datetime(2025, 3, 4, 9, 20)]


@pytest.mark.parametrize("written", ["09:15", "75.20", "1200", "soon", "March 4", "31/31/2026", "0001-01-01", ""])
def test_what_is_no_date_gives_no_time(read, written):
    assert read(timed(written), ".tsv")[0]["time"] == [None]


def test_a_date_and_a_time_column_go_together(read):
    assert read("Date,Time,Text\n2026-03-02,9:15 pm,a\n")[0]["time"] == [datetime(2026, 3, 2, 21, 15)]


def test_day_and_month_are_never_guessed(read, caplog):
    table = timed("01/02/2026 10:00", "01/02/2026 09:00")
    (turns,) = read(table, ".tsv")
    assert (turns["time"], turns["row"]) == ([None, None], [1, 0])
    assert "'01/02/2026 10:00' either number could be the month" in caplog.text
    assert read(table, ".tsv", date_order="mdy")[0]["time"][0] == datetime(2026, 1, 2, 9)
    assert read(timed("01/02/2026", "13/02/2026"), ".tsv")[0]["time"][0] == datetime(2026, 2, 1)
    assert read(timed("01/02/2026", "02/01/2026"), ".tsv")[0]["row"] == [0, 1]


@settings(derandomize=True, deadline=None, max_examples=25)
@given(st.lists(st.tuples(st.sampled_from("abc"), st.integers(0, 2)), max_size=12), st.booleans())
def test_a_log_reads_alike_from_either_end(read, steps, newest_first):
    steps = [("a", 0), ("a", 1), *steps]
    minutes = np.cumsum([step for _, step in steps])
    rows = [f"{chat},2026-03-02 09:{minutes[row]:02},{row}" for row, (chat, _) in enumerate(steps)]
    found = read("\n".join(["chat,time,text", *rows[:: -1 if newest_first else 1]]))
    assert {turns["dialogue_id"][0]: turns["text"] for turns in found} == {
        chat: [str(row) for row, step in enumerate(steps) if step[0] == chat] for chat, _ in steps
    }


def test_a_clock_alone_turns_a_conversation_round_only_if_it_keeps_falling(read):
    assert read(timed("09:03", "09:02", "09:01"), ".tsv")[0]["row"] == [2, 1, 0]
    assert read(timed("23:58", "23:59", "00:01"), ".tsv")[0]["row"] == [0, 1, 2]


def test_turn_numbers_a_transcript_and_an_option_outrank_times(read):
    assert read("turn,time,text\n1,2026-03-03,a\n2,2026-03-02,b\n")[0]["text"] == ["a", "b"]
    assert read("25/10/26, 02:59 - Al: a\n25/10/26, 02:01 - Bo: b\n", ".txt")[0]["text"] == ["a", "b"]
    assert read(timed("2026-03-03", "2026-03-02"), ".tsv", time_column="")[0]["row"] == [0, 1]


def test_a_response_follows_its_prompt_in_a_log_that_runs_newest_first(read):
    (turns,) = read("session,date,prompt,response\n1,2026-03-03,e,f\n1,2026-03-02,c,d\n1,2026-03-02,a,b\n")
    assert turns["text"] == list("abcdef")


def test_replies_follow_what_they_answer_without_times(read):
    found = read("id,reply_to,text\n3,2.0,c\n9,,x\n2,1.0,b\n1,,a\n")
    assert [(turns["dialogue_id"][0], turns["text"]) for turns in found] == [("1", ["a", "b", "c"]), ("9", ["x"])]


def test_a_few_replies_or_an_email_s_address_do_not_split_a_chat(read):
    assert len(read("id,reply_to,text\n1,al@example.org,a\n2,bo@example.org,b\n")) == 1
    assert len(read("id,reply_to,text\n1,,a\n2,,b\n3,1,c\n4,,d\n")) == 1


@settings(derandomize=True, deadline=None, max_examples=100)
@given(st.integers(1, 9).flatmap(lambda rows: st.lists(st.integers(-1, rows - 1), min_size=rows, max_size=rows)))
def test_rows_share_a_root_exactly_if_links_join_them(parents):
    from scipy.sparse.csgraph import connected_components

    links = np.equal.outer(parents, np.arange(len(parents)))
    roots, groups = climb(np.array(parents))[0], connected_components(links, directed=False)[1]
    assert (np.equal.outer(roots, roots) == np.equal.outer(groups, groups)).all()


@pytest.mark.parametrize(
    "table",
    [
        "speaker,text\nCustomer,a\nSupport agent,b",
        "speaker,text\nAl (visitor),a\n[Agent] Bo,b",
        "role,content\nuser,a\nassistant,b",
        "author,role,text\nAl,end-user,a\nBo,Admin,b",
        "author,inbound,text\nAl,True,a\nBo,False,b",
        "is_agent,text\n0,a\n1,b",
        "sender,direction,text\nAl,incoming,a\nBo,outgoing,b",
    ],
)
def test_an_export_s_own_marks_give_the_roles(read, table):
    assert read(table)[0]["role"] == ["customer", "agent"]


def test_agents_may_be_named(read, refusal):
    table = "speaker,text\nAi,a\nBo Li,b\n"
    assert read(table)[0]["role"] == [None, None]
    assert read(table, agents=["bo  li"])[0]["role"] == ["customer", "agent"]
    assert "no speaker is called 'Bo'; it has 'Ai', 'Bo Li'" in refusal(table, agents="Bo")


def test_a_speaker_has_one_spelling_in_all_conversations(said):
    assert said("chat,speaker,text\n1,Bo Li,a\n2,bo  li,b\n") == [[("Bo Li", "a")], [("Bo Li", "b")]]
