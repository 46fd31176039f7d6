"""`review`: the review page."""

import os
import sys
from typing import Annotated

import typer

from .app import JsonOption, StoreOption, SupervisorOption, app
from .terminal import print_json, say, stop_on_interrupt


@app.command()
def review(
    session: Annotated[
        str | None, typer.Argument(metavar="[SESSION]", help="Default: the list of sessions.")
    ] = None,
    host: Annotated[
        str, typer.Option(help="The address to listen on. Any but loopback needs a token.")
    ] = "127.0.0.1",
    port: Annotated[
        int | None, typer.Option(min=0, max=65535, help="Default: 8765, or the next that is free.")
    ] = None,
    token: Annotated[
        str | None,
        typer.Option(envvar="IMPACT_CYCLE_TOKEN", help="Default: a random one, where needed."),
    ] = None,
    browser: Annotated[bool, typer.Option(help="Open the page in your browser.")] = True,
    supervisor: SupervisorOption = None,
    store: StoreOption = None,
    as_json: JsonOption = False,
) -> None:
    """Open the review page: answer questions, correct the graph, go back in time."""
    import socket
    import threading
    import webbrowser
    from urllib.parse import quote

    from ..review.app import create_app, listen, server_for
    from ..review.guard import is_loopback, token_for
    from ..workspace import Workspace

    opened, token = Workspace(store), token_for(host, token)
    place = f"#/{quote(opened.session(session).id, safe='')}" if session else ""
    listener = listen(host, port)
    name = socket.gethostname() if host in ("0.0.0.0", "::") else host
    address = f"{f'[{name}]' if ':' in name else name}:{listener.getsockname()[1]}"
    url = f"http://{address}/{f'?token={quote(token)}' if token else ''}{place}"
    if as_json:
        print_json({"url": url})
    else:
        say(f"The review page is at {url}", "bold")
        say("Press Ctrl-C to stop. Every edit is saved as you make it.")
    sys.stdout.flush()
    # Without a screen, `webbrowser` would take over the terminal with a text browser.
    screen = sys.platform != "linux" or {"DISPLAY", "WAYLAND_DISPLAY"} & os.environ.keys()
    if browser and screen and is_loopback(host) and sys.stdout.isatty():
        threading.Thread(target=webbrowser.open, args=(url,), daemon=True).start()
    stop_on_interrupt()
    server_for(create_app(opened, token, supervisor)).run([listener])
