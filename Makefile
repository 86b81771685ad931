PYTHON ?= python3
# The tested release of PyTorch. TORCH=torch takes the newest.
TORCH ?= torch==2.13.0
BIN := .venv/bin

.PHONY: install demo test lint benchmark rehearse check-conda check-slurm check-install

install: .venv/installed

.venv/installed: pyproject.toml
	test -x $(BIN)/python || $(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet "$(TORCH)" --editable ".[dev]"
	touch $@

demo: install
	$(BIN)/snakemake --cores all --quiet rules
	@cut -d, -f2-9 results/demo.csv | tr , '\t' | expand -t 17,24,32,40,48,56,64
	@echo "The table is results/demo.csv, and the picture results/demo.png."

test: install
	$(BIN)/pytest -q --numprocesses 2 --dist loadfile

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/snakefmt --check Snakefile rules
	$(BIN)/snakemake --lint

benchmark: install
	$(BIN)/python -m pip install --quiet --editable ".[bench]"
	$(BIN)/python benchmarks/speed.py $(DATA) $(CASES)

rehearse: install
	$(BIN)/python benchmarks/rehearsal.py

# The targets between them use every rule that the papers' results and an index need.
docs/rules.svg: install Snakefile $(wildcard rules/*.smk)
	$(BIN)/snakemake paper results/leaderboard.csv results/psb/indexes/unlabelled results/psb/matrices/CSD.matrix \
		results/comparisons/demo/report.html --rulegraph --config nonrigid_dataset=shrec11 | dot -Tsvg -Gconcentrate=true > $@

check-conda check-slurm check-install: check-%: install
	PATH="$(CURDIR)/$(BIN):$$PATH" TORCH="$(TORCH)" checks/$*.sh
