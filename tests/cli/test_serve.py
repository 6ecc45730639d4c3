import json
import os
import re
import signal
import subprocess
import sys
from contextlib import closing
from http.client import HTTPConnection


def test_the_command_serves_on_loopback_and_answers_through_a_sigterm(checkpoints):
    words = [sys.executable, "-m", "hf_dialog_cli", "serve", "--model", checkpoints["mirer"], "--port", "0"]
    environment = os.environ | {"HF_DIALOG_API_KEY": "made-up"}
    with subprocess.Popen(
        words, env=environment, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
    ) as server:
        try:
            port = re.match(r"Serving on http://127\.0\.0\.1:(\d+)", server.stdout.readline())[1]
            with closing(HTTPConnection("127.0.0.1", int(port), timeout=60)) as connection:
                body = json.dumps({"inputs": ["it is awful"]}).encode()
                headers = {"Authorization": "Bearer made-up", "Content-Length": len(body), "Expect": "100-continue"}
                connection.request("POST", "/annotate", headers=headers)
                assert b" 100 " in connection.sock.recv(1024)  # The request has been taken.
                server.terminate()
                connection.send(body)
                assert "act" in json.load(connection.getresponse())[0]
            assert server.wait(60) in (0, -signal.SIGTERM)
            assert server.stdout.read() == ""
        finally:
            server.kill()


def test_a_missing_extra_is_named(refusal, monkeypatch):
    monkeypatch.setitem(sys.modules, "uvicorn", None)
    assert "the serve extra" in refusal("serve")
