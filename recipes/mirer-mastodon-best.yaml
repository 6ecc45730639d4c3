# First train recipes/mirer-roberta.yaml with --bf16 true --seed 1. The settings were chosen with --folds 4, and the
# last epoch is kept, because 96 validation turns are too few to choose one.
model: mirer
dataset: mastodon
start_from: runs/mirer-roberta
dropout: 0.2
num_train_epochs: 6
patience: null
load_best_model_at_end: false
per_device_train_batch_size: 8
learning_rate: 2e-3
encoder_learning_rate: 5e-5
do_predict: true
