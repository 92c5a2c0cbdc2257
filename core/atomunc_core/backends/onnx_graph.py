"""The network as an ONNX graph, built on load. The weights are inputs, for any few members."""

from typing import Any

import numpy as np
from onnx import TensorProto, helper, numpy_helper

from atomunc_core.backends import EPSILON
from atomunc_core.spec import Architecture

OPSET, IR_VERSION = 18, 9
_SWAP = (0, 1, 3, 2)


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

    def reshape(self, values: str, *shape: int) -> str:
        """A 0 keeps that axis as it is."""
        return self("Reshape", values, self.constant(shape))

    def split(self, values: str, axis: int, *lengths: int) -> list[str]:
        name = f"Split{len(self.nodes)}"
        parts = [f"{name}.{part}" for part in range(len(lengths))]
        inputs = [values, self.constant(lengths)]
        self.nodes.append(helper.make_node("Split", inputs, parts, name, axis=axis))
        return parts


def build_graph(architecture: Architecture, targets: int) -> bytes:
    """Its outputs are those of `Outputs`, in order."""
    graph = _Graph()
    atoms = _fingerprints(graph, architecture)
    if architecture.readout == "atom":
        outputs = _read_atoms(graph, architecture, atoms, targets)
    else:
        outputs = _read_molecules(graph, architecture, atoms)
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
    def sum_terms(step: int, table: str) -> str:
        terms = graph.reshape(graph.gather(table, graph.rows(f"terms.{step}")), 0, 0, -1)
        # ReduceSum over a middle axis is several times slower than a product with ones.
        total = graph("MatMul", graph.input(f"ones.{step}"), terms)
        return graph.reshape(total, 0, -1, architecture.width)

    bonds = graph.layer(graph.input("bond_inputs"), "bond_input")
    states = graph("Relu", bonds)
    for step in range(architecture.depth - 1):
        table = graph("Concat", bonds, graph.layer(states, f"message.{step}"), axis=1)
        states = graph("Relu", sum_terms(step, table))
    # There are half as many atoms as directed bonds, so here the sum comes before the layer.
    around = graph.layer(sum_terms(architecture.depth - 1, states), "atom_message")
    atoms = graph.layer(graph.input("atom_inputs"), "atom_input")
    return graph("Relu", graph("Add", around, graph.gather(atoms, graph.rows("own_atoms"))))


def _heads(graph: _Graph, architecture: Architecture, table: str) -> tuple[str, str]:
    if architecture.hidden_layer:
        table = graph("Relu", graph.layer(table, "hidden"))
    signed = graph("Add", graph.layer(table, "std_head"), graph.input("std_bias"))
    return graph.layer(table, "mean_head"), graph("Abs", signed)


def _read_molecules(graph: _Graph, architecture: Architecture, atoms: str) -> list[str]:
    placed = graph.gather(atoms, graph.rows("atom_rows"))
    molecules = graph("ReduceSum", placed, graph.constant([2]), keepdims=0)
    if architecture.aggregation == "mean":
        molecules = graph("Div", molecules, graph.input("sizes"))
    mean, std = (
        graph.reshape(head, 0, 0, 1, -1) for head in _heads(graph, architecture, molecules)
    )
    return [mean, std, graph("Mul", std, std)]


def _read_atoms(graph: _Graph, architecture: Architecture, atoms: str, targets: int) -> list[str]:
    """The unit vectors are never formed: centring a sum centres its terms, and the lengths go
    into the weights. So the placed fingerprints are read just twice, to pool and to project."""
    width, last = architecture.width, graph.constant([-1])
    mean, std = _heads(graph, architecture, atoms)
    # Products with ones, and Clip, are several times quicker here than reductions and Max.
    ones = np.ones((1, width, 1))
    scaled_sum = graph("MatMul", atoms, graph.constant(ones * width**-0.5, np.float32))
    squares = graph("MatMul", graph("Mul", atoms, atoms), graph.constant(ones, np.float32))
    centred_squares = graph("Sub", squares, graph("Mul", scaled_sum, scaled_sum))
    floor = graph.constant(EPSILON, np.float32)
    weight = graph("Div", std, graph("Sqrt", graph("Clip", centred_squares, floor)))

    rows = graph.rows("atom_rows")
    present = graph("Sign", scaled_sum)
    small = graph.gather(graph("Concat", mean, std, weight, present, axis=2), rows)
    mean, std, pooling = graph.split(small, 3, targets, targets, targets + 1)
    placed = graph.gather(atoms, rows)
    pooled = graph("MatMul", graph("Transpose", pooling, perm=_SWAP), placed)
    resultant, summed = graph.split(pooled, 2, targets, 1)
    readers = graph("Sub", resultant, graph("ReduceMean", resultant, last))
    if architecture.context:
        readers = graph("Concat", readers, _context(graph, architecture, summed), axis=2)

    along = graph("MatMul", placed, graph("Transpose", readers, perm=_SWAP))
    if architecture.context:
        along, in_context = graph.split(along, 3, targets, targets)
        mean = graph("Add", mean, in_context)
    return [mean, std, graph("Mul", graph.split(pooling, 3, targets, 1)[0], along)]


def _context(graph: _Graph, architecture: Architecture, summed: str) -> str:
    sizes = graph.input("sizes")
    average = graph("Div", graph.reshape(summed, 0, 0, -1), sizes)
    of_size = graph.layer(graph.input("size_inputs"), "context_size")
    state = graph("Tanh", graph("Add", graph.layer(average, "context"), of_size))
    head = graph.layer(state, "context_head")
    if architecture.aggregation == "sum":
        head = graph("Div", head, sizes)
    return graph.reshape(head, 0, 0, -1, architecture.width)
