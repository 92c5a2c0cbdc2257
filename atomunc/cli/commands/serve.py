"""`atomunc serve`"""

import sys
from typing import Annotated

import typer

from atomunc.cli.options import StoreOption
from atomunc_core.errors import InvalidRequest
from atomunc_core.spec import Device


def register(app: typer.Typer) -> None:
    app.command()(serve)


# A flag that is left out is None, so that its ATOMUNC_ variable can apply.
def serve(
    store: StoreOption = None,
    host: Annotated[
        str | None, typer.Option(help="Address to listen on. Default: 127.0.0.1.")
    ] = None,
    port: Annotated[int | None, typer.Option(help="Default: 8000. 0 takes a free one.")] = None,
    device: Annotated[
        Device | None, typer.Option(help="Default: auto, which takes a GPU if there is one.")
    ] = None,
    threads: Annotated[
        int | None,
        typer.Option(
            help="Cores to predict on, a worker process each. Default: all that it may use."
        ),
    ] = None,
) -> None:
    """Answer predictions over HTTP, with a page at / and the API at /docs."""
    if sys.platform == "win32":
        raise InvalidRequest("The server does not run on Windows. Use WSL or the container image.")
    from atomunc_service import server
    from atomunc_service.settings import read_settings

    server.serve(read_settings(store=store, host=host, port=port, device=device, threads=threads))
