# The first stage of `mirer`; starter-long-turns.yaml is the last.
# One pass over the mixture: each copy of an entry is cut and varied afresh.
dataset:
  data: recipes/data/written
  validation: recipes/data/validation.csv
  copies: 2
  credit: Conversations written and labelled by a language model, for this project
  licence: apache-2.0
extra_train:
  # Real text, model-labelled.
  - {data: ami/train, labels: recipes/data/labels/ami.csv, trim: true}
  - {data: casino/train, labels: recipes/data/labels/casino.csv}
  - {data: conture/train, labels: recipes/data/labels/conture.csv}
  - {data: convabuse/train, labels: recipes/data/labels/convabuse.csv}
  - {data: dbdc3/validation, labels: recipes/data/labels/dbdc3.csv}
  - {data: goemotions/train, labels: recipes/data/labels/goemotions.csv}
  - {data: multidogo/train, labels: recipes/data/labels/multidogo.csv}
  - {data: multiwoz/validation, labels: recipes/data/labels/multiwoz.csv}
  - {data: nlupp/train, labels: recipes/data/labels/nlupp.csv}
  - {data: persuasion4good/train, labels: recipes/data/labels/persuasion4good.csv}
  - {data: swedish_speech_acts/validation, labels: recipes/data/labels/swedish_speech_acts.csv}
  # Real sentences that an earlier starter found unhappy, most of them wrongly.
  - {data: tatoeba_manythings/train, labels: recipes/data/labels/doubted/tatoeba_manythings.csv, trim: true, copies: 2}
  - {data: clinc150/train, labels: recipes/data/labels/doubted/clinc150.csv, trim: true}
  - {data: multidogo/train, labels: recipes/data/labels/doubted/multidogo.csv, trim: true}
  - {data: multiwoz/validation, labels: recipes/data/labels/doubted/multiwoz.csv, trim: true}
  - {data: nlupp/train, labels: recipes/data/labels/doubted/nlupp.csv, trim: true}
  # The corpora's own labels, most of them partial.
  - {data: goemotions/train, per_label: 700, turns: 6000}
  - {data: ami/train, per_label: 400, turns: 2500, assume: {emotion: neutral|happiness|surprise}}
  - {data: multidogo/train, per_label: 150, turns: 1000}
  - {data: clinc150/train, per_label: 100}
excerpt_turns: 32
unpunctuated_share: 0.4
mistyped_share: 0.12
pasted_share: 0.008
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
shift_by_prior: true  # Votes leave few turns on which a feeling outweighs "neutral".

num_train_epochs: 1
patience: null
per_device_train_batch_size: 32
learning_rate: 2e-3
encoder_learning_rate: 7e-4
load_best_model_at_end: false
eval_strategy: "no"
save_strategy: steps
save_steps: 0.1
logging_strategy: steps
logging_steps: 50
