"""The command that starts the app. It loads no numerical library, so that the page opens at once."""

from __future__ import annotations

import signal
import threading
import webbrowser
from pathlib import Path

import click

from chimap.cli.command import Command


def app_command(about: str) -> Command:
    options = [
        click.Option(["--port"], type=click.IntRange(0, 65535), metavar="N", help="[default: any that is free]"),
        click.Option(["--no-browser"], is_flag=True, help="Only print the address."),
    ]
    return Command("app", f"{about} No data leave the machine.", _start, ["file"], {"Options": options}, ["file"])


def _start(no_browser: bool, file: str | None = None, port: int = 0) -> None:
    from chimap.app.server import serve

    if file is not None and not Path(file).is_file():
        raise click.BadParameter(f"There is no file {file!r}.")

    def ready(address: str) -> None:
        click.echo(address)
        click.echo("The app is running. To stop it, press Ctrl-C here.", err=True)
        if not no_browser:
            threading.Thread(target=webbrowser.open, args=(address,), daemon=True).start()

    # Closing the terminal must remove the uploads too.
    if hasattr(signal, "SIGHUP") and threading.current_thread() is threading.main_thread():
        signal.signal(signal.SIGHUP, signal.default_int_handler)
    serve(None if file is None else Path(file), port, ready)
