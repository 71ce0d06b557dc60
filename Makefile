PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
PEERS := $(VENV)/peers
PIP := $(BIN)/python -m pip

SCALE ?= quick
EXPERIMENTS := $(notdir $(patsubst %/,%,$(dir $(wildcard experiments/*/experiment.yaml))))

.PHONY: help demo test test-quick test-gpu lint bench reproduce

help: ## List these targets
	@grep -hE '^[a-z%-]+:.*## ' $(MAKEFILE_LIST) | sed -E 's/:.*## /\t/' | expand -t 14

demo: $(VENV)/.demo ## Find out what helps a tagger that has 500 labelled words of Cantonese
	$(BIN)/deeplo compare task=pos dataset=cantonese dataset.size=500 pretrained=false budget=2m $(ARGS)

test: $(VENV)/.dev ## Run the tests
	OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1 $(BIN)/pytest -q -n auto --maxprocesses 4 $(ARGS)

test-quick: ## Run the tests of reading, splitting, scoring and stored formats, in under a minute
	$(MAKE) test ARGS="$(addprefix tests/,core formats resources datasets corpora released) $(ARGS)"

test-gpu: $(VENV)/.dev ## Train every network and strategy on a CUDA GPU
	$(BIN)/python -c 'import sys, torch; sys.exit(not torch.cuda.is_available() and "torch sees no CUDA GPU.")'
	$(BIN)/pytest -q -m gpu $(ARGS)

lint: $(VENV)/.dev ## Check style, types and layers
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: $(VENV)/.dev $(PEERS)/.peers ## Run the benchmarks, in about three quarters of an hour; the peers' venv takes 6 GB
	$(BIN)/python -m compileall -q src
	status=0; for script in benchmarks/*.py; do \
	  echo "== $$script"; PEERS_PYTHON=$(PEERS)/bin/python $(BIN)/python $$script || status=1; \
	done; exit $$status

reproduce-%: $(VENV)/.papers ## Reproduce a paper: make reproduce-kann [SCALE=smoke|quick|paper] [ARGS=…]
	$(BIN)/deeplo -m experiment=$* scale=$(SCALE) $(ARGS)

reproduce: $(EXPERIMENTS:%=reproduce-%) ## Reproduce every paper

# Plain `pip install torch` fetches gigabytes of CUDA, so it comes last: first a wheel that pip already has at hand,
# then, without an NVIDIA driver, PyTorch's CPU build.
$(VENV)/.torch:
	$(PYTHON) -m venv $(VENV)
	@echo "Installing torch"
	@$(PIP) install -q --no-index --no-deps torch 2>/dev/null \
	  || { ! command -v nvidia-smi >/dev/null \
	       && $(PIP) install -q --no-deps --retries 1 --index-url https://download.pytorch.org/whl/cpu torch 2>/dev/null; } \
	  || $(PIP) install -q torch
	touch $@

# pip compiles what it installs, but not an editable package. Where Python may write no bytecode, each start would.
$(VENV)/.demo $(VENV)/.papers $(VENV)/.dev: $(VENV)/.%: setup.cfg $(VENV)/.torch
	$(PIP) install -q -e '.[$*]'
	$(BIN)/python -m compileall -q src
	touch $@

$(PEERS)/.peers: benchmarks/baselines/requirements.txt
	$(PYTHON) -m venv $(PEERS)
	$(PEERS)/bin/python -m pip install -q -r $<
	touch $@
