"""A store as the first release wrote it. Never regenerate these files: add a folder a format."""

import json
from pathlib import Path

import numpy as np
import pytest

from atomunc_store.store import ModelStore
from tests.core.reference import ATOM_FIELDS, FIELDS, assert_same

FOLDER = Path(__file__).with_name("format_1")
EXPECTED = json.loads((FOLDER / "expected.json").read_text())


@pytest.mark.parametrize("reference", EXPECTED["models"])
def test_each_version_gives_the_predictions_it_was_released_with(reference):
    result = ModelStore(FOLDER / "store").load(reference).predict(EXPECTED["smiles"])
    expected = EXPECTED["models"][reference]
    for field in (*FIELDS, "lower", "upper"):
        assert_same(getattr(result, field), np.array(expected[field]))
    assert [[warning.code for warning in row] for row in result.warnings] == expected["warnings"]
    for field in (*ATOM_FIELDS, "training_count") if "atoms" in expected else ():
        assert_same(getattr(result.atom_values, field), np.array(expected["atoms"][field]))


def test_its_promotions_and_provenance_are_read():
    store = ModelStore(FOLDER / "store")
    assert store.versions("tiny") == [1, 2]
    assert store.resolve("tiny").version == 1
    assert [entry["action"] for entry in store.history("tiny")][-2:] == ["promote", "rollback"]
    assert store.manifest("tiny@2").provenance.metrics["validation"]["logP"]["n"] > 0
