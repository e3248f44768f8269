PYTHON ?= python3
BIN := .venv/bin
INSTALLED := .venv/.installed
DEMO := studies/demo
GOODTOK_MIRROR ?= ../shared/data

.PHONY: install demo test lint bench

install: $(INSTALLED)

$(INSTALLED): pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --constraint constraints.txt --editable ".[dev]"
	touch $@

demo: $(INSTALLED)
	$(BIN)/snakemake --cores 2 --directory $(DEMO) --configfile examples/demo/config.yaml --quiet rules
	@echo "The demo's outputs (tiny models on made-up data; the numbers mean nothing):"
	@ls -1 $(DEMO)/results/*.csv $(DEMO)/results/tables/*.md $(DEMO)/results/figures/*.png

lint: $(INSTALLED)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

test: lint
	$(BIN)/pytest --numprocesses 3 --dist loadgroup --no-loadscope-reorder

bench: $(INSTALLED)
	$(BIN)/python benchmarks/run.py --mirror "$(GOODTOK_MIRROR)"
