PYTHON ?= python3
BIN := .venv/bin
READY := .venv/.ready
PYTEST := $(BIN)/pytest -n 2
# loadscope keeps all the cells of a notebook in one process.
NBVAL := METAEMBED_STRICT=1 $(PYTEST) --dist loadscope --nbval --nbval-current-env --nbval-sanitize-with tests/nbval_sanitize.cfg

.PHONY: lab setup test replicate check notebooks exercises html full bench

lab: $(READY)  ## Open the course in JupyterLab
	PATH="$(CURDIR)/$(BIN):$$PATH" $(BIN)/jupyter lab --ServerApp.root_dir=. \
		--LabApp.default_url=/lab/tree/notebooks/00_why_combine.ipynb $(LAB_FLAGS)

setup: $(READY)  ## Build .venv

$(READY): pyproject.toml constraints.txt
	@$(PYTHON) scripts/check_machine.py
	test -x $(BIN)/pip || $(PYTHON) -m venv .venv
	$(BIN)/python -m pip install -c constraints.txt -e ".[dev]"
	touch $@

test: check  ## The package's tests, then the lessons under strict nbval
	$(PYTEST) -m "not slow"
	$(NBVAL) notebooks/[0-9]*.ipynb

replicate: $(READY)  ## The replications under strict nbval, then the slow tests
	$(NBVAL) notebooks/replication/[0-9]*.ipynb
	$(PYTEST) -m slow

check: $(READY)  ## Style, types and import direction
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

notebooks: $(READY)  ## Run the lessons and replications again in place, and copy their results into the docs
	$(BIN)/python scripts/run_course.py
	$(BIN)/python scripts/run_course.py --replication
	$(BIN)/python scripts/collect_results.py

exercises: $(READY)  ## Generate the student sheets from notebooks/solutions
	$(BIN)/python scripts/make_exercises.py

html: $(READY)  ## Render the course into build/html
	$(BIN)/python scripts/make_html.py

full: $(READY)  ## Run ranking, tagging and sentence vectors on the downloaded data, and copy the results into the docs
	$(BIN)/python scripts/run_course.py --replication --full 05 07 11
	$(BIN)/python scripts/collect_results.py

bench: $(READY)  ## Measure speed and memory (needs 10 GB), and copy the results into the docs
	TQDM_DISABLE=1 $(BIN)/python tests/benchmarks/rivals.py
	TQDM_DISABLE=1 $(BIN)/python tests/benchmarks/scale.py
	TQDM_DISABLE=1 $(BIN)/python tests/benchmarks/whole_job.py
	TQDM_DISABLE=1 $(BIN)/python tests/benchmarks/wide_and_long.py
	TQDM_DISABLE=1 $(BIN)/python tests/benchmarks/tagger.py
	TQDM_DISABLE=1 $(BIN)/python tests/benchmarks/two_at_once.py
	$(BIN)/python scripts/collect_results.py
