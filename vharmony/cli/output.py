"""Output of the commands: results to standard output, and notes and progress to standard error."""

import json
import logging
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeElapsedColumn

from vharmony.report import views
from vharmony.results import Result
from vharmony.text import sanitise_text

type ProgressCallback = Callable[[int, int], None]


class _LossHandler(logging.Handler):
    """Buffers the reader's warnings about skipped words, until they can be printed with a result."""

    def __init__(self) -> None:
        super().__init__()
        self.message_by_source: dict[str, str] = {}

    def emit(self, record: logging.LogRecord) -> None:
        """Store the record, whose arguments are the source's name and the message."""
        source_name, message = map(str, record.args or ())
        self.message_by_source[source_name] = f"{source_name}: {message}"

    def pop_messages(self) -> list[str]:
        """Return the buffered messages, and clear the buffer."""
        messages = sanitise_text(list(self.message_by_source.values()))
        self.message_by_source.clear()
        return messages


_loss_handler = _LossHandler()


@contextmanager
def collect_losses() -> Iterator[None]:
    """Buffer the reader's warnings for `print_result`. Any that remain at exit go to standard error."""
    logger = logging.getLogger("vharmony.datasets")
    logger.addHandler(_loss_handler)
    try:
        yield
    finally:
        logger.removeHandler(_loss_handler)
        for message in _loss_handler.pop_messages():
            print_note(message)


def print_result(result: Result, as_json: bool) -> None:
    """Print `result`, together with the buffered warnings about skipped words."""
    losses = _loss_handler.pop_messages()
    if not as_json:
        views.create_console().print(views.render_result(result))
        for message in losses:
            views.create_console().print(message, style="bold", soft_wrap=True)
    elif losses:
        print(json.dumps({"loss": " ".join(losses)} | json.loads(views.to_json(result)), ensure_ascii=False))
    else:
        print(views.to_json(result))


@contextmanager
def print_result_on_exit(result: Result, as_json: bool) -> Iterator[None]:
    """Print `result` after the block that writes files, even if that raises.

    A closed pipe then loses no file, and a full disk does not lose the result.
    """
    try:
        yield
    finally:
        print_result(result, as_json)


def print_note(message: str) -> None:
    """Print `message` to standard error."""
    views.create_console(sys.stderr).print(message, soft_wrap=True)


@contextmanager
def show_progress(label: str) -> Iterator[ProgressCallback]:
    """Yield a `(done, total)` callback that draws a progress bar on standard error, if that is a terminal."""
    console = views.create_console(sys.stderr)
    with Progress(
        TextColumn("{task.description}", markup=False),
        BarColumn(),
        TaskProgressColumn(),
        TimeElapsedColumn(),
        console=console,
        transient=True,
        disable=not console.is_terminal,
    ) as bar:
        task_id = bar.add_task(label, total=None)
        yield lambda completed, total: bar.update(task_id, completed=completed, total=total)


@contextmanager
def show_resumable_progress(label: str) -> Iterator[ProgressCallback]:
    """Like `show_progress`, with a note when a run resumes from checkpoints and when it is interrupted."""
    last_counts = None

    def report_progress(completed: int, total: int) -> None:
        """Record the counts and update the bar. The first call shows whether the run resumed."""
        nonlocal last_counts
        if completed and not last_counts:
            print_note(f"Resuming: {completed:,} of {total:,} were done in an earlier run.")
        last_counts = completed, total
        update_bar(completed, total)

    try:
        with show_progress(label) as update_bar:
            yield report_progress
    except KeyboardInterrupt:
        if last_counts and last_counts[0]:
            print_note(
                "Stopped after {:,} of {:,}. The same command goes on from there.".format(*last_counts)
            )
        raise
