PYTHON_VERSION := $(shell cat .python-version)
# The interpreter that creates $(VENV). If empty, it is python$(PYTHON_VERSION), or uv provides one.
PYTHON ?=
VENV := .venv
BIN := $(VENV)/bin
UV_VENV := .uv
UV := $(or $(shell command -v uv),$(UV_VENV)/bin/uv)
ARGS ?=

# Succeeds if the command $(1) runs and is the required version. A pyenv shim may exist but fail.
is_required_python = $(1) --version 2>/dev/null | grep -qF "Python $(PYTHON_VERSION)."

# Installs uv from the package index into $(UV_VENV), unless $(UV) already runs.
ensure_uv = { "$(UV)" --version >/dev/null 2>&1 || { python3 -m venv --clear $(UV_VENV) && \
	$(UV_VENV)/bin/python -m pip install --quiet --disable-pip-version-check uv; }; }

# Prints the path of an installed interpreter. --system excludes $(VENV), which is about to be cleared.
find_python = "$(UV)" python find --system --no-project $(PYTHON_VERSION)

# Downloads an interpreter into uv's data directory, without adding an executable to PATH.
install_python = UV_PYTHON_INSTALL_BIN=0 "$(UV)" python install $(PYTHON_VERSION)

.PHONY: reproduce bench test lint wheel-check pins

reproduce: $(VENV)/installed
	$(BIN)/harness run $(ARGS)

bench: $(VENV)/installed
	$(BIN)/python -m benchmarks $(ARGS)

test: $(VENV)/installed
	$(BIN)/python -m pytest --numprocesses=auto --maxprocesses=4 --dist=loadfile $(ARGS)

lint: $(VENV)/installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# Builds the wheel, installs it outside the checkout, and uses it there.
wheel-check: $(VENV)/installed
	$(BIN)/python -m tests.install.check_wheel

# For maintainers: pins the latest mutually compatible releases.
pins:
	@$(ensure_uv)
	"$(UV)" pip compile pyproject.toml --all-extras --universal --python-version $(PYTHON_VERSION) \
		--upgrade --no-header --no-annotate --quiet --output-file requirements.txt

$(VENV)/installed: requirements.txt pyproject.toml .python-version
ifneq ($(PYTHON),)
	@$(call is_required_python,$(PYTHON)) || { \
		echo "Python $(PYTHON_VERSION) is needed, and PYTHON does not name it. Correct or unset PYTHON." >&2; \
		exit 1; }
	$(PYTHON) -m venv --clear $(VENV)
else
	@python=python$(PYTHON_VERSION); \
	if ! $(call is_required_python,$$python); then \
		echo "$$python is not available. Getting it with uv."; \
		python=$$( { $(ensure_uv) >&2 && \
			{ $(find_python) || { $(install_python) >&2 && $(find_python); }; }; } 2>/dev/null ) || { \
			echo "Python $(PYTHON_VERSION) is needed, and uv could not provide it: install it with" \
				"'pyenv install $(PYTHON_VERSION)' or from python.org/downloads, then rerun make," \
				"or run make PYTHON=/path/to/python$(PYTHON_VERSION)" >&2; \
			exit 1; }; \
	fi; \
	echo "$$python -m venv --clear $(VENV)"; \
	"$$python" -m venv --clear $(VENV)
endif
	@echo "Installing the pinned packages. This happens once, and takes a minute or two."
	$(BIN)/python -m pip install --quiet --disable-pip-version-check --no-compile \
		--requirement requirements.txt --editable .
	@# Unlike pip, compileall uses all cores. Some packages ship files that do not compile.
	@$(BIN)/python -m compileall -qq -j 0 $(VENV)/lib 2>/dev/null || true
	touch $@
