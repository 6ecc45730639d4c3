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

mastodon-choices:
  cv-minilm-linear:
    train: >-
      recipes/mirer-mastodon-pretrained.yaml --encoder sentence-transformers/all-MiniLM-L6-v2 --folds 4
      --encoder_learning_rate 1e-4 --num_train_epochs 8 --learning_rate 1e-3 --save_strategy no
      --load_best_model_at_end false --do_predict false --linear_head true --bf16 true
    seeds: 1
  cv-minilm-three-steps:
    train: >-
      recipes/mirer-mastodon-pretrained.yaml --encoder sentence-transformers/all-MiniLM-L6-v2 --folds 4
      --encoder_learning_rate 1e-4 --num_train_epochs 8 --save_strategy no --load_best_model_at_end false
      --do_predict false --bf16 true
    seeds: 1
  cv-minilm-three-steps-longer:
    train: >-
      recipes/mirer-mastodon-pretrained.yaml --encoder sentence-transformers/all-MiniLM-L6-v2 --folds 4
      --encoder_learning_rate 1e-4 --num_train_epochs 30 --save_strategy no --load_best_model_at_end false
      --do_predict false --bf16 true
    seeds: 1
  cv-minilm-one-step:
    train: >-
      recipes/mirer-mastodon-pretrained.yaml --encoder sentence-transformers/all-MiniLM-L6-v2 --folds 4
      --encoder_learning_rate 1e-4 --reasoning_steps 1 --num_train_epochs 8 --save_strategy no
      --load_best_model_at_end false --do_predict false --bf16 true
    seeds: 1
  cv-minilm-shortcut:
    train: >-
      recipes/mirer-mastodon-pretrained.yaml --encoder sentence-transformers/all-MiniLM-L6-v2 --folds 4
      --encoder_learning_rate 1e-4 --reasoning_steps 1 --num_train_epochs 8 --save_strategy no
      --load_best_model_at_end false --do_predict false --use_shortcut true --bf16 true
    seeds: 1
  cv-minilm-three-steps-shortcut:
    train: >-
      recipes/mirer-mastodon-pretrained.yaml --encoder sentence-transformers/all-MiniLM-L6-v2 --folds 4
      --encoder_learning_rate 1e-4 --num_train_epochs 8 --save_strategy no --load_best_model_at_end false
      --do_predict false --use_shortcut true --bf16 true
    seeds: 1
  cv-modernbert:
    train: >-
      recipes/mirer-mastodon-pretrained.yaml --encoder answerdotai/ModernBERT-base --folds 4
      --encoder_learning_rate 8e-5 --reasoning_steps 1 --num_train_epochs 4 --learning_rate 2e-3 --save_strategy no
      --load_best_model_at_end false --do_predict false --use_shortcut true --bf16 true
    seeds: 1
  cv-distilbert-sst2:
    train: >-
      recipes/mirer-mastodon-pretrained.yaml --encoder distilbert/distilbert-base-uncased-finetuned-sst-2-english
      --folds 4 --encoder_learning_rate 7e-5 --shift_by_prior true --reasoning_steps 1 --num_train_epochs 6
      --learning_rate 2e-3 --save_strategy no --load_best_model_at_end false --do_predict false --use_shortcut true
      --bf16 true
    seeds: 1
  cv-roberta:
    train: >-
      recipes/mirer-mastodon-pretrained.yaml --folds 4 --encoder_learning_rate 5e-5 --reasoning_steps 1
      --num_train_epochs 6 --learning_rate 2e-3 --save_strategy no --load_best_model_at_end false --do_predict false
      --use_shortcut true --bf16 true
    seeds: 1
  cv-roberta-dialogues:
    train: >-
      recipes/mirer-mastodon-best.yaml --folds 4 --num_train_epochs 6 --save_strategy no --do_predict false --bf16 true
    seeds: 2
    needs: mirer-roberta
  cv-roberta-dialogues-longer:
    train: >-
      recipes/mirer-mastodon-best.yaml --folds 4 --num_train_epochs 10 --save_strategy no --do_predict false --bf16 true
    seeds: 2
    needs: mirer-roberta
  cv-roberta-dialogues-small-batch:
    train: >-
      recipes/mirer-mastodon-best.yaml --folds 4 --per_device_train_batch_size 4 --save_strategy no --do_predict false
      --bf16 true
    seeds: 2
    needs: mirer-roberta
  cv-roberta-dialogues-low-rate:
    train: >-
      recipes/mirer-mastodon-best.yaml --folds 4 --encoder_learning_rate 2e-5 --save_strategy no --do_predict false
      --bf16 true
    seeds: 2
    needs: mirer-roberta

forecast-choices:
  meld-roberta:
    train: >-
      recipes/ceicg-meld-best.yaml --encoder FacebookAI/roberta-base --start_from null --label_aliases null
      --save_strategy best --do_predict false --bf16 true
    seeds: 2
  meld-roberta-dialogues:
    train: >-
      recipes/ceicg-meld-best.yaml --encoder FacebookAI/roberta-base --start_from runs/mirer-roberta
      --label_aliases null --save_strategy best --do_predict false --bf16 true
    seeds: 2
    needs: mirer-roberta
  meld-starter-no-graph:
    train: recipes/ceicg-meld-best.yaml --use_graph false --do_predict false --bf16 true
  dailydialog-roberta:
    train: >-
      recipes/ceicg-dailydialog.yaml --patience null --shift_by_prior true --knowledge null --save_strategy best
      --do_predict false --use_addressee true --own_emotion_weight 1 --dropout 0.3 --bf16 true
    seeds: 1
  dailydialog-own-emotion:
    train: >-
      recipes/ceicg-dailydialog.yaml --start_from mirer --patience null --shift_by_prior true --knowledge null
      --save_strategy best --do_predict false --use_addressee true --own_emotion_weight 1 --dropout 0.3 --bf16 true
    seeds: 1
  dailydialog-every-prefix:
    train: >-
      recipes/ceicg-dailydialog.yaml --start_from mirer --patience null --shift_by_prior true
      --train_on_every_prefix true --knowledge null --save_strategy best --do_predict false --use_addressee true
      --own_emotion_weight 1 --dropout 0.3 --bf16 true
    seeds: 1
  dailydialog-starter-no-graph:
    train: recipes/ceicg-dailydialog-best.yaml --use_graph false --do_predict false --bf16 true
    seeds: 2
