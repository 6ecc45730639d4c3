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
