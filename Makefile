# Everything but `make android` needs only Python 3.11 or later.
PYTHON ?= python3
BIN := .venv/bin
# Each demo gets a folder of its own, so that none replaces another.
DEMO := demo/$(shell date +%Y-%m-%d-%H%M%S)

.PHONY: setup demo test lint benchmark android app lock
.NOTPARALLEL:

setup: .venv/installed

.venv/installed: pyproject.toml requirements.lock
	test -x $(BIN)/python || $(PYTHON) -m venv .venv
	test -x $(BIN)/uv || $(BIN)/python -m pip install --quiet uv
	$(BIN)/uv pip install --quiet --compile-bytecode --python $(BIN)/python --requirement requirements.lock --editable .
	touch $@

# DATA is a labelled data set. WEIGHTS is the backbone's file, for a machine that can't download it.
demo: setup
ifndef DATA
	$(BIN)/python -m toolkit.data.synthetic $(DEMO)/synthetic
endif
	$(BIN)/toolkit train "$${DATA:-$(DEMO)/synthetic}" --recipe quick --set "weights=$${WEIGHTS:-imagenet}" --out $(DEMO)/run
	$(BIN)/mobile-export $(DEMO)/run --target executorch --out $(DEMO)/model.dermscreen
	$(BIN)/conformance run $(DEMO)/model.dermscreen --model $(DEMO)/run --report $(DEMO)/conformance

lint: setup
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

test: lint
ifneq ($(wildcard reference_app/tools.env)$(CI),)
	$(MAKE) -C reference_app check
	$(BIN)/pytest
else
	$(BIN)/pytest
	@echo "Left out: the Kotlin build and tests, and jvm and arm64 parity. 'make android' sets them up."
endif

benchmark: setup
	$(BIN)/pytest tests/benchmarks --benchmark-only

android: setup
	$(MAKE) -C reference_app setup

app: android
	$(MAKE) -C reference_app app

lock:
	$(BIN)/uv pip compile --quiet --universal --python-version 3.11 --no-header --no-annotate \
		--all-extras --group dev --output-file requirements.lock pyproject.toml
