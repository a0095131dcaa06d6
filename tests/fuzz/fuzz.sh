#!/bin/sh
# Builds the libFuzzer targets with clang and its sanitizers, and runs each from its seeds. The
# rest of choir comes from the build tree, uninstrumented. An input that fails is left in DIRECTORY.
# usage: fuzz.sh LIBCHOIR_CORE DIRECTORY LIBFUZZER_OPTION...
set -eu
core=$(realpath "$1")
here=$(cd "$(dirname "$0")" && pwd)
src=$here/../../src
tools=$here/../../tools
mkdir -p "$2"
cd "$2"
shift 2

compile() {
    clang -std=gnu11 -D_GNU_SOURCE -g -fsanitize=fuzzer,address,undefined \
        -fno-sanitize-recover=all -I"$src" -I"$tools" "$@"
}

if ! echo 'int LLVMFuzzerTestOneInput(void) { return 0; }' | compile -x c - -o probe; then
    echo "skipped: no clang with libFuzzer"
    exit 77
fi

rm -f ./*.o
compile -c "$here/harness.c" "$src"/text/*.c "$src"/collective/*.c "$src"/topology/*.c "$src"/report/summary.c \
    "$src"/report/table.c "$src"/report/totals.c "$src"/select/forcing.c "$src"/select/names.c \
    "$src"/select/rule.c "$src"/settings/settings.c "$src"/settings/split_nodes.c \
    "$src"/files/document.c "$src"/files/file.c "$tools"/reports/*.c \
    "$src"/files/topology.c "$src"/files/hosts.c "$src"/files/tuning.c

for target in settings tuning topology report; do
    compile "$here/$target.c" ./*.o "$core" -ljansson -lm -o "$target"
    corpus=$(mktemp -d corpus-XXXXXX)
    # Its own directory, since a setting may name any file in it.
    (cd "$corpus" && mkdir inputs && "../$target" -close_fd_mask=3 -timeout=10 -verbosity=0 \
        -max_len=1000 -artifact_prefix="../$target-" "$@" inputs "$here/seeds/$target")
    rm -r "$corpus"
    echo "$target: no fault"
done
