import json
from pathlib import Path

import pytest


@pytest.mark.parametrize("kind", ["mirer", "ceicg"])
def test_annotate_and_evaluate_take_an_export(kind, run, checkpoints, labelled_file):
    assert run("export", "--model", checkpoints[kind], "out") == ""
    models = (checkpoints[kind], "out")
    expected, found = (run("annotate", labelled_file, "--model", model).splitlines() for model in models)
    assert list(map(json.loads, found)) == [pytest.approx(json.loads(line), abs=1e-3) for line in expected]
    expected, found = (
        json.loads(run("evaluate", "--model", model, "--dataset", labelled_file, "--json")) for model in models
    )
    assert {task: found[task]["confusion"] for task in found} == {
        task: expected[task]["confusion"] for task in expected
    }


def test_int8_quantises_the_encoder(run, checkpoints):
    run("export", "--model", checkpoints["mirer"], "out", "--int8")
    assert b"MatMulInteger" in Path("out/encoder.onnx").read_bytes()


def test_training_cannot_start_from_an_export(run, refusal, checkpoints, labelled_file):
    run("export", "--model", checkpoints["mirer"], "out")
    Path("recipe.yaml").write_text(f"model: mirer\ndataset: {labelled_file}\nstart_from: out\noutput_dir: run\n")
    assert "out: an exported model cannot be trained" in refusal("train", "recipe.yaml")


def test_export_overwrites_nothing(refusal, checkpoints):
    Path("folder").mkdir()
    Path("file").write_text("mine")
    Path("link").symlink_to("nowhere")
    for name in ("folder", "file", "link", "."):
        assert f"{name}: already exists" in refusal("export", "--model", checkpoints["mirer"], name)
    assert "there is no folder missing" in refusal("export", "--model", checkpoints["mirer"], "missing/out")
    assert Path("file").read_text() == "mine"
    assert sorted(path.name for path in Path().rglob("*")) == ["file", "folder", "link"]
