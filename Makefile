PYTHON ?= python3
BIN := .venv/bin
TRIAL_MODEL := local:auto

.PHONY: chat test check bench faults picture pins

.venv/.installed: requirements.txt pyproject.toml
	@echo "Building .venv; this takes a minute, once." >&2
	@test -x $(BIN)/python || $(PYTHON) -m venv .venv
	@$(BIN)/python -m pip install --quiet --constraint requirements.txt --editable . </dev/null
	@touch $@

.venv/.%-extra: .venv/.installed
	@$(BIN)/python -m pip install --quiet --constraint requirements.txt --editable '.[$*]' </dev/null
	@touch $@

# Kept unexpanded until the recipe runs, and given to the shell as it was typed.
CHAT_ARGS = $(value ARGS)
unexport ARGS
CONFIGURED = $(CLARIFY_MODEL)$(GEMINI_API_KEY)$(filter --model --model=% --env-file --env-file=%,$(CHAT_ARGS))
WANTS_LOCAL = $(findstring local:,$(CLARIFY_MODEL) $(CHAT_ARGS))

chat: .venv/.installed
ifeq ($(CONFIGURED),)
	@echo "No model is configured, so a small one runs on your own processor." >&2
	@echo "It is slow, and its questions are plain." >&2
	@echo "For real work, set GEMINI_API_KEY; or, for Ollama, CLARIFY_MODEL=openai:NAME and" >&2
	@echo "OPENAI_BASE_URL=http://127.0.0.1:11434/v1." >&2
	@$(MAKE) --silent .venv/.local-extra
	@$(BIN)/clarify chat --no-project --model $(TRIAL_MODEL) $(CHAT_ARGS)
else
	@$(if $(WANTS_LOCAL),$(MAKE) --silent .venv/.local-extra)
	@$(BIN)/clarify chat --no-project $(CHAT_ARGS)
endif

test: .venv/.dev-extra
	$(BIN)/python -m pytest --numprocesses 3 --quiet

check: .venv/.dev-extra
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: .venv/.dev-extra
	$(BIN)/python -m tests.benchmarks $(ARGS)

faults: .venv/.dev-extra
	$(BIN)/python -m tests.faults.storm $(ARGS)

picture: .venv/.dev-extra
	$(BIN)/python -m tests.picture docs/cards.png

pins:
	uv pip compile --quiet --universal --python-version 3.11 --no-header --no-annotate pyproject.toml --output-file requirements.txt
