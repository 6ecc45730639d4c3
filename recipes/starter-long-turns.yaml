# The short last stage of `mirer` and `mirer-fast`, which teaches them to find feeling in a long turn. Long turns are too
# costly to be common in the first stage. Pass that stage's slim checkpoint as --start_from.
keep_adapter: true
dataset:
  data: recipes/data/written
  validation: recipes/data/validation.csv
  turns: 4500
  credit: &credit Conversations written and labelled by a language model, for this project
  licence: apache-2.0
extra_train:
  - {data: recipes/data/written/edges.csv, credit: *credit, licence: apache-2.0}
  - {data: recipes/data/emoji.csv, credit: *credit, licence: apache-2.0}
  - {data: goemotions/train, labels: recipes/data/labels/goemotions.csv, turns: 400}
  - {data: tatoeba_manythings/train, labels: recipes/data/labels/doubted/tatoeba_manythings.csv, trim: true, turns: 300}
excerpt_turns: 32
unpunctuated_share: 0.4
pasted_share: 0.1
paste_from: recipes/data/pastes.csv
most_pastes: 7

shift_by_prior: true
# Real customers are quieter than written ones. It is the least quarter that brings `mirer`'s calibration error on MAIA's
# validation chats well under 0.05.
negativity_shift: 1.0
num_train_epochs: 1
patience: null
per_device_train_batch_size: 16
learning_rate: 3e-4
encoder_learning_rate: 3e-4
load_best_model_at_end: false
eval_strategy: "no"
save_strategy: "no"
weaknesses: |
  - Its labels are not grounds to judge a person. Check it on a sample of your own conversations.
  - Most of what it knows comes from conversations that a language model wrote and labelled.
  - It was measured on real conversations in Portuguese, German, English and Chinese. Fifteen more languages were only in
    that written data, and all others are inherited from the encoder.
  - It gives most quiet disappointment a `negativity` under 0.5, and misses sarcasm. Rank by the score.
  - Without a question mark, it takes some questions for statements.
  - It reads an emoji by its name, so an ironic one misleads it.
