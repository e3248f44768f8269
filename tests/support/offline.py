"""The Makefile's targets that rebuild results from a pack."""

import os
import subprocess
import sys
from pathlib import Path

from support import ROOT, write


def make_offline(target, variable, scratch):
    """With neither torch nor a network, into scratch/study, which `variable` names. Gives what it printed."""
    write(scratch / "blocked/torch.py", "raise ImportError")
    write(scratch / "blocked/sitecustomize.py", "import socket\ndel socket.getaddrinfo")
    places = [f"BIN={Path(sys.executable).parent}", "INSTALLED=pyproject.toml", f"{variable}={scratch}/study"]
    command = ["make", "--old-file", "pyproject.toml", target, *places]
    environment = os.environ | {"PYTHONPATH": str(scratch / "blocked")}
    return subprocess.check_output(command, cwd=ROOT, env=environment, text=True)
