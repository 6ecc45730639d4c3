# Every run behind docs/results.md, by table. `train` is what follows `hf-dialog train`; `seeds` is 5 unless given.
mirer:
  mirer-mastodon: {train: recipes/mirer-mastodon.yaml}
  mirer-dailydialog: {train: recipes/mirer-dailydialog.yaml --bf16 true, seeds: 1}

mirer-ablations:
  mirer-no-label-embeddings: {train: recipes/mirer-mastodon.yaml --use_label_embeddings false}
  mirer-no-speaker-graph: {train: recipes/mirer-mastodon.yaml --use_speaker_graph false}
  mirer-no-cnn: {train: recipes/mirer-mastodon.yaml --use_cnn false}
  mirer-no-task-graph: {train: recipes/mirer-mastodon.yaml --use_task_graph false}

encoders:
  bert-linear:
    train: >-
      recipes/mirer-mastodon-pretrained.yaml --bf16 true --encoder google-bert/bert-base-uncased
      --linear_head true --learning_rate 1e-3 --num_train_epochs 5
  bert-mirer:
    train: recipes/mirer-mastodon-pretrained.yaml --bf16 true --encoder google-bert/bert-base-uncased
    seeds: 3
  roberta-linear:
    train: >-
      recipes/mirer-mastodon-pretrained.yaml --bf16 true --linear_head true --learning_rate 1e-3 --num_train_epochs 5
  roberta-mirer: {train: recipes/mirer-mastodon-pretrained.yaml --bf16 true, seeds: 3}

ceicg:
  ceicg-meld: {train: recipes/ceicg-meld.yaml --bf16 true}
  lstm-meld: {train: recipes/ceicg-meld.yaml --bf16 true --use_graph false --knowledge null}
  ceicg-dailydialog: {train: recipes/ceicg-dailydialog.yaml --bf16 true}
  lstm-dailydialog: {train: recipes/ceicg-dailydialog.yaml --bf16 true --use_graph false --knowledge null}
  ceicg-topical-chat:
    train: recipes/ceicg-topical-chat.yaml --bf16 true --train_split valid_freq --validation_split valid_rare
  lstm-topical-chat:
    train: >-
      recipes/ceicg-topical-chat.yaml --bf16 true --train_split valid_freq --validation_split valid_rare
      --use_graph false --knowledge null

ceicg-ablations:
  ceicg-no-graph: {train: recipes/ceicg-meld.yaml --bf16 true --use_graph false}
  ceicg-no-knowledge: {train: recipes/ceicg-meld.yaml --bf16 true --knowledge null}
  ceicg-no-query:
    train: >-
      recipes/ceicg-meld.yaml --bf16 true
      --knowledge '{generation: {model: runs/comet-t5-small, num_beams: 3, max_new_tokens: 6, dtype: bfloat16}}'
  ceicg-no-generation:
    train: >-
      recipes/ceicg-meld.yaml --bf16 true --knowledge '{query: {atomic: atomic/reactions.tsv}}'

best:
  mirer-roberta: {train: recipes/mirer-roberta.yaml --bf16 true, seeds: 1, kept_in: runs/mirer-roberta}
  mirer-mastodon-best: {train: recipes/mirer-mastodon-best.yaml --bf16 true --save_strategy no, needs: mirer-roberta}
  ceicg-dailydialog-best: {train: recipes/ceicg-dailydialog-best.yaml --bf16 true}
  ceicg-meld-best: {train: recipes/ceicg-meld-best.yaml --bf16 true}
