# One pass over the mixture: each copy of an entry is cut and varied afresh.
dataset:
  data: recipes/data/written
  validation: recipes/data/validation.csv
  copies: 3
  credit: Conversations written and labelled by a language model, for this project
  licence: apache-2.0
extra_train:
  # Real text, model-labelled.
  - {data: casino/train, labels: recipes/data/labels/casino.csv, copies: 2}
  - {data: conture/train, labels: recipes/data/labels/conture.csv, copies: 2}
  - {data: convabuse/train, labels: recipes/data/labels/convabuse.csv, copies: 2}
  - {data: dbdc3/validation, labels: recipes/data/labels/dbdc3.csv, copies: 2}
  - {data: goemotions/train, labels: recipes/data/labels/goemotions.csv, copies: 2}
  - {data: multidogo/train, labels: recipes/data/labels/multidogo.csv, copies: 2}
  - {data: multiwoz/validation, labels: recipes/data/labels/multiwoz.csv, copies: 2}
  - {data: nlupp/train, labels: recipes/data/labels/nlupp.csv, copies: 2}
  - {data: persuasion4good/train, labels: recipes/data/labels/persuasion4good.csv, copies: 2}
  - {data: swedish_speech_acts/validation, labels: recipes/data/labels/swedish_speech_acts.csv, copies: 2}
  # The corpora's own labels, most of them partial.
  - {data: goemotions/train, per_label: 1200, turns: 11000}
  - {data: ami/train, per_label: 1000, turns: 8000, assume: {emotion: neutral|happiness|surprise}}
  - {data: multidogo/train, per_label: 200, turns: 1500}
  - {data: clinc150/train, per_label: 100}
excerpt_turns: 32
unpunctuated_share: 0.35
pasted_share: 0.015
paste_from: recipes/data/pastes.csv

encoder: sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2
encoder_settings: {hidden_dropout_prob: 0.0, attention_probs_dropout_prob: 0.0}  # Slow on a CPU, and one pass needs none.
text_rules: [typography, emoji_names, lower_case]
max_length: whole
token_window: 64
frozen_layers: 4  # They keep the languages aligned.
lora_rank: 32
use_shortcut: true
dropout: 0.15

num_train_epochs: 1
patience: null
per_device_train_batch_size: 36
learning_rate: 2e-3
encoder_learning_rate: 1e-3
load_best_model_at_end: false
eval_strategy: "no"
save_strategy: steps
save_steps: 0.1
logging_strategy: steps
logging_steps: 50
