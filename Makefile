PYTHON ?= python3
BIN := .venv/bin
READY := .venv/.ready

.PHONY: lab setup test check notebooks exercises html full bench

lab: $(READY)  ## Open the course in JupyterLab
	PATH="$(CURDIR)/$(BIN):$$PATH" $(BIN)/jupyter lab --ServerApp.root_dir=. notebooks/00_why_combine.ipynb $(LAB_FLAGS)

setup: $(READY)  ## Build .venv

$(READY): pyproject.toml constraints.txt
	@$(PYTHON) -c "import sys; (3, 11) <= sys.version_info < (3, 14) or sys.exit('Python 3.11 to 3.13 is needed. Name one, as in: make PYTHON=python3.12')"
	test -x $(BIN)/pip || $(PYTHON) -m venv .venv
	$(BIN)/python -m pip install -c constraints.txt -e ".[dev]"
	touch $@

test: check  ## Everything that CI runs
	$(BIN)/pytest
	$(BIN)/pytest --nbval --nbval-current-env --nbval-sanitize-with tests/nbval_sanitize.cfg notebooks/[0-9]*.ipynb

check: $(READY)  ## Style, types and import direction
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

notebooks: $(READY)  ## Run the course again in place, and copy its results into the docs
	$(BIN)/python scripts/run_course.py
	$(BIN)/python scripts/collect_results.py

exercises: $(READY)  ## Generate the student sheets from notebooks/solutions
	$(BIN)/python scripts/make_exercises.py

html: $(READY)  ## Render the course into build/html
	$(BIN)/python scripts/make_html.py

full: $(READY)  ## Run ranking and tagging on the downloaded data, and copy the results into the docs
	$(BIN)/python scripts/run_course.py --full 05 07
	$(BIN)/python scripts/collect_results.py

bench: $(READY)  ## Measure speed and memory (needs 10 GB), and copy the results into the docs
	TQDM_DISABLE=1 $(BIN)/python tests/benchmarks/rivals.py
	TQDM_DISABLE=1 $(BIN)/python tests/benchmarks/scale.py
	TQDM_DISABLE=1 $(BIN)/python tests/benchmarks/tagger.py
	$(BIN)/python scripts/collect_results.py
