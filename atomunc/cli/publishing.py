"""What a command says once it has published a version."""

import sys

from atomunc_core.spec import ModelIdentity
from atomunc_store.store import ModelStore


def announce(store: ModelStore, identity: ModelIdentity, message: str) -> None:
    print(message, file=sys.stderr)
    if store.resolve(identity.name) != identity:
        print(
            f"To make {identity.name} mean it: atomunc models promote {identity}", file=sys.stderr
        )
    elif identity.version > 1:
        print(f"{identity.name} now means {identity}.", file=sys.stderr)
