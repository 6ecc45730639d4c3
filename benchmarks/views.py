"""A model's answers for a table's turns when it sees whole conversations, only the turns so far, or each turn alone."""

from itertools import accumulate
from typing import Literal

import pyarrow as pa
from torch import Tensor

from hf_dialog_models.core.turns import SCHEMA
from hf_dialog_models.hub.loading import load_model
from hf_dialog_models.inference.live import DEFAULT_HISTORY
from hf_dialog_models.modeling.negativity import negativity
from hf_dialog_models.modeling.predict import predict_logits
from hf_dialog_models.training.preparation import with_frozen_features

View = Literal["whole", "live", "alone"]
HISTORIES = {"live": DEFAULT_HISTORY, "alone": 1}


class Reader:
    def __init__(self, name: str) -> None:
        self.model, self.processor = load_model(name)
        self.padding = self.processor.collator.pad_token_id

    def logits(self, table: pa.Table, view: View = "whole") -> dict[str, Tensor]:
        """(turns, classes) for each task."""
        rows = with_frozen_features(self.processor.encode(table.select(SCHEMA.names)), self.model, self.padding)
        if view == "whole":
            return predict_logits(self.model, rows, self.padding)
        histories = [
            {key: row[key][max(0, end - HISTORIES[view]) : end] for key in ("speaker_ids", "turn_vectors")}
            for row in rows
            for end in range(1, len(row["speaker_ids"]) + 1)
        ]
        last_turns = [end - 1 for end in accumulate(len(history["speaker_ids"]) for history in histories)]
        return {task: each[last_turns] for task, each in predict_logits(self.model, histories, self.padding).items()}

    def negativity(self, table: pa.Table, view: View = "whole") -> list[float]:
        (scores,) = negativity(self.model.config, self.logits(table, view)).values()
        return scores.tolist()
