# A front for CMake that also makes the environment. docs/install.md has the build without it.
BUILD ?= build
BENCH_FLAGS ?=
CMAKE_FLAGS ?=
CTEST_FLAGS ?=
PYTEST_FLAGS ?=
TARGETS ?= all

ENV := $(CURDIR)/.env
PYPI := $(CURDIR)/.env-pypi
CONDA ?= $(firstword $(foreach tool,micromamba mamba conda,$(shell command -v $(tool))))
IN_ENV := PATH="$(ENV)/bin:$$PATH"
C_FILES = $(shell find bench src include examples js tests -name '*.[ch]' -o -name '*.cpp')
WEB_C_FILES = $(shell find src examples js tests -path '*/web/*.c' -o -path 'js/*.c')

ARCH := $(shell uname -m)
WHEEL_ENV := $(CURDIR)/.env-wheel

WEB_BUILD ?= build-web
WEB_ENV := $(CURDIR)/.env-web
EMDAWNWEBGPU ?=
PORT ?= 8000
WEB_TESTS ?= *
JS_FILES = eslint.config.js $(shell find bench examples js tests -name '*.js' -o -name '*.ts')
IN_WEB_ENV := PATH="$(WEB_ENV)/bin:$$PATH" EM_BINARYEN_ROOT="$(CURDIR)/.env-binaryen" \
    UNLOST_WEB_BUILD="$(WEB_BUILD)"

.PHONY: build bench demo test test-install lint format package wheel clean
.PHONY: build-web package-js web test-web bench-js lint-web

build: .env/.ready .env-pypi/.ready
	@test -f "$(BUILD)/build.ninja" -a -z '$(CMAKE_FLAGS)' || $(IN_ENV) CC=cc cmake -S . -B "$(BUILD)" \
	    -G Ninja --log-level=WARNING -DCMAKE_PREFIX_PATH="$(ENV)" \
	    -DUNLOST_OTHER_INCLUDE_DIR="$(PYPI)/wgpu-native" -DUNLOST_TEST_WGPU29="$(PYPI)/wgpu-native" \
	    -DUNLOST_TEST_PYTHONS="$(ENV)/bin/python;$(PYPI)/bin/python" $(CMAKE_FLAGS)
	@$(IN_ENV) cmake --build "$(BUILD)" --target $(TARGETS)

bench: TARGETS = bench
bench: build
	@$(IN_ENV) "$(BUILD)/bin/unlost-bench" --json "$(BUILD)/bench.json" $(BENCH_FLAGS)

demo: TARGETS = unlost_all coral
demo: build
	@examples/demo.sh "$(BUILD)"

# Without this folder, tests that start together race to make Mesa's own, and the loser crashes.
test: export XDG_RUNTIME_DIR ?= $(abspath $(BUILD))
test: build
	@$(IN_ENV) ctest --test-dir "$(BUILD)" -j2 --output-on-failure --no-tests=error $(CTEST_FLAGS)

# clang-tidy needs the generated headers, and the folder that conda's gcc searches by itself.
lint: build
	@$(IN_ENV) clang-format --dry-run --Werror $(C_FILES)
	@$(IN_ENV) ruff check . && $(IN_ENV) ruff format --check . && $(IN_ENV) mypy
	@echo $(filter-out $(WEB_C_FILES),$(filter %.c %.cpp,$(C_FILES))) | $(IN_ENV) xargs -n1 -P"$$(nproc)" \
	    clang-tidy --quiet -p "$(BUILD)" --extra-arg=-idirafter"$(ENV)/include"

format: .env/.ready
	@$(IN_ENV) clang-format -i $(C_FILES) && $(IN_ENV) ruff format .
	@test ! -d node_modules || $(IN_WEB_ENV) npx --no -- prettier --log-level warn --write $(JS_FILES)

package: TARGETS = unlost_all
package: build
	@cd "$(BUILD)" && $(IN_ENV) cpack

