"""Inputs and comparisons that the service's tests share."""

import itertools

import pytest

ASPIRIN = "CC(=O)Oc1ccccc1C(=O)O"


def molecules(count):
    """Distinct small molecules."""
    links = ("C", "N", "O", "C(=O)", "C(F)", "c1ccc(cc1)", "S", "C(C)")
    chains = itertools.product(links, repeat=5)
    return [f"C{''.join(chain)}C" for chain in itertools.islice(chains, count)]


def same(expected):
    """Equal as JSON, with numbers within the tolerance that the service promises."""
    if isinstance(expected, dict):
        return {key: same(value) for key, value in expected.items()}
    if isinstance(expected, list):
        return [same(value) for value in expected]
    return pytest.approx(expected, rel=1e-4, abs=1e-4) if isinstance(expected, float) else expected


def failure(response):
    """The status and code of a reply that must have the one shape of a failure."""
    body = response.json()
    assert body.keys() == {"error"}
    assert body["error"].keys() == {"code", "message"}
    return response.status_code, body["error"]["code"]
