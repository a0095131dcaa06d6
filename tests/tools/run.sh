#!/bin/sh
# Tests which library `choir run` preloads. The libraries in its prefix are empty, and so are the
# hosts that the programs link.
# shellcheck source=tests/tools/common.sh
. "$(dirname "$0")/common.sh"
cc=$2

# library DIRECTORY SONAME [LINKER OPTION]...
library() {
    mkdir -p "$1"
    path=$1/$2 soname=$2
    shift 2
    "$cc" -shared -x c /dev/null -x none -o "$path" -Wl,-soname,"$soname",--no-as-needed "$@"
}

# program NAME LIBRARY: it prints LD_PRELOAD.
program() {
    # shellcheck disable=SC2016 # $ORIGIN is for the loader
    "$cc" main.o -o "$1" -Wl,--no-as-needed,--disable-new-dtags,-rpath-link,hosts \
        -Wl,-rpath,'$ORIGIN/hosts' "$2"
}

# picks HOST COMMAND...
picks() {
    host=$1
    shift
    exits 0 "$@"
    prints "^$prefix/lib/libchoir-$host.so$"
}

prefix=$(pwd -P)/prefix
mkdir -p prefix/bin
cp "$choir" prefix/bin
choir=$prefix/bin/choir
for host in openmpi mpich abi; do library prefix/lib libchoir-$host.so; done

cat >main.c <<END
#include <stdio.h>
#include <stdlib.h>
int main(void) { return puts(getenv("LD_PRELOAD")) < 0; }
END
"$cc" -c main.c
for soname in libmpi.so.40 libmpi.so.12 libmpi.so.0 libmpich.so.12; do
    library hosts $soname
    program "with-$soname" "hosts/$soname"
done
library hosts libmpi_abi.so.1 hosts/libmpi.so.12
program with-abi hosts/libmpi_abi.so.1
library hosts libsolver.so hosts/libmpi.so.40
program indirect hosts/libsolver.so
for name in MPIR_Dup_fn ompi_mpi_comm_world; do
    echo "int $name;" | "$cc" -shared -fPIC -x c - -o "hosts/lib_$name.so.12" -Wl,-soname,"lib_$name.so.12"
    program "with-$name" "hosts/lib_$name.so.12"
done

picks openmpi "$choir" run ./with-libmpi.so.40
picks mpich "$choir" run ./with-libmpi.so.12
picks mpich "$choir" run ./with-libmpi.so.0
picks mpich "$choir" run ./with-libmpich.so.12
picks abi "$choir" run ./with-abi
picks openmpi "$choir" run ./indirect
picks mpich "$choir" run ./with-MPIR_Dup_fn
picks openmpi "$choir" run ./with-ompi_mpi_comm_world

# Through PATH and symbolic links, and from the working directory as launchers do.
mkdir links
ln -s ../indirect links/solver
ln -s "$choir" links/choir
picks openmpi env PATH="$PWD/links:$PATH" choir run solver
picks openmpi "$choir" run indirect

# The option goes before the program's libraries, and those go before the launcher.
picks mpich "$choir" run --mpi IMPI ./indirect
picks openmpi env PMI_RANK=0 "$choir" run ./indirect
picks mpich env PMI_RANK=0 "$choir" run printenv LD_PRELOAD
picks openmpi env OMPI_COMM_WORLD_SIZE=2 "$choir" run printenv LD_PRELOAD
printf '#!/bin/sh\nprintenv LD_PRELOAD\n' >script
chmod +x script
picks mpich env PMI_RANK=0 "$choir" run ./script

# Where nothing tells the host, a rank gets the library that finds out, and anything else none.
library prefix/lib libchoir-auto.so
picks auto env SLURM_PROCID=0 "$choir" run ./script
env | grep -v '^_=' | sort >before
exits 0 "$choir" run env
grep -v '^_=' out | sort | cmp - before
picks auto "$choir" run --site ./indirect
picks mpich env LD_PRELOAD="$prefix/lib/libchoir-mpich.so" "$choir" run --site ./indirect
rm prefix/lib/libchoir-auto.so
exits 0 "$choir" run --site printenv CHOIR_SITE
prints '^1$'
says "libchoir-auto.so: No such file.*going on without it"

# Other libraries stay, and ours comes last and once.
library . libone.so
library . libtwo.so
exits 0 env ASAN_OPTIONS=verify_asan_link_order=0 \
    LD_PRELOAD="./libone.so $prefix/lib/libchoir-mpich.so:./libtwo.so" "$choir" run ./indirect
prints "^./libone.so:./libtwo.so:$prefix/lib/libchoir-openmpi.so$"

exits 0 "$choir" run --mpi mpich printf '[%s]' --help 'a b' '' --mpi
prints '^\[--help\]\[a b\]\[\]\[--mpi\]$'
exits 42 "$choir" run --mpi mpich sh -c 'exit 42'
exits 127 "$choir" run ./missing
says "cannot run ./missing: No such file"
exits 127 "$choir" run missing
exits 126 "$choir" run ./main.c
says "Permission denied"
exits 126 "$choir" run ./links
printf '#!/missing\n' >script
exits 127 "$choir" run --mpi mpich ./script
says "its interpreter is missing"

rm prefix/lib/libchoir-abi.so prefix/lib/libchoir-openmpi.so
exits 1 "$choir" run ./indirect
says "libchoir-openmpi.so: No such file.*build choir"
picks mpich "$choir" run printenv LD_PRELOAD
exits 0 env CHOIR_SITE=1 LD_PRELOAD=./libone.so "$choir" run ./indirect
says "libchoir-openmpi.so: No such file.*going on without it"
exits 0 env OMPI_COMM_WORLD_SIZE=2 "$choir" run true

mv prefix "my prefix"
exits 0 "my prefix/bin/choir" run cat /proc/self/maps
prints "/my prefix/lib/libchoir-mpich.so$"
[ ! -s errors ] || die "the loader complained: $(cat errors)"
mv "my prefix" a:b
exits 1 a:b/bin/choir run true
says "takes no ':'"
