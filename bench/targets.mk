.PHONY: bench-alignment

bench-alignment: build build/venv/alignment/.done
	@scripts/need ffmpeg flite time
	$(ONE_THREAD) build/venv/alignment/bin/python -m bench.alignment $(SHARED) $(ARGS)

build/venv/alignment/.done:
	@scripts/need python3-venv
	$(PYTHON) -m venv $(@D) && $(@D)/bin/pip install -q pocketsphinx==5.1.1 numpy soundfile && touch $@
