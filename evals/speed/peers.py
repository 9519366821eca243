"""Starting the peers, each in a process of its own."""

import json
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.metadata import version
from pathlib import Path

HERE = Path(__file__).parent
ROOT = HERE.parent.parent


class Peer:
    def __init__(self, process: subprocess.Popen[str]) -> None:
        self._process = process

    def ask(self, **request: object) -> list[float]:
        print(json.dumps(request), file=self._process.stdin, flush=True)
        return json.loads(self._process.stdout.readline() or sys.exit("A peer has stopped; its error is above."))


def peers_python() -> Path:
    uv, environment = ROOT / ".tools" / "bin" / "uv", ROOT / ".cache" / "peers"
    if not environment.exists():
        subprocess.run([uv, "venv", "--quiet", "--python", sys.executable, environment], check=True)
    same = [f"{name}=={version(name)}" for name in ("numpy", "onnxruntime", "tokenizers")]
    install = [uv, "pip", "install", "--quiet", "--python", environment, "--requirements", HERE / "peers.txt"]
    subprocess.run([*install, *same], check=True)
    return environment / "bin" / "python"


@contextmanager
def started(python: Path, name: str, model_folder: Path, work: Path) -> Iterator[Peer]:
    command = [python, HERE / "peer.py", name, model_folder, work]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as process:
        yield Peer(process)
