# The paper's settings (4.1). For its GloVe vectors, pass --word_vectors glove.6B.300d.txt.
dataset: dailydialog
encoder: bilstm
word_vectors: sentence-transformers/all-MiniLM-L6-v2
freeze_word_vectors: true
hidden_size: 256
num_heads: 8
reasoning_steps: 1
dropout: 0.3
hinge_weight: 0.01  # Not given in the paper; the best of 0.01, 0.1 and 1 on Mastodon's validation split.
num_train_epochs: 50
patience: null
per_device_train_batch_size: 16
learning_rate: 1e-3
encoder_learning_rate: 1e-3
lr_scheduler_type: constant
weight_decay: 1e-8
do_predict: true