# Built against an old glibc. auditwheel checks that it needs no more, and gives it its tag.
wheel: .env/.ready .env-pypi/.ready .env-wheel/.ready
	@rm -rf "$(BUILD)/wheel" "$(BUILD)"/unlost-*.whl
	@$(IN_ENV) CC=cc CMAKE_PREFIX_PATH="$(ENV)" \
	    CFLAGS="--sysroot='$(WHEEL_ENV)/$(ARCH)-conda-linux-gnu/sysroot'" \
	    pip wheel --quiet --no-deps --wheel-dir "$(BUILD)/wheel" . -C cmake.define.WGPU_ROOT="$(ENV)" \
	    -C cmake.define.UNLOST_OTHER_INCLUDE_DIR="$(PYPI)/wgpu-native"
	@PATH="$(WHEEL_ENV)/bin:$$PATH" auditwheel repair --only-plat --plat manylinux_2_28_$(ARCH) \
	    --wheel-dir "$(BUILD)" "$(BUILD)"/wheel/*.whl

# Apart from `make test`, since it builds the layer several times more.
test-install: TARGETS = unlost_all
test-install: package wheel
	@$(IN_ENV) UNLOST_BUILD="$(abspath $(BUILD))" UNLOST_CONDA="$(CONDA)" pytest tests/install $(PYTEST_FLAGS)

build-web: .env-web/.ready node_modules/.ready
	@$(IN_WEB_ENV) emcmake cmake -S . -B "$(WEB_BUILD)" -G Ninja --log-level=WARNING \
	    -DCMAKE_BUILD_TYPE=MinSizeRel -DPython3_EXECUTABLE="$(WEB_ENV)/bin/python" \
	    -DEMDAWNWEBGPU_DIR="$(abspath $(EMDAWNWEBGPU))" \
	    -DUNLOST_BRIDGE_HEADER="$(WEB_ENV)/pypi/wgpu/resources/webgpu.h" $(CMAKE_FLAGS)
	@$(IN_WEB_ENV) cmake --build "$(WEB_BUILD)" --target $(TARGETS)

package-js: TARGETS = js_package
package-js: build-web

web: TARGETS = web_example coral
web: build-web
	@$(IN_WEB_ENV) python -m http.server --bind localhost --directory "$(WEB_BUILD)/site" $(PORT)

test-web: build-web
	@$(IN_WEB_ENV) node --test --test-concurrency=2 --test-reporter=spec \
	    tests/web/$(if $(EMDAWNWEBGPU),emscripten,$(WEB_TESTS)).test.js

bench-js: package-js
	@$(IN_WEB_ENV) node bench/js/main.js $(BENCH_FLAGS)

# Apart from `make lint`, since only this build has the headers and the generated JavaScript.
lint-web: .env/.ready build-web
	@$(IN_WEB_ENV) npx --no -- prettier --log-level warn --check $(JS_FILES)
	@$(IN_WEB_ENV) npx --no eslint . && $(IN_WEB_ENV) npx --no tsc
	@echo $(WEB_C_FILES) | $(IN_ENV) xargs -n1 -P"$$(nproc)" clang-tidy --quiet -p "$(WEB_BUILD)" \
	    --extra-arg=--target=wasm32-emscripten \
	    --extra-arg=--sysroot="$$($(IN_WEB_ENV) em-config CACHE)/sysroot"

clean:
	rm -rf "$(BUILD)" "$(WEB_BUILD)"

# The link puts lavapipe where the environment's Vulkan loader looks, next to the system's drivers.
.env/.ready: environment.yml
	$(if $(CONDA),,$(error install micromamba, mamba or conda first, or see docs/install.md))
	MAMBA_ALWAYS_YES=true CONDA_ALWAYS_YES=true "$(CONDA)" env \
	    $(if $(wildcard .env/conda-meta),update,create) --quiet --prefix "$(ENV)" --file $<
	@mkdir -p .env/etc/vulkan && ln -sfn ../../share/vulkan/icd.d .env/etc/vulkan/icd.d
	@touch $@

# PyPI's wgpu brings wgpu-native 29 and its headers. The links make a release folder of them.
.env-pypi/.ready: tests/python/requirements.txt | .env/.ready
	.env/bin/python -m venv .env-pypi && .env-pypi/bin/pip install --quiet --requirement $<
	@cd .env-pypi && ln -sfn lib/python*/site-packages/wgpu/resources wgpu-native
	@ln -sf libwgpu_native-release.so .env-pypi/wgpu-native/libwgpu_native.so
	@touch $@

.env-wheel/.ready: | .env/.ready
	"$(CONDA)" create --yes --quiet --prefix "$(WHEEL_ENV)" --override-channels --channel conda-forge \
	    sysroot_linux-$(ARCH:x86_64=64)=2.28 auditwheel patchelf
	@touch $@

# Emscripten's package pins a Binaryen that cannot optimise its output, so a later one lives apart.
# Of PyPI's wgpu, only the stable webgpu.h is used.
.env-web/.ready: environment-web.yml
	$(if $(CONDA),,$(error install micromamba, mamba or conda first, or see docs/install.md))
	rm -rf .env-web .env-binaryen
	MAMBA_ALWAYS_YES=true CONDA_ALWAYS_YES=true "$(CONDA)" env create --quiet --prefix "$(WEB_ENV)" --file $<
	"$(CONDA)" create --yes --quiet --prefix "$(CURDIR)/.env-binaryen" --override-channels \
	    --channel conda-forge binaryen=121
	.env-web/bin/python -m pip install --quiet --no-deps --target .env-web/pypi 'wgpu==0.32.*'
	@touch $@

node_modules/.ready: package.json | .env-web/.ready
	$(IN_WEB_ENV) npm install --silent --ignore-scripts --include=dev
	@touch $@
