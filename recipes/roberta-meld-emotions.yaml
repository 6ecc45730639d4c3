# CEICG's first step (section 1): tune RoBERTa on each turn's own emotion.
dataset: meld
encoder: FacebookAI/roberta-base
linear_head: true
dropout: 0.1
num_train_epochs: 2
per_device_train_batch_size: 4
learning_rate: 1e-3
encoder_learning_rate: 2e-5
