# The page that cleans in a browser. See docs/web.md.

WEB_PACKAGES := gcc libc6-dev cmake ninja-build dpkg-dev libhwy-dev libkissfft-dev libfmt-dev libogg-dev \
	nlohmann-json3-dev
WEB_TEST_PACKAGES := chromium chromium-driver firefox-esr python3-selenium python3-pytest python3-numpy \
	python3-scipy python3-soundfile ffmpeg pulseaudio pulseaudio-utils pocketsphinx-testdata
WEB_TOOLS := $(CURDIR)/build/venv/web
WITH_EMSCRIPTEN := PATH="$(WEB_TOOLS)/bin:$$PATH"
WITH_GECKODRIVER := PATH="$$PATH:$(WEB_TOOLS)/bin" $(ONE_THREAD)

.PHONY: web web-source test-web bench-web

web: build/wasm/libraries/.done
	@$(WITH_EMSCRIPTEN) emcmake cmake -G Ninja -B build/wasm --log-level=WARNING
	$(WITH_EMSCRIPTEN) cmake --build build/wasm --target cleaner
	@$(WITH_EMSCRIPTEN) web/assemble.sh build/wasm build/web
	@echo "To try it: python3 -m http.server --bind localhost --directory build/web"

# What the LGPL asks a server of the page to offer. `make web` runs in it.
web-source: build/wasm/libraries/.done
	(git ls-files && printf 'build/sources/bookworm/%s/tree\n' ffmpeg lame flac libogg) | \
		tar -czf build/leeward-web-source.tar.gz --transform 's,^,leeward/,S' -T -

test-web: web build
	@scripts/need $(WEB_TEST_PACKAGES)
	$(WITH_GECKODRIVER) $(PYTHON) -m pytest tests/web $(ARGS)

bench-web: web build
	@scripts/need $(WEB_TEST_PACKAGES) python3-psutil
	$(WITH_GECKODRIVER) PYTHONPATH=tests/web $(PYTHON) -m bench.web $(ARGS)

# Emscripten 4.0.9 does not work with conda-forge's Binaryen.
build/wasm/libraries/.done: web/libraries.sh packaging/ffmpeg.sh
	@scripts/need $(WEB_PACKAGES)
	test -x $(WEB_TOOLS)/bin/emcc || micromamba create -q -y -p $(WEB_TOOLS) -c conda-forge emscripten=3.1.58 geckodriver
	$(WITH_EMSCRIPTEN) web/libraries.sh $(@D)
	@touch $@
