# A BiLSTM on the multilingual MiniLM's word vectors. `mirer` labels the corpora for it, and settles their partial labels.
dataset:
  data: recipes/data/written
  validation: recipes/data/validation.csv
  copies: 2
  credit: Conversations written and labelled by a language model, for this project
  licence: apache-2.0
teacher: mirer
extra_train:
  - {data: conture/train, labels: recipes/data/labels/conture.csv}
  - {data: convabuse/train, labels: recipes/data/labels/convabuse.csv}
  - {data: nlupp/train, labels: recipes/data/labels/nlupp.csv}
  - {data: goemotions/train, per_label: 1500, turns: 9000}
  - {data: ami/train, per_label: 1200, turns: 6000}
  - {data: multidogo/train, per_label: 400, turns: 1500}
unlabelled:
  - {data: tatoeba_manythings/train, turns: 20000}
  - {data: dbdc3/validation, turns: 2000}
  - {data: persuasion4good/train, turns: 1500}
excerpt_turns: 12
unpunctuated_share: 0.35
pasted_share: 0.01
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

num_train_epochs: 4
patience: null
per_device_train_batch_size: 64
learning_rate: 3e-3
encoder_learning_rate: 3e-3
weaknesses: |
  - Its labels are not grounds to judge a person. Check it on a sample of your own conversations.
  - It trades accuracy for speed, above all on the rarer emotions and outside its main languages. Use it to sift large
    logs, and `mirer` to read them.
  - It was measured on real conversations in Portuguese, German, English and Chinese only.
