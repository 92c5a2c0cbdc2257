from dataclasses import replace
from importlib.metadata import version

import numpy as np
import pytest

from atomunc_store.errors import DamagedBundle, ModelNotFound, UnsupportedFormat
from tests.models import random_bundle
from tests.store.site import assert_computes

MANIFEST = "m/versions/1.json"


def flip_last_bit(content):
    return content[:-1] + bytes([content[-1] ^ 1])


def published(site):
    store = site.open()
    store.publish("m", random_bundle())
    return store


@pytest.mark.parametrize("damage", [flip_last_bit, lambda content: content[:100], lambda _: b""])
def test_damaged_weights_are_refused_by_name(site, damage):
    store = published(site)
    (key,) = site.listing("m/weights")
    site.write(key, damage(site.read(key)))

    for operation in (store.load, store.read, store.verify):
        with pytest.raises(DamagedBundle, match=f"m@1 is damaged: {key} fails its checksum"):
            operation("m")


def test_missing_weights_are_refused_by_name(site):
    store = published(site)
    site.files.delete(site.listing("m/weights"))

    with pytest.raises(DamagedBundle, match=r"m@1 is damaged: .* is missing"):
        store.load("m")


@pytest.mark.parametrize(
    "damage",
    [
        lambda text: text.replace(b'"name": "y"', b'"name": "z"'),
        lambda text: text.replace(b'"checksum"', b'"checksun"'),
        lambda text: text[:-40],
        lambda _: b"[]",
        lambda _: b"\xff\xfe",
    ],
)
def test_a_damaged_manifest_is_refused_by_name(site, damage):
    store = published(site)
    site.write(MANIFEST, damage(site.read(MANIFEST)))

    with pytest.raises(DamagedBundle, match=f"m@1 is damaged: {MANIFEST}"):
        store.resolve("m")


def test_changed_line_ends_are_no_damage(site):
    store = published(site)
    site.write(MANIFEST, site.read(MANIFEST).replace(b"\n", b"\r\n"))

    assert_computes(store.load("m"), random_bundle())


def test_a_manifest_cannot_pass_for_another_version(site):
    store = published(site)
    site.write("m/versions/2.json", site.read(MANIFEST))

    with pytest.raises(DamagedBundle, match=r"m@2 is damaged: .* describes m@1"):
        store.load("m@2")


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda manifest: manifest.update(format=2), "store format 2"),
        (lambda manifest: manifest["spec"]["featurizer"].update(version=99), "featurizer.version"),
        (lambda manifest: manifest["spec"].update(novelty=1), "spec.novelty"),
    ],
)
def test_a_newer_releases_model_is_refused_with_advice_to_upgrade(site, change, cause):
    store = published(site)
    site.rewrite(MANIFEST, change)

    with pytest.raises(UnsupportedFormat, match=f"m@1 .*{cause}.*Upgrade atomunc"):
        store.load("m")


@pytest.mark.parametrize("field", ["mean", "aleatoric_std", "epistemic_std", "training_counts"])
def test_changed_answers_are_refused_unless_one_setting_allows_them(
    site, field, monkeypatch, caplog
):
    def as_another_rdkit_would_have(manifest):
        manifest["libraries"]["rdkit"] = "2001.1.1"
        manifest["references"][2][field][0] += 1

    store = published(site)
    site.rewrite(MANIFEST, as_another_rdkit_would_have)

    with pytest.raises(DamagedBundle, match="ATOMUNC_ALLOW_REPLAY_MISMATCH") as refusal:
        store.load("m")
    assert "rdkit 2001.1.1" in str(refusal.value)
    assert f"rdkit {version('rdkit')}" in str(refusal.value)

    monkeypatch.setenv("ATOMUNC_ALLOW_REPLAY_MISMATCH", "1")
    assert_computes(store.load("m"), random_bundle())
    assert "m@1 no longer gives its recorded answers" in caplog.text
    with pytest.raises(DamagedBundle):
        store.verify("m")


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
def test_a_diverged_model_is_not_published(site):
    bundle = random_bundle()
    diverged = {
        name: array * np.nan if array.dtype.kind == "f" else array
        for name, array in bundle.weights.items()
    }

    with pytest.raises(DamagedBundle, match="not published"):
        site.open().publish("m", replace(bundle, weights=diverged))
    assert site.listing() == []


def test_a_damaged_version_is_neither_promoted_nor_returned_to(site):
    store = published(site)
    (key,) = site.listing("m/weights")
    store.publish("m", random_bundle(1), promote=True)
    site.write(key, b"")

    with pytest.raises(DamagedBundle):
        store.promote("m@1")
    with pytest.raises(DamagedBundle):
        store.rollback("m")
    assert store.resolve("m").version == 2


def test_a_new_version_does_not_inherit_a_damaged_copy_of_its_weights(site):
    store = published(site)
    (key,) = site.listing("m/weights")
    site.write(key, flip_last_bit(site.read(key)))

    store.publish("m", random_bundle())

    assert_computes(store.load("m@2"), random_bundle())


def test_a_damaged_log_is_refused_until_a_new_promotion(site):
    store = published(site)
    store.publish("m", random_bundle(1), promote=True)
    key = "m/promotions/1.json"
    site.write(key, site.read(key).replace(b'"version": 2', b'"version": 1'))

    with pytest.raises(DamagedBundle, match="promotion log of m"):
        store.resolve("m")
    assert store.describe("m@2")["promoted_version"] is None

    store.promote("m@2")
    assert store.resolve("m").version == 2
    assert [event["action"] for event in store.history("m")] == ["unreadable", "promote"]


def test_a_lost_promoted_version_is_not_replaced_by_another(site):
    store = published(site)
    store.publish("m", random_bundle(1), promote=True)
    site.files.delete("m/versions/2.json")

    with pytest.raises(ModelNotFound, match="no version 2"):
        store.resolve("m")
    assert store.publish("m", random_bundle(2)).version == 3


def test_one_damaged_model_does_not_hide_the_others(site):
    store = published(site)
    store.publish("sound", random_bundle())
    site.write(MANIFEST, b"")

    damaged, sound = store.catalogue()

    assert "m@1 is damaged" in damaged["error"]["message"]
    assert (sound["name"], sound["version"]) == ("sound", 1)
