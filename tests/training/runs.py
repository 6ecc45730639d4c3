"""Reading what a run leaves, and starting one on two processes."""

import json
import os
import socket
import subprocess
import sys
from pathlib import Path

from safetensors.torch import load_file

from hf_dialog_models.core.records import to_records

ROOT = Path(__file__).parents[2]


def records(split):
    return to_records(split.table, ["act", "emotion"]).to_pylist()


def weights(folder):
    return load_file(folder / "model.safetensors")


def results(folder):
    return json.loads((folder / "results.json").read_bytes())


def validations(folder):
    return [entry for entry in results(folder)["history"] if "eval_score" in entry]


def launch_two_processes(*arguments):
    """`--cpu` would start one process. `--multi_gpu` starts two, which use gloo when told to train on the CPU."""
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    options = ["--multi_gpu", "--num_processes=2", "--main_process_ip=127.0.0.1", f"--main_process_port={port}"]
    command = [sys.executable, "-m", "accelerate.commands.launch", *options, *map(str, arguments)]
    environment = os.environ | {"OMP_NUM_THREADS": "1"}
    done = subprocess.run(command, cwd=ROOT, env=environment, capture_output=True, text=True, timeout=600)
    assert done.returncode == 0, done.stderr
    return done.stdout
