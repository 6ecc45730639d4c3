# What `mirer` must beat to show that it uses context: its own encoder with a linear head.
start_from: mirer
freeze_encoder: true
linear_head: true
dataset: {data: recipes/data/written, validation: recipes/data/validation.csv}
dropout: 0.1
num_train_epochs: 12
patience: null
per_device_train_batch_size: 32
learning_rate: 3e-3
