"""The store's descriptions of models, for the terminal."""

from typing import Any

from rich.console import Console
from rich.markdown import Markdown

from atomunc.cli.figures import OWN_COVERAGE, print_table

_FIGURES = {"n": "n", "mae": "MAE", "rmse": "RMSE", "nll": "NLL", "coverage_90": "90% coverage"}


def print_listing(models: list[dict[str, Any]], location: str) -> None:
    console = _console()
    usable = [model for model in models if "error" not in model]
    rows = [
        (
            model["name"],
            f"{model['version']}{' (built in)' if model['built_in'] else ''}",
            ", ".join(map(str, model["versions"])),
            ", ".join(map(_target, model["targets"])),
        )
        for model in usable
    ]
    print_table(f"Store: {location}", ("Name", "Promoted", "Versions", "Targets"), rows, console)
    for model in models:
        if "error" in model:
            console.print(model["error"]["message"], soft_wrap=True)


def print_model(model: dict[str, Any]) -> None:
    console = _console()
    console.print(f"{model['name']}@{model['version']}", style="bold")
    for label, value in _facts(model).items():
        if value is not None:
            console.print(f"  {label:<10} {value}", soft_wrap=True)
    console.print()

    figures = [
        (target, kind, *(_number(values.get(key)) for key in _FIGURES))
        for kind, targets in model["provenance"]["metrics"].items()
        for target, values in targets.items()
    ]
    if figures:
        print_table("Held-out figures", ("Target", "Rows", *_FIGURES.values()), figures, console)
        console.print(OWN_COVERAGE, end="\n\n")
    if model["promotions"]:
        log = [
            (entry["at"] or "?", entry["action"], str(entry["version"] or "?"))
            for entry in model["promotions"]
        ]
        print_table("Promotions", ("When", "Action", "Version"), log, console)
    if card := model["provenance"]["card"]:
        console.print(Markdown(card))


def _facts(model: dict[str, Any]) -> dict[str, Any]:
    provenance = model["provenance"]
    return {
        "Targets": ", ".join(map(_target, model["targets"])),
        "Versions": ", ".join(
            f"{version} (promoted)" if version == model["promoted_version"] else str(version)
            for version in model["versions"]
        ),
        "Created": model["created"] + (" (built in)" if model["built_in"] else ""),
        "Parent": provenance["parent"],
        "Network": _pairs(model["architecture"]),
        "Featurizer": _pairs(model["featurizer"]),
        "Rows": provenance["rows"],
        "Where": " and ".join(provenance["settings"].get("where") or ()) or None,
        "Seed": provenance["seed"],
        "Data hash": provenance["data_sha256"],
        "Digest": model["digest"],
        "Libraries": _pairs(model["libraries"]),
    }


def _console() -> Console:
    # Names and units are the user's text, and "[nM]" must not be read as markup.
    return Console(markup=False, highlight=False, emoji=False)


def _target(target: dict[str, Any]) -> str:
    return f"{target['name']} [{target['units']}]" if target["units"] else str(target["name"])


def _pairs(values: dict[str, Any]) -> str:
    return ", ".join(f"{name} {value}" for name, value in values.items())


def _number(value: float | None) -> str:
    if value is None:
        return ""
    return str(value) if isinstance(value, int) else f"{value:.3g}"
