model: ceicg
dataset: dailydialog
extra_train: [meld/train, recipes/data/model-labelled-chats.csv, recipes/data/model-labelled-chats.csv]
label_aliases: {joy: happiness}
start_from: mirer
lora_rank: 32
use_addressee: true
own_emotion_weight: 1.0
train_on_every_prefix: true
dropout: 0.25
shift_by_prior: true
num_train_epochs: 6
patience: null
per_device_train_batch_size: 64
learning_rate: 1e-3
encoder_learning_rate: 2e-4
bf16: true
do_predict: true
weaknesses: |
  - Forecasting is hard: on MELD it is little better than always answering "neutral".
  - It almost never gets fear or disgust right, and seldom surprise.
  - Its scores are calibrated on DailyDialog's last turns, which are happier than the turns before them.
  - English only. Most of its data is scripted: textbook dialogues and a sitcom.
