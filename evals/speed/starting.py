"""What a new process costs."""

import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path
from statistics import median

_RUNS = 11

# A child's peak memory counts its parent's at the fork, so a small process stands between.
_MEASURE = """
import resource, subprocess, sys, time
start = time.perf_counter()
subprocess.run(sys.argv[1:], check=True, capture_output=True)
print(time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""


def run_measured(command: Sequence[object], environment: dict[str, str]) -> tuple[float, float]:
    """Its seconds, and its peak memory in MB."""
    output = subprocess.check_output([sys.executable, "-c", _MEASURE, *map(str, command)], env=environment)
    seconds, peak = map(float, output.split())
    return seconds, peak * (1 if sys.platform == "darwin" else 1024) / 1e6


def new_processes(
    database: Path, model_folder: Path, queries: list[str], environment: dict[str, str]
) -> dict[str, tuple[float, float]]:
    limpet = Path(sys.executable).with_name("limpet")
    runs: dict[str, list[tuple[float, float]]] = {}
    for query in queries[:_RUNS]:
        for name, command in {
            "bare script": [sys.executable, Path(__file__).with_name("bare.py"), model_folder, query],
            "limpet search": [limpet, "search", "--database", database, "--", query],
            "limpet list": [limpet, "list", "--database", database],
            "limpet --help": [limpet, "--help"],
        }.items():
            runs.setdefault(name, []).append(run_measured(command, environment))
    return {
        name: (median(seconds for seconds, _ in each), max(peak for _, peak in each)) for name, each in runs.items()
    }
