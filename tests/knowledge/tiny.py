"""A small ATOMIC file, a random sentence encoder and a random COMET."""

import torch
from tokenizers import Tokenizer, models, pre_tokenizers, processors
from transformers import BertConfig, BertModel, PreTrainedTokenizerFast, T5Config, T5ForConditionalGeneration

EVENTS = {
    "PersonX wins the race": {"xReact": ["proud", "Happy.", "happy", "none"], "oReact": ["none", "jealous"]},
    "PersonX drops the cake": {"xReact": ["sorry"], "oReact": ["angry", "sad"]},
    "PersonX sleeps late": {"xReact": ["rested"], "oReact": ["none"]},
    "PersonX helps PersonY": {"xReact": ["kind"], "oReact": ["grateful"]},
}
TRIPLES = [(head, name, tail) for head, reactions in EVENTS.items() for name in reactions for tail in reactions[name]]
WORDS = sorted({word for triple in TRIPLES for word in " ".join(triple).split()} | {"someone"})


def write_sources(folder):
    """Write all three under `folder` and return the `sources` that name them."""
    return {
        "query": {"atomic": write_atomic(folder / "atomic.tsv"), "encoder": write_encoder(folder / "encoder")},
        "generation": {"model": write_comet(folder / "comet"), "num_beams": 2, "max_new_tokens": 2},
    }


def write_atomic(path):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join("\t".join(triple) + "\n" for triple in TRIPLES))
    return str(path)


def write_encoder(folder, seed=0):
    config = BertConfig(
        vocab_size=len(WORDS) + 3, hidden_size=16, num_hidden_layers=1, num_attention_heads=2, intermediate_size=16
    )
    return _write_model(BertModel, config, folder, seed)


def write_comet(folder, seed=0, template="{head} {relation}"):
    config = T5Config(
        vocab_size=len(WORDS) + 3, d_model=32, d_kv=8, d_ff=32, num_layers=1, num_heads=4, decoder_start_token_id=0
    )
    config.initializer_factor = 3.0  # At the default scale a random T5 ignores its prompt.
    if template:
        config.prompt_template = template
    return _write_model(T5ForConditionalGeneration, config, folder, seed)


def _write_model(kind, config, folder, seed):
    torch.manual_seed(seed)
    kind(config).save_pretrained(folder)
    vocabulary = {word: index for index, word in enumerate(["<pad>", "</s>", "<unk>", *WORDS])}
    backend = Tokenizer(models.WordLevel(vocabulary, unk_token="<unk>"))
    backend.pre_tokenizer = pre_tokenizers.WhitespaceSplit()
    backend.post_processor = processors.TemplateProcessing(single="$A </s>", special_tokens=[("</s>", 1)])
    tokenizer = PreTrainedTokenizerFast(
        tokenizer_object=backend, pad_token="<pad>", eos_token="</s>", unk_token="<unk>"
    )
    tokenizer.save_pretrained(folder)
    return str(folder)
