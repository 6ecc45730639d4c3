"""Add up labelled turns: a row a conversation, a speaker, a day, or a value of any column."""

import unicodedata
from collections.abc import Collection
from functools import cached_property

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from ..core.errors import InputError
from ..core.turns import AGENT, CUSTOMER
from .columns import FACTS, LEADING, TRAILING, names_apart, tasks_among

RANKING = "unhappy_turns"  # Any of MEASURES; benchmarks/ranking.py compares them.
MEASURES = ["peak_negativity", "mean_negativity", "final_negativity", "total_negativity", "unhappy_turns"]
UNHAPPY = 0.5  # The negativity from which a turn counts as unhappy.
PERIODS = ("day", "week")
GROUPINGS = ("conversation", "speaker", "agent", *PERIODS)


def summarize(turns: pd.DataFrame, by: str = "conversation") -> pd.DataFrame:
    """A row for each "conversation", "speaker", "agent", "day" or "week", or for each value of the column `by`.

    `turns` is what `annotate` returns, or the command's output read back with pandas. The worst row comes first; dates
    keep their own order. Where roles are known, only the customer's turns say how a conversation went.
    """
    return Summaries(turns).by(by)


def check_grouping(by: str, columns: Collection[str]) -> None:
    if by not in GROUPINGS and by not in columns:
        choices = ", ".join(dict.fromkeys(map(str, [*GROUPINGS, *columns])))
        raise InputError(f"cannot summarize by {by!r}: choose one of {choices:.500}")


