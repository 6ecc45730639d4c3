# A forecast head, with both additions, on the frozen encoder of our DailyDialog tagger.
model: ceicg
dataset: meld
label_aliases: {joy: happiness}
start_from: checkpoints/mirer-dailydialog
freeze_encoder: true
use_addressee: true
own_emotion_weight: 1.0
train_on_every_prefix: true
shift_by_prior: true
dropout: 0.4
num_train_epochs: 16
patience: null
per_device_train_batch_size: 64
learning_rate: 1e-3
do_predict: true
