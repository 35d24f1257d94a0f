"""`tagferry review`."""

import logging
import threading
from typing import Annotated, Any
lazy import webbrowser

from cyclopts import Parameter

from tagferry.cli.options import BUILD_OPTIONS, File, add_build_options
from tagferry.cli.progress import show_only
from tagferry.review.project.layout import OUTPUT_OPTIONS
lazy from tagferry.review.server.app import serve


@add_build_options(set(BUILD_OPTIONS) - set(OUTPUT_OPTIONS))
def review(
    directory: File,
    /,
    *,
    port: Annotated[int, Parameter(metavar="N", show_default=False)] = 0,
    no_browser: Annotated[bool, Parameter(show_default=False)] = False,
    **options: Any,
) -> None:
    """Annotate in a local web app that retrains the tagger and measures its accuracy.

    `tagferry review wolof --bitext en.txt wo.txt --text news.txt`

    Args:
        directory: The project. It records the options, so a later run needs none.
        port: The port on 127.0.0.1. By default, any that is free.
        no_browser: Only print the address of the app.
    """

    def announce_address(url: str) -> None:
        # From here on, the page shows the progress.
        show_only(lambda record: record.levelno >= logging.WARNING)
        print(f"Reviewing {directory} at {url} (Ctrl+C stops the server)", flush=True)
        if not no_browser:
            # A terminal browser blocks until it exits, and the server must answer it meanwhile.
            threading.Thread(target=webbrowser.open, args=[url], daemon=True).start()

    serve(directory, options, port, announce_address)
