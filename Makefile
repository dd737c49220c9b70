# The front door. Each target first installs what it needs and lacks: packages through apt, as root
# or with sudo, and Python tools into build/venv. CONTRIBUTING.md describes the targets.

# What clang-format and clang-tidy accept changes between releases, so the release is pinned.
LLVM ?= 14
FILES ?= $(shell find include src cli tests bench examples -name '*.[ch]' -o -name '*.cpp' -o -name '*.cu*')

JOBS := $(shell getconf _NPROCESSORS_ONLN)
# apt and pip take one caller at a time.
IN_TURN := flock scripts/install-packages
INSTALL := $(IN_TURN) scripts/install-packages
VENV := build/venv
CONFIGURE := cmake -S . -G Ninja --log-level=WARNING
CTEST := ctest --parallel $(JOBS) --output-on-failure --no-tests=error
PYTEST := $(VENV)/bin/pytest --numprocesses $(JOBS) --dist loadfile --no-loadscope-reorder
STRICT := -DBORESIGHT_TESTS=ON -DBORESIGHT_WERROR=ON
SANITIZE := -O2 -g1 -fsanitize=address,undefined -fno-sanitize-recover=all -DTRIAL_DIVISOR=10
TIDY_FLAGS = -std=c17 -D_GNU_SOURCE -DBORE_VERSION='""' -DBORE_SIMD_TARGET=baseline \
  -Iinclude -Isrc -Itests $(shell pkg-config --cflags liblzf)

GPU_SCANS = $(wildcard $(addprefix $(or $(BORESIGHT_DATA),../shared/data)/clouds/, \
  bunny/bun045.ply bunny/bun000.ply */kitti000_source.ply */kitti000_target.ply))

# Emulation is a hundred times slower.
ARM_SKIPS ?= bad_|coverage|invariance|outliers|resources|vehicle|register$$|calib_(imu|check|cameras|lidar_scenes)

LINTS := lint-format lint-floors lint-python lint-gcc lint-cuda lint-sanitizers lint-arm lint-tidy
.PHONY: build python demo test test-gpu test-install test-stress fuzz deb bench lint $(LINTS) format clean build-packages test-packages sanitizer-packages

build: build-packages
	$(CONFIGURE) -B build
	ninja -C build cli/all boresight-io-shared

