"""A real server on this machine's loopback, in a thread."""

import json
import socket
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from http.client import HTTPConnection
from threading import Event, Thread

import numpy as np
import pytest
from transformers import pipeline

from hf_dialog_models import InputError
from hf_dialog_models.inference.loading import load_labeller
from hf_dialog_models.inference.server import app, batcher
from hf_dialog_models.inference.server.address import check_exposure, listen
from hf_dialog_models.inference.server.memory import remembering
from hf_dialog_models.inference.server.run import create_server
from tests.tiny import make_dialogues

DIALOGUES = make_dialogues(12)


class Client:
    def __init__(self, server, address):
        self.server, self.address = server, address

    def send(self, method, path, body=None, headers=()):
        with closing(HTTPConnection(*self.address, timeout=60)) as connection:
            connection.request(method, path, body, dict(headers))
            response = connection.getresponse()
            return response.status, response.read()

    def annotate(self, inputs, **headers):
        status, body = self.send("POST", "/annotate", json.dumps({"inputs": inputs}), headers)
        return status, json.loads(body)


@contextmanager
def serving(labeller, key=None):
    server = create_server(labeller, key)
    with listen("127.0.0.1", 0, key) as listener:
        thread = Thread(target=server.run, args=([listener],))
        thread.start()
        try:
            yield Client(server, listener.getsockname())
        finally:
            server.should_exit = True
            thread.join()


@pytest.fixture
def labeller(checkpoints):
    return load_labeller(*map(str, checkpoints.values()))


@pytest.fixture(scope="module")
def client(checkpoints):
    with serving(load_labeller(*map(str, checkpoints.values()))) as client:
        yield client


@pytest.fixture
def gate(labeller, monkeypatch):
    """Holds the model back until it is set. Its `batches` are their numbers of turns, and `queue` the waiting."""
    gate, answer, start = Event(), labeller.answer, batcher.Batcher.__init__
    gate.batches = []

    def held(table, *others):
        gate.batches.append(len(table))
        assert gate.wait(60)
        return answer(table, *others)

    def watched(self, label):
        start(self, label)
        gate.queue = self._waiting

    labeller.answer = held
    monkeypatch.setattr(batcher.Batcher, "__init__", watched)
    return gate


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.005)


def close_to(turns):
    return [pytest.approx(turn, abs=1e-5) for turn in turns]


def test_it_answers_as_the_pipelines_do(client, checkpoints):
    tasks = {"mirer": "dialogue-classification", "ceicg": "emotion-inference"}
    tag, forecast = (pipeline(task, model=str(checkpoints[kind])) for kind, task in tasks.items())
    messages = [{"role": role, "content": "it is so"} for role in ("system", "user", "assistant")]

    def expected(dialogue):
        return close_to(map(dict.__or__, tag(dialogue), forecast(dialogue)))

    for one in (["it is awful", " ", "so 😀"], messages, {"model": "any", "messages": messages}, DIALOGUES[0]):
        assert client.annotate(one) == (200, expected(one))
    assert client.annotate(DIALOGUES) == (200, list(map(expected, DIALOGUES)))


def test_health_and_the_interface_are_published(client):
    assert client.send("GET", "/health") == (200, b'{"status":"ok"}')
    assert client.send("GET", "/docs")[0] == 200
    route = json.loads(client.send("GET", "/openapi.json")[1])["paths"]["/annotate"]["post"]
    assert client.annotate(**route["requestBody"]["content"]["application/json"]["example"])[0] == 200


