#!/bin/sh
# neon.sh SOURCE_TREE FLAG...: cross-compiles every_kernel for 64-bit Arm and runs it emulated.
set -eu
tree=$1
shift

for program in aarch64-linux-gnu-gcc qemu-aarch64; do
    if ! command -v "$program" >/dev/null; then
        echo "skipped: no $program"
        exit 77
    fi
done

aarch64-linux-gnu-gcc -std=gnu11 -D_GNU_SOURCE -O2 -static "$@" -I"$tree/src" \
    "$tree"/src/kernels/*.c "$tree/tests/values/every_kernel.c" "$tree/tests/values/oracle.c" \
    "$tree/tests/values/terms.c" -lm -o every_kernel_neon
qemu-aarch64 -cpu cortex-a53 ./every_kernel_neon neon
