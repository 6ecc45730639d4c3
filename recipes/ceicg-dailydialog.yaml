# The paper's full model (4.3). Train the COMET first: see docs/knowledge.md.
model: ceicg
dataset: dailydialog
encoder: FacebookAI/roberta-base
freeze_encoder: true
knowledge:
  query: {atomic: atomic/reactions.tsv}
  generation: {model: runs/comet-t5-small, num_beams: 3, max_new_tokens: 6, dtype: bfloat16}
hidden_size: 128
per_device_train_batch_size: 64
learning_rate: 1e-3
num_train_epochs: 8
patience: 3
do_predict: true
