# Releases, and builds with other toolchains. See docs/install.md.

PYTHONS ?= $(shell $(PYTHON) -c 'import sysconfig; print(sysconfig.get_python_version())')
FFMPEGS ?= 7 9

.PHONY: release check-release check-toolchains check-aarch64

release: plugins-windows
	packaging/release.sh $(PYTHONS)

check-release: release build/venv/test/.done
	tests/release/released.sh

check-toolchains:
	@scripts/need $(TEST_PACKAGES)
	for version in $(FFMPEGS); do tests/release/toolchain.sh $$version || exit; done

check-aarch64:
	tests/release/aarch64.sh
