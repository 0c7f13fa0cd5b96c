from __future__ import annotations

from typing import TYPE_CHECKING

import click

from swapgate.cli.common import config_options, settings
from swapgate.cli.output import say

if TYPE_CHECKING:
    from swapgate_core.config import Config
    from swapgate_evaluator.ui.app import App

port_option = click.option(
    "--port", type=click.IntRange(0, 65535), default=0, help="[default: a free one]"
)
no_open_option = click.option("--no-open", is_flag=True, help="Only print the link.")


@click.command()
@port_option
@no_open_option
def command(port: int, no_open: bool) -> None:
    """Browse traffic, suites and runs in a browser. Ctrl-C stops it."""
    open_ui(settings(), port, no_open)


def open_ui(config: Config, port: int = 0, no_open: bool = False) -> None:
    """Serve this data folder, and the suites under the working folder, until Ctrl-C."""
    app = new_app(config)
    app.indexer.start()  # for the first screen, while the browser is still opening
    attend(app, port, no_open)


def new_app(config: Config) -> App:
    from swapgate_evaluator.ui.app import App

    return App(config, config_options())


def attend(app: App, port: int, no_open: bool) -> None:
    """Serve until a signal, or until the review that it was opened for is finished."""
    import gc
    import signal
    import sys
    import threading
    import webbrowser

    gc.set_threshold(50_000)  # a large receipt is many objects and no cycles
    # A request takes the interpreter's lock many times. While another thread checks a signature
    # or reads a suite, each of those would wait for the default 5 ms.
    sys.setswitchinterval(0.0005)
    # The handlers stay, so that a second Ctrl-C cannot cut the last save short. They use a
    # thread because they may interrupt this one while it holds the event's lock.
    for stop in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(stop, lambda *_: threading.Thread(target=app.finished.set).start())
    with app.serving(port, say) as link:
        say(link)
        say("This link works once. Ctrl-C stops, and keeps what was done.", err=True)
        if not no_open:  # in a thread, as some browsers return only when they are closed
            threading.Thread(target=webbrowser.open, args=[link], daemon=True).start()
        app.finished.wait()
    for file, editor in app.suites.editors.items():
        for copy in editor.copies:
            say(f"{file} changed on disk after you edited it. Your edits are in {copy}.", err=True)
