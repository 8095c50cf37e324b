PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin

.PHONY: demo demo-loop training test lint generated

demo: $(VENV)/installed
	$(BIN)/ascend-diag demo build/demo

demo-loop: training
	rm -rf build/demo-loop
	$(BIN)/python -m tools.demo_loop build/demo-loop

# What the end-to-end tests and the benchmark need. Without it those tests are skipped.
training: $(VENV)/training

test: $(VENV)/installed $(VENV)/junit-10.xsd
	$(BIN)/pytest --case=fixtures --diag-out=build/fixtures -qq --disable-warnings
	$(BIN)/pytest -n auto --maxprocesses 4 --dist worksteal

lint: $(VENV)/installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache

generated: $(VENV)/installed
	$(BIN)/python -m tools.update_translations
	$(BIN)/python -m tools.write_reference
	$(BIN)/python -m tools.public_names

# torch goes first, or msprobe would choose another. The torch_npu wheel is only unpacked beside
# the environment: installed without CANN, it breaks `import torch`.
$(VENV)/training: | $(VENV)/installed
	$(BIN)/python -m pip install --quiet torch==2.13.0
	$(BIN)/python -m pip install --quiet mindstudio-probe==26.2.0
	$(BIN)/python -m pip install --quiet transformers==5.27.1 accelerate==1.16.0 peft==0.22.0
	$(BIN)/python -m pip install --quiet --no-deps --no-compile --upgrade \
		--target $(VENV)/torch_npu_wheel torch_npu==2.13.0
	touch $@

# The xunit2 schema, which pytest's source archive holds.
$(VENV)/junit-10.xsd: | $(VENV)/installed
	$(BIN)/python -m pip download --quiet --no-deps --no-binary pytest --dest $(VENV) pytest==8.4.2
	tar -xzf $(VENV)/pytest-8.4.2.tar.gz -C $(VENV) --strip-components=3 \
		pytest-8.4.2/testing/example_scripts/junit-10.xsd

$(VENV)/installed: pyproject.toml
	$(PYTHON) -m venv $(VENV)
	$(BIN)/python -m pip install --quiet --editable '.[dev]'
	touch $@
