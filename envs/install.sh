#!/bin/sh
# Fill .venv, with a Python that fits and the build of torch that TORCH_BUILD names. `make install` runs this.
set -eu
cd "$(dirname "$0")/.."
PATH="$PATH:$HOME/.local/bin"

fits() {
  "$1" -c 'import sys, venv, ensurepip; sys.exit(not (3, 11) <= sys.version_info[:2] <= (3, 13))' 2> /dev/null
}

find_python() {
  if [ -n "${PYTHON:-}" ]; then
    fits "$PYTHON" && return
    echo "PYTHON=$PYTHON is not Python 3.11, 3.12 or 3.13 with venv. Leave it out, and make looks for one." >&2
    exit 1
  fi
  for PYTHON in python3 python3.11 python3.12 python3.13 .python/bin/python3; do
    fits "$PYTHON" && return
  done
  # It goes beside .venv, which links to it, so that compute nodes see both.
  if command -v uv > /dev/null && UV_PYTHON_INSTALL_DIR="$PWD/.python" uv python install --no-bin 3.11; then
    for PYTHON in .python/cpython-3.11.*/bin/python3; do
      fits "$PYTHON" && return
    done
  fi
  PYTHON=.python/bin/python3
  for tool in micromamba mamba conda; do
    if command -v $tool > /dev/null; then
      rm -rf .python
      $tool create --quiet --yes --prefix "$PWD/.python" --override-channels --channel conda-forge python=3.11 && return
    fi
  done
  echo "goodtok needs Python 3.11, 3.12 or 3.13 with venv, and found none. This command installs uv, with which" >&2
  echo "make then gets one. It needs no root." >&2
  echo "    curl -LsSf https://astral.sh/uv/install.sh | sh" >&2
  exit 1
}

before=$(cat .venv/torch-build 2> /dev/null || echo default)
build=${TORCH_BUILD:-$before}
case $build in
  default) set -- ;;
  cpu | cu[0-9][0-9][0-9] | rocm[0-9].[0-9])
    set -- "$(grep '^torch==' constraints.txt)+$build" --extra-index-url "https://download.pytorch.org/whl/$build" ;;
  *) echo "TORCH_BUILD=$build: expected default, cpu, or a CUDA build such as cu126" >&2; exit 1 ;;
esac

if [ -n "${PYTHON:-}" ] || ! fits .venv/bin/python; then
  find_python
  "$PYTHON" -m venv .venv
fi
if [ "$build" != "$before" ] && .venv/bin/python -m pip show --quiet torch 2> /dev/null; then
  # Only once it is known to be there. Two builds' CUDA libraries have different names, but the same files.
  .venv/bin/python -m pip install --quiet --dry-run --no-deps --constraint constraints.txt torch "$@"
  rm -f .venv/.installed
  .venv/bin/python -m pip list --format freeze | grep -oE '^(torch|triton|(nvidia|cuda)-[^=]*)==' | tr -d = |
    xargs .venv/bin/python -m pip uninstall --quiet --yes
fi
.venv/bin/python -m pip install --quiet --constraint constraints.txt --editable ".[dev]" "$@"
echo "$build" > .venv/torch-build
