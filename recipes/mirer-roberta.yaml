# RoBERTa, tuned for one pass over DailyDialog and two over MELD. Other recipes start from its encoder.
dataset: [dailydialog, meld]
extra_train: meld/train
label_aliases: {joy: happiness}
encoder: FacebookAI/roberta-base
freeze_word_vectors: true
use_shortcut: true
hinge_weight: 0.01
dropout: 0.1
shift_by_prior: true
num_train_epochs: 1
per_device_train_batch_size: 16
learning_rate: 2e-3
encoder_learning_rate: 5e-5
do_predict: true
