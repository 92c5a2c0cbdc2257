"""The `atomunc` command."""

import importlib
import pkgutil
import sys

import typer

from atomunc.cli import commands
from atomunc_core.errors import AtomuncError


def build_app() -> typer.Typer:
    app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)

    @app.callback()
    def root() -> None:
        """Predict molecular properties, with the uncertainty traced to atoms."""

    for module in pkgutil.iter_modules(commands.__path__):
        importlib.import_module(f"{commands.__name__}.{module.name}").register(app)
    return app


def main() -> None:
    try:
        build_app()()
    except AtomuncError as error:
        print(f"Error: {error}", file=sys.stderr)
        sys.exit(2)
