"""Made-up dialogues, and random models small enough to train on them in a second."""

import json
import random

import torch
from transformers import BertConfig, BertModel, BertTokenizer

from hf_dialog_models import CeicgForEmotionInference, DialogueProcessor, MirerForJointDialogueClassification

# A turn is an act's phrase, some filler and an emotion's word, so its labels can be learnt.
ACT_PHRASES = {"inform": "it is", "question": "how is", "request": "please be"}
EMOTION_WORDS = {"anger": "awful", "joy": "lovely", "neutral": "ordinary"}
FILLER = ["very", "quite", "so", "really"]
ACTS, EMOTIONS = list(ACT_PHRASES), list(EMOTION_WORDS)
WORDS = ["it", "is", "how", "please", "be", *EMOTION_WORDS.values(), *FILLER, *".,?!'"]
WINDOW = 32


def make_dialogues(count, seed=0):
    """Labelled dialogues of two to six turns among three speakers."""
    choose = random.Random(seed)
    dialogues = []
    for number in range(count):
        turns = choose.randint(2, 6)
        acts, emotions = choose.choices(ACTS, k=turns), choose.choices(EMOTIONS, k=turns)
        utterances = [
            " ".join([ACT_PHRASES[act], *choose.choices(FILLER, k=choose.randint(0, 3)), EMOTION_WORDS[emotion]])
            for act, emotion in zip(acts, emotions, strict=True)
        ]
        speakers = ["Ana", "Bo", *choose.choices(["Ana", "Bo", "Cy"], k=turns - 2)]
        dialogues.append(
            {"id": f"chat-{number}", "utterances": utterances, "speakers": speakers, "acts": acts, "emotions": emotions}
        )
    return dialogues


def write_dialogues(path, dialogues):
    path.write_text("".join(json.dumps(dialogue) + "\n" for dialogue in dialogues))
    return path


def tiny_tokenizer():
    tokens = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *WORDS]
    return BertTokenizer(vocab={token: index for index, token in enumerate(tokens)}, model_max_length=WINDOW)


def tiny_encoder():
    torch.manual_seed(0)
    sizes = {"hidden_size": 16, "intermediate_size": 16, "num_hidden_layers": 1, "num_attention_heads": 2}
    no_dropout = {"hidden_dropout_prob": 0.0, "attention_probs_dropout_prob": 0.0}
    return BertModel(BertConfig(vocab_size=len(WORDS) + 5, max_position_embeddings=WINDOW, **sizes, **no_dropout))


def tiny_model(kind, **settings):
    """A "mirer" or a "ceicg" with no dropout, always with the same weights, and its processor."""
    forecast = kind == "ceicg"
    labels = {"emotion_labels": EMOTIONS} | ({} if forecast else {"act_labels": ACTS})
    settings = ({} if "tasks" in settings else labels) | {"hidden_size": 16, "dropout": 0.0} | settings
    model_class = CeicgForEmotionInference if forecast else MirerForJointDialogueClassification
    model = model_class.from_encoder(tiny_encoder(), **settings).eval()
    return model, DialogueProcessor(tiny_tokenizer(), model.config.tasks, forecast)
