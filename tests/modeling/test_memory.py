import re
import subprocess
import sys
from pathlib import Path

import pytest


@pytest.mark.parametrize("case", ["train-mirer", "label-ceicg"])
def test_the_longest_inputs_stay_under_three_gigabytes(case):
    # Through a shell, since a child of this process would start with its peak.
    command = ["sh", "-c", '"$@" && true', "sh", sys.executable, "-m", "benchmarks.memory", case]
    printed = subprocess.run(command, cwd=Path(__file__).parents[2], capture_output=True, text=True, check=True).stdout
    assert 100 < int(re.search(r"([\d,]+) MB", printed)[1].replace(",", "")) < 3000
