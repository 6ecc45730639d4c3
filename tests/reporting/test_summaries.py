from datetime import date, datetime, timedelta
from statistics import fmean

import pandas as pd
import pytest
from scipy.stats import binomtest

from hf_dialog_models import InputError, summarize
from hf_dialog_models.reporting import to_frame
from hf_dialog_models.reporting.summaries import RANKING
from tests.reporting.fakes import ACTS, EMOTIONS, TASKS, labelled, random_tickets, save

TICKETS = labelled(random_tickets(150), TASKS | {"next_emotion": EMOTIONS})
TURNS = to_frame(TICKETS)


def frame(*said, tasks=TASKS, **inputs):
    """Each turn is "conversation speaker text". Names that start with B are agents'."""
    turns = [dict(zip(("id", "speaker", "text"), line.split(" ", 2), strict=True)) for line in said]
    return to_frame(
        labelled(
            [turn | {"role": "agent" * turn["speaker"].startswith("B") or None} for turn in turns], tasks, **inputs
        )
    )


def grouped(turns, key):
    groups = {}
    for turn in turns:
        groups.setdefault(key(turn), []).append(turn)
    return groups


def feelings(turns):
    return [turn for turn in turns if turn["role"] == "customer" and turn["negativity"] is not None]


def plain(summary):
    return summary.astype(object).where(summary.notna(), None).to_dict("records")


def test_a_conversation_s_row_agrees_with_a_count_by_hand():
    conversations, summary = grouped(TICKETS.to_pylist(), lambda turn: turn["dialogue_id"]), summarize(TURNS)
    assert len(summary) == len(conversations)
    assert summary[RANKING].dropna().is_monotonic_decreasing
    for row in plain(summary):
        turns = conversations[row["dialogue_id"]]
        values = [turn["negativity"] for turn in feelings(turns)]
        unhappy = [turn for turn in feelings(turns) if turn["negativity"] >= 0.5]
        forecasts = [turn["next_negativity"] for turn in turns if turn["role"] == "agent" and turn["text"]]
        assert row == {
            "dialogue_id": turns[0]["dialogue_id"],
            "turns": len(turns),
            "start": turns[0]["time"],
            "participants": ", ".join(dict.fromkeys(turn["speaker"] for turn in turns)),
            "agents": ", ".join({turn["speaker"] for turn in turns if turn["role"] == "agent"}),
            "peak_negativity": max(values, default=None),
            "mean_negativity": pytest.approx(fmean(values)) if values else None,
            "final_negativity": values[-1] if values else None,
            "total_negativity": pytest.approx(sum(values)),
            "unhappy_turns": len(unhappy),
            "unhappy": bool(unhappy),
            "turned_at": unhappy[0]["turn"] if unhappy else None,
            "turned_text": unhappy[0]["text"] if unhappy else None,
            "recovered": values[-1] < 0.5 if unhappy else None,
            "peak_next_negativity": max(forecasts, default=None),
            "mean_next_negativity": pytest.approx(fmean(forecasts)) if forecasts else None,
            "final_next_negativity": forecasts[-1] if forecasts else None,
            "product": turns[0]["input:product"],
        }


@pytest.mark.parametrize(
    ("by", "key"),
    [
        ("day", lambda turn: turn["time"].date()),
        ("week", lambda turn: date.fromisocalendar(*turn["time"].isocalendar()[:2], 1)),
        ("product", lambda turn: turn["input:product"]),
        ("speaker", lambda turn: turn["speaker"]),
    ],
)
def test_a_group_s_row_agrees_with_a_count_by_hand(by, key):
    conversations = grouped(TICKETS.to_pylist(), lambda turn: turn["dialogue_id"])
    groups, summary = grouped(TICKETS.to_pylist(), key), summarize(TURNS, by)
    assert len(summary) == len(groups)
    assert (
        summary[by].is_monotonic_increasing
        if by in ("day", "week")
        else summary["unhappy_share_at_least"].dropna().is_monotonic_decreasing
    )
    for row in plain(summary):
        parts = grouped(groups[row[by]], lambda turn: turn["dialogue_id"])
        judged = [conversations[name] for name in parts] if row.get("role") == "agent" else parts.values()
        values = [[turn["negativity"] for turn in feelings(turns)] for turns in judged]
        unhappy, ended = (sum(max(each[start:], default=0) >= 0.5 for each in values) for start in (0, -1))
        assert (row["conversations"], row["turns"]) == (len(parts), len(groups[row[by]]))
        assert (row["unhappy"], row["ended_unhappy"], row["recovered"]) == (unhappy, ended, unhappy - ended)
        count = sum(map(bool, values))
        assert row["judged"] == count
        shares = [row["unhappy_share"], row["ended_unhappy_share"], row["unhappy_share_at_least"]]
        if count:
            low = binomtest(unhappy, count).proportion_ci(method="wilson").low
            assert shares == pytest.approx([unhappy / count, ended / count, low], abs=1e-4)
        else:
            assert shares == [None] * 3
        every = [value for each in values for value in each]
        assert row["mean_negativity"] == (pytest.approx(fmean(every)) if every else None)


