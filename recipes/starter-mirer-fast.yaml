dataset: [dailydialog, meld]
extra_train: [recipes/data/model-labelled-chats.csv, recipes/data/model-labelled-chats.csv]
unlabelled: [topical_chat/valid_freq, topical_chat/valid_rare]
teacher: mirer
label_aliases: {joy: happiness}
encoder: bilstm
word_vectors: sentence-transformers/all-MiniLM-L6-v2
freeze_word_vectors: true
hidden_size: 192
dropout: 0.1
shift_by_prior: true
num_train_epochs: 28
patience: null
per_device_train_batch_size: 128
learning_rate: 3e-3
encoder_learning_rate: 3e-3
bf16: true
do_predict: true
weaknesses: |
  - It trades accuracy for speed, above all on the rare emotions. Use it to sift large logs, and `mirer` to read them.
  - English only. Most of its data is scripted: textbook dialogues and a sitcom.
  - It reads an emoji by its name, so an ironic one misleads it.
