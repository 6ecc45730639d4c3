"""Tiny random models, and batches for them."""

import torch
from transformers import AutoConfig

from hf_dialog_models import (
    CeicgConfig,
    CeicgForEmotionInference,
    DialogueCollator,
    MirerConfig,
    MirerForJointDialogueClassification,
)

WORDS, SIZE, CLASSES = 30, 8, 3
BERT_LIKE = {"hidden_size": 12, "num_hidden_layers": 1, "num_attention_heads": 2, "intermediate_size": 16}
ENCODERS = {
    "dialogue-bilstm": {"embedding_size": 6, "hidden_size": 12},
    "bert": BERT_LIKE,
    "roberta": BERT_LIKE,
    "modernbert": BERT_LIKE
    | dict.fromkeys(["pad_token_id", "bos_token_id", "eos_token_id", "cls_token_id", "sep_token_id"], 0),
    "xlnet": {"d_model": 12, "n_layer": 1, "n_head": 2, "d_inner": 16},
    "distilbert": {"dim": 12, "n_layers": 1, "n_heads": 2, "hidden_dim": 16},
}
ODD_TASKS = {"type": list("abc"), "v1.2": list("defg"), "is it (urgent)?": list("hij")}
BOTH_PATHS = {"query": {}, "generation": {}}
collate = DialogueCollator(pad_token_id=0)


def encoder_config(name="dialogue-bilstm"):
    return AutoConfig.for_model(name, vocab_size=WORDS, **ENCODERS[name])


def mirer(encoder="dialogue-bilstm", **settings):
    torch.manual_seed(0)
    defaults = {"tasks": {"act": list("abcd"), "emotion": list("xyz")}, "num_heads": 2, "reasoning_steps": 2}
    config = MirerConfig(encoder_config=encoder_config(encoder), hidden_size=SIZE, **defaults | settings)
    return MirerForJointDialogueClassification(config).eval()


def ceicg(encoder="dialogue-bilstm", **settings):
    torch.manual_seed(0)
    defaults = {"tasks": {"emotion": list("xyz")}}
    config = CeicgConfig(encoder_config=encoder_config(encoder), hidden_size=SIZE, **defaults | settings)
    return CeicgForEmotionInference(config).eval()


def dialogue(turns, seed=0, speakers=3, forecast=False, knowledge_texts=0, tasks=2):
    """What the processor would make of a random dialogue."""
    generator = torch.Generator().manual_seed(100 * seed + turns)

    def draw(low, high, *shape):
        return torch.randint(low, high, shape, generator=generator).tolist()

    def texts(count):
        return [draw(6, WORDS, length) for length in draw(1, 7, count)]

    row = {"input_ids": texts(turns), "speaker_ids": draw(0, speakers, turns)}
    row["labels"] = draw(0, CLASSES, turns, tasks)
    if forecast:
        row["addressee_ids"] = draw(-1, speakers, turns)
        row["own_class_ids"] = draw(0, CLASSES, turns, tasks, 1)
    if knowledge_texts:
        row["knowledge_ids"] = [texts(knowledge_texts) for _ in range(turns)]
    return row


def dialogues_for(model, lengths=(7, 1, 4), seed=0):
    config = model.config
    extras = {"forecast": True, "knowledge_texts": config.knowledge_texts} if isinstance(config, CeicgConfig) else {}
    return [dialogue(turns, seed, tasks=len(config.tasks), **extras) for turns in lengths]


def batch_for(model):
    return collate(dialogues_for(model))


def untrained_weights(model):
    """The trainable weights that one step leaves without a finite, non-zero gradient."""
    model.train()(**batch_for(model)).loss.backward()
    return [
        name
        for name, weight in model.named_parameters()
        if weight.requires_grad and (weight.grad is None or not weight.grad.isfinite().all() or not weight.grad.any())
    ]
