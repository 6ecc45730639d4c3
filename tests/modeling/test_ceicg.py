from itertools import product

import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from torch.nn.functional import cosine_similarity, cross_entropy
from torch.testing import assert_close
from torch_geometric.nn import GCNConv

from hf_dialog_models import InputError
from hf_dialog_models.modeling.ceicg import graph
from hf_dialog_models.modeling.ceicg.modeling import addressee_history
from tests.modeling.tiny import BOTH_PATHS, ODD_TASKS, SIZE, batch_for, ceicg, collate, dialogues_for, untrained_weights

EVERYTHING = {"knowledge": BOTH_PATHS, "use_addressee": True, "own_emotion_weight": 0.5}
VARIANTS = {
    "full": {"knowledge": BOTH_PATHS},
    "no graph": {"knowledge": BOTH_PATHS, "use_graph": False},
    "no knowledge": {},
    "no query": {"knowledge": {"generation": {}}},
    "no generation": {"knowledge": {"query": {}}},
    "neither graph nor knowledge": {"use_graph": False},
    "both additions": EVERYTHING,
    "four tasks": EVERYTHING | {"tasks": ODD_TASKS | {"emotion": list("xyz")}},
    "windowed": EVERYTHING | {"window": 2},
}
EACH_VARIANT = pytest.mark.parametrize("options", VARIANTS.values(), ids=list(VARIANTS))


def gcn_conv_on_one_graph(gcn, states, knowledge):
    """The last turn's node, from a graph written out edge by edge. Knowledge nodes follow the turns."""
    turns, edges = len(states), {}
    for one, other in product(range(turns), repeat=2):
        cosine = cosine_similarity(states[one], states[other], dim=0)
        if abs(one - other) == 1:
            edges[one, other] = states.new_ones(())
        elif one != other and cosine >= gcn.threshold:
            edges[one, other] = cosine
    nodes = states
    if knowledge is not None:
        nodes = torch.cat([states, knowledge])
        for turn in range(turns):
            edges[turn, turns + turn] = edges[turns + turn, turn] = states.new_ones(())
    index = torch.tensor(list(edges), dtype=torch.long).view(-1, 2).T
    weights = torch.stack(list(edges.values())) if edges else states.new_zeros(0)
    conv = GCNConv(SIZE, SIZE)  # It adds the self loops.
    for linear in (gcn.first, gcn.second):
        conv.lin.weight, conv.bias = linear.weight, linear.bias
        nodes = conv(nodes, index, weights).relu()
    return nodes[turns - 1]


@pytest.mark.parametrize("with_knowledge", [False, True])
@pytest.mark.parametrize(("window", "threshold"), [(64, 0.3), (64, 0), (3, 0.3), (1, 0.3)])
def test_the_gcn_equals_gcn_conv_on_every_prefix(window, threshold, with_knowledge, monkeypatch):
    monkeypatch.setattr(graph, "PREFIXES_AT_ONCE", 3)
    torch.manual_seed(0)
    gcn = graph.PrefixGcn(SIZE, window, threshold, dropout=0).double()
    inputs = (torch.randn(2, 8, SIZE, dtype=torch.float64) + 0.5).requires_grad_()
    states, knowledge = inputs[0], inputs[1] if with_knowledge else None
    prefixes = [slice(max(0, turn - window), turn + 1) for turn in range(8)]
    expected = torch.stack(
        [gcn_conv_on_one_graph(gcn, states[some], knowledge[some] if with_knowledge else None) for some in prefixes]
    )
    actual = gcn(inputs[:1], inputs[1:] if with_knowledge else None)[0]
    assert_close(actual, expected)
    leaves = [inputs, *gcn.parameters()]
    assert_close(*(torch.autograd.grad(nodes.square().sum(), leaves) for nodes in (actual, expected)))


@EACH_VARIANT
@torch.no_grad()
def test_one_padded_pass_equals_each_prefix_alone(options):
    model = ceicg(**options).double()
    rows = dialogues_for(model)
    logits = model(**collate(rows)).next_emotion_logits
    for index, row in enumerate(rows):
        for turn in range(len(row["speaker_ids"])):
            prefix = collate([{key: values[: turn + 1] for key, values in row.items()}])
            assert_close(logits[index, turn], model(**prefix).next_emotion_logits[0, -1])


