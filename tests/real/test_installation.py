"""Each way to install atomunc, in a clean environment outside the checkout."""

import json
import re
import shlex
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import psutil
import pytest
import yaml

from tests.real import image
from tests.real.programs import REPOSITORY, background, run
from tests.service.server import Server, environment

ASPIRIN = "CC(=O)Oc1ccccc1C(=O)O"
# Python's own slim image has these, for the interpreter and for apt.
SLIM_IMAGE_LIBRARIES = {
    *("ld", "libc", "libdl", "libm", "libpthread", "librt", "libutil", "libgcc_s", "libstdc++"),
    *("libbz2", "libcrypto", "libffi", "liblzma", "libssl", "libuuid", "libz", "libsqlite3"),
}


def install(requirement, folder):
    run(sys.executable, "-m", "venv", folder / "venv")
    run(folder / "venv/bin/pip", "install", requirement, cwd=folder)
    return folder / "venv"


def from_wheel(folder):
    run(sys.executable, "-m", "pip", "wheel", "--no-deps", "--wheel-dir", folder, REPOSITORY)
    return install(next(folder.glob("*.whl")), folder)


def from_git(folder):
    return install(f"git+{REPOSITORY.as_uri()}", folder)


def from_clone(folder):
    run("git", "clone", REPOSITORY, folder)
    # What `make serve` does first. Done here, a slow download is no part of the wait for a server.
    run("make", "-C", folder, ".venv/.installed-base", f"PYTHON={sys.executable}")
    return folder / ".venv"


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    """Gives the environment that one way of installing made. They are made side by side."""
    root = tmp_path_factory.mktemp("installations")
    ways = (from_wheel, from_git, from_clone, image.build)

    def make(way):
        (root / way.__name__).mkdir()
        return way(root / way.__name__)

    with pytest.MonkeyPatch.context() as patch, ThreadPoolExecutor(len(ways)) as pool:
        for name in ("PYTHONPATH", "VIRTUAL_ENV", "MAKEFLAGS"):
            patch.delenv(name, raising=False)
        # Byte-compiling every dependency would take most of the time.
        patch.setenv("PIP_COMPILE", "false")
        environments = {way: pool.submit(make, way) for way in ways}
        yield lambda way: environments[way].result()
    # Each takes hundreds of megabytes.
    shutil.rmtree(root)


@contextmanager
def serving(command, venv, folder):
    """Start a server, and check that it is whole: a prediction, a picture and the pages."""
    assert not list(venv.glob("lib/*/site-packages/torch"))
    settings = environment(folder, threads=1, device="auto")
    with background(command, folder / "log", cwd=folder, env=settings) as process:
        server = Server(process, folder / "log")
        with server.client as client:
            server.wait_until_ready()
            reply = client.post("/predict", json={"smiles": ASPIRIN}).raise_for_status().json()
            (solubility,) = reply["properties"]
            # Aspirin dissolves to about 3 g/L, a logS of -1.8.
            assert solubility["mean"] == pytest.approx(-1.8, abs=1)
            assert len(solubility["atoms"]) == 13
            assert "<svg" in client.post("/depict", json={"smiles": ASPIRIN}).text
            for page in ("/", "/docs"):
                html = client.get(page).raise_for_status().text
                assets = re.findall(r'<(?:script|link)[^>]* (?:src|href)="(?!data:)(.*?)"', html)
                assert assets
                for asset in assets:
                    assert "//" not in asset
                    client.get(asset).raise_for_status()
            yield server


def test_a_wheel_serves_and_adds_no_generic_name(installed, tmp_path):
    venv = installed(from_wheel)
    (record,) = venv.glob("lib/*/site-packages/atomunc-*.dist-info/RECORD")
    paths = [line for line in record.read_text().splitlines() if not line.startswith("../")]

    with serving([venv / "bin/atomunc", "serve"], venv, tmp_path):
        assert [path for path in paths if not path.startswith("atomunc")] == []


