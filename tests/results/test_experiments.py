import json
from pathlib import Path

import pytest
from filelock import FileLock

from benchmarks import experiments
from benchmarks.experiments import load_plan, run_all
from tests.training.runs import results


@pytest.fixture
def plan(encoder_folder, labelled_file, tmp_path, monkeypatch):
    """Writes a plan of one table, whose runs train in a second, and loads it."""
    monkeypatch.chdir(tmp_path)
    Path("results").mkdir()
    recipe = {"dataset": str(labelled_file), "encoder": str(encoder_folder), "hidden_size": 16, "num_train_epochs": 1}
    Path("tiny.yaml").write_text(json.dumps(recipe | {"model": "mirer", "use_cpu": True}))

    def plan(**entries):
        experiments.PLAN.write_text(json.dumps({"table": entries}))
        return load_plan()

    return plan


@pytest.fixture
def trained(monkeypatch):
    """The folders that were trained into, in order."""
    folders, train = [], experiments.train
    monkeypatch.setattr(
        experiments, "train", lambda recipe: (folders.append(recipe.training["output_dir"]), train(recipe))
    )
    return folders


def test_each_run_is_trained_once_and_leaves_scores_but_no_weights(plan, trained):
    both = plan(a={"train": "tiny.yaml", "seeds": 2}, b={"train": "tiny.yaml --use_cnn false", "seeds": 1})
    run_all(both, most_seeds=1)
    run_all(both, most_seeds=5)
    assert trained == ["runs/results/a/seed-1", "runs/results/b/seed-1", "runs/results/a/seed-2"]
    assert not list(Path().glob("r*/**/*.safetensors"))

    record = json.loads(Path("results/scores/a.json").read_text())
    assert record["settings"]["hidden_size"] == 16
    for seed, run in record["seeds"].items():
        reported = results(Path(f"runs/results/a/seed-{seed}"))["scores"]["chats.jsonl validation"]["act"]["f1"]
        assert run["scores"]["chats.jsonl validation"]["act"]["f1"] == pytest.approx(reported, abs=1e-4)


def test_a_changed_recipe_is_trained_again_and_its_old_scores_go(plan, trained):
    run_all(plan(a={"train": "tiny.yaml", "seeds": 2}), most_seeds=2)
    (changed,) = plan(a={"train": "tiny.yaml --dropout 0.5", "seeds": 2})
    assert changed.finished_runs() == {}
    changed.run(seed=1)
    assert (len(trained), list(changed.finished_runs())) == (3, ["1"])


def test_editing_a_recipe_between_two_seeds_does_not_mix_them(plan):
    (experiment,) = plan(a={"train": "tiny.yaml", "seeds": 2})
    experiment.run(seed=1)
    recipe = Path("tiny.yaml")
    recipe.write_text(json.dumps(json.loads(recipe.read_text()) | {"num_train_epochs": 2}))
    experiment.run(seed=2)
    assert [run["epochs"] for run in experiment.finished_runs().values()] == [1, 1]


def test_a_model_that_is_needed_is_trained_first_and_once(plan, trained):
    parent, child = plan(
        parent={"train": "tiny.yaml", "seeds": 1, "kept_in": "runs/parent"},
        child={"train": "tiny.yaml --start_from runs/parent", "seeds": 2, "needs": "parent"},
    )
    run_all([child, parent], most_seeds=5)
    assert trained == ["runs/parent", "runs/results/child/seed-1", "runs/results/child/seed-2"]
    assert list(parent.finished_runs()) == ["1"]


def test_a_run_that_another_process_holds_is_left_to_it(plan, trained):
    with FileLock("runs/results/a/seed-1.lock"):
        run_all(plan(a={"train": "tiny.yaml", "seeds": 2}), most_seeds=2)
    assert trained == ["runs/results/a/seed-2"]