@settings(derandomize=True, max_examples=20, deadline=None)
@given(kept=st.integers(1, 8), seed=st.integers(1, 1000), window=st.sampled_from([2, 64]))
def test_nothing_later_changes_an_earlier_forecast(kept, seed, window):
    model = ceicg(**EVERYTHING, window=window).double()
    [row], [other] = dialogues_for(model, [9]), dialogues_for(model, [9], seed)
    changed = {key: row[key][:kept] + other[key][kept:] for key in row} | {"labels": other["labels"]}
    before, after = (model(**collate([version])).next_emotion_logits[0] for version in (row, changed))
    assert_close(after[:kept], before[:kept])
    assert not torch.allclose(after[kept:], before[kept:])


@EACH_VARIANT
def test_every_trainable_weight_gets_a_gradient(options):
    assert untrained_weights(ceicg(**options)) == []


@pytest.mark.parametrize(
    ("variant", "texts"),
    [
        ("full", 4),
        ("no graph", 4),
        ("no query", 2),
        ("no generation", 2),
        ("no knowledge", 0),
        ("neither graph nor knowledge", 0),
    ],
)
def test_each_ablation_combines_states_and_knowledge_as_table_6_says(variant, texts):
    model = ceicg(**VARIANTS[variant])
    body, [row] = model.model, dialogues_for(model, [5])
    assert model.config.knowledge_texts == texts

    def read(text):
        words = body.encoder.word_vectors(torch.tensor([text]))
        return body.knowledge.lstm(words, torch.ones(1, len(text), dtype=torch.long))[0].amax(0)

    batch = collate([row])
    states = body.lstm(body.norm(body.encoder(batch["input_ids"][0], batch["attention_mask"][0])))
    knowledge = None
    if texts:  # Eq. 3
        knowledge = body.knowledge.fusion(torch.stack([torch.cat([*map(read, turn)]) for turn in row["knowledge_ids"]]))
    if model.config.use_graph:
        last = gcn_conv_on_one_graph(body.gcn, states, knowledge)
    else:
        last = states[-1] + knowledge[-1] if texts else states[-1]
    assert_close(model(**batch).next_emotion_logits[0, -1], model.decoders["next_emotion"](model.classifier(last)))


@pytest.mark.parametrize(
    ("window", "latest", "mean"), [(64, [0, 1, 0, 4, 2], [0, 1, 0, 2.5, 2]), (2, [0, 1, 0, 4, 0], [0, 1, 0, 4, 0])]
)
@pytest.mark.parametrize("at_once", [2, 512])
def test_addressee_history_is_their_latest_and_their_mean_state(window, latest, mean, at_once, monkeypatch):
    monkeypatch.setattr(graph, "PREFIXES_AT_ONCE", at_once)
    states = torch.tensor([1.0, 2.0, 4.0, 8.0, 16.0]).view(1, 5, 1)
    history = addressee_history(states, torch.tensor([[0, 1, 0, 2, 0]]), torch.tensor([[-1, 0, 2, 0, 1]]), window)
    assert history[0].T.tolist() == [latest, mean]


@pytest.mark.parametrize("weight", [0, 0.5])
def test_the_loss_is_cross_entropy_and_a_share_of_it_on_the_own_emotion(weight):
    model = ceicg(own_emotion_weight=weight)
    batch = batch_for(model)
    labels, own = batch["labels"][..., 0], batch["own_class_ids"][..., 0, 0]
    labels[0, 1] = labels[0, 3] = own[0, 2] = -100
    outputs = model(**batch)
    expected = cross_entropy(outputs.next_emotion_logits.mT, labels, reduction="sum")
    if weight:
        states = model.model(
            batch["input_ids"], batch["attention_mask"], speaker_ids=batch["speaker_ids"]
        ).hidden_states[1]
        expected += weight * cross_entropy(model.decoders["emotion"](states).mT, own, reduction="sum")
    assert_close(outputs.loss, expected / (labels != -100).sum())


@pytest.mark.parametrize(
    ("key", "message"), [("knowledge_ids", "4 knowledge texts"), ("addressee_ids", "addressee_ids")]
)
def test_a_missing_input_is_refused(key, message):
    model = ceicg(**EVERYTHING)
    with pytest.raises(InputError, match=message):
        model(**batch_for(model) | {key: None})


def test_knowledge_from_one_path_of_two_is_refused():
    with pytest.raises(InputError, match="4 knowledge texts"):
        ceicg(knowledge=BOTH_PATHS)(**batch_for(ceicg(knowledge={"query": {}})))
