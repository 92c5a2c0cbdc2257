"""What the Dockerfile says, for doing the same without a container engine."""

import os
import re
import shutil
import sys
from pathlib import Path

from tests.real.programs import REPOSITORY, run


def stages():
    """Stage -> instruction -> its arguments, the last of each kind."""
    text = (REPOSITORY / "Dockerfile").read_text().replace("\\\n", " ")
    found = {}
    for instruction, arguments in re.findall(r"^([A-Z]+) (.*)", text, re.MULTILINE):
        if instruction == "FROM":
            stage = found[arguments.split()[-1]] = {}
        stage[instruction] = arguments
    return found


def build(folder):
    """Run the CPU target's install command on the files that .dockerignore lets through."""
    venv, context = folder / "venv", folder / "context"
    context.mkdir()
    for name in re.findall(r"^!(.*)", (REPOSITORY / ".dockerignore").read_text(), re.MULTILINE):
        run("cp", "-r", name, context)
    path = f"{Path(sys.executable).parent}:{os.environ['PATH']}"
    script = stages()["build-cpu"]["RUN"].replace("/opt/atomunc", str(venv))
    run("sh", "-c", script, cwd=context, env={**os.environ, "PATH": path})
    shutil.rmtree(context)
    return venv
