from dataclasses import replace

import numpy as np
import pytest

from atomunc_core.errors import InvalidRequest
from atomunc_store.bundle import Provenance
from atomunc_store.errors import ModelNotFound
from tests.models import random_bundle
from tests.store.site import assert_computes


def test_each_version_loads_as_it_was_published(site):
    bundles = [random_bundle(seed) for seed in range(2)]
    published = [site.open().publish("m", bundle) for bundle in bundles]

    assert list(map(str, published)) == ["m@1", "m@2"]
    for identity, bundle in zip(published, bundles, strict=True):
        model = site.open().load(str(identity))
        assert model.identity == identity
        assert_computes(model, bundle)


def test_weights_keep_their_values_types_and_shapes(site):
    bundle = random_bundle()
    awkward = {"transposed": np.arange(6.0).reshape(2, 3).T, "scalar": np.array(7, np.uint64)}
    bundle = replace(bundle, weights={**bundle.weights, **awkward})
    site.open().publish("m", bundle)

    stored = site.open().read("m")

    assert stored.spec == bundle.spec
    assert stored.weights.keys() == bundle.weights.keys()
    for name, array in bundle.weights.items():
        np.testing.assert_array_equal(stored.weights[name], array, strict=True)


def test_provenance_is_stored_as_plain_json(site):
    metrics = {"test": {"y": {"n": np.int64(3), "rmse": np.float32(0.5), "spearman": np.nan}}}
    provenance = Provenance(rows=3, metrics=metrics, card="# Löslichkeit", parent="other@2")
    site.open().publish("m", replace(random_bundle(), provenance=provenance))

    stored = site.open().describe("m")["provenance"]

    assert stored["metrics"] == {"test": {"y": {"n": 3, "rmse": 0.5, "spearman": None}}}
    assert (stored["card"], stored["parent"]) == ("# Löslichkeit", "other@2")


def test_digest_follows_what_decides_the_numbers(site):
    store, bundle = site.open(), random_bundle()
    shifted = bundle.spec.targets[0].model_copy(update={"intercept": 99.0})
    respecified = replace(bundle, spec=bundle.spec.model_copy(update={"targets": (shifted,)}))
    reweighted = replace(bundle, weights=random_bundle(1).weights)
    annotated = replace(bundle, provenance=Provenance(card="A note."))

    digest = store.publish("m", bundle).digest

    assert store.publish("other", annotated).digest == digest
    assert store.publish("m", respecified).digest != digest
    assert store.publish("m", reweighted).digest != digest


def test_versions_are_ordered_as_numbers(site):
    store = site.open()
    store.publish("m", random_bundle())
    site.write("m/versions/9.json", site.read("m/versions/1.json"))
    site.rewrite("m/versions/9.json", lambda manifest: manifest.update(version=9))

    assert [store.publish("m", random_bundle()).version for _ in range(2)] == [10, 11]
    assert store.versions("m") == [1, 9, 10, 11]


def test_no_operation_changes_an_existing_file(site):
    store = site.open()
    store.publish("m", random_bundle(0))
    store.publish("m", random_bundle(1), promote=True)
    before = {key: site.read(key) for key in site.listing()}

    store.publish("m", random_bundle(0))
    store.promote("m@3")
    store.rollback("m")

    assert {key: site.read(key) for key in before} == before


def test_other_files_and_longer_names_are_not_taken_for_versions(site):
    store = site.open()
    store.publish("m", random_bundle())
    store.publish("m-2", random_bundle())
    for key in ("notes.txt", "old/notes.txt", "m/versions/2.json.bak", "m/versions/.DS_Store"):
        site.write(key, b"unrelated")

    assert store.names() == ["m", "m-2"]
    assert store.versions("m") == [1]
    with pytest.raises(ModelNotFound):
        store.resolve("notes.txt")


def test_a_missing_model_or_version_is_answered_with_what_there_is(site):
    site.open().publish("esol", random_bundle())

    with pytest.raises(ModelNotFound, match=r"no model named esl\. The store has: esol"):
        site.open().load("esl")
    for version in (0, 4):
        with pytest.raises(ModelNotFound, match=rf"no version {version}\. It has 1"):
            site.open().load(f"esol@{version}")


@pytest.mark.parametrize(
    "name", ["", ".", "..", "../m", "a/b", "a\\b", "/m", "m\n", "a b", "%2e%2e", "é", "m" * 65]
)
def test_a_name_cannot_be_a_path(site, name):
    with pytest.raises(InvalidRequest, match="cannot be a model's name"):
        site.open().publish(name, random_bundle())
    with pytest.raises(ModelNotFound, match="does not name a model"):
        site.open().resolve(name)
    assert site.listing() == []


@pytest.mark.parametrize("reference", ["m@", "m@-1", "m@1.0", "m@latest", "m@1@1", "m@" + "9" * 30])
def test_a_malformed_version_selects_nothing(site, reference):
    with pytest.raises(ModelNotFound, match="does not name a model"):
        site.open().resolve(reference)


def test_names_that_differ_only_in_case_are_kept_apart(site):
    site.open().publish("logP", random_bundle())
    site.release("logd", random_bundle())

    for name in ("logp", "logD"):
        with pytest.raises(InvalidRequest, match="only in case"):
            site.open().publish(name, random_bundle())
