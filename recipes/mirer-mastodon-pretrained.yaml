# Table 5: a tuned encoder in place of the BiLSTM. The paper gives no schedule for it.
dataset: mastodon
encoder: FacebookAI/roberta-base
freeze_word_vectors: true
hidden_size: 128
reasoning_steps: 3
dropout: 0.2
hinge_weight: 0.01
num_train_epochs: 20  # Three reasoning steps learn slowly.
patience: null
per_device_train_batch_size: 8
learning_rate: 3e-3
encoder_learning_rate: 4e-5
do_predict: true
