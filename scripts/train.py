"""`accelerate launch scripts/train.py RECIPE.yaml [--key value ...]`: the same as `hf-dialog train`."""

import sys

from hf_dialog_cli.main import main

if __name__ == "__main__":
    main(["train", *sys.argv[1:]])
