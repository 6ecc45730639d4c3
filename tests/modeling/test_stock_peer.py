import torch
from torch.testing import assert_close

from benchmarks.stock_mirer import StockMirer
from tests.modeling.tiny import collate, dialogue, mirer


def test_mirer_equals_the_same_model_from_hgt_conv_and_packed_lstms():
    model = mirer()
    model.model.understanding.hgt.activation = True  # HGTConv cannot leave it out.
    stock = StockMirer(model).eval()
    batch = collate([dialogue(turns) | {"speaker_ids": [0, 1, 1, 0, 1, 0][:turns]} for turns in (6, 1, 4)])
    real = batch["speaker_ids"] >= 0

    def results(side, words):
        outputs = side(**batch)
        gradient = torch.autograd.grad(outputs["loss"], words.weight)
        return outputs["loss"], outputs["act_logits"][real], outputs["emotion_logits"][real], gradient

    assert_close(results(model, model.turn_encoder.word_vectors), results(stock, stock.parts.turn_encoder.word_vectors))
