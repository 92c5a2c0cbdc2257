"""Runs the network in ONNX Runtime, on a CPU."""

import os

# Read once, on import.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"

from collections.abc import Callable
from dataclasses import fields
from functools import lru_cache

import numpy as np
import onnxruntime

from atomunc_core.arrays import Weights
from atomunc_core.backends import Outputs
from atomunc_core.backends.onnx_graph import build_graph
from atomunc_core.plan import Plan
from atomunc_core.smiles import MAX_ATOMS
from atomunc_core.spec import Architecture

# Members run together only while their largest table still fits a core's cache.
CACHED_FLOATS = 200_000
_ONES = np.ones((1, MAX_ATOMS), np.float32)


class OnnxBackend:
    def __init__(self, architecture: Architecture, weights: Weights, threads: int) -> None:
        self._architecture = architecture
        self._session = _session(architecture, weights["mean_head"].shape[-1], threads)
        needed = {node.name for node in self._session.get_inputs()}
        self._weights = {name: array for name, array in weights.items() if name in needed}
        self._from_plan = needed & {field.name for field in fields(Plan)}
        self._outputs = [node.name for node in self._session.get_outputs()]

    def start(self, plan: Plan) -> Callable[[], Outputs]:
        inputs = {name: getattr(plan, name) for name in self._from_plan}
        inputs["own_atoms"] = plan.atom_step.own
        # A bond step reads one table: the bonds' own inputs, and then their messages.
        messages = len(plan.bond_inputs)
        steps = [np.concatenate([s.own[None], s.entering + messages]) for s in plan.bond_steps]
        for number, terms in enumerate([*steps, plan.atom_step.entering]):
            inputs[f"terms.{number}"], inputs[f"ones.{number}"] = terms, _ONES[:, : len(terms)]

        members = self._architecture.members
        largest = plan.atom_step.entering.size * self._architecture.width
        together = max(1, CACHED_FLOATS // largest)
        if together >= members:
            outputs = Outputs(*self._session.run(self._outputs, inputs | self._weights))
        else:
            parts = [
                self._session.run(self._outputs, inputs | self._members(first, first + together))
                for first in range(0, members, together)
            ]
            outputs = Outputs(*(np.concatenate(arrays) for arrays in zip(*parts, strict=True)))
        return lambda: outputs

    def _members(self, first: int, end: int) -> Weights:
        return {name: array[first:end] for name, array in self._weights.items()}


# Models of one architecture share a session, and so its working memory.
@lru_cache(maxsize=8)
def _session(
    architecture: Architecture, targets: int, threads: int
) -> onnxruntime.InferenceSession:
    options = onnxruntime.SessionOptions()
    # The default pool is sized from the host's cores, whatever a container is allowed.
    options.intra_op_num_threads = threads
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    # A pattern would be planned and kept for every shape of batch, and no two are alike.
    options.enable_mem_pattern = False
    options.log_severity_level = 3
    return onnxruntime.InferenceSession(
        build_graph(architecture, targets), options, providers=["CPUExecutionProvider"]
    )
