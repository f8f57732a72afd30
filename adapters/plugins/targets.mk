.PHONY: plugins-windows test-plugins-windows

WINDOWS := build/windows
WINE := WINEPREFIX=$(CURDIR)/$(WINDOWS)/wine WINEDEBUG=-all

# A zip of the VST3 and CLAP plugins, in build/dist.
plugins-windows:
	@scripts/need $(BUILD_PACKAGES) g++-mingw-w64-x86-64-posix
	cmake -B $(WINDOWS) -G Ninja --log-level=WARNING --toolchain adapters/plugins/mingw.cmake \
		-DLEEWARD_FILES=OFF -DLEEWARD_HIGHWAY_SOURCE=$(HIGHWAY_SOURCE)
	cmake --build $(WINDOWS) --target plugins
	adapters/plugins/pack-windows.sh $(WINDOWS) build/dist

test-plugins-windows: build install-wheel plugins-windows $(WINDOWS)/python/.done
	@scripts/need wine wine64
	$(WINE) WINDOWS_PLUGINS=$(CURDIR)/$(WINDOWS) WINDOWS_PYTHON=$(CURDIR)/$(WINDOWS)/python/python.exe \
		build/venv/test/bin/python -m pytest tests/command/test_plugin_hosts.py -k windows

$(WINDOWS)/python/.done: build/venv/test/.done
	micromamba create -y -q -p $(CURDIR)/$(@D) --platform win-64 -c conda-forge python=3.11
	build/venv/test/bin/pip install -q --target $(@D)/Lib/site-packages --platform win_amd64 \
		--python-version 3.11 --only-binary :all: pedalboard 'numpy<2'
	touch $@
