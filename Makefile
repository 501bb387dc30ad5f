# Each target installs what it needs into .venv. See book/reference/running.md.
PYTHON ?= python3
BIN := .venv/bin

.PHONY: book test paper verify site pdf lab assignments lectures benchmark

book: .venv/.with-book
	$(BIN)/recdiv build $(ARGS)

test: .venv/.with-test
	$(BIN)/python -m pytest $(ARGS)

paper verify site: .venv/.with-book
	$(BIN)/python -m recdiv.publish $@ $(ARGS)

pdf: .venv/.with-pdf
	$(BIN)/python -m recdiv.publish pdf $(ARGS)

lab: .venv/.with-lab
	PATH="$(CURDIR)/$(BIN):$$PATH" jupyter lab book/index.ipynb --ServerApp.root_dir=.

assignments: .venv/.with-course
	export PATH="$(CURDIR)/$(BIN):$$PATH" && cd course && for folder in source/*/; do \
		nbgrader generate_assignment --force "$$(basename "$$folder")" || exit 1; \
	done

lectures: .venv/.with-course
	$(BIN)/python course/lectures/build.py $(ARGS)

benchmark: .venv/.with-book
	$(BIN)/python benchmarks/run.py $(ARGS)

$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "recdiv needs Python 3.11 or later: try make PYTHON=python3.12")'
	$(PYTHON) -m venv .venv

# One stamp for each extra in pyproject.toml; the book needs none.
.venv/.with-%: pyproject.toml | $(BIN)/pip
	$(BIN)/python -m pip install --quiet --disable-pip-version-check --editable ".$(filter-out [book],[$*])"
	@touch $@
