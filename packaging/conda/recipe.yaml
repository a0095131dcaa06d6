# For rattler-build, from the checkout or the unpacked archive that holds this file.
package:
  name: choir
  version: "0.3.0"

source:
  path: ../..
  filter:
    exclude: [/build/**, /build-*/**, /output/**]

build:
  number: 0
  # conda-forge's convention, so that `choir=*=mpi_mpich_*` picks a host.
  string: mpi_${{ mpi }}_h${{ hash }}_0
  skip: not linux
  script:
    - cmake -S . -B build -G Ninja ${CMAKE_ARGS} -DMPI_C_COMPILER="$PREFIX/bin/mpicc"
    - cmake --build build --parallel "$CPU_COUNT"
    - cmake --install build --prefix "$PREFIX"

requirements:
  build:
    - ${{ compiler("c") }}
    # For the demangler, which is linked statically.
    - ${{ compiler("cxx") }}
    - ${{ stdlib("c") }}
    - cmake >=3.20
    - ninja
    - pkg-config
  host:
    - ${{ mpi }}
    - elfutils
    - jansson
    - libhwloc
    # hwloc.pc and libdw.pc name these, and pkg-config fails without their own files.
    - liblzma-devel
    - libxml2-devel
    - zlib
    - zstd
  run:
    - ${{ mpi }}
  ignore_run_exports:
    from_package: [liblzma-devel, libxml2-devel, zlib, zstd]

tests:
  - package_contents:
      bin: [choir]
      include: [choir.h]
      files:
        - lib/libchoir-${{ mpi }}.so
        - lib/libchoir-auto.so
        - lib/choir/support.so
        - lib/choir/measure-${{ mpi }}
  - script:
      - test "$(choir --version | cut -d' ' -f2)" = "$PKG_VERSION"
      - choir explain allreduce 1M --nodes 64

about:
  summary: Faster collectives for MPI programs
  description: |
    choir takes the collective calls of an unchanged C, Fortran or Python program and runs them
    faster. Everything else stays with the program's own MPI library.
