"""MIRER as one would build it from stock parts: `HGTConv`, packed `nn.LSTM`s and padded batches."""

import copy
from typing import Any

from torch import Tensor, nn
from torch.nn.utils.rnn import pack_padded_sequence, pad_packed_sequence

from hf_dialog_models import MirerForJointDialogueClassification
from hf_dialog_models.modeling.encoder import pad_turns
from hf_dialog_models.modeling.mirer.modeling import task_loss
from hf_dialog_models.modeling.per_task import per_label
from hf_dialog_models.modeling.recurrent import BiLstm

from .pyg_hgt import PygHgt, pyg_speaker_graph, pyg_task_graph, speaker_edge_types, task_edge_types


class PackedBiLstm(nn.Module):
    """A bidirectional `nn.LSTM` on packed rows, with the weights of one of ours."""

    def __init__(self, ours: BiLstm) -> None:
        super().__init__()
        self.lstm = nn.LSTM(ours.forwards.input_size, ours.forwards.hidden_size, batch_first=True, bidirectional=True)
        backwards = {f"{name}_reverse": weight for name, weight in ours.backwards.state_dict().items()}
        self.lstm.load_state_dict(ours.forwards.state_dict() | backwards)

    def forward(self, states: Tensor, mask: Tensor) -> Tensor:
        packed = pack_padded_sequence(states, mask.sum(1).cpu(), batch_first=True, enforce_sorted=False)
        return pad_packed_sequence(self.lstm(packed)[0], batch_first=True, total_length=mask.shape[1])[0]


class StockMirer(nn.Module):
    """A copy of a BiLSTM model for two speakers. Its CNN groups, decoders and loss are stock parts already."""

    def __init__(self, model: MirerForJointDialogueClassification) -> None:
        super().__init__()
        self.parts: Any = copy.deepcopy(model)
        for name, module in list(self.parts.named_modules()):
            if isinstance(module, BiLstm):
                self.parts.set_submodule(name, PackedBiLstm(module))
        graphs = {
            "model.understanding.hgt": speaker_edge_types(),
            "reasoning.hgt": task_edge_types(len(model.config.tasks)),
        }
        for name, edge_types in graphs.items():
            layer: Any = model.get_submodule(name)
            self.parts.set_submodule(name, PygHgt(layer, edge_types))

    def forward(
        self, input_ids: Tensor, attention_mask: Tensor, speaker_ids: Tensor, labels: Tensor, **unused: Tensor
    ) -> dict[str, Any]:
        """The loss and each task's logits. As in ours, only real turns are encoded."""
        parts, real = self.parts, speaker_ids >= 0
        vectors = pad_turns(parts.turn_encoder.encode_group(input_ids[real], attention_mask[real]), real)
        vectors = parts.model.dropout(parts.model.norm(vectors))
        states = parts.model.understanding(vectors, real, pyg_speaker_graph(speaker_ids))
        graph = pyg_task_graph(real, len(parts.config.tasks))
        estimates = parts.reasoning(vectors, states, real, graph, parts.decoders)
        pairs = zip(estimates.values(), labels.split(1, dim=-1), strict=True)
        losses = [task_loss(steps, gold, parts.config.hinge_weight) for steps, gold in pairs]
        logits = {f"{task}_logits": steps[-1] for task, steps in estimates.items()}
        return {"loss": per_label(sum(losses[1:], losses[0]), labels, None), **logits}
