dataset: [dailydialog, meld]
extra_train: [recipes/data/model-labelled-chats.csv, recipes/data/model-labelled-chats.csv]
label_aliases: {joy: happiness}
encoder: sentence-transformers/all-MiniLM-L6-v2
lora_rank: 96
hidden_size: 128
dropout: 0.25
shift_by_prior: true
num_train_epochs: 22
warmup_steps: 0.05
patience: null
per_device_train_batch_size: 64
learning_rate: 1e-3
encoder_learning_rate: 3e-4
