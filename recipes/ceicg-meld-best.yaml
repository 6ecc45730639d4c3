# The paper's full model, with our two additions and the prior shift. Train the COMET first: see docs/knowledge.md.
model: ceicg
dataset: meld
encoder: FacebookAI/roberta-base
freeze_encoder: true
knowledge:
  query: {atomic: atomic/reactions.tsv}
  generation: {model: runs/comet-t5-small, num_beams: 3, max_new_tokens: 6, dtype: bfloat16}
use_addressee: true
own_emotion_weight: 1.0
train_on_every_prefix: true
shift_by_prior: true
dropout: 0.4
per_device_train_batch_size: 64
learning_rate: 1e-3
num_train_epochs: 30
patience: 12
do_predict: true
