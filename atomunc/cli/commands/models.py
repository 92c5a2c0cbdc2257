"""`atomunc models`: look at the store, and choose which versions are served."""

import json
from typing import TYPE_CHECKING, Annotated, Any

import typer

from atomunc.cli.options import JsonOption, StoreOption
from atomunc_core.spec import ModelIdentity

if TYPE_CHECKING:
    from atomunc_store.store import ModelStore

Reference = Annotated[str, typer.Argument(metavar="MODEL", help="NAME or NAME@3.")]


def list_models(store: StoreOption = None, as_json: JsonOption = False) -> None:
    """List the models and their versions."""
    from atomunc.cli.model_views import print_listing

    opened = _open(store)
    models = opened.catalogue()
    if as_json:
        _print_json({"models": models})
    else:
        print_listing(models, opened.location)


def show(model: Reference, store: StoreOption = None, as_json: JsonOption = False) -> None:
    """Show a model's targets, held-out figures, origin, promotions and card."""
    from atomunc.cli.model_views import print_model

    opened = _open(store)
    description = opened.describe(model)
    description["promotions"] = opened.history(description["name"])
    if as_json:
        _print_json(description)
    else:
        print_model(description)


def verify(model: Reference, store: StoreOption = None, as_json: JsonOption = False) -> None:
    """Check a model's checksums, and that it still gives its recorded answers."""
    _report(_open(store).verify(model), "is intact and gives its recorded answers.", as_json)


def promote(
    model: Annotated[str, typer.Argument(metavar="NAME@V")],
    store: StoreOption = None,
    as_json: JsonOption = False,
) -> None:
    """Make a version the one that its name means. Running servers follow."""
    _report(_open(store).promote(model), "is promoted.", as_json)


def rollback(name: str, store: StoreOption = None, as_json: JsonOption = False) -> None:
    """Return to the version that was promoted before this one."""
    _report(_open(store).rollback(name), "is promoted again.", as_json)


def _open(location: str | None) -> "ModelStore":
    from atomunc_store.store import ModelStore

    return ModelStore(location)


def _report(identity: ModelIdentity, outcome: str, as_json: bool) -> None:
    if as_json:
        _print_json({"name": identity.name, "version": identity.version, "digest": identity.digest})
    else:
        print(f"{identity} {outcome}")


def _print_json(value: dict[str, Any]) -> None:
    print(json.dumps(value, indent=2))


def register(app: typer.Typer) -> None:
    models = typer.Typer(no_args_is_help=True, help="List, check, promote and roll back models.")
    models.command("list")(list_models)
    for command in (show, verify, promote, rollback):
        models.command()(command)
    app.add_typer(models, name="models")