# The package is built beside the libraries, and build/venv imports it from there.
python: build-packages $(VENV)/python.installed
	@$(INSTALL) python3-dev
	$(CONFIGURE) -B build -DBORESIGHT_PYTHON=ON -DPython_EXECUTABLE="$(CURDIR)/$(VENV)/bin/python"
	ninja -C build boresight-python
	@for site in $(VENV)/lib/*/site-packages; do echo "$(CURDIR)/build/python" >$$site/boresight.pth; done

demo: build
	build/boresight simulate register --scene street -o build/demo
	build/boresight register build/demo/sim-source.pcd build/demo/sim-target.pcd \
	  --truth build/demo/sim-truth.txt --report build/demo/report.html
	build/boresight simulate cameras -o build/demo
	build/boresight calibrate cameras build/demo/sim-left build/demo/sim-right \
	  --board chessboard:9x6:25mm --truth build/demo/sim-truth.yaml -o build/demo/rig.yaml \
	  --report build/demo/cameras.html
	build/boresight simulate rig --duration 15 -o build/demo
	build/boresight calibrate rig build/demo/sim-rig.mcap --board aprilgrid:6x6:88mm:0.3 \
	  --truth build/demo/sim-rig-truth.yaml -o build/demo/whole-rig.yaml --report build/demo/rig.html

test: test-packages python $(VENV)/test.installed
	@$(INSTALL) g++ make dpkg-dev file groff-base
	$(CONFIGURE) -B build -DBORESIGHT_TESTS=ON
	ninja -C build
	cd build && $(CTEST)
	cd build && for simd in avx2 baseline; do BORESIGHT_SIMD=$$simd $(CTEST) --progress || exit; done
	$(PYTEST)

# Installs nothing: it needs only CMake, a C compiler and the CUDA toolkit.
test-gpu:
	cmake -S . -B build/gpu -DBORESIGHT_CUDA=ON -DBORESIGHT_IO=OFF
	cmake --build build/gpu --parallel $(JOBS) --target loops_compare gpu_compare gpu_timing
	build/gpu/loops_compare 20000 $(GPU_SCANS)
	build/gpu/gpu_compare 1000000 $(GPU_SCANS)
	build/gpu/gpu_timing
	for tool in memcheck racecheck; do \
	  compute-sanitizer --tool $$tool --error-exitcode 1 build/gpu/gpu_compare 20000 || exit; done

test-install: build-packages $(VENV)/test.installed $(VENV)/install.installed
	@$(INSTALL) g++ make git python3-dev
	$(VENV)/bin/pytest -m slow tests/install

THREADED_TESTS := base_pool cloud_threads align_fit align_graph align_register_resources pose_solve

test-stress: sanitizer-packages build $(VENV)/test.installed
	$(PYTEST) -m slow tests/stress -k memory
	CC=clang-$(LLVM) $(CONFIGURE) -B build/threads -DBORESIGHT_TESTS=ON \
	  -DCMAKE_BUILD_TYPE=None -DCMAKE_C_FLAGS='-O1 -g1 -fsanitize=thread -DTRIAL_DIVISOR=10'
	ninja -C build/threads boresight-cli $(addprefix test_,$(THREADED_TESTS))
	for name in $(THREADED_TESTS); do build/threads/tests/test_$$name || exit; done
	BORESIGHT_PROGRAM=build/threads/boresight $(PYTEST) -m slow tests/stress -k race

# What a run finds stays in build/fuzz/corpus, and the next goes on from there.
fuzz: sanitizer-packages build $(VENV)/test.installed
	CC=clang-$(LLVM) $(CONFIGURE) -B build/fuzz -DBORESIGHT_TESTS=ON \
	  -DCMAKE_BUILD_TYPE=None -DCMAKE_C_FLAGS='$(SANITIZE) -fsanitize=fuzzer-no-link'
	ninja -C build/fuzz fuzz_readers
	$(VENV)/bin/python tests/fuzz/seeds.py build/boresight build/fuzz/corpus
	cd build/fuzz && for reader in $(or $(READER),$$(ls corpus)); do \
	  READER=$$reader tests/fuzz_readers -max_total_time=$(or $(FUZZ_SECONDS),60) -timeout=10 \
	    -artifact_prefix=$$reader- corpus/$$reader || exit; done

deb: build-packages
	@$(INSTALL) dpkg-dev file
	$(CONFIGURE) -B build/deb -DCMAKE_INSTALL_PREFIX=/usr
	ninja -C build/deb package

bench: python $(VENV)/bench.installed
	@$(INSTALL) g++ libeigen3-dev libopencv-calib3d-dev libpcl-dev libegl1 libgl1 libgomp1 libusb-1.0-0 time \
	  libceres-dev liboctomap-dev python3-mrcal python3-opencv
	$(CONFIGURE) -B build -DBORESIGHT_BENCH=ON
	ninja -C build boresight-cli benchmarks
	$(VENV)/bin/python bench/harness.py $(AREA)

# Two at a time, so that no core idles while a check installs, or compiles one long file.
lint:
	@$(MAKE) --no-print-directory --jobs 2 --output-sync $(LINTS)

lint-format:
	@$(INSTALL) clang-format-$(LLVM)
	@clang-format-$(LLVM) --dry-run --Werror $(FILES)

lint-floors: $(VENV)/bin/python
	$(VENV)/bin/python scripts/check_floors.py

lint-python: $(VENV)/lint.installed
	$(VENV)/bin/ruff format --check
	$(VENV)/bin/ruff check
	$(VENV)/bin/mypy
	PATH="$(CURDIR)/$(VENV)/bin:$$PATH" cython-lint python/native/*

lint-gcc: test-packages
	$(CONFIGURE) -B build $(STRICT)
	ninja -C build

lint-cuda: lint-gcc
ifeq ($(shell command -v nvcc),)
	@echo "There is no nvcc, so the CUDA path is not checked."
else
	ninja -C build gpu_compare gpu_timing loops_compare loops_failures
	build/loops_compare 6000
	build/loops_failures
endif

lint-tidy: test-packages
	@$(INSTALL) clang-tidy-$(LLVM)
	@printf '%s\n' $(filter %.c,$(FILES)) | xargs -P $(JOBS) -I {} \
	  clang-tidy-$(LLVM) --quiet {} -- -fno-caret-diagnostics $(TIDY_FLAGS)

lint-sanitizers: sanitizer-packages $(VENV)/test.installed
	CC=clang-$(LLVM) $(CONFIGURE) -B build/sanitizers $(STRICT) \
	  -DCMAKE_BUILD_TYPE=None -DCMAKE_C_FLAGS='$(SANITIZE)'
	ninja -C build/sanitizers
	cd build/sanitizers && $(CTEST)
	@# The tests that are left out only count outcomes, over hundreds of real pairs.
	BORESIGHT_PROGRAM=build/sanitizers/boresight $(PYTEST) -q tests/cli tests/fuzz \
	  -k 'not (3DLoMatch or origin_is_no_viewpoint or different_scenes_are_refused)'

lint-arm: build-packages
	@$(INSTALL) gcc-aarch64-linux-gnu libc6-dev-arm64-cross qemu-user
	$(CONFIGURE) -B build/arm $(STRICT) -DBORESIGHT_IO=OFF \
	  -DCMAKE_TOOLCHAIN_FILE=cmake/aarch64.cmake
	ninja -C build/arm
	cd build/arm && $(CTEST) --exclude-regex '$(ARM_SKIPS)'

format: $(VENV)/lint.installed
	@$(INSTALL) clang-format-$(LLVM)
	@clang-format-$(LLVM) -i $(FILES)
	$(VENV)/bin/ruff format

clean:
	rm -rf build

build-packages:
	@$(INSTALL) gcc libc6-dev cmake ninja-build pkg-config libjansson-dev liblzf-dev \
	  libpng-dev libjpeg-dev libyaml-dev libexpat1-dev \
	  liblz4-dev libzstd-dev libbz2-dev zlib1g-dev libsqlite3-dev

test-packages: build-packages
	@$(INSTALL) libcmocka-dev locales

sanitizer-packages: test-packages
	@$(INSTALL) clang-$(LLVM)
	@# Newer distributions keep the sanitizers' libraries in a package of their own.
	@test -d "$$(clang-$(LLVM) --print-runtime-dir)" || $(INSTALL) libclang-rt-$(LLVM)-dev

$(VENV)/bin/python:
	@$(INSTALL) python3-venv
	python3 -m venv $(VENV)

$(VENV)/%.installed: requirements/%.txt | $(VENV)/bin/python
	$(IN_TURN) $(VENV)/bin/pip install --quiet --disable-pip-version-check --requirement $<
	@touch $@