class Summaries:
    """Turns in the order of their conversations, which are numbered as they first appear, and all that follows."""

    def __init__(self, turns: pd.DataFrame) -> None:
        if missing := [name for name in LEADING if name not in turns]:
            raise InputError(f"cannot summarize turns without the column {missing[0]!r}; pass what annotate() returns")
        numbers, self.ids = pd.factorize(turns["dialogue_id"], use_na_sentinel=False)
        self.order = np.lexsort((turns["turn"], numbers))
        self.turns = turns.take(self.order).reset_index(drop=True)
        self.conversation = pd.Series(numbers[self.order], name="conversation")
        self.speaker, self.speaker_names = _speakers(self.turns["speaker"])
        role = self.fact("role")
        self.is_agent, self.is_customer = role.isin([AGENT]), role.isin([CUSTOMER])
        # Where no customer is marked, everyone but the agents may be one.
        self.judged = self.is_customer | ~(self.is_agent | self.is_customer.groupby(self.conversation).transform("any"))
        self.has_negativity = "negativity" in turns
        self.own_negativity = self.column("negativity").astype(float)
        self.negativity = self.own_negativity.where(self.judged)

    def by(self, by: str) -> pd.DataFrame:
        check_grouping(by, self.turns.columns)
        if by == "conversation":
            return self.conversations.reset_index(drop=True)
        return self.groups(self.episodes(by), by).reset_index(drop=True)

    def groups(self, episodes: pd.DataFrame, by: str) -> pd.DataFrame:
        """Indexed as `episodes` names the groups."""
        groups = _add_up(episodes)
        if self.is_about_speakers(by):
            groups.insert(0, "role", self.roles.reindex(groups.index))
        if not self.has_negativity:
            groups = groups.filter(["role", "conversations", "turns"])
        elif not self.is_period(by):
            groups = groups.sort_values(["unhappy_share_at_least", "mean_negativity"], ascending=False, kind="stable")
        keys = self.speaker_names.take(groups.index // 2) if self.is_about_speakers(by) else groups.index
        groups.insert(0, names_apart([by], groups.columns)[by], keys)
        return groups

    def cells(self, name: str) -> pd.Series:
        """A column whose cells can be compared, lists included, with nothing in place of empty text."""
        cells = _nullable(self.turns[name])
        cells = cells.map(str, na_action="ignore") if cells.dtype == object else cells
        return cells.mask(cells.isin([""]))

    def column(self, name: str) -> pd.Series:
        return self.turns[name] if name in self.turns else pd.Series(np.nan, self.turns.index)

    def fact(self, name: str) -> pd.Series:
        return self.column(FACTS[name] if FACTS[name] in self.turns else name)

    def is_about_speakers(self, by: str) -> bool:
        return by == "speaker" or (by == "agent" and by not in self.turns)

    def is_period(self, by: str) -> bool:
        return by in PERIODS and by not in self.turns

    @cached_property
    def time(self) -> pd.Series:
        """A file gives it back as text. A column of the user's own that reading took for no time is none here."""
        time = self.fact("time")
        if pd.api.types.is_datetime64_any_dtype(time):
            return time
        time = time.astype("string")
        dated = time.where(time.str.match(r"\d{4}-\d\d-\d\d", na=False))
        return pd.to_datetime(dated, format="ISO8601", errors="coerce", utc=True).dt.tz_localize(None)

    @cached_property
    def person(self) -> pd.Series:
        """Twice the speaker's number, plus one for a customer who has the name of an agent."""
        return 2 * self.speaker + (self.is_customer & self.is_agent.groupby(self.speaker).transform("any"))

    @cached_property
    def roles(self) -> pd.Series:
        """By person, from the turns that have one."""
        ever = pd.DataFrame({AGENT: self.is_agent, CUSTOMER: self.is_customer}).groupby(self.person).any()
        return ever.idxmax(axis=1).where(ever.any(axis=1))

    @cached_property
    def addressee(self) -> pd.Series:
        """The number of the speaker whom each turn's forecast is about, or -1."""
        numbers, names = pd.factorize(self.fact("addressee"))
        known = pd.Index(map(_spelling, self.speaker_names)).get_indexer(list(map(_spelling, names)))
        return pd.Series(np.append(known, -1)[numbers])

    @cached_property
    def outcomes(self) -> pd.DataFrame:
        return _measure(self.negativity, [self.conversation])

    @cached_property
    def conversations(self) -> pd.DataFrame:
        """The worst first, indexed by number."""
        ours = self.own_columns
        ranks = [name for name in dict.fromkeys([RANKING, "mean_negativity", "peak_next_negativity"]) if name in ours]
        summary = ours.join(self.constants.rename(columns=names_apart(list(self.constants), ours.columns)))
        return summary.sort_values(ranks, ascending=False, kind="stable")

    @cached_property
    def own_columns(self) -> pd.DataFrame:
        summary = pd.DataFrame({"dialogue_id": self.ids, "turns": self.outcomes["turns"]})
        if self.time.notna().any():
            summary["start"] = self.time.groupby(self.conversation).min()
        summary["participants"] = self._names(np.full(len(self.turns), True))
        if self.is_agent.any():
            summary["agents"] = self._names(self.is_agent.to_numpy())
        if self.has_negativity:
            summary = summary.join(self.outcomes[[*MEASURES, "unhappy"]])
            turned = self.conversation[self.negativity >= UNHAPPY].drop_duplicates()
            summary["turned_at"] = self.turns["turn"][turned.index].set_axis(turned).astype("Int64")
            summary["turned_text"] = self.turns["text"][turned.index].set_axis(turned)
            summary["recovered"] = (~self.outcomes["ended_unhappy"]).astype("boolean").where(summary["unhappy"])
        if "next_negativity" in self.turns:
            place = self.conversation * (len(self.speaker_names) + 1)
            of_judged = (place + self.addressee).isin((place + self.speaker)[self.judged])
            of_others = self.addressee.isin(self.speaker[~self.judged]) & ~of_judged
            forecasts = _measure(self.turns["next_negativity"].astype(float).mask(of_others), [self.conversation])
            for kind in ("peak", "mean", "final"):
                summary[f"{kind}_next_negativity"] = forecasts[f"{kind}_negativity"]
        return summary

    @cached_property
    def input_columns(self) -> list[str]:
        names = [name for name in self.turns if isinstance(name, str)]
        scores = {task: self.turns[f"{task}_score"] for task in tasks_among(names)}
        tasks = [task for task, score in scores.items() if score.dtype.kind == "f" and not (score > 1).any()]
        facts = [other if other in names else fact for fact, other in FACTS.items()]
        ours = {*LEADING, *TRAILING, *facts, *tasks, *(f"{task}_score" for task in tasks)}
        return [name for name in names if name not in ours]

    @cached_property
    def constants(self) -> pd.DataFrame:
        """The user's columns that seldom change within a conversation, blank for one in which they do."""
        constants = {}
        for name in self.input_columns:
            cells = self.cells(name).dropna()
            owner = self.conversation[cells.index]
            numbers = pd.Series(pd.factorize(cells)[0], cells.index).groupby(owner)
            varies = numbers.min() != numbers.max()
            if len(cells) and 2 * varies.sum() <= (numbers.size() > 1).sum():
                first = owner.drop_duplicates()
                constants[name] = _nullable(self.turns[name][first.index].set_axis(first)[~varies.to_numpy()])
        return pd.DataFrame(constants, index=pd.RangeIndex(len(self.ids)))

    def episodes(self, by: str) -> pd.DataFrame:
        """How each conversation went for each group that has a part in it, indexed by group and conversation."""
        if not self.is_about_speakers(by):
            return _measure(self.negativity, [self._keys(by), self.conversation])
        episodes = _measure(self.own_negativity, [self.person, self.conversation])
        # An agent answers for how the customer felt, and anyone else for their own turns.
        as_agent = self.is_agent.groupby([self.person, self.conversation]).any().to_numpy()
        served = self.outcomes.take(episodes.index.get_level_values(1)[as_agent]).set_axis(episodes.index[as_agent])
        served["turns"] = episodes["turns"].to_numpy()[as_agent]
        if by == "speaker":
            return pd.concat([episodes[~as_agent], served])
        if served.empty:
            raise InputError("cannot summarize by agent: no speaker is known to be one; name the agents")
        return served

    def _keys(self, by: str) -> pd.Series:
        if not self.is_period(by):
            keys = self.cells(by)
        elif self.time.isna().all():
            raise InputError(f"cannot summarize by {by}: no turn has a date")
        else:
            days = self.time.dt.tz_localize(None).dt.normalize()
            keys = days - pd.to_timedelta(days.dt.day_of_week, unit="D") if by == "week" else days
            keys = keys.astype(pd.ArrowDtype(pa.timestamp("us"))).astype(pd.ArrowDtype(pa.date32()))
        # Exports often fill a column on some turns only, such as the agent's.
        return keys.groupby(self.conversation).ffill().groupby(self.conversation).bfill().rename("group")

    def _names(self, chosen: np.ndarray) -> pd.Series:
        """By conversation, the speakers of the chosen turns, in the order in which they first speak."""
        pairs = pd.DataFrame({"conversation": self.conversation, "speaker": self.speaker})[chosen].drop_duplicates()
        offsets = np.searchsorted(pairs["conversation"], np.arange(len(self.ids) + 1))
        names = pa.array(self.speaker_names.tolist(), pa.string()).take(pairs["speaker"].to_numpy())
        return pc.binary_join(pa.ListArray.from_arrays(offsets, names), ", ").to_pandas()


def _measure(negativity: pd.Series, keys: list[pd.Series]) -> pd.DataFrame:
    """How each run of turns went. A turn without a negativity counts only towards `turns`."""
    runs = pd.DataFrame({"negativity": negativity, "unhappy": negativity >= UNHAPPY}).groupby(keys, dropna=False)
    measures = runs.agg(
        turns=("negativity", "size"),
        judged_turns=("negativity", "count"),
        peak_negativity=("negativity", "max"),
        final_negativity=("negativity", "last"),
        total_negativity=("negativity", "sum"),
        unhappy_turns=("unhappy", "sum"),
    )
    return measures.assign(
        mean_negativity=measures["total_negativity"] / measures["judged_turns"],
        judged=measures["judged_turns"] > 0,
        unhappy=measures["unhappy_turns"] > 0,
        ended_unhappy=measures["final_negativity"] >= UNHAPPY,
    )


def _add_up(episodes: pd.DataFrame) -> pd.DataFrame:
    counted = ["conversations", "turns", "judged", "judged_turns", "total_negativity", "unhappy", "ended_unhappy"]
    sums = episodes.assign(conversations=1)[counted].groupby(level=0, dropna=False).sum()
    share = sums["unhappy"] / sums["judged"]
    return sums[["conversations", "turns", "judged", "unhappy"]].assign(
        unhappy_share=share,
        unhappy_share_at_least=_wilson_lower_bound(share, sums["judged"]),
        recovered=sums["unhappy"] - sums["ended_unhappy"],
        ended_unhappy=sums["ended_unhappy"],
        ended_unhappy_share=sums["ended_unhappy"] / sums["judged"],
        mean_negativity=sums["total_negativity"] / sums["judged_turns"],
    )


def _wilson_lower_bound(share: pd.Series, count: pd.Series, z: float = 1.96) -> pd.Series:
    """The low end of a share's 95% interval, in a form that gives exactly 0 for a share of 0."""
    pull = z * z / (2 * count)
    return share**2 / (share + pull + np.sqrt(pull**2 + 2 * pull * share * (1 - share)))


def _speakers(names: pd.Series) -> tuple[pd.Series, pd.Index]:
    """Each turn's speaker as a number, and the first spelling of each."""
    numbers, spellings = pd.factorize(names.astype("string").fillna(""))
    people = pd.factorize(pd.Index(map(_spelling, spellings.tolist()), dtype=object))[0]
    return pd.Series(people[numbers], name="speaker"), spellings[np.unique(people, return_index=True)[1]]


def _spelling(name: object) -> str:
    return " ".join(unicodedata.normalize("NFKC", str(name)).casefold().split())


def _nullable(cells: pd.Series) -> pd.Series:
    """A gap would turn NumPy's integers into floats, which round long ids."""
    return cells.convert_dtypes() if cells.dtype.kind in "iubO" else cells
