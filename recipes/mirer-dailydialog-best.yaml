# The model in checkpoints/mirer-dailydialog.
dataset: [dailydialog, meld]
extra_train: [recipes/data/four-act-chats.csv, recipes/data/four-act-chats.csv]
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
bf16: true
do_predict: true
weaknesses: |
  - English only. Most of its data is scripted: textbook dialogues and a sitcom.
  - Fear and disgust are rare in that data and often missed. Complaints may come out as disgust or sadness, not anger.
  - The four acts are coarse: an apology or a complaint is "inform", and a polite question can be a "directive".
  - It is less accurate on a turn that has no reply yet, and it does not understand sarcasm.
  - It reads an emoji by its name, so an ironic one misleads it.
