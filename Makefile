PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
CORE := tfidf_c/_native/_core.abi3.so
C_FILES := $(wildcard csrc/*.[ch] csrc/*/*.[ch]) csrc/build_ffi.py

.PHONY: demo test lint bench clean

demo: $(VENV)/.base $(CORE)
	PATH="$(abspath $(BIN)):$$PATH" sh examples/demo.sh

test: $(VENV)/.test $(CORE)
	$(BIN)/pytest -q -n 2

lint: $(VENV)/.test
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(CC) -std=c11 -D_GNU_SOURCE -Icsrc -Wall -Wextra -Werror -fsyntax-only csrc/*/*.c

bench: $(VENV)/.bench $(CORE)
	$(BIN)/python -m benchmarks $(ARGS)

clean:
	rm -rf build dist *.egg-info tfidf_c/_native/*.so

$(BIN)/python:
	$(PYTHON) -m venv $(VENV)

$(VENV)/.base: pyproject.toml | $(BIN)/python
	$(BIN)/pip install -q -e . "setuptools>=77"
	touch $@

$(VENV)/.test $(VENV)/.bench: $(VENV)/.%: pyproject.toml | $(BIN)/python
	$(BIN)/pip install -q -e ".[$*]"
	touch $@

$(CORE): $(C_FILES)
	$(BIN)/python setup.py -q build_ext --inplace --force
