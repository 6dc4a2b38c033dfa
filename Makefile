# Each target installs what it needs into .venv, so Python 3.11 or later is all that you need.
PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test lint bench setup

demo: .venv/core.installed
	$(BIN)/sidestep run

test: setup
	$(BIN)/pytest

lint: setup
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/lint-imports
	$(BIN)/mypy

# A benchmark fails when it misses its target. The rest still run.
bench: .venv/bench.installed
	@test -d "$(DATA)/movingai" || { echo "Give DATA=FOLDER, which holds movingai/" >&2; exit 2; }
	@run() { printf '\n## benchmarks/%s\n\n' "$$*"; $(BIN)/python benchmarks/"$$@" || status=1; }; \
	status=0; \
	run stepping.py; \
	run unknown_maps.py "$(DATA)"; \
	run planners.py "$(DATA)"; \
	run decision.py; \
	run cores.py; \
	run startup.py; \
	run scaling.py; \
	run crowd_speed.py; \
	run replays.py "$(DATA)"; \
	exit $$status

setup: .venv/dev.installed

$(BIN)/pip:
	$(PYTHON) -m venv .venv

.venv/%.installed: pyproject.toml | $(BIN)/pip
	@echo "Installing into .venv"
	$(BIN)/pip install --disable-pip-version-check --quiet -e '.$(if $(filter core,$*),,[$*])'
	@touch $@
