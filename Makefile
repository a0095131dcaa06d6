# The everyday commands. Each installs the Debian packages that it needs, and says which.
# To build and install by hand, use CMake alone: see docs/installing.md.

BUILD_PACKAGES = gcc g++ libc6-dev cmake ninja-build pkg-config libhwloc-dev libjansson-dev \
	libdw-dev libopenmpi-dev openmpi-bin
TEST_PACKAGES = $(BUILD_PACKAGES) libmpich-dev mpich libsimgrid-dev gfortran libcmocka-dev \
	libmpfr-dev gcc-aarch64-linux-gnu libc6-dev-arm64-cross qemu-user spin gnuplot-nox clang \
	libclang-rt-14-dev python3-mpi4py python3-numpy valgrind iproute2 jq man-db locales \
	clang-format clang-tidy shellcheck python3-flake8 python3-mypy libfftw3-dev libfftw3-mpi-dev \
	environment-modules

PACKAGING_PACKAGES = $(BUILD_PACKAGES) libmpich-dev mpich file dpkg-dev

APPLICATION_PACKAGES = hpcc lammps scalapack-mpi-test quantum-espresso quantum-espresso-data abinit abinit-data \
	libpetsc-real-dev libpetsc3.18-dev-examples python3-mpi4py-fft

# Where check-hosts installs other MPI libraries, about 3 GB.
HOSTS_DIRECTORY ?= build/conda

HOSTS = openmpi mpich smpi
COMPILER_openmpi = mpicc.openmpi
COMPILER_mpich = mpicc.mpich
COMPILER_smpi = smpicc

CTEST = ctest --output-on-failure --no-tests=error

# What `make check` leaves to `make test` on Open MPI, and what it runs on MPICH.
SLOW = test_shm$$|fuzz|neon|tools|report|release|mpi.(algorithms|outcomes|early_ends|status|faults|examples|namespaces|same_bits|company|exact|short_floats|fortran|gpu$$|settings|loading|node.([4-9]|20)|nodes.(in_parts|wide|uneven)|learning.(node|files)$$)
WITHOUT_HOOK = no_hook$$|rotating|idup|(node|nodes|requests|helper).2$$

# The tests that rest most on what a host does. `make check-hosts` runs all on every host.
HOST_SENSITIVE = fortran|auto|gpu.cuda|learning.(2|ends|idup)|rotating_(two|no|1)|neighbours.no_hook$$|blocked|blocking|handles|company|requests|progress|helper.(2|mismatch)|sleep.node|arguments|cursor|loading|flat_memory$$|one_buffer|mistakes.fatal|(node|nodes|operations).2$$

# Open MPI refuses to start as root without these.
export OMPI_ALLOW_RUN_AS_ROOT = 1
export OMPI_ALLOW_RUN_AS_ROOT_CONFIRM = 1

.PHONY: help demo check test lint fuzz test-packages package check-release check-conda clean
.PHONY: check-long check-address check-thread check-apps check-hosts
.NOTPARALLEL:

help: ## list these targets
	@sed -n 's/^\([a-z-]*\):.*## /\1\t/p' $(MAKEFILE_LIST) | expand -t 20

demo: ## race choir against Open MPI on two ranks
	@scripts/install-packages $(BUILD_PACKAGES)
	cmake -S . -B build/demo -G Ninja -DMPI_C_COMPILER=$(COMPILER_openmpi) --log-level=WARNING
	cmake --build build/demo
	mpirun.openmpi --oversubscribe -n 2 build/demo/bin/choir bench bcast allgather allreduce barrier

check: build-openmpi build-mpich ## for every step: the format and the quickest tests
	git ls-files -co --exclude-standard '*.[ch]' | xargs clang-format --dry-run --Werror
	$(CTEST) --test-dir build/openmpi --label-exclude long --label-regex any-host --parallel 2 -E '$(SLOW)'
	$(CTEST) --test-dir build/openmpi --label-exclude 'long|any-host|waits' -E '$(SLOW)'
	$(CTEST) --test-dir build/mpich --label-exclude 'long|any-host|waits' -R '$(WITHOUT_HOOK)'

