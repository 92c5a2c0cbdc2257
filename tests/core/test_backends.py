import onnx
import pytest
import torch

from atomunc_core import model as model_module
from atomunc_core.backends import OutOfMemory, resolve_device
from atomunc_core.backends.onnx_graph import build_graph
from atomunc_core.backends.torch_backend import TorchBackend
from atomunc_core.cpus import cpu_allowance
from atomunc_core.errors import DeviceUnavailable
from atomunc_store.store import ModelStore
from tests.core.reference import ATOM_FIELDS, DRUGS, FIELDS, assert_same
from tests.models import SEEN, load, random_bundle

MOLECULES = [*DRUGS, *SEEN, "C" * 200, "[Ar]"]
HAS_GPU = torch.cuda.is_available()


def assert_agree(actual, expected):
    for field in FIELDS:
        assert_same(getattr(actual, field), getattr(expected, field))
    for field in ATOM_FIELDS if expected.atom_values else ():
        assert_same(getattr(actual.atom_values, field), getattr(expected.atom_values, field))


def load_with(backend, bundle, monkeypatch):
    def make_backend(architecture, weights, device, threads):
        return backend(architecture, weights, "cpu")

    with monkeypatch.context() as patch:
        patch.setattr(model_module, "make_backend", make_backend)
        return load(bundle)


@pytest.mark.parametrize("aggregation", ["sum", "mean"])
@pytest.mark.parametrize(
    "architecture",
    [{}, {"context": False, "hidden_layer": True}, {"readout": "molecule", "hidden_layer": True}],
)
def test_torch_agrees_with_onnx(architecture, aggregation, monkeypatch):
    bundle = random_bundle(targets=("a", "b"), aggregation=aggregation, **architecture)
    in_torch = load_with(TorchBackend, bundle, monkeypatch)
    for molecules in (MOLECULES, ["CCO"], ["[Ar]"]):
        assert_agree(in_torch.predict(molecules), load(bundle).predict(molecules))


@pytest.mark.parametrize("name", ["solubility", "logd", "enthalpy"])
def test_torch_agrees_with_onnx_on_the_built_in_models(name, monkeypatch):
    bundle = ModelStore().read(name)
    in_torch = load_with(TorchBackend, bundle, monkeypatch)
    assert_agree(in_torch.predict(DRUGS), load(bundle).predict(DRUGS))


@pytest.mark.skipif(not HAS_GPU, reason="There is no CUDA device.")
@pytest.mark.parametrize("name", ["solubility", "logd", "enthalpy"])
def test_cuda_agrees_with_onnx(name):
    on_gpu, on_cpu = (ModelStore().load(name, device) for device in ("cuda", "cpu"))
    assert on_gpu.device == "cuda"
    assert_agree(on_gpu.predict(DRUGS * 300), on_cpu.predict(DRUGS * 300))


@pytest.mark.skipif(HAS_GPU, reason="There is a CUDA device.")
def test_without_a_gpu_auto_takes_the_cpu_and_cuda_is_an_error():
    assert resolve_device("auto") == "cpu"
    with pytest.raises(DeviceUnavailable, match="Cannot use cuda"):
        resolve_device("cuda")


def test_a_batch_too_large_for_the_device_is_split(monkeypatch):
    refused = []

    class Small(TorchBackend):
        def start(self, plan):
            if len(plan.sizes) > 3:
                refused.append(len(plan.sizes))
                raise OutOfMemory
            return super().start(plan)

    bundle = random_bundle()
    result = load_with(Small, bundle, monkeypatch).predict(MOLECULES)
    assert len(refused) > 3
    assert_agree(result, load(bundle).predict(MOLECULES))


def test_the_graph_has_no_scatter_which_would_race():
    graph = onnx.load_from_string(build_graph(random_bundle().spec.architecture, 2)).graph
    operators = {node.op_type for node in graph.node}
    assert "Gather" in operators
    assert "ScatterND" not in operators


@pytest.mark.parametrize(
    ("files", "limited"),
    [
        ({"cpu.max": "50000 100000"}, True),
        ({"cpu.max": "max 100000"}, False),
        ({"cpu/cpu.cfs_quota_us": "100000", "cpu/cpu.cfs_period_us": "100000"}, True),
        ({"cpu/cpu.cfs_quota_us": "-1", "cpu/cpu.cfs_period_us": "100000"}, False),
    ],
)
def test_the_cpu_allowance_is_the_cgroups(files, limited, tmp_path, monkeypatch):
    monkeypatch.setattr("os.sched_getaffinity", lambda pid: set(range(64)), raising=False)
    (tmp_path / "cpu").mkdir()
    for name, text in files.items():
        (tmp_path / name).write_text(text + "\n")
    assert cpu_allowance(tmp_path) == (1 if limited else 64)
