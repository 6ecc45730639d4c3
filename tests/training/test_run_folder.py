from pathlib import Path

import pytest

from hf_dialog_models import InputError
from hf_dialog_models.training import run_folder
from hf_dialog_models.training.trainer import DialogueTrainer


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_a_finished_run_is_not_overwritten(train):
    before = contents(folder := train())
    with pytest.raises(InputError, match="holds a finished run"):
        train()
    assert contents(folder) == before


@pytest.mark.parametrize("run_json", [None, '{"seed": 1}', "[]", "not JSON"])
def test_another_programs_folder_is_left_alone(train, tmp_path, run_json):
    (tmp_path / "run/checkpoint-1").mkdir(parents=True)
    for name, text in {"README.md": "mine", "checkpoint-1/weights": "1", "run.json": run_json}.items():
        if text:
            (tmp_path / "run" / name).write_text(text)
    before = contents(tmp_path / "run")
    with pytest.raises(InputError, match="is not empty"):
        train()
    assert contents(tmp_path / "run") == before


@pytest.mark.parametrize("changes", [{}, {"seed": 1}], ids=str)
def test_a_second_run_stays_out_while_the_first_trains(train, monkeypatch, changes):
    stock = DialogueTrainer.train

    def start_another(trainer, **options):
        before = contents(folder := Path(trainer.args.output_dir))
        with pytest.raises(InputError, match="another run is training here"):
            train(**changes)
        assert contents(folder) == before
        return stock(trainer, **options)

    monkeypatch.setattr(DialogueTrainer, "train", start_another)
    assert (train() / "results.json").exists()


def test_finishing_deletes_only_the_runs_own_checkpoints(tmp_path):
    with run_folder.claim(tmp_path, {"seed": 1}):
        for name in ("checkpoint-3", "checkpoint-best"):
            (tmp_path / name).mkdir()
            (tmp_path / name / "trainer_state.json").write_text('{"epoch": 1}')
        assert run_folder.checkpoint_to_resume(tmp_path, {"seed": 1}) == str(tmp_path / "checkpoint-3")
        run_folder.finish(tmp_path, {})
    assert {path.name for path in tmp_path.iterdir()} == {"checkpoint-best", "results.json", "run.json"}
    assert run_folder.holds_finished(tmp_path, {"seed": 1})
