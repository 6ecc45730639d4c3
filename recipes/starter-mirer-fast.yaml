dataset: [dailydialog, meld]
extra_train: [recipes/data/model-labelled-chats.csv, recipes/data/model-labelled-chats.csv]
unlabelled: [topical_chat/valid_freq, topical_chat/valid_rare]
teacher: mirer
label_aliases: {joy: happiness}
encoder: bilstm
word_vectors: sentence-transformers/all-MiniLM-L6-v2
freeze_word_vectors: true
hidden_size: 192
dropout: 0.2
shift_by_prior: true
num_train_epochs: 20
patience: null
per_device_train_batch_size: 64
learning_rate: 2e-3
encoder_learning_rate: 2e-3
