.PHONY: english

# Replaces models/english.model. The next build takes it in.
english: build
	@scripts/need git
	$(PYTHON) -m training.english $(SHARED)/data $(ARGS)
