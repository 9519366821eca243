"""A progress bar on standard error, when a person is there to see it."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager

from limpet._cli.command import Call
from limpet._cli.console import is_terminal
from limpet.types import Progress


@contextmanager
def progress_bar(call: Call) -> Iterator[Progress | None]:
    if call.flags.json or not is_terminal(sys.stderr):
        yield None
        return
    from rich import progress
    from rich.console import Console

    with progress.Progress(
        console=Console(stderr=True), transient=True, redirect_stdout=False, redirect_stderr=False
    ) as bar:
        shown: tuple[str, int | None] | None = None

        def report(stage: str, done: int, total: int | None) -> None:
            nonlocal shown
            # A new task for each stage, so that the time left is not estimated from another's pace.
            if shown != (stage, total):
                shown = stage, total
                for task in bar.task_ids:
                    bar.remove_task(task)
                bar.add_task(stage.capitalize(), total=total, completed=done)
            bar.update(bar.task_ids[0], completed=done)

        yield report
