"""For `python -m hf_dialog_cli` and `accelerate launch -m hf_dialog_cli`."""

from .main import main

main()
