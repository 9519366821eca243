"""Running Python in another process."""

import subprocess
import sys
import textwrap
from pathlib import Path

ROOT = Path(__file__).parent.parent.parent


def start_python(code, *arguments, text=True):
    command = [sys.executable, "-c", textwrap.dedent(code), *map(str, arguments)]
    pipe = subprocess.PIPE
    return subprocess.Popen(command, cwd=ROOT, stdin=pipe, stdout=pipe, stderr=pipe, text=text)


def run_python(code, *arguments, text=True):
    with start_python(code, *arguments, text=text) as process:
        output, errors = process.communicate(timeout=300)
    assert process.returncode == 0, errors
    return output
