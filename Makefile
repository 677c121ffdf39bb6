PYTHON ?= python3
BIN := .venv/bin
PIP := $(BIN)/python -m pip install --quiet --disable-pip-version-check

.PHONY: run test lint format bench

# ARGS goes to the command, as in: make run ARGS="--port 8080"
run: .venv/.installed
	@exec $(BIN)/guardian serve $(ARGS)

test: .venv/.installed-dev
	$(BIN)/pytest $(ARGS)

lint: .venv/.installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-logo
	$(BIN)/python -m django makemigrations --check --dry-run --settings tests.settings

format: .venv/.installed-dev
	$(BIN)/ruff check --fix-only .
	$(BIN)/ruff format .

bench: .venv/.installed-dev
	$(BIN)/python -m tests.benchmarks $(ARGS)

$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 15) and "Guardian needs Python 3.15 or newer. Name one with: make PYTHON=python3.15")'
	$(PYTHON) -m venv .venv

.venv/.installed: requirements.txt pyproject.toml | $(BIN)/pip
	@echo "Installing Guardian into .venv. This takes a minute the first time."
	@$(PIP) --requirement requirements.txt --editable .
	@touch $@

.venv/.installed-dev: requirements-dev.txt pyproject.toml | $(BIN)/pip
	@echo "Installing Guardian and its test tools into .venv. This takes a minute or two the first time."
	@$(PIP) --requirement requirements-dev.txt --editable .
	@touch $@ .venv/.installed