test: $(HOSTS:%=build-%) lint ## build for every host, lint, and run all but the long tests
	$(CTEST) --test-dir build/openmpi --label-exclude long --label-regex any-host --parallel 2
	$(CTEST) --test-dir build/openmpi --label-exclude 'long|any-host|waits'
	$(CTEST) --test-dir build/openmpi --label-regex waits --parallel 4
	$(CTEST) --test-dir build/mpich --label-exclude 'long|any-host|waits'
	$(CTEST) --test-dir build/mpich --label-regex waits --parallel 4
	$(CTEST) --test-dir build/smpi --label-exclude 'long|any-host' --no-tests=ignore
	@if command -v micromamba >/dev/null; then \
		STEPS=tests TESTS='$(HOST_SENSITIVE)' tests/hosts/check-hosts "$(HOSTS_DIRECTORY)" openmpi5 mpich5; \
	else echo "Without micromamba, Open MPI 5 and MPICH 5 are left out."; fi

lint: $(HOSTS:%=configure-%) ## check the format, and lint C, shell and Python
	scripts/lint $(HOSTS:%=build/%)

check-long: $(HOSTS:%=build-%) ## calls beyond 2 GiB, ten million calls, every fault, the models
	$(CTEST) --test-dir build/openmpi --label-regex long
	$(CTEST) --test-dir build/mpich --label-regex long --label-exclude any-host
	$(CTEST) --test-dir build/smpi --label-regex long --label-exclude any-host --parallel 2

check-address: test-packages ## the tests under AddressSanitizer and UBSan
	tests/sanitizers/check-sanitizer address

check-thread: test-packages ## the engine and the shared-memory protocol under ThreadSanitizer
	tests/sanitizers/check-sanitizer thread

check-apps: build-openmpi build-mpich $(HOSTS_DIRECTORY)/petsc-mpich ## real programs, alone and with choir, with times
	@scripts/install-packages $(APPLICATION_PACKAGES)
	PIPECG="$(abspath $(HOSTS_DIRECTORY))/petsc-mpich" tests/apps/check-apps build/openmpi/bin/choir

# Debian builds PETSc only for Open MPI.
$(HOSTS_DIRECTORY)/petsc-mpich:
	micromamba create --quiet --yes --prefix "$(abspath $@)" --override-channels --channel conda-forge \
		'petsc=*=real*' mpich

check-hosts: build-openmpi build-mpich ## the MPI tests and benchmarks on conda-forge's hosts
	tests/hosts/check-hosts "$(HOSTS_DIRECTORY)"

package: ## make a source archive and a Debian package in build/package
	@scripts/install-packages $(PACKAGING_PACKAGES)
	cmake -S . -B build/package/mpich -G Ninja -DMPI_C_COMPILER=$(COMPILER_mpich)
	cmake -S . -B build/package/openmpi -G Ninja -DMPI_C_COMPILER=$(COMPILER_openmpi) \
		-DCHOIR_PACKAGE_WITH="$(CURDIR)/build/package/mpich"
	cmake --build build/package/mpich
	cmake --build build/package/openmpi
	rm -f build/package/choir[-_]*
	cpack --config build/package/openmpi/CPackConfig.cmake -B build/package
	cpack --config build/package/openmpi/CPackSourceConfig.cmake -B build/package

check-release: package ## install those two and a clone elsewhere, and run a job on each
	@scripts/install-packages git jq man-db
	tests/release/check-release build/package

check-conda: ## build the conda packages with micromamba, install each and run a job on it
	@scripts/install-packages gcc libc6-dev pkg-config jq man-db
	tests/release/check-conda build/conda-package

fuzz: configure-openmpi ## fuzz the settings and each file reader, for FUZZ_SECONDS=60 each
	cmake --build build/openmpi --target choir_core
	tests/fuzz/fuzz.sh build/openmpi/src/libchoir_core.a build/fuzz -max_total_time=$(or $(FUZZ_SECONDS),60)

clean: ## remove the build trees
	rm -rf build

test-packages:
	@scripts/install-packages $(TEST_PACKAGES)

.PHONY: $(HOSTS:%=configure-%) $(HOSTS:%=build-%)

$(HOSTS:%=configure-%): configure-%: test-packages
	cmake -S . -B build/$* -G Ninja -DMPI_C_COMPILER=$(COMPILER_$*) -DCHOIR_TESTS=ON \
		-DCHOIR_WERROR=ON --log-level=WARNING

$(HOSTS:%=build-%): build-%: configure-%
	cmake --build build/$*

include sim/sim.mk
