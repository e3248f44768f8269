export PYTHON TORCH_BUILD
# Container images often set this. Each of the tests' many jobs would then compile goodtok anew.
unexport PYTHONDONTWRITEBYTECODE
BIN := .venv/bin
INSTALLED := .venv/.installed
DEMO := studies/demo
REPRODUCTION := studies/reproduction
TRACK_RECORD := studies/track-record
GOODTOK_MIRROR ?= ../shared/data

.PHONY: install demo reproduction track-record quick test lint bench gpu-test gpu-rehearsal new-build

install: $(INSTALLED)

# Naming another build of torch than last time installs again.
NEW_BUILD := $(filter-out $(shell cat .venv/torch-build 2> /dev/null),$(TORCH_BUILD))

$(INSTALLED): pyproject.toml constraints.txt $(if $(NEW_BUILD),new-build)
	envs/install.sh
	touch $@

demo: $(INSTALLED)
	@$(BIN)/goodtok run --cores 2 --directory $(DEMO) --configfile examples/demo/config.yaml \
		--report report.html --report-after-run
	@echo "The report, with every table and figure: $(DEMO)/report.html"

reproduction: $(INSTALLED)
	@$(BIN)/goodtok unpack examples/reproduction/pack.zip --into $(REPRODUCTION)
	@$(BIN)/goodtok run comparison fig1b fig1c scores --cores 2 --directory $(REPRODUCTION)
	@$(BIN)/goodtok unpack examples/three-languages/pack.zip --into $(REPRODUCTION)-three-languages
	@$(BIN)/goodtok run gains verdict --cores 2 --directory $(REPRODUCTION)-three-languages > /dev/null

track-record: $(INSTALLED)
	@for name in reference trial train-all; do \
		$(BIN)/goodtok unpack examples/track-record/$$name.zip --into $(TRACK_RECORD)/$$name || exit; \
	done
	@$(BIN)/goodtok run verdict --cores 1 --directory $(TRACK_RECORD)/trial > /dev/null
	@$(BIN)/goodtok run verdict --cores 1 --directory $(TRACK_RECORD)/train-all > /dev/null
	@$(BIN)/python examples/track-record/score.py $(addprefix $(TRACK_RECORD)/,reference trial train-all)

lint: $(INSTALLED)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# Without the real inputs, so that it takes as long on a machine that has them.
quick: lint
	env -u GOODTOK_MIRROR -u GOODTOK_WHEELS $(BIN)/pytest --numprocesses 2 --dist loadgroup \
		-m "not slow" tests/unit

test: lint
	$(BIN)/pytest --numprocesses 3 --dist loadgroup --no-loadscope-reorder

gpu-test: $(INSTALLED)
	@$(BIN)/python tests/gpu/run.py $(if $(MINUTES),--minutes $(MINUTES))

gpu-rehearsal: $(INSTALLED)
	@$(BIN)/python tests/gpu/run.py --rehearse --minutes 120 --output results/gpu-rehearsal.json

bench: $(INSTALLED)
	$(BIN)/python benchmarks/run.py --mirror "$(GOODTOK_MIRROR)"
	$(BIN)/python benchmarks/learning.py --mirror "$(GOODTOK_MIRROR)"
