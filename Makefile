PYTHON ?= python3.11
BIN := .venv/bin
# DVC looks the `emofuse` command up on the PATH.
ACTIVE := PATH="$$PWD/$(BIN):$$PATH"

.PHONY: demo test benchmarks generated pins

demo: .venv/installed
	$(ACTIVE) dvc repro
	@echo "Open results/report.html. Its scores come from synthetic clips, and say nothing about people."

test: .venv/installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/lint-imports
	$(BIN)/mypy
	$(ACTIVE) pytest -n 2 --dist loadfile

benchmarks: .venv/installed
	$(ACTIVE) python -m benchmarks $(ONLY)

generated: .venv/installed
	$(BIN)/python docs/generate.py

# Pin the versions that are installed now.
pins:
	$(BIN)/pip list --format freeze --exclude emofuse --exclude pip > constraints.txt

.venv/installed: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --constraint constraints.txt --editable ".[dev]"
	touch $@
