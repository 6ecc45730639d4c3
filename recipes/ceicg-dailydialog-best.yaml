# A forecast head on the frozen encoder of our DailyDialog tagger.
model: ceicg
dataset: dailydialog
start_from: checkpoints/mirer-dailydialog
freeze_encoder: true
use_addressee: true
shift_by_prior: true
dropout: 0.2
num_train_epochs: 14
patience: null
per_device_train_batch_size: 64
learning_rate: 2e-3
do_predict: true
