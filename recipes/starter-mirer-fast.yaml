# A BiLSTM on the multilingual MiniLM's word vectors. It learns `mirer`'s probabilities, beside the labels.
# starter-long-turns.yaml is its last stage.
dataset:
  data: recipes/data/written
  validation: recipes/data/validation.csv
  credit: &credit Conversations written and labelled by a language model, for this project
  licence: apache-2.0
teacher: runs/mirer-slim  # The first stage of `mirer`.
extra_train:
  - {data: ami/train, labels: recipes/data/labels/ami.csv, trim: true}
  - {data: conture/train, labels: recipes/data/labels/conture.csv}
  - {data: convabuse/train, labels: recipes/data/labels/convabuse.csv}
  - {data: goemotions/train, labels: recipes/data/labels/goemotions.csv}
  - {data: nlupp/train, labels: recipes/data/labels/nlupp.csv}
  - {data: tatoeba_manythings/train, labels: recipes/data/labels/doubted/tatoeba_manythings.csv, trim: true}
  - {data: goemotions/train, per_label: 1000, turns: 6000}
  - {data: multidogo/train, per_label: 400, turns: 1500}
unlabelled:
  - {data: recipes/data/written, credit: *credit, licence: apache-2.0}
  - {data: tatoeba_manythings/train, turns: 20000}
excerpt_turns: 12
unpunctuated_share: 0.35
mistyped_share: 0.1
pasted_share: 0.008
paste_from: recipes/data/pastes.csv

encoder: bilstm
encoder_settings: {hidden_size: 320, dropout: 0.2}
word_vectors: sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2
freeze_word_vectors: true
text_rules: [typography, emoji_names, lower_case]
max_length: whole
hidden_size: 64
use_shortcut: true
dropout: 0.15

shift_by_prior: true
num_train_epochs: 4
patience: null
per_device_train_batch_size: 64
learning_rate: 3e-3
encoder_learning_rate: 3e-3
