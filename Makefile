# Each target installs what it needs into .venv. `lint-web` also needs Node.js 26.
PYTHON ?= python3
VENV ?= .venv
BIN = $(VENV)/$(if $(filter Windows_NT,$(OS)),Scripts,bin)

.PHONY: example test lint lint-web

example: $(VENV)/installed
	$(BIN)/tagferry build --bitext examples/en.txt examples/es.txt --dictionary examples/es.tsv -o es.model
	$(BIN)/tagferry tag es.model examples/new.txt --output-format slash

test: $(VENV)/installed-test
	$(BIN)/python -m pytest --numprocesses auto --dist loadfile -rsfE

lint: $(VENV)/installed-lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

lint-web:
	npm install --no-audit --no-fund
	npm run check

$(VENV)/pyvenv.cfg:
	$(PYTHON) -m venv $(VENV)

$(VENV)/installed: pyproject.toml | $(VENV)/pyvenv.cfg
	$(BIN)/python -m pip install --quiet --editable .
	touch $@

# The package with one of its extras.
$(VENV)/installed-%: pyproject.toml | $(VENV)/pyvenv.cfg
	$(BIN)/python -m pip install --quiet --editable ".[$*]"
	touch $@
