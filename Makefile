PYTHON ?= python3
BIN := .venv/bin
READY := .venv/.ready

.PHONY: lab setup test check notebooks

lab: $(READY)  ## Open the course in JupyterLab
	$(BIN)/jupyter lab --ServerApp.root_dir=. notebooks/00_why_combine.ipynb $(LAB_FLAGS)

setup: $(READY)  ## Build .venv

$(READY): pyproject.toml constraints.txt
	@$(PYTHON) -c "import sys; (3, 11) <= sys.version_info < (3, 14) or sys.exit('Python 3.11 to 3.13 is needed. Name one, as in: make PYTHON=python3.12')"
	test -x $(BIN)/pip || $(PYTHON) -m venv .venv
	$(BIN)/python -m pip install -c constraints.txt -e ".[dev]"
	touch $@

test: check  ## Everything that CI runs
	$(BIN)/pytest
	$(BIN)/pytest --nbval --nbval-current-env --nbval-sanitize-with tests/nbval_sanitize.cfg notebooks/[0-9]*.ipynb

check: $(READY)  ## Style and types only
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

notebooks: $(READY)  ## Run the course again in place, and copy its results into the docs
	$(BIN)/python scripts/run_course.py
	$(BIN)/python scripts/collect_results.py
