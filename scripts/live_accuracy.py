"""A model's F1 with whole dialogues in view, and live, when no turn has later ones."""

from argparse import ArgumentParser
from itertools import accumulate

from hf_dialog_models.hub.loading import load_model
from hf_dialog_models.inference.live import DEFAULT_HISTORY
from hf_dialog_models.modeling.predict import encode_turns, predict_logits, with_turn_vectors
from hf_dialog_models.training.evaluation import score
from hf_dialog_models.training.preparation import prepare
from hf_dialog_models.training.sources import Source

if __name__ == "__main__":
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("--model", default="checkpoints/mirer-dailydialog")
    parser.add_argument("--dataset", default="dailydialog", help="a corpus or a labelled file, with the model's labels")
    parser.add_argument("--split", default="validation")
    arguments = parser.parse_args()

    model, processor = load_model(arguments.model)
    if model.config.forecasts:
        parser.error("a forecast never sees later turns; name a model that labels the turns themselves")
    split, padding = Source(arguments.dataset).split(arguments.split), processor.collator.pad_token_id
    rows = prepare(split, processor, None)
    rows = with_turn_vectors(rows, encode_turns(model, [turn for row in rows for turn in row["input_ids"]], padding))

    histories = [
        {key: row[key][max(0, end - DEFAULT_HISTORY) : end] for key in ("speaker_ids", "turn_vectors")}
        for row in rows
        for end in range(1, len(row["speaker_ids"]) + 1)
    ]
    last_turns = [end - 1 for end in accumulate(len(history["speaker_ids"]) for history in histories)]
    live = {task: logits[last_turns] for task, logits in predict_logits(model, histories, padding).items()}
    for name, logits in (("whole dialogues", predict_logits(model, rows, padding)), ("live", live)):
        for task, report in score(logits, rows, model.config.tasks, split).items():
            print(f"{split}, {task}, {name}: {report['average']} F1 {100 * report['f1']:.1f}")
