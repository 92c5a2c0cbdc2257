"""Damage that a store can suffer under a running server."""

import signal

from tests.models import random_bundle


def promote_damaged(server, store, folder, name):
    """Promote a new version with a flipped bit. Returns a function that repairs it."""
    # The store promotes only sound versions, so the server must not look until the damage is done.
    server.process.send_signal(signal.SIGSTOP)
    try:
        identity = store.publish(name, random_bundle(seed=99), promote=True)
        checksum = store.manifest(str(identity)).weights_checksum.removeprefix("sha256:")
        path = folder / name / "weights" / f"{checksum}.safetensors"
        content = path.read_bytes()
        path.write_bytes(content[:-1] + bytes([content[-1] ^ 1]))
    finally:
        server.process.send_signal(signal.SIGCONT)
    return lambda: path.write_bytes(content)
