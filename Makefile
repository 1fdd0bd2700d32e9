# Every target sets up what it needs, in a virtual environment of its own.
PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin

.PHONY: demo test lint docs bounds oldest bench

demo: $(VENV)/.cli
	$(BIN)/infotheory rank examples/heart.csv --target disease
	$(BIN)/infotheory gain examples/heart.csv chest_pain --target disease

test: $(VENV)/.dev
	$(BIN)/python -m pytest -q -n auto --dist loadgroup

lint: $(VENV)/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache

docs: $(VENV)/.dev
	$(BIN)/mkdocs build --strict

# The tests of the kernels, compiled with bounds checks. Those need a cache of their own.
bounds: $(VENV)/.dev
	NUMBA_BOUNDSCHECK=1 NUMBA_CACHE_DIR=$$(mktemp -d) $(BIN)/python -m pytest -q -n auto --compiled \
		tests/counts tests/estimators tests/measures/test_identities.py tests/trees tests/tables \
		--ignore tests/tables/test_scale.py -k "not python and not scikit_learn_checks"

# The tests on the oldest versions that pyproject.toml allows.
# The checks of that scikit-learn need the variable.
oldest:
	$(PYTHON) -m venv $(VENV)-oldest
	$(VENV)-oldest/bin/python -m pip install --quiet --constraint .ci/oldest.txt --editable ".[dev]"
	SCIPY_ARRAY_API=1 $(VENV)-oldest/bin/python -m pytest -q -n auto --dist loadgroup

bench: $(VENV)/.bench
	$(BIN)/python -m benchmarks $(JOBS)

$(BIN)/python:
	$(PYTHON) -m venv $(VENV)

# A stamp for each extra that has been installed.
$(VENV)/.%: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable ".[$*]"
	@touch $@
