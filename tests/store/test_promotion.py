import random
import shutil

import pytest

from atomunc_core.errors import InvalidRequest
from atomunc_store.errors import ModelNotFound
from tests.models import random_bundle
from tests.store.site import assert_computes


def store_with_three_versions(site):
    store = site.open()
    for seed in range(3):
        store.publish("m", random_bundle(seed))
    return store


def test_the_first_version_is_promoted_and_later_ones_wait(site):
    store = store_with_three_versions(site)
    assert store.resolve("m").version == 1

    store.publish("m", random_bundle(3), promote=True)
    assert_computes(site.open().load("m"), random_bundle(3))


def test_promotions_and_rollbacks_behave_as_a_stack(site):
    store, watcher = store_with_three_versions(site), site.open()
    stack, draw = [1], random.Random(4)

    for _ in range(24):
        if draw.random() < 0.55:
            version = draw.randint(1, 3)
            assert store.promote(f"m@{version}").version == version
            if version != stack[-1]:
                stack.append(version)
        elif len(stack) > 1:
            stack.pop()
            assert store.rollback("m").version == stack[-1]
        else:
            with pytest.raises(InvalidRequest, match="no earlier promotion"):
                store.rollback("m")
        assert watcher.resolve("m").version == stack[-1]


def test_the_log_tells_what_happened(site):
    store = store_with_three_versions(site)
    store.promote("m@3")
    store.promote("m@3")
    store.rollback("m")
    store.promote("m@2")

    events = [(event["action"], event["version"]) for event in store.history("m")]

    assert events == [("promote", 3), ("rollback", 1), ("promote", 2)]


def test_a_mistaken_request_changes_nothing(site):
    store = store_with_three_versions(site)

    with pytest.raises(InvalidRequest, match=r"as m@V\. It has 1, 2, 3"):
        store.promote("m")
    with pytest.raises(ModelNotFound):
        store.promote("m@4")
    with pytest.raises(InvalidRequest, match="name alone"):
        store.rollback("m@2")
    with pytest.raises(InvalidRequest, match="no earlier promotion"):
        store.rollback("m")
    with pytest.raises(ModelNotFound):
        store.rollback("other")
    assert site.listing("m/promotions") == []


def test_a_built_in_is_replaced_only_by_a_promotion(site):
    shipped, own = random_bundle(0), random_bundle(1)
    site.release("logd", shipped)
    store = site.open()
    assert store.names() == ["logd"]

    assert store.publish("logd", own).version == 2
    assert_computes(store.load("logd"), shipped)

    store.promote("logd@2")
    assert_computes(store.load("logd"), own)
    assert_computes(store.load("logd@1"), shipped)
    assert [store.describe(f"logd@{v}")["built_in"] for v in (1, 2)] == [True, False]

    store.rollback("logd")
    assert_computes(store.load("logd"), shipped)
    assert not (site.built_in / "logd" / "promotions").exists()


def test_a_retrained_built_in_takes_no_number_of_the_users(site):
    site.release("logd", random_bundle(0))
    store = site.open()
    own = store.publish("logd", random_bundle(1), promote=True)

    retrained = site.release("logd", random_bundle(2))

    assert store.versions("logd") == [1, 2, retrained.version]
    assert store.resolve("logd") == own
    assert store.rollback("logd") == retrained
    assert store.publish("logd", random_bundle(3)).version == 3


def test_a_new_built_in_does_not_take_over_a_users_name(site):
    store = site.open()
    own = store.publish("logp", random_bundle(0))

    site.release("logp", random_bundle(1))

    assert store.resolve("logp") == store.resolve("logp@1") == own


def test_a_withdrawn_built_in_does_not_promote_the_users_version(site):
    site.release("logd", random_bundle(0))
    site.open().publish("logd", random_bundle(1))
    shutil.rmtree(site.built_in)

    with pytest.raises(ModelNotFound, match="It has 2"):
        site.open().resolve("logd")
