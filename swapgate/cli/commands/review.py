from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

import click

from swapgate.cli.common import EXISTING_FILE, FILE, settings
from swapgate.cli.output import say
from swapgate_core.errors import Exit, UsageError

if TYPE_CHECKING:
    from swapgate_evaluator.review.server import Desk


@click.command()
@click.argument("file", metavar="SUITE|RECEIPT", type=EXISTING_FILE)
@click.option("--out", type=FILE, help="For a receipt: also write the new one here.")
@click.option("--suite", type=EXISTING_FILE, help="For a receipt: its suite, for whole requests.")
@click.option("--port", type=click.IntRange(0, 65535), default=0, help="[default: a free one]")
@click.option("--no-open", is_flag=True, help="Only print the link.")
def command(file: Path, out: Path | None, suite: Path | None, port: int, no_open: bool) -> int:
    """Edit and approve a suite, or rule on a receipt's doubtful cases, in a browser.

    Ends once the suite is approved, or with the new receipt's verdict. Ctrl-C keeps what was done.
    """
    from swapgate_evaluator.review.files import is_receipt

    if is_receipt(file):
        return _review_receipt(file, out, suite, port, no_open)
    if out or suite:
        raise UsageError("--out and --suite are for receipts", "A suite is edited in place.")
    return _review_suite(file, port, no_open)


def _review_suite(path: Path, port: int, no_open: bool) -> int:
    from swapgate_evaluator.review.suite_desk import SuiteDesk

    desk = SuiteDesk(path)
    _attend(desk, port, no_open)
    desk.close()
    for copy in desk.copies:
        say(f"{path} changed on disk during the review, so some edits are in {copy}.", err=True)
    if not desk.approval:
        say(f"Stopped without approving {path}. Any edits are saved.", err=True)
        return Exit.ERROR
    say(f"{desk.approval.by} approved {path} ({desk.approval.hash[:19]}).")
    return Exit.PASS


def _review_receipt(
    path: Path, out: Path | None, suite_path: Path | None, port: int, no_open: bool
) -> int:
    from swapgate.cli.summary import say_summary
    from swapgate_core.files import write_atomic
    from swapgate_evaluator.receipt.model import EXIT_CODES
    from swapgate_evaluator.receipt.verify import check_suite, verify_file
    from swapgate_evaluator.review.receipt_desk import open_desk

    config, suite = settings(), None
    receipt = verify_file(config, path)
    if suite_path:
        from swapgate_evaluator.load import load_suite

        check_suite(receipt, suite := load_suite(config, suite_path))
    with open_desk(config, receipt, suite) as desk:
        if desk.pairs:
            _attend(desk, port, no_open)
    if desk.issued:
        receipt, path = desk.issued
    elif desk.pairs:
        say(f"Stopped with {desk.ruled:,} of {len(desk.pairs):,} cases ruled.", err=True)
        say("The rulings are kept: run the same command to go on.", err=True)
        return Exit.ERROR
    else:
        say("No answer is undecided or in disagreement, so the receipt stands.")
    if out:
        write_atomic(out, path.read_bytes())
    say_summary(receipt)
    say(f"Receipt: {out or path}")
    return EXIT_CODES[receipt.verdict]


def _attend(desk: Desk, port: int, no_open: bool) -> None:
    """Serve the page until the review is finished or stopped."""
    import signal
    import threading
    import webbrowser

    from swapgate_evaluator.review.server import serving

    # The handlers stay, so that a second Ctrl-C cannot cut the last save short. They use a
    # thread because they may interrupt this one while it holds the event's lock.
    for stop in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(stop, lambda *_: threading.Thread(target=desk.finished.set).start())
    with serving(desk, port, say) as link:
        say(link)
        say("This link opens the review, once. Ctrl-C stops and keeps what was done.", err=True)
        if not no_open:  # in a thread, as some browsers return only when they are closed
            threading.Thread(target=webbrowser.open, args=[link], daemon=True).start()
        desk.finished.wait()
