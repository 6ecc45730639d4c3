"""A labeller without a model, and results made with it."""

import warnings

from hf_dialog_models.data.conversation import Conversation
from hf_dialog_models.data.dialogue import make_dialogue
from hf_dialog_models.inference.output import Labelled, Results

ACTS = ["inform", "question"]
EMOTIONS = ["neutral", "anger", "sadness", "joy"]
WINDOW = 200


class WordLabeller:
    """Each task shares its probability among the labels that the text names; the first label is the default."""

    def __init__(self, **labels):
        self.labels = labels or {"act": ACTS, "emotion": EMOTIONS}
        self.output_keys = [key for task in self.labels for key in (task, f"{task}_score")]
        self.calls = []

    def __call__(self, dialogues, top_k):
        self.calls.append((dialogues, top_k))
        answers = [[self.label(turn, top_k) for turn in dialogue] for dialogue in dialogues]
        if any("truncated" in turn for turns in answers for turn in turns):
            warnings.warn("Only the start of a long turn was read", stacklevel=1)
        return answers

    def label(self, turn, top_k):
        text = turn["text"]
        answer = {"speaker": turn["speaker"], "text": text}
        for task, labels in self.labels.items():
            named = [word for word in text.split() if word in labels] or labels[:1]
            scores = {label: named.count(label) / len(named) for label in labels} if text.strip() else None
            best = scores and max(scores, key=scores.get)
            answer |= {task: best, f"{task}_score": scores and scores[best]}
            if top_k is None:
                answer[f"{task}_scores"] = scores
        if len(text) > WINDOW:
            answer["truncated"] = True
        return answer


def make_results(turns, labeller=None, name="chats.csv"):
    """`turns` are dicts in input order: `text`, optionally `id` and `speaker`, and any other columns."""
    labeller, positions = labeller or WordLabeller(), {}
    for position, turn in enumerate(turns):
        positions.setdefault(turn.get("id", "chat"), []).append(position)
    extras = [{key: value for key, value in turn.items() if key not in ("id", "speaker", "text")} for turn in turns]

    def labelled(identifier, places):
        spoken = [{"speaker": "Ana"} | turns[place] for place in places]
        dialogue = make_dialogue({"id": identifier, "utterances": [turn["text"] for turn in spoken]}, name)
        conversation = Conversation(dialogue, places, [extras[place] for place in places])
        return Labelled(conversation, [labeller.label(turn, top_k=None) for turn in spoken])

    extra_columns = list(dict.fromkeys(column for extra in extras for column in extra))
    return Results(name, labeller.output_keys, extra_columns, (labelled(*item) for item in positions.items()))
