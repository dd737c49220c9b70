import os
import re
import subprocess
from pathlib import Path

from seeds import write_seeds


def test_each_reader_has_seeds_and_accepts_them(boresight, tmp_path):
    write_seeds(boresight.path, tmp_path / "seeds")
    table = Path(__file__).with_name("readers.c").read_text()
    for reader in re.findall(r'\{"(\w+)", ".*", read_', table):
        command = [
            boresight.path.parent / "tests/fuzz_replay",
            *(tmp_path / "seeds" / reader).iterdir(),
        ]
        env = {**os.environ, "READER": reader}
        assert subprocess.check_output(command, cwd=tmp_path, env=env, text=True) == ""
