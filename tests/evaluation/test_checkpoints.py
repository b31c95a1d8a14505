import os
import subprocess
import sys

PRINT_DIRECTORIES_SCRIPT = """
import vharmony as vh
from vharmony.evaluation.checkpoints import Checkpoints
for source in "finnish", "turkish", ["talossa", "kylässä", "metsä"], ["t a l o", "k y l æ"]:
    print(Checkpoints(len, [vh.read(source)]).directory)
"""


def test_the_checkpoint_directory_is_independent_of_the_hash_seed():
    first_output, second_output = (
        subprocess.check_output(
            [sys.executable, "-c", PRINT_DIRECTORIES_SCRIPT], env=os.environ | {"PYTHONHASHSEED": seed}
        )
        for seed in "12"
    )
    assert first_output == second_output
    assert len(set(first_output.splitlines())) == 4
