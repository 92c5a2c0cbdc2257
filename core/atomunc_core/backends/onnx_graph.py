"""The network as an ONNX graph, built on load. The weights are inputs, for any few members."""

from typing import Any

import numpy as np
from onnx import TensorProto, helper, numpy_helper

from atomunc_core.backends import EPSILON
from atomunc_core.spec import Architecture

OPSET, IR_VERSION = 18, 9


class _Graph:
    def __init__(self) -> None:
        self.nodes: list[Any] = []
        self.inputs: dict[str, Any] = {}
        self.constants: list[Any] = []

    def input(self, name: str, kind: int = TensorProto.FLOAT) -> str:
        self.inputs[name] = helper.make_tensor_value_info(name, kind, None)
        return name

    def rows(self, name: str) -> str:
        return self.input(name, TensorProto.INT64)

    def constant(self, value: Any, dtype: type = np.int64) -> str:
        name = f"constant{len(self.constants)}"
        self.constants.append(numpy_helper.from_array(np.asarray(value, dtype), name))
        return name

    def __call__(self, operator: str, *inputs: str, **attributes: Any) -> str:
        name = f"{operator}{len(self.nodes)}"
        self.nodes.append(helper.make_node(operator, inputs, [name], name, **attributes))
        return name

    def layer(self, table: str, weights: str) -> str:
        return self("MatMul", table, self.input(weights))

    def gather(self, table: str, rows: str) -> str:
        return self("Gather", table, rows, axis=1)

    def sum(self, values: str, axis: int) -> str:
        return self("ReduceSum", values, self.constant([axis]), keepdims=0)


def build_graph(architecture: Architecture) -> bytes:
    """Its outputs are those of `Outputs`, in order."""
    graph = _Graph()
    outputs = _read_out(graph, architecture, _fingerprints(graph, architecture))
    body = helper.make_graph(
        graph.nodes,
        "atomunc",
        list(graph.inputs.values()),
        [helper.make_tensor_value_info(name, TensorProto.FLOAT, None) for name in outputs],
        graph.constants,
    )
    model = helper.make_model(
        body, opset_imports=[helper.make_opsetid("", OPSET)], ir_version=IR_VERSION
    )
    return bytes(model.SerializeToString())


def _fingerprints(graph: _Graph, architecture: Architecture) -> str:
    def advance(step: int, inputs: str, messages: str) -> str:
        own = graph.gather(inputs, graph.rows(f"own.{step}"))
        entering = graph.gather(messages, graph.rows(f"entering.{step}"))
        return graph("Relu", graph("Add", own, graph.sum(entering, 1)))

    bonds = graph.layer(graph.input("bond_inputs"), "bond_input")
    states = graph("Relu", bonds)
    for step in range(architecture.depth - 1):
        states = advance(step, bonds, graph.layer(states, f"message.{step}"))
    atoms = graph.layer(graph.input("atom_inputs"), "atom_input")
    return advance(architecture.depth - 1, atoms, graph.layer(states, "atom_message"))


def _read_out(graph: _Graph, architecture: Architecture, atoms: str) -> list[str]:
    rows = graph.rows("atom_rows")

    def heads(table: str) -> tuple[str, str]:
        if architecture.hidden_layer:
            table = graph("Relu", graph.layer(table, "hidden"))
        signed = graph("Add", graph.layer(table, "std_head"), graph.input("std_bias"))
        return graph.layer(table, "mean_head"), graph("Abs", signed)

    if architecture.readout == "molecule":
        molecules = graph.sum(graph.gather(atoms, rows), 2)
        if architecture.aggregation == "mean":
            present = graph("Cast", graph("Sign", rows), to=TensorProto.FLOAT)
            molecules = graph("Div", molecules, graph("ReduceSum", present, graph.constant([1])))
        mean, std = (graph("Unsqueeze", head, graph.constant([2])) for head in heads(molecules))
        return [mean, std, graph("Mul", std, std)]

    mean, std = (graph.gather(head, rows) for head in heads(atoms))
    unit_length = graph.constant(np.full(architecture.width, architecture.width**-0.5), np.float32)
    placed = graph.gather(graph("LayerNormalization", atoms, unit_length, epsilon=EPSILON), rows)
    swap = [0, 1, 3, 2]
    resultant = graph("MatMul", graph("Transpose", std, perm=swap), placed)
    along = graph("MatMul", placed, graph("Transpose", resultant, perm=swap))
    return [mean, std, graph("Mul", std, along)]
