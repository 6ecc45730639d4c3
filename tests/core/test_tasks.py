import pytest

from hf_dialog_models import InputError
from hf_dialog_models.core.tasks import checked_tasks, task_key


@pytest.mark.parametrize("name", ["", "text", "negativity", "next_mood", "mood_score", "mood_step", "input:x"])
def test_a_name_that_the_output_uses_is_refused(name):
    with pytest.raises(InputError, match="a task cannot be called"):
        checked_tasks({name: ["a"]})


@pytest.mark.parametrize("labels", ["ab", [1, 2]])
def test_labels_are_a_list_of_texts(labels):
    with pytest.raises(InputError, match="must be a list of texts"):
        checked_tasks({"mood": labels})


def test_the_key_follows_names_and_order_but_not_spelling():
    key = task_key({"mood": ["calm", "cross"]})
    assert key == task_key({"mood": ["Calm", " CROSS"]})
    assert key not in (task_key({"mood": ["cross", "calm"]}), task_key({"next_mood": ["calm", "cross"]}))
