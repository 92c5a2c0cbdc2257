import json
from pathlib import Path

import numpy as np
import pytest
import torch

from atomunc_training import fitting
from tests.training.toy import toy

TRAIN = "train -i data.csv --target-columns logP --name new --ensemble-size 2 --epochs 2"


def write(rows=60, label=None, extra=()):
    data = toy(rows)
    lines = [
        f"{smiles},{label or value},{'test' if row % 6 == 0 else 'train'}"
        for row, (smiles, value) in enumerate(zip(data.smiles, data.values[:, 0], strict=True))
    ]
    Path("data.csv").write_text("\n".join(["smiles,logP,split", *lines, *extra]) + "\n")


def test_a_trained_model_is_published_and_scores_as_training_reported(atomunc, store):
    write(extra=["C(,1,train", "CCO,n.d.,train"])
    printed = atomunc(TRAIN, "--splits-column", "split", "--units", "log")
    assert "(invalid_smiles), line 62" in printed.err
    assert "(no_label), line 63" in printed.err
    assert "Published new@1" in printed.err
    assert printed.out == ""

    evaluated = atomunc("evaluate -i data.csv --model new --splits-column split --json")
    assert "Warning" not in evaluated.err
    reported = store.manifest("new").provenance.metrics["test"]
    assert json.loads(evaluated.out)["targets"] == reported
    assert (reported["logP"]["n"], reported["logP"]["units"]) == (10, "log")


def test_a_second_version_waits_for_promotion(atomunc, store):
    write()
    assert "Out of fold" in atomunc(TRAIN).err
    assert "atomunc models promote new@2" in atomunc(TRAIN).err
    assert store.resolve("new").version == 1
    atomunc(TRAIN, "--promote")
    assert store.resolve("new").version == 3


def test_flags_reach_the_model(atomunc, store):
    write()
    flags = (
        "--readout molecule --aggregation mean --fragments whole --chiral --split random --seed 7"
    )
    atomunc(f"{TRAIN} {flags} --width 8")
    bundle = store.read("new")
    network, featurizer = bundle.spec.architecture, bundle.spec.featurizer
    assert (network.readout, network.aggregation, network.width) == ("molecule", "mean", 8)
    assert (featurizer.fragments, featurizer.chiral) == ("whole", True)
    assert (bundle.provenance.seed, bundle.provenance.rows) == (7, 54)


@pytest.mark.parametrize(
    ("file", "flags", "cause"),
    [
        ({"rows": 19}, "", "at least 20 different molecules"),
        ({"label": "1.5"}, "", "logP is constant"),
        ({"label": "<1"}, "", "exact value for 0"),
        ({"extra": ["CCO,1e200,train"]}, "", "as large as 1e+200"),
        ({}, "--split random --splits-column split", "not both"),
        ({}, "--split scaffold --ensemble-size 0", "--ensemble-size must be from 1"),
    ],
)
def test_a_run_that_cannot_work_says_why_and_publishes_nothing(atomunc, store, file, flags, cause):
    write(**file)
    assert cause in atomunc(f"{TRAIN} {flags}", status=2).err
    assert "new" not in store.names()


@pytest.mark.parametrize(
    ("file", "flags", "warnings"),
    [
        ({"rows": 100}, "--epochs 15", []),
        ({"extra": ["CCO,-999,train"]}, "", ["Line 62 has -999"]),
        (
            {"extra": [f"{'C' * n}O,{n % 2 * 8 - 3},test" for n in range(1, 9)]},
            "--splits-column split",
            ["answering the mean"],
        ),
        ({"extra": [f"{'C' * n}O,<0,train" for n in range(1, 62)]}, "", ["Most labels of logP"]),
        ({"rows": 21}, "", ["for a 90% interval"]),
    ],
)
def test_a_doubtful_model_is_published_with_a_warning(atomunc, file, flags, warnings):
    write(**file)
    printed = atomunc(f"{TRAIN} {flags}").err
    assert ("Warning" in printed) == bool(warnings)
    assert all(warning in printed for warning in warnings)


def test_a_diverged_run_publishes_nothing(atomunc, store, monkeypatch):
    write()
    monkeypatch.setattr(fitting, "negative_log_likelihood", lambda r, v, bounds: r * torch.nan)
    assert "diverged" in atomunc(TRAIN, status=2).err
    assert "new" not in store.names()


def test_a_single_member_trains_on_the_fewest_rows(atomunc, store):
    write(rows=20)
    atomunc(TRAIN, "--ensemble-size", "1")
    result = store.load("new").predict("CCO")
    assert np.isfinite(result.total_variance).all()
    assert (result.total_variance > 0).all()