@pytest.mark.parametrize(
    ("body", "status", "cause"),
    [
        (b"", 400, "not JSON"),
        (b'{"inputs": ["\xff"]}', 400, "not JSON"),
        (b"[" * 100_000, 400, "not JSON"),
        (b'["so"]', 422, "inputs"),
        (b'{"inputs": ["so"], "top_k": 2}', 422, "no other key"),
        (b'{"inputs": "chats.csv"}', 422, "not a str"),
        (b'{"inputs": null}', 422, "NoneType"),
        (b'{"inputs": []}', 422, "no turns"),
        (b'{"inputs": [["so"], []]}', 422, "dialogue 1: the dialogue has no turns"),
        (b'{"inputs": ["so", "\\ud83d"]}', 422, "turn 1"),
        (json.dumps({"inputs": [["so"] * 100] * 101}), 413, "10,000 turns"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_bad_input_gets_a_4xx_that_names_the_cause(client, body, status, cause):
    found, answer = client.send("POST", "/annotate", body)
    assert found == status
    assert cause in json.loads(answer)["detail"]


def test_a_large_body_is_refused_before_it_has_all_come(client):
    assert client.send("POST", "/annotate", headers={"Content-Length": str(app.MAX_BODY_BYTES + 1)})[0] == 413
    unfinished = b"%x\r\n" % (2 * app.MAX_BODY_BYTES) + b" " * (app.MAX_BODY_BYTES + 1)
    assert client.send("POST", "/annotate", unfinished, {"Transfer-Encoding": "chunked"})[0] == 413


def test_a_body_that_never_comes_is_given_up(client, monkeypatch):
    monkeypatch.setattr(app, "BODY_SECONDS", 0.01)
    assert client.send("POST", "/annotate", headers={"Content-Length": "9"})[0] == 408


def test_waiting_requests_are_batched_a_full_queue_refuses_and_a_stop_loses_none(labeller, gate, client, monkeypatch):
    expected = [(200, close_to(client.annotate(dialogue)[1])) for dialogue in DIALOGUES]
    monkeypatch.setattr(batcher, "MAX_WAITING", len(DIALOGUES) - 1)
    with serving(labeller) as busy, ThreadPoolExecutor(len(DIALOGUES)) as threads:
        answers = [threads.submit(busy.annotate, DIALOGUES[0])]
        wait_until(lambda: gate.batches)
        answers += [threads.submit(busy.annotate, dialogue) for dialogue in DIALOGUES[1:]]
        wait_until(lambda: len(gate.queue) == batcher.MAX_WAITING)
        assert (busy.annotate(["so"])[0], busy.send("GET", "/health")[0]) == (503, 200)
        busy.server.should_exit = True
        wait_until(lambda: not busy.server.servers[0].is_serving())
        gate.set()
        assert [answer.result() for answer in answers] == expected
    assert len(gate.batches) == 2


def test_a_failure_of_the_model_stops_no_later_request(labeller, capfd):
    answer, secret = labeller.answer, "it is " + "private"
    with serving(labeller) as client:
        labeller.answer = None
        assert client.send("POST", "/annotate", json.dumps({"inputs": [secret]}))[0] == 500
        labeller.answer = answer
        assert client.annotate([secret])[0] == 200
        assert client.send("GET", "/health?text=private")[0] == 200
    assert "private" not in "".join(capfd.readouterr())


def test_a_growing_conversation_costs_only_its_new_turn(labeller, encoded):
    texts = [f"it is {'so ' * count}lovely" for count in range(6)]
    with serving(labeller) as client:
        assert [len(client.annotate(texts[:end])[1]) for end in range(1, 7)] == [1, 2, 3, 4, 5, 6]
    assert len(encoded) == 6


def test_the_memory_forgets_the_least_recently_used():
    asked = []

    def encode(texts):
        asked.extend(texts)
        return np.array([[ord(text)] for text in texts]), np.array([text == "b" for text in texts])

    remember = remembering(encode, size=2)
    for texts in ("ab", "a", "c", "a", "b", "bxyz"):
        vectors, truncated = remember(texts)
        assert ("".join(map(chr, vectors[:, 0])), list(truncated)) == (texts, [text == "b" for text in texts])
    assert "".join(asked) == "abcbxyz"


def test_a_key_is_asked_for(labeller):
    with serving(labeller, "made-up") as client:
        keys = [{}, *({"Authorization": f"Bearer {key}"} for key in ("", "made", "é", "made-up"))]
        assert [client.annotate(["so"], **key)[0] for key in keys] == [401] * 4 + [200]
        assert client.send("GET", "/health")[0] == 200


def test_only_loopback_goes_without_a_key():
    """The check reads the name alone, and opens no socket."""
    for host in ("127.0.0.1", "::1", "localhost"):
        check_exposure(host, None)
    for host in ("0.0.0.0", "::", "", "localhost.invalid"):
        check_exposure(host, "made-up")
        with pytest.raises(InputError, match="HF_DIALOG_API_KEY"):
            check_exposure(host, None)


def test_a_port_in_use_is_named():
    with socket.create_server(("127.0.0.1", 0)) as taken, pytest.raises(InputError, match="cannot listen on"):
        listen(*taken.getsockname(), None)
