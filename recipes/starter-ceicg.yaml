# A forecast head on the `mirer` starter's encoder, which stays as it is so that the two can share it.
model: ceicg
start_from: mirer
freeze_encoder: true
dataset:
  data: recipes/data/written
  validation: recipes/data/validation.csv
  credit: Conversations written and labelled by a language model, for this project
  licence: apache-2.0
teacher: mirer
unlabelled:
  - {data: conture/train}
  - {data: dbdc3/validation, turns: 3000}
  - {data: casino/train, turns: 3000}
  - {data: persuasion4good/train, turns: 1500}
use_addressee: true
own_emotion_weight: 1.0
dropout: 0.3
num_train_epochs: 6
patience: null
metric_for_best_model: loss
per_device_train_batch_size: 32
learning_rate: 1e-3
weaknesses: |
  - Its forecasts are not grounds to judge a person.
  - Forecasting is hard, and the likeliest emotion is nearly always "neutral": rank by `next_negativity`.
  - It learnt from model-labelled conversations, and was measured on real ones in Portuguese and German only.
