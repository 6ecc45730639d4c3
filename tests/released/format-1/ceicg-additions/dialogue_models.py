from hf_dialog_models import *  # noqa: F403
