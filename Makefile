PYTHON ?= python3
BIN := .venv/bin

.PHONY: serve test install lint test-real

serve: .venv/.installed-base
	$(BIN)/atomunc serve

test: .venv/.installed-test
	$(BIN)/pytest

install: .venv/.installed-all

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# Needs the programs that .ci/install-tools puts in .tools.
test-real: install
	PATH="$(CURDIR)/$(BIN):$(CURDIR)/.tools/bin:$$PATH" $(BIN)/pytest tests/real

# Each set of extras includes the ones above it, so installing it marks those as done too.
.venv/.installed-base: EXTRAS :=
.venv/.installed-test: EXTRAS := [train,cluster,test]
.venv/.installed-test: INCLUDED := base
.venv/.installed-all: EXTRAS := [train,gpu,cluster,test,dev]
.venv/.installed-all: INCLUDED := base test
.venv/.installed-%: pyproject.toml constraints.txt | $(BIN)/pip
	@echo "Installing atomunc$(EXTRAS) into .venv. The first time takes a minute or two."
	@$(BIN)/python -m pip install --quiet --constraint constraints.txt --editable ".$(EXTRAS)"
	@touch $@ $(addprefix .venv/.installed-,$(INCLUDED))

$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or sys.exit("atomunc needs Python 3.11 or later. Name one: make PYTHON=python3.11")'
	$(PYTHON) -m venv .venv
