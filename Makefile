PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
CORE := tfidf_c/_native/_core.abi3.so
C_FILES := $(wildcard csrc/*.[ch] csrc/*/*.[ch]) csrc/build_ffi.py

FUZZ_SECONDS ?= 600
FUZZERS := fuzz-index fuzz-loader fuzz-query fuzz-scanner

.PHONY: demo test test-huge test-install lint sanitize sanitize-address sanitize-thread fuzz fuzz-core \
	$(FUZZERS) bench clean

demo: $(VENV)/.base $(CORE)
	PATH="$(abspath $(BIN)):$$PATH" sh examples/demo.sh

test: $(VENV)/.test $(CORE)
	$(BIN)/pytest -q -n 2

# Needs 20 GB of memory, and as much disk.
test-huge: $(VENV)/.test $(CORE)
	$(BIN)/pytest -q -m huge tests/safety

# Installs what is committed, as users do: make test-install OLDEST=python3.10 NEWEST=python3.15
test-install:
	sh tests/install.sh $(or $(OLDEST),$(PYTHON)) $(or $(NEWEST),$(PYTHON))

lint: $(VENV)/.test
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache
	@# Python 3.12's Py_RETURN_ macros take no reference, which aborts an older Python.
	! grep -n 'Py_RETURN_[A-Z]' csrc/*.c
	$(CC) -std=c11 -D_GNU_SOURCE -Icsrc -Wall -Wextra -Werror -fsyntax-only csrc/*.c csrc/*/*.c \
		-isystem "$$($(BIN)/python -c "import sysconfig; print(sysconfig.get_path('include'))")"

# Copies the project to build/$(1), and builds its core there with the compiler $(2) and flags $(3).
define instrumented
	rm -rf build/$(1) && mkdir -p build/$(1)
	cp -R csrc docs examples fuzz tests tfidf_c README.md pyproject.toml setup.py build/$(1)
	cd build/$(1) && CC="$(2)" LDSHARED="$(2) -shared" CFLAGS="-g -fno-omit-frame-pointer $(3)" \
		$(abspath $(BIN))/python setup.py -q build_ext --inplace --force
endef
IN_COPY = cd build/$(1) && PYTHONPATH="$$PWD" OPENBLAS_NUM_THREADS=1

# The core's leaks are counted by the tests.
ADDRESS_FLAGS := -fsanitize=address,undefined,float-cast-overflow -fno-sanitize-recover=all
ADDRESS_SETTINGS := \
	ASAN_OPTIONS=detect_leaks=0:allocator_may_return_null=1:malloc_context_size=0:quarantine_size_mb=16
# The C++ library is loaded early, or AddressSanitizer cannot follow the exceptions of dependencies.
ADDRESS_PYTEST = LD_PRELOAD="$$(gcc -print-file-name=libasan.so) libstdc++.so.6" \
	$(ADDRESS_SETTINGS) $(abspath $(BIN))/pytest -q --capture=sys -m "not unsanitized and not huge"

# Slow tests that reach no C of their own.
NO_NEW_C := $(addprefix --ignore=tests/,cli dask durability frameworks \
	sklearn/test_their_suite.py test_docs.py safety/test_processes.py safety/test_shared_use.py) \
	-k "not all_of_unicode and not every_character and not large_corpus_with_many_ties"
# Python's own allocator hides the end of a small object, and is much quicker. These run without it.
SMALL_OBJECTS := tests/dense tests/safety/test_fuzz_seeds.py tests/search/test_documents.py

sanitize: $(VENV)/.test
	$(MAKE) -j2 sanitize-address sanitize-thread

sanitize-address: $(VENV)/.test
	$(call instrumented,address,gcc,$(ADDRESS_FLAGS))
	$(call IN_COPY,address) PYTHONMALLOC=malloc $(ADDRESS_PYTEST) $(SMALL_OBJECTS)
	$(call IN_COPY,address) $(ADDRESS_PYTEST) -n 2 tests $(NO_NEW_C) \
		$(addprefix --ignore=,$(SMALL_OBJECTS))

sanitize-thread: $(VENV)/.test
	$(call instrumented,thread,gcc,-fsanitize=thread)
	$(call IN_COPY,thread) TSAN_OPTIONS=halt_on_error=1:ignore_noninstrumented_modules=1 \
		LD_PRELOAD="$$(gcc -print-file-name=libtsan.so)" \
		$(abspath $(BIN))/pytest -q --capture=sys tests/safety/test_shared_use.py

# Needs Clang. `make -j2 fuzz` runs two at once. Corpora and failing inputs stay in build/fuzzed.
fuzz: $(FUZZERS)
ATHERIS = $(shell $(BIN)/python -c "import atheris; print(atheris.path())")

fuzz-core: $(VENV)/.fuzz
	$(call instrumented,fuzz,clang,$(ADDRESS_FLAGS) -fsanitize=fuzzer-no-link -DTFIDF_EXACT_GROWTH)

$(FUZZERS): fuzz-%: fuzz-core
	mkdir -p build/fuzzed/$*
	$(call IN_COPY,fuzz) PYTHONMALLOC=malloc $(ADDRESS_SETTINGS) \
		LD_PRELOAD="$(ATHERIS)/asan_with_fuzzer.so libstdc++.so.6" \
		$(abspath $(BIN))/python -m fuzz $* ../fuzzed/$* -artifact_prefix=../fuzzed/$*- \
		-max_total_time=$(FUZZ_SECONDS) $(ARGS)

# That peer's own requirements would take PyStemmer back to version 2.
bench: $(VENV)/.bench $(CORE)
	$(BIN)/pip install -q --no-deps llama-index-retrievers-bm25
	$(BIN)/python -m benchmarks $(ARGS)

clean:
	rm -rf build dist *.egg-info tfidf_c/_native/*.so

$(BIN)/python:
	$(PYTHON) -m venv $(VENV)

$(VENV)/.base: pyproject.toml | $(BIN)/python
	$(BIN)/pip install -q -e . "setuptools>=77"
	touch $@

$(VENV)/.test $(VENV)/.fuzz $(VENV)/.bench: $(VENV)/.%: pyproject.toml | $(BIN)/python
	$(BIN)/pip install -q -e ".[$*]"
	touch $@

$(CORE): $(C_FILES)
	$(BIN)/python setup.py -q build_ext --inplace --force
