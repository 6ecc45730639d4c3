from math import ceil, log2

import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from torch.nn.functional import layer_norm
from torch.testing import assert_close

from hf_dialog_models.modeling.windows import encode_in_windows
from hf_dialog_models.tokenization.collator import pad_tokens
from tests.modeling.tiny import WORDS, mirer

WIDTH = 10


def windowed_encoder(name="bert"):
    encoder = mirer(name, token_window=WIDTH).double().turn_encoder
    torch.nn.init.normal_(encoder.salience.direction)
    return encoder


def random_turns(lengths):
    torch.manual_seed(0)
    return [torch.randint(2, WORDS, [length]).tolist() for length in lengths]


def by_hand(encoder, turn):
    """Evenly spread windows that share a quarter of their words, pooled by their tokens' scores and then their own."""
    first, *words, last = turn
    room = WIDTH - 2
    count = 1 + max(0, ceil((len(words) - room) / (0.75 * room)))
    vectors, scores = [], []
    for number in range(count):
        start = number * (len(words) - room) // (count - 1) if count > 1 else 0
        ids = torch.tensor([[first, *words[start : start + room], last]])
        states = encoder.text_model(ids, torch.ones_like(ids))[0][0]
        salience = layer_norm(states, states.shape[1:]) @ encoder.salience.direction
        vectors.append(salience.softmax(0) @ states)
        scores.append(salience.softmax(0) @ salience)
    return (torch.stack(scores) * log2(count)).softmax(0) @ torch.stack(vectors)


@pytest.mark.parametrize("name", ["bert", "dialogue-bilstm"])
def test_a_turn_in_any_batch_equals_its_windows_pooled_by_hand(name):
    encoder, turns = windowed_encoder(name), random_turns([3, 47, 10, 11, 2, 17])
    expected = torch.stack([by_hand(encoder, turn) for turn in turns])
    together, alone = encoder(*pad_tokens(turns, 0)), torch.cat([encoder(*pad_tokens([turn], 0)) for turn in turns])
    assert_close((together, alone), (expected, expected), atol=1e-5, rtol=0)
    gradients = (torch.autograd.grad(side[:, 0].sum(), encoder.salience.direction) for side in (together, expected))
    assert_close(*gradients, atol=1e-5, rtol=0)


@settings(derandomize=True, max_examples=50, deadline=None)
@given(length=st.integers(2, 300), width=st.integers(4, 40))
def test_every_token_is_read_in_windows_that_keep_the_ends(length, width):
    windows = []

    def encode(ids, mask):
        windows.extend(ids.tolist())
        return torch.ones(len(ids), 2)

    encode_in_windows(encode, *pad_tokens([range(length)], 0), width)
    assert {token for window in windows for token in window} == set(range(length))
    assert all(len(window) <= width and (window[0], window[-1]) == (0, length - 1) for window in windows)


def test_untrained_attention_is_the_mean():
    tokens = pad_tokens(random_turns([3, WIDTH]), 0)
    windowed, plain = mirer("bert", token_window=WIDTH).turn_encoder, mirer("bert").turn_encoder
    plain.adopt(windowed.text_model)
    assert_close(windowed(*tokens), plain(*tokens))