def test_a_wheel_does_everything_but_train_without_torch(installed, tmp_path):
    atomunc = installed(from_wheel) / "bin/atomunc"
    rows = "".join(f"{'C' * length}O,{1 - length / 2}\n" for length in range(1, 61))
    (tmp_path / "data.csv").write_text(f"smiles,logS\n{rows}")
    options = {"cwd": tmp_path, "env": environment(tmp_path / "store")}

    for arguments in (
        "predict -i data.csv -o scored.xlsx",
        "evaluate -i data.csv --model solubility --report report.html",
        "explain CCO -o picture.svg",
        "select -i data.csv --model solubility -n 2 -o chosen.csv",
    ):
        run(atomunc, *arguments.split(), **options)
        assert (tmp_path / arguments.split()[-1]).stat().st_size > 0
    run(atomunc, "calibrate", "-i", "data.csv", "--model", "solubility", "--name", "m", **options)
    assert "m@1 is intact" in run(atomunc, "models", "verify", "m", **options)

    train = [atomunc, "train", "-i", "data.csv", "--target-columns", "logS", "--name", "m"]
    refusal = subprocess.run(train, capture_output=True, text=True, **options)
    assert refusal.returncode == 2
    assert "[train]" in refusal.stderr


def test_an_install_from_git_serves(installed, tmp_path):
    venv = installed(from_git)

    with serving([venv / "bin/atomunc", "serve"], venv, tmp_path) as server:
        models = server.client.get("/models").json()["models"]

    assert {"enthalpy", "logd", "solubility"} <= {model["name"] for model in models}


def test_make_serve_works_in_a_fresh_clone(installed, tmp_path):
    venv = installed(from_clone)

    with serving(["make", "-C", venv.parent, "serve"], venv, tmp_path):
        assert run("git", "status", "--porcelain", cwd=venv.parent) == ""


def test_the_images_own_commands_install_serve_and_check_health(installed, tmp_path):
    venv, runtime = installed(image.build), image.stages()["runtime"]
    program, *arguments = json.loads(runtime["ENTRYPOINT"]) + json.loads(runtime["CMD"])
    interpreter, *probe = json.loads(runtime["HEALTHCHECK"].partition("CMD")[2])
    variables = dict(word.split("=") for word in shlex.split(runtime["ENV"]))
    deployment = yaml.safe_load((REPOSITORY / "k8s/base/deployment.yaml").read_text())
    (container,) = deployment["spec"]["template"]["spec"]["containers"]
    assert variables["ATOMUNC_PORT"] == runtime["EXPOSE"]
    assert str(container["ports"][0]["containerPort"]) == runtime["EXPOSE"]

    with serving([venv / "bin" / program, *arguments], venv, tmp_path) as server:
        run(venv / "bin" / interpreter, *probe, env={"ATOMUNC_PORT": str(server.port)})
        for kind in ("startupProbe", "readinessProbe", "livenessProbe"):
            server.client.get(container[kind]["httpGet"]["path"]).raise_for_status()
        # This machine has many libraries that the image has not, such as X11's.
        loaded = system_libraries([psutil.Process(server.process.pid), *server.workers()])

    assert {"libc"} <= loaded <= SLIM_IMAGE_LIBRARIES


def system_libraries(processes):
    paths = {mapped.path for process in processes for mapped in process.memory_maps()}
    names = (re.match(r"(?:/usr)?/lib/[\w-]+/(ld|lib(?!python)[\w+]+).*\.so", p) for p in paths)
    return {name[1] for name in names if name}


def test_the_dockerfile_passes_its_linter():
    assert run("hadolint", "Dockerfile") == ""


def test_the_compose_file_is_valid_and_publishes_on_loopback_only():
    services = json.loads(run("docker-compose", "config", "--format=json"))["services"].values()
    mounts = [mount for service in services for mount in service["volumes"]]
    files = [mount["source"] for mount in mounts if "/monitoring/" in mount["source"]]

    assert {port["host_ip"] for service in services for port in service["ports"]} == {"127.0.0.1"}
    assert len(files) == 4
    assert all((REPOSITORY / name).is_file() for name in files)
