PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test lint docs bench

.venv/installed: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --editable ".[dev]"
	touch $@

demo: .venv/installed
	$(BIN)/irlens explain examples/captures.ll
	$(BIN)/irlens rewrite examples/captures.ll --diff

test: .venv/installed
	$(BIN)/pytest -n auto

lint: .venv/installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

docs: .venv/installed
	$(BIN)/python -m irlens.checks.reference > docs/diagnostics.md

bench: .venv/installed
	$(BIN)/python benchmarks/speed.py $(MODULES)
