from __future__ import annotations

from pathlib import Path

import click

from swapgate.cli.commands.ui import attend, new_app, no_open_option, port_option
from swapgate.cli.common import EXISTING_FILE, FILE, settings
from swapgate.cli.output import say
from swapgate_core.errors import Exit, UsageError


@click.command()
@click.argument("file", metavar="SUITE|RECEIPT", type=EXISTING_FILE)
@click.option("--out", type=FILE, help="For a receipt: also write the new one here.")
@click.option("--suite", type=EXISTING_FILE, help="For a receipt: its suite, for whole requests.")
@port_option
@no_open_option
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
    editor = (app := new_app(settings())).open_suite(path)
    attend(app, port, no_open)
    if not editor.approval:
        say(f"Stopped without approving {path}. Any edits are saved.", err=True)
        return Exit.ERROR
    say(f"{editor.approval.by} approved {path} ({editor.approval.hash[:19]}).")
    return Exit.PASS


def _review_receipt(
    path: Path, out: Path | None, suite_path: Path | None, port: int, no_open: bool
) -> int:
    from swapgate.cli.summary import say_summary
    from swapgate_core.files import write_atomic
    from swapgate_core.history import receipt_path
    from swapgate_evaluator.copy_list import remember
    from swapgate_evaluator.outputs import require_writable
    from swapgate_evaluator.receipt.model import EXIT_CODES
    from swapgate_evaluator.receipt.reissue import newest_of_run
    from swapgate_evaluator.receipt.verify import check_suite, verify_file

    if out:
        require_writable(out)
    config, suite = settings(), None
    given = verify_file(config, path)
    if (receipt := newest_of_run(config, given)) is not given:
        path = receipt_path(config.data, receipt.id)
    if suite_path:
        from swapgate_evaluator.load import load_suite

        check_suite(receipt, suite := load_suite(config, suite_path))
    review = (app := new_app(config)).open_receipt(receipt, path, suite)
    if not review.pairs:
        app.close()
        say("No answer is left that is undecided or in disagreement, so the receipt stands.")
    else:
        attend(app, port, no_open)
        if not review.issued:
            say(f"Stopped with {review.ruled:,} of {len(review.pairs):,} cases ruled.", err=True)
            say("The rulings are kept: run the same command to go on.", err=True)
            return Exit.ERROR
        receipt, path = review.issued
    if out:
        write_atomic(out, path.read_bytes())
        remember(config, out)
    say_summary(receipt)
    say(f"Receipt: {out or path}")
    return EXIT_CODES[receipt.verdict]
