"""The benchmark's measurements. `measure_command` waits for all child processes, so it runs in a subprocess."""

import json
import subprocess
import sys

import pytest
from conftest import ROOT
from fast_assignment import write_files

# The command exits immediately. Its orphan then uses 0.3 s of CPU while it holds 100 MB.
ORPHAN = """
import os, time
if not os.fork():
    held = b"x" * 10**8
    while time.process_time() < 0.3:
        pass
    time.sleep(1)
    print("outlived")
"""
MEASURE = f"""
import json, pathlib, sys
from benchmarks.measure import measure_command
print(json.dumps(vars(measure_command([sys.executable, "-c", {ORPHAN!r}], pathlib.Path(), memory=True))))
"""


def test_an_orphan_is_counted():
    done = subprocess.run([sys.executable, "-c", MEASURE], cwd=ROOT, timeout=60, stdout=subprocess.PIPE, check=True)
    cost = json.loads(done.stdout)
    assert cost["output"] == "outlived\n"
    assert cost["cpu"] >= 0.3
    assert cost["peak_mb"] >= 100


ACCURACY = """
import pathlib, sys
from benchmarks.accuracy import benchmark_accuracy
from benchmarks.context import BenchmarkContext
work_directory = pathlib.Path(sys.argv[1])
print(benchmark_accuracy(BenchmarkContext(work_directory, 2, 0, 2, 2, 1, ["polyfit"]), work_directory / "batch"))
"""


@pytest.mark.slow
def test_accuracy_counts_agreements_and_lists_disagreements(tmp_path):
    right, wrong = "def rmse(y, p):\n    return np.mean((y - p) ** 2) ** 0.5\n", "def rmse(y, p):\n    return 1.0\n"
    fragments = {
        "right/rmse/module.py": right,
        "right/rmse/cells.py": f"# %%\n%time 1\n# %%\n{right}# %%\nprint(undefined_name)\n",
        "right/rmse/mislabelled.py": wrong,
        "wrong/rmse/constant.py": wrong,
        "wrong/rmse/mislabelled.py": right,
    }
    write_files(tmp_path / "batch" / "polyfit", fragments)
    command = [sys.executable, "-c", ACCURACY, tmp_path]
    output = subprocess.run(command, cwd=ROOT, timeout=120, stdout=subprocess.PIPE, text=True, check=True).stdout
    assert "| all | 2 of 3 (66.7%) | 1 of 2 (50.0%) | 0 |" in output
    assert [line for line in output.splitlines() if line.startswith("- ")] == [
        "- `polyfit/right/rmse/mislabelled.py` lost points on: rmse",
        "- `polyfit/wrong/rmse/mislabelled.py` lost points on: no question",
    ]
