"""Each way to install atomunc, in a clean environment outside the checkout."""

import json
import os
import re
import shlex
import shutil
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import pytest
import yaml

from tests.real.programs import REPOSITORY, background, run
from tests.service.server import Server, environment

ASPIRIN = "CC(=O)Oc1ccccc1C(=O)O"


@pytest.fixture(autouse=True)
def clean_environment(monkeypatch):
    for name in ("PYTHONPATH", "VIRTUAL_ENV", "MAKEFLAGS"):
        monkeypatch.delenv(name, raising=False)
    # Byte-compiling every dependency would take most of the time.
    monkeypatch.setenv("PIP_COMPILE", "false")


@pytest.fixture
def folder(tmp_path):
    """Removed at once, since each environment takes hundreds of megabytes."""
    yield tmp_path
    shutil.rmtree(tmp_path)


@contextmanager
def serving(command, folder):
    """Start a server, and check that it is whole: a prediction, a picture and the pages."""
    settings = environment(folder / "no-store", threads=1, device="auto")
    with background(command, folder / "log", cwd=folder, env=settings) as process:
        server = Server(process, folder / "log")
        server.wait_until_ready()
        reply = server.client.post("/predict", json={"smiles": ASPIRIN}).raise_for_status().json()
        (solubility,) = reply["properties"]
        # Aspirin dissolves to about 3 g/L, a logS of -1.8.
        assert solubility["mean"] == pytest.approx(-1.8, abs=1)
        assert len(solubility["atoms"]) == 13
        assert "<svg" in server.client.post("/depict", json={"smiles": ASPIRIN}).text
        for page in ("/", "/docs"):
            html = server.client.get(page).raise_for_status().text
            for asset in re.findall(r'<(?:script|link)[^>]* (?:src|href)="(?!data:)(.*?)"', html):
                assert "//" not in asset
                server.client.get(asset).raise_for_status()
        with server.client:
            yield server


def install(requirement, folder):
    run(sys.executable, "-m", "venv", folder / "venv")
    run(folder / "venv/bin/pip", "install", requirement, cwd=folder)
    return folder / "venv/bin/atomunc"


def packages(venv):
    listed = json.loads(run(venv / "bin/pip", "list", "--format=json"))
    return {package["name"] for package in listed}


def test_a_wheel_does_everything_but_train_without_torch(folder):
    run(sys.executable, "-m", "pip", "wheel", "--no-deps", "--wheel-dir", folder, REPOSITORY)
    atomunc = install(next(folder.glob("*.whl")), folder)
    assert "torch" not in packages(folder / "venv")

    with serving([atomunc, "serve"], folder):
        pass

    rows = "".join(f"{'C' * length}O,{1 - length / 2}\n" for length in range(1, 41))
    (folder / "data.csv").write_text(f"smiles,logS\n{rows}")
    options = {"cwd": folder, "env": environment(folder / "no-store")}
    for arguments in (
        "predict -i data.csv -o scored.xlsx",
        "evaluate -i data.csv --model solubility --report report.html",
        "explain CCO -o picture.svg",
        "select -i data.csv --model solubility -n 2 -o chosen.csv",
    ):
        run(atomunc, *arguments.split(), **options)
        assert (folder / arguments.split()[-1]).stat().st_size > 0

    train = [atomunc, "train", "-i", "data.csv", "--target-columns", "logS", "--name", "m"]
    refusal = subprocess.run(train, capture_output=True, text=True, **options)
    assert refusal.returncode == 2
    assert "[train]" in refusal.stderr


def test_an_install_from_git_serves(folder):
    atomunc = install(f"git+{REPOSITORY.as_uri()}", folder)

    with serving([atomunc, "serve"], folder):
        assert "torch" not in packages(folder / "venv")


def test_make_serve_works_in_a_fresh_clone(folder):
    run("git", "clone", REPOSITORY, folder / "clone")
    # Installing first keeps a slow download out of the wait for the server.
    run("make", "-C", folder / "clone", ".venv/.installed-base")

    with serving(["make", "-C", folder / "clone", "serve"], folder):
        assert "torch" not in packages(folder / "clone/.venv")


def dockerfile_stages():
    """Stage -> instruction -> its arguments, the last of each kind."""
    text = (REPOSITORY / "Dockerfile").read_text().replace("\\\n", " ")
    stages = {}
    for instruction, arguments in re.findall(r"^([A-Z]+) (.*)", text, re.MULTILINE):
        if instruction == "FROM":
            stage = stages[arguments.split()[-1]] = {}
        stage[instruction] = arguments
    return stages


def test_the_images_own_commands_install_serve_and_check_health(folder):
    stages = dockerfile_stages()
    runtime, venv, context = stages["runtime"], folder / "venv", folder / "context"
    context.mkdir()
    for name in re.findall(r"^!(.*)", (REPOSITORY / ".dockerignore").read_text(), re.MULTILINE):
        run("cp", "-r", name, context)
    path = f"{Path(sys.executable).parent}:{os.environ['PATH']}"
    script = stages["build-cpu"]["RUN"].replace("/opt/atomunc", str(venv))
    run("sh", "-c", script, cwd=context, env={**os.environ, "PATH": path})
    shutil.rmtree(context)

    program, *arguments = json.loads(runtime["ENTRYPOINT"]) + json.loads(runtime["CMD"])
    interpreter, *probe = json.loads(runtime["HEALTHCHECK"].partition("CMD")[2])
    variables = dict(word.split("=") for word in shlex.split(runtime["ENV"]))
    assert variables["ATOMUNC_PORT"] == runtime["EXPOSE"]

    with serving([venv / "bin" / program, *arguments], folder) as server:
        run(venv / "bin" / interpreter, *probe, env={"ATOMUNC_PORT": str(server.port)})
        deployment = yaml.safe_load((REPOSITORY / "k8s/base/deployment.yaml").read_text())
        (container,) = deployment["spec"]["template"]["spec"]["containers"]
        assert str(container["ports"][0]["containerPort"]) == runtime["EXPOSE"]
        for kind in ("startupProbe", "readinessProbe", "livenessProbe"):
            server.client.get(container[kind]["httpGet"]["path"]).raise_for_status()


def test_the_dockerfile_passes_its_linter():
    assert run("hadolint", "Dockerfile") == ""


def test_the_compose_file_is_valid_and_publishes_on_loopback_only():
    services = json.loads(run("docker-compose", "config", "--format=json"))["services"].values()
    mounts = [mount for service in services for mount in service["volumes"]]
    files = [mount["source"] for mount in mounts if "/monitoring/" in mount["source"]]

    assert {port["host_ip"] for service in services for port in service["ports"]} == {"127.0.0.1"}
    assert len(files) == 4
    assert all((REPOSITORY / name).is_file() for name in files)
