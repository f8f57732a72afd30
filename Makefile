# Shortcuts over CMake. Each installs the Debian packages that it lacks.

BUILD_PACKAGES := g++ cmake ninja-build pkg-config libavformat-dev libavcodec-dev libavutil-dev \
	libswresample-dev libflac-dev libogg-dev \
	libhwy-dev libkissfft-dev libtbb-dev libcli11-dev libfmt-dev libicu-dev \
	libeigen3-dev nlohmann-json3-dev libgtest-dev ladspa-sdk lv2-dev dpf-source
SCIENCE_PACKAGES := python3-numpy python3-scipy python3-soundfile python3-matplotlib
TEST_PACKAGES := ffmpeg flite sox sctk pocketsphinx-testdata python3-pytest python3-torch \
	flac libimage-exiftool-perl praat pipewire pipewire-bin wireplumber \
	$(SCIENCE_PACKAGES) python3-venv python3-dev chromium lilv-utils dpkg-dev file time
SYNTH_PACKAGES := ffmpeg fluidsynth fluid-soundfont-gm
BENCH_PACKAGES := pybind11-dev python3-dev libbenchmark-dev libfftw3-dev libopenblas-dev

# Debian's Python, which sees Debian's packages.
PYTHON ?= /usr/bin/python3
# The reference data and tools, for the benchmarks, the experiments and `weights`.
SHARED ?= ../shared
ONE_THREAD := OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1 MKL_NUM_THREADS=1
PYTEST := $(ONE_THREAD) build/venv/test/bin/python -m pytest --numprocesses 2
# Debian has no static Highway for the plugins. On other systems this is empty.
HIGHWAY_SOURCE := "$$(grep -qsx ID=debian /etc/os-release && . /etc/os-release && packaging/source.sh highway $$VERSION_CODENAME)"
# Passed on as it was typed, whatever characters it has.
override IN := $(value IN)
export IN

export CCACHE_BASEDIR := $(CURDIR)/build

.PHONY: build deb wheel demo test lint bench bench-recognition bench-timing bench-libraries \
	sanitize fuzz install-wheel weights configure \
	reproduce-wind reproduce-masking reproduce-whisper

build: configure
	cmake --build --preset release --target leeward leeward_library plugins manual_page

configure:
	@scripts/need $(BUILD_PACKAGES) ccache
	@cmake --preset release --log-level=WARNING -DCMAKE_CXX_COMPILER_LAUNCHER=ccache \
		-DLEEWARD_HIGHWAY_SOURCE=$(HIGHWAY_SOURCE)

deb: configure
	@scripts/need dpkg-dev file
	cmake --build --preset release --target package

# Into build/dist. The compiler's cache lets it reuse the objects in build/.
wheel: build/venv/test/.done configure
	CXX=$${CXX:-c++} build/venv/test/bin/pip wheel -q --no-deps -w build/dist . \
		--config-settings=build-dir=build/wheel --config-settings=cmake.define.CMAKE_CXX_COMPILER_LAUNCHER=ccache

demo: build
	@scripts/demo

install-wheel: wheel
	build/venv/test/bin/pip install -q --force-reinstall --no-deps build/dist/leeward-*-linux_*.whl

test: build install-wheel
	cmake --build --preset release
	ctest --preset release --parallel 2
	$(PYTEST) --dist loadfile

# ThreadSanitizer drops a race whose first access it has forgotten, and by default the kernels fill
# its history within one utterance.
sanitize: install-wheel
	@scripts/need clang libclang-rt-dev
	cmake --preset sanitize --log-level=WARNING
	cmake --build build/sanitize --target leeward_tests
	ctest --test-dir build/sanitize --parallel 2 --output-on-failure
	cmake --preset races --log-level=WARNING
	cmake --build build/races --target leeward
	TSAN_OPTIONS=history_size=2000 LEEWARD=build/races/leeward $(PYTEST) tests/command/test_threads.py

fuzz:
	@scripts/need $(BUILD_PACKAGES) clang libclang-rt-dev
	cmake --preset fuzz --log-level=WARNING
	cmake --build build/fuzz --target leeward_fuzz
	scripts/fuzz $(ARGS)

lint: build/venv/lint/.done
	@scripts/need $(BUILD_PACKAGES) $(BENCH_PACKAGES) clang clang-format clang-tidy git
	scripts/lint

bench: build wheel build/venv/bench/.done
	cmake --build --preset release --target bench_live
	cmake --preset avx2 --log-level=WARNING
	cmake --build build/avx2 --target leeward
	build/venv/bench/bin/pip install -q --force-reinstall --no-deps build/dist/leeward-*-linux_*.whl
	$(ONE_THREAD) build/venv/bench/bin/python -m bench.wind $(SHARED) $(ARGS)

bench-recognition: build build/venv/bench/.done
	@scripts/need time
	cmake --build --preset release --target bench_features
	test -d build/venv/kaldi || micromamba create -y -p build/venv/kaldi -c conda-forge 'kaldi=5.5.*=cpu*'
	$(ONE_THREAD) build/venv/bench/bin/python -m bench.recognition $(SHARED) $(ARGS)

bench-timing: build install-wheel
	$(ONE_THREAD) build/venv/test/bin/python -m bench.timing $(SHARED) $(ARGS)

bench-libraries:
	@scripts/need $(BUILD_PACKAGES) $(BENCH_PACKAGES)
	cmake --preset release -DLEEWARD_BENCHMARKS=ON
	cmake --build --preset release --target bench_libraries
	$(ONE_THREAD) build/bench_libraries

reproduce-wind reproduce-masking: reproduce-%: build
	@scripts/need $(SCIENCE_PACKAGES)
	$(ONE_THREAD) $(PYTHON) -m experiments.$* $(SHARED)/data $(ARGS)

reproduce-whisper: build
	test -d build/venv/whisper || micromamba create -y -p build/venv/whisper -f experiments/whisper.yml
	$(ONE_THREAD) build/venv/whisper/bin/python -m experiments.whisper $(SHARED)/data $(ARGS)

weights: build
	@scripts/need $(SYNTH_PACKAGES) git
	cmake --build --preset release --target render_wind
	training/dictionary.sh $(SHARED)/data/train/wind
	test -d build/venv/training || micromamba create -y -p build/venv/training -f training/environment.yml
	$(ONE_THREAD) MALLOC_MMAP_THRESHOLD_=4000000000 MALLOC_TRIM_THRESHOLD_=4000000000 \
		build/venv/training/bin/python -m training.train --data $(SHARED)/data/train $(ARGS)

include $(wildcard */targets.mk adapters/*/targets.mk)

build/venv/bench/.done: bench/requirements.txt
	@scripts/need python3-venv python3-dev ffmpeg
	$(PYTHON) -m venv $(@D) && $(@D)/bin/pip install -q -r $< && touch $@

build/venv/test/.done: tests/requirements.txt
	@scripts/need $(TEST_PACKAGES)
	$(PYTHON) -m venv --system-site-packages $(@D) && $(@D)/bin/pip install -q -r $< && touch $@

build/venv/lint/.done: scripts/requirements.txt
	@scripts/need python3-venv
	$(PYTHON) -m venv $(@D) && $(@D)/bin/pip install -q -r $< && touch $@
