"""The docs' examples, as written. The guide's last two steps use a loopback hub."""

import json
import os
import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

from hf_dialog_cli.main import app
from tests.loopback import serve
from tests.modeling.loopback_hub import hub_handler

ROOT = Path(__file__).parents[1]


@pytest.mark.parametrize("page", ["models", "training", "pipelines", "live", "summaries"])
def test_a_page_s_python_runs(page, tmp_path, monkeypatch):
    (tmp_path / "examples").symlink_to(ROOT / "examples")
    monkeypatch.chdir(tmp_path)
    blocks = re.findall(r"```python\n(.*?)```", (ROOT / f"docs/{page}.md").read_text(), re.DOTALL)
    assert blocks
    for block in blocks:
        exec(block, {})


def test_a_spreadsheet_becomes_a_model_on_the_hub(tmp_path, monkeypatch, capsys):
    blocks = re.findall(r"```(bash|python)\n(.*?)```", (ROOT / "docs/own-labels.md").read_text(), re.DOTALL)
    (tmp_path / "examples").symlink_to(ROOT / "examples")
    monkeypatch.chdir(tmp_path)
    for _, command in blocks[:4]:  # The rest need a process of their own, to read the hub's address.
        app(shlex.split(command)[1:], standalone_mode=False)
    (_, push), (_, pull) = blocks[4:]
    program = f"{push}\nfrom hf_dialog_cli.main import main\nmain({shlex.split(pull)[1:]})"
    repositories = {}
    with serve(hub_handler(repositories)) as url:
        hub = {"HF_ENDPOINT": url, "HF_TOKEN": "made-up", "HF_HUB_CACHE": str(tmp_path / "cache")}
        environment = os.environ | hub | {"HF_HUB_DISABLE_XET": "1", "HF_HUB_DISABLE_TELEMETRY": "1"}
        done = subprocess.run([sys.executable, "-c", program], env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr

    assert float(re.search(r", intent: macro F1 (\S+)", capsys.readouterr().out)[1]) > 80
    assert b"problem, question, solution, thanks" in repositories["your-name/tickets-model"]["README.md"]
    turns = [json.loads(line) for line in (tmp_path / "labelled.jsonl").read_text().splitlines()]
    assert len(turns) == 9
    assert {turn["mood"] for turn in turns} <= {"calm", "pleased", "upset"}
