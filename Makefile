PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/pip install --quiet $(INSTALL_FLAGS) --constraint constraints.txt --editable

.PHONY: demo test lint

demo: .venv/installed
	$(BIN)/hf-dialog annotate examples/support-chat.txt --forecast

# The models are too small to gain from threads, so each process has one, and takes a test file at a time.
test: .venv/installed-dev
	OMP_NUM_THREADS=1 $(BIN)/pytest -q --numprocesses=2 --dist=loadfile --no-loadscope-reorder --durations=10

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

$(BIN)/pip:
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml constraints.txt | $(BIN)/pip
	$(INSTALL) .
	touch $@

.venv/installed-dev: pyproject.toml constraints.txt | $(BIN)/pip
	$(INSTALL) '.[dev]'
	touch $@ .venv/installed