def test_an_agent_s_apology_does_not_count_but_everyone_s_words_do_where_no_role_is_known():
    turns = frame("a Bo sadness", "a Ana joy", "b Cy anger joy joy")
    assert summarize(turns)["dialogue_id"].tolist() == ["b", "a"]
    assert summarize(turns.drop(columns="role"))["dialogue_id"].tolist() == ["a", "b"]


def test_one_bad_chat_does_not_outrank_many_and_spellings_are_one_agent():
    many = [
        f"{n} {who}" for n in range(40) for who in (f"{['Bo', 'BO'][n % 2]} hi", f"Ana {'anger' if n < 20 else 'joy'}")
    ]
    summary = summarize(frame("once Bea hi", "once Cy anger", *many), "agent")
    assert summary[["agent", "conversations", "unhappy"]].to_numpy().tolist() == [["Bo", 40, 20], ["Bea", 1, 1]]


def test_a_conversation_in_which_only_agents_speak_is_in_no_share():
    (row,) = plain(summarize(frame("a Ana anger", "a Bo hi", "b Bo hi"), "agent"))
    assert (row["conversations"], row["judged"], row["unhappy_share"]) == (2, 1, 1)


def test_a_customer_and_an_agent_who_share_a_name_are_two_speakers():
    turns = frame("a Sam anger", "b Ana joy", "b Sam hi").assign(role=["customer", "customer", "agent"])
    rows = summarize(turns, "speaker")[["speaker", "role", "conversations", "unhappy"]].to_numpy().tolist()
    assert sorted(rows) == [["Ana", "customer", 1, 0], ["Sam", "agent", 1, 0], ["Sam", "customer", 1, 1]]


def test_a_column_is_carried_where_it_is_constant():
    turns = frame(
        *(f"{name} Ana hi" for name in "aabbcc"),
        order=[2**60 + 1, None, 7, 7, 8, 9],
        owner=["", "Bo", "Cy", "", "", ""],
        tags=[["x"], ["x"], [], [], ["y"], ["y"]],
        message=list("123456"),
        turns=["own"] * 6,
    )
    summary = summarize(turns)
    assert list(summary)[-4:] == ["order", "owner", "tags", "input_turns"]
    assert [(row["order"], row["owner"], list(row["tags"])) for row in plain(summary)] == [
        (2**60 + 1, "Bo", ["x"]),
        (7, "Cy", []),
        (None, None, ["y"]),
    ]
    assert [(row["owner"], row["turns"]) for row in plain(summarize(turns, "owner"))] == [
        ("Bo", 2),
        ("Cy", 2),
        (None, 2),
    ]


@pytest.mark.parametrize("by", ["conversation", "agent", "day"])
@pytest.mark.parametrize(
    ("suffix", "read"),
    [
        (".csv", pd.read_csv),
        (".parquet", pd.read_parquet),
        (".jsonl", lambda path: pd.read_json(path, lines=True)),
        (".xlsx", lambda path: pd.read_excel(path, "turns", engine="openpyxl")),
    ],
)
def test_an_output_read_back_in_any_order_gives_the_same_summary(tmp_path, suffix, read, by):
    tickets = random_tickets(12)
    table = labelled(tickets, role=["Team"] * len(tickets), time=["noon"] * len(tickets))
    turns = read(save(table, tmp_path / f"o{suffix}")).sample(frac=1, random_state=0)
    found, expected = (summarize(each, by) for each in (turns, to_frame(table)))
    found, expected = (each.set_index(each.columns[0]).sort_index() for each in (found, expected))
    pd.testing.assert_frame_equal(found, expected, check_dtype=False, check_like=True)


def test_days_are_those_of_the_times_own_zone():
    times = pd.Series([datetime(2026, 3, 2, 23) + timedelta(hours=hours) for hours in (0, 2)])
    turns = frame("a Ana hi", "b Ana hi").assign(time=times.dt.tz_localize("America/Lima"))
    assert summarize(turns, "day")["day"].tolist() == [date(2026, 3, 2), date(2026, 3, 3)]


def test_without_negativity_there_are_counts_in_the_input_s_order():
    turns = frame("a Ana hi", "b Cy hi", "b Cy question", tasks={"act": ACTS})
    assert plain(summarize(turns))[1] == {"dialogue_id": "b", "turns": 2, "participants": "Cy"}
    assert plain(summarize(turns, "act")) == [
        {"act": "inform", "conversations": 2, "turns": 2},
        {"act": "question", "conversations": 1, "turns": 1},
    ]


@pytest.mark.parametrize("by", ["conversation", "speaker", "product"])
def test_no_turns_give_no_rows(by):
    assert summarize(TURNS[:0], by).empty


@pytest.mark.parametrize(
    ("columns", "by", "message"),
    [
        ([], "week", "no turn has a date"),
        ([], "agent", "name the agents"),
        ([], "colour", "choose one of"),
        (["turn"], "day", "'turn'"),
    ],
)
def test_what_cannot_be_summarized_is_named(columns, by, message):
    with pytest.raises(InputError, match=message):
        summarize(frame("a Ana hi").drop(columns=columns), by)
