"""Say in plain words how good a model of the user's own labels is, and what would improve it."""

from typing import TYPE_CHECKING

from .scores import class_table, plain_console

if TYPE_CHECKING:
    from hf_dialog_models.training.verdict import Verdict

SAVED = {
    "baseline": "Nothing beat that baseline, so the baseline was saved.",
    "head": "The model is a linear head on the frozen encoder.",
    "tuned": "Tuning the encoder beat a linear head on it, so the model is tuned.",
}
MOST_THIN_CLASSES = 20
SHOWN_CHARACTERS = 80


def print_verdict(task: str, verdict: "Verdict") -> None:
    from hf_dialog_models.core.errors import printable
    from hf_dialog_models.training.verdict import ENOUGH_EXAMPLES

    console, report = plain_console(), verdict.report

    def say(text: str, style: str | None = None) -> None:
        console.print(printable(text), style=style, soft_wrap=True)

    low, high = (100 * end for end in report["interval"])
    say(f"{task}: macro F1 {100 * report['f1']:.1f} of 100, and probably between {low:.0f} and {high:.0f}", "bold")
    if verdict.whole_conversations:
        say(f"That is on {report['samples']:,} labels, each scored by a model that had not seen its conversation.")
    else:
        say(f"That is on {report['samples']:,} labels, each scored by a model that had not seen it.")
        say("Most labels are in one conversation, so expect less on others. Label more conversations.")
    say(
        f"Always giving the commonest label scores {100 * report['majority_f1']:.1f}, "
        f"and plain logistic regression on the same encoder {100 * report['baseline_f1']:.1f}."
    )
    lost = "Tuning the encoder did no better. " if verdict.tuning_lost else ""
    say(f"{lost}{SAVED[verdict.saved]} It has now learnt from all the labels.")
    if low <= 100 * report["majority_f1"]:
        say("Do not rely on it: it is not clearly better than one answer to everything. Label more turns.", "bold")
    console.print(class_table(report))

    if verdict.thin_classes:
        say(f"Too few examples. Label at least {ENOUGH_EXAMPLES} of each, or merge it with another label:")
        for label, examples, place in verdict.thin_classes[:MOST_THIN_CLASSES]:
            alone = f" ({place}). If that is a slip, mend it: it pulls the score down" if examples == 1 else ""
            say(f"  {_short(label)}: {examples}{alone}")
        if more := len(verdict.thin_classes[MOST_THIN_CLASSES:]):
            say(f"  and {more:,} more")
        console.print()
    if verdict.doubts:
        say("Labels worth a second look, the surest doubt first:")
        for place, text, label, answer, score in verdict.doubts:
            say(f'  {place}: "{_short(text)}"')
            say(f"    is labelled {_short(label)}, and the model says {_short(answer)} ({score:.0%})")
        console.print()


def _short(text: str) -> str:
    text = " ".join(text.split())
    return text if len(text) <= SHOWN_CHARACTERS else f"{text[: SHOWN_CHARACTERS - 3]}..."
