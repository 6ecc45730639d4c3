import pytest

from hf_dialog_models import InputError
from hf_dialog_models.training.recipe import Recipe
from tests.training.runs import ROOT


@pytest.mark.parametrize("path", sorted(ROOT.glob("recipes/*.yaml")), ids=lambda path: path.stem)
def test_the_projects_recipes_load(path):
    assert Recipe.load(path, ["--use_cpu"]).training_arguments().output_dir.startswith("runs/")


def test_keys_go_to_their_groups_and_flags_win(tmp_path):
    (tmp_path / "my.yaml").write_text("dataset: meld\nlearning_rate: 1e-2\nwindow: 8\nseed: 1\n")
    flags = ["--seed", "2", "--text-column=007", "--freeze_encoder", "--patience", "null"]
    recipe = Recipe.load(tmp_path / "my.yaml", flags)
    assert (recipe.run.dataset, recipe.run.patience) == ("meld", None)
    assert recipe.config == {"window": 8, "freeze_encoder": True}
    assert recipe.read_options == {"text_column": "007"}
    assert recipe.training.items() >= {"learning_rate": 0.01, "seed": 2, "output_dir": "runs/my"}.items()


@pytest.mark.parametrize(
    ("text", "flags", "message"),
    [
        ("dataset: meld\nlerning_rate: 1", [], "unknown key 'lerning_rate'; did you mean 'learning_rate'"),
        ("dataset: meld\nwarmup_ratio: 0.1", [], "unknown key 'warmup_ratio'; did you mean 'warmup_steps'"),
        ("dataset: meld\nuse_addressee: true", [], "unknown key 'use_addressee'"),
        ("dataset: meld\nmodel: bert", [], "model must be one of mirer, ceicg"),
        ("dataset: meld\nwindow: wide", [], "window.*expected int"),
        ("dataset: meld\nnum_heads: 3", [], "num_heads .3. must divide"),
        ("dataset: meld\nnum_train_epochs: many", [], "num_train_epochs must be a number"),
        ("dataset: meld\nper_device_train_batch_size: 2.5", [], "per_device_train_batch_size must be a whole number"),
        ("dataset: meld", ["--learning_rate"], "learning_rate must be a number, not True"),
        ("dataset: meld\npasted_share: 0.1", [], "pasted_share needs paste_from"),
        ("dataset: meld\nunpunctuated_share: 20", [], "unpunctuated_share must be from 0 to 1"),
        ("dataset: []", [], "'dataset' is missing"),
        ("seed: 1", [], "'dataset' is missing"),
        ("- meld", [], "a recipe is a mapping"),
        ("dataset: [meld", [], "line 1"),
    ],
)
def test_a_bad_recipe_names_the_file_and_the_cause(tmp_path, text, flags, message):
    (tmp_path / "my.yaml").write_text(text)
    with pytest.raises(InputError, match=f"my.yaml: .*{message}"):
        Recipe.load(tmp_path / "my.yaml", flags)


@pytest.mark.parametrize("terminal", [True, False])
def test_a_terminal_gets_a_progress_bar_whatever_the_log_level(terminal, monkeypatch):
    monkeypatch.setattr("sys.stderr.isatty", lambda: terminal)
    assert Recipe.load("chats.csv", ["--use_cpu"]).training_arguments().disable_tqdm != terminal


@pytest.mark.parametrize(
    ("words", "automatic", "start"),
    [
        ("a.csv b.xlsx --label intent --seed 1 --push_to_hub", True, "mirer"),
        ("a.csv --encoder some/encoder", True, None),
        ("a.csv --encoder bilstm", False, None),
        ("a.csv b.xlsx --learning_rate 1e-3", False, None),
        ("a.csv --model ceicg", False, None),
        ("meld", False, None),
    ],
)
def test_files_decide_how_to_train_unless_a_flag_does(words, automatic, start):
    first, *rest = words.split()
    recipe = Recipe.load(first, rest)
    assert (recipe.automatic, recipe.run.start_from) == (automatic, start)
    assert ("b.xlsx" in recipe.run.dataset) == ("b.xlsx" in words)


def test_a_file_s_patience_is_counted_in_steps_unless_it_is_given():
    assert Recipe.load("a.csv", ["--dropout", "0"]).run.patience_steps == 200
    assert Recipe.load("a.csv", ["--patience", "2"]).run.patience_steps is None


def test_a_stray_word_is_refused():
    with pytest.raises(InputError, match="unexpected argument 'fast'"):
        Recipe.load("chats.csv", ["--seed", "1", "fast"])
