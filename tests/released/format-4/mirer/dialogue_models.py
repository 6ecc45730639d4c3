try:
    from hf_dialog_models import *  # noqa: F403
except ModuleNotFoundError as error:
    if error.name != "hf_dialog_models":
        raise
    raise ImportError(
        "This model needs the hf-dialog-models package. Install it from its source repository: "
        "it is not on PyPI, and a package of that name there would be somebody else's."
    ) from None
