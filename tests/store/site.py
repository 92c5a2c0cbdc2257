"""A place for a store, with direct access to its files for inspecting and damaging them."""

import hashlib
import json
import os
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from obstore.store import LocalStore, S3Store

from atomunc_core.model import Model
from atomunc_core.spec import ModelIdentity
from atomunc_store.store import ModelStore

PROBES = ["CCO", "Oc1ccccc1Br", "CC(=O)NC1CCCCC1"]
S3_KEYS = {"accessKey": "dummy", "secretKey": "dummy-secret"}


@dataclass
class Site:
    location: str
    files: LocalStore | S3Store
    built_in: Path

    def open(self):
        return ModelStore(self.location, built_in=self.built_in)

    def release(self, name, bundle):
        """Ship a built-in model."""
        return ModelStore(self.built_in, built_in=self.built_in).publish(name, bundle)

    def listing(self, prefix=None):
        return sorted(entry["path"] for entry in self.files.list(prefix).collect())

    def read(self, key):
        return bytes(self.files.get(key).bytes())

    def write(self, key, content):
        self.files.put(key, content)

    def rewrite(self, key, change):
        """Change a JSON file and give it a true checksum, by the rule in docs/store.md."""
        values = json.loads(self.read(key))
        del values["checksum"]
        change(values)
        compact = json.dumps(values, sort_keys=True, separators=(",", ":"))
        values["checksum"] = "sha256:" + hashlib.sha256(compact.encode()).hexdigest()
        self.write(key, json.dumps(values).encode())


def use_s3_on_loopback(monkeypatch, port):
    """Drop the developer's own AWS_ variables, so that no test can reach a real bucket."""
    for name in [name for name in os.environ if name.startswith("AWS_")]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("AWS_ENDPOINT_URL", f"http://127.0.0.1:{port}")
    monkeypatch.setenv("AWS_ACCESS_KEY_ID", S3_KEYS["accessKey"])
    monkeypatch.setenv("AWS_SECRET_ACCESS_KEY", S3_KEYS["secretKey"])


def assert_computes(model, bundle):
    """The model gives the numbers of the bundle that never went through a store."""
    expected = Model(bundle.spec, bundle.weights, ModelIdentity("direct", 1, "")).predict(PROBES)
    actual = model.predict(PROBES)
    assert np.isfinite(expected.mean).all()
    np.testing.assert_allclose(actual.mean, expected.mean, rtol=1e-6)
    np.testing.assert_allclose(actual.total_variance, expected.total_variance, rtol=1e-6)
