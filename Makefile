PYTHON ?= python3
VENV ?= .venv
CONSTRAINTS ?= constraints.txt
BIN := $(VENV)/bin

.PHONY: reproduce test test-libraries test-lowest main-job lint docs bench figures notebooks

reproduce: $(VENV)/.with-core
	$(BIN)/psdverify reproduce

test: $(VENV)/.with-test
	PATH="$(abspath $(BIN)):$$PATH" $(BIN)/pytest -n auto --dist loadfile

# The tests of other libraries' kernels. They bring in PyTorch, so `make test` does not install them.
test-libraries: $(VENV)/.with-test $(VENV)/.with-libraries
	$(BIN)/python -c "import GPy, gpytorch, gstools"
	PATH="$(abspath $(BIN)):$$PATH" $(BIN)/pytest tests/search/test_libraries.py tests/test_notebooks.py -k "libraries or audit"

# The main job at the oldest versions that pyproject.toml allows, in an environment of its own:
# the paper's claims, and the tests that lean most on other libraries.
MAIN_JOB := tests/paper tests/proof/test_explanations.py tests/cli tests/sklearn tests/test_runtime.py tests/formulas/test_cases.py
test-lowest:
	$(MAKE) main-job VENV=.venv-lowest CONSTRAINTS=constraints-lowest.txt

main-job: reproduce
	$(BIN)/python -m pip install --quiet -c $(CONSTRAINTS) nltk pandas pytest pytest-xdist
	PATH="$(abspath $(BIN)):$$PATH" $(BIN)/pytest -n auto --dist loadfile $(MAIN_JOB)

lint: $(VENV)/.with-test
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# Any warning, such as a broken link or a page that docs/index.md does not list, fails the build.
docs: $(VENV)/.with-docs
	rm -rf build/site
	$(BIN)/sphinx-build --fail-on-warning --quiet --conf-dir docs --doctree-dir build/site/.doctrees . build/site
	@echo "Open build/site/index.html"

bench: $(VENV)/.with-bench
	$(BIN)/python -m compileall -q psdverify
	$(BIN)/python -m benchmarks
	$(BIN)/python -m benchmarks.growth
	$(BIN)/python -m benchmarks.start_up
	$(BIN)/python -m benchmarks.falsifier

figures: $(VENV)/.with-core
	$(BIN)/python -m paper_figures

notebooks: $(VENV)/.with-notebooks $(VENV)/.with-libraries
	PATH="$(abspath $(BIN)):$$PATH" $(BIN)/python notebooks/rerun.py

$(BIN)/python:
	$(PYTHON) -m venv $(VENV)

# A stamp for each set of extras; "core" stands for none.
$(VENV)/.with-%: pyproject.toml $(CONSTRAINTS) | $(BIN)/python
	$(BIN)/python -m pip install --quiet -c $(CONSTRAINTS) -e ".$(if $(filter core,$*),,[$*])"
	touch $@
