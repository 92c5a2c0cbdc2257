"""Reading a picture back, with nothing but what it shows."""

from dataclasses import replace
from xml.etree import ElementTree

from tests.models import random_bundle

MARKUP = """</text><script>alert(1)</script><img src=x onerror="alert('&amp;')">]]>"""


def parse(svg):
    return ElementTree.fromstring(svg)


def tags(root):
    return {node.tag.rpartition("}")[2] for node in root.iter()}


def texts(root):
    return [node.text for node in root.iterfind(".//{*}text")]


def discs(root):
    return {int(disc.get("data-atom")): disc for disc in root.iterfind(".//{*}circle")}


def channels(colour):
    return list(bytes.fromhex(colour.removeprefix("#")))


def legend(root):
    """The colours from left to right, and the values at the two ends."""
    group = root.find(".//{*}g[@class='legend']")
    _, low, _, high = texts(group)
    return [box.get("fill") for box in group.iterfind(".//{*}rect")], float(low), float(high)


def bundle_with(calibration=None, **target_fields):
    """A one-target model, with some of what it says about that target replaced."""
    bundle = random_bundle()
    (target,) = bundle.spec.targets
    target_fields["calibration"] = target.calibration.model_copy(update=calibration)
    spec = bundle.spec.model_copy(update={"targets": (target.model_copy(update=target_fields),)})
    return replace(bundle, spec=spec)
