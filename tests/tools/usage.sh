#!/bin/sh
# Tests the help and the usage errors of choir's commands, which need no launcher.
# shellcheck source=tests/tools/common.sh
. "$(dirname "$0")/common.sh"

# refused PATTERN ARGUMENT...
refused() {
    pattern=$1
    shift
    exits 2 "$choir" "$@"
    says "$pattern"
    [ ! -s out ] || die "output from: $*"
}

exits 0 "$choir" --version
prints '^choir [0-9]+\.[0-9]+\.[0-9]+$'
exits 2 "$choir"
refused "unknown command 'race'" race
for command in run bench tune; do
    exits 0 "$choir" --help
    prints "^  $command "
    exits 0 "$choir" $command --help
    prints "^Usage: .*choir $command"
    exits 0 "$choir" help $command
    prints "^Usage: .*choir $command"
    refused "unknown option '--fast'" $command --fast
    refused "unknown option '-z'" $command -zq
    refused "--mpi needs a value" $command --mpi
done

refused "no program" run
refused "unknown host 'lam'; choose openmpi" run --mpi lam true

refused "needs a launcher" bench
refused "unknown option '-s'" bench --total -sizes 8
refused "unknown option '--total=8'" bench bcast --total=8
refused "unknown call 'broadcast'" bench broadcast
refused "'4X' is no size" bench --sizes 8,4X
refused "runs backwards" bench --sizes 1M:8
refused "'2G' is not between" bench --sizes 2G
refused "no collective has an algorithm 'fastest'" bench --algorithm fastest
refused "bcast has no algorithm 'bruck'" bench bcast --algorithm bruck
refused "none of these calls has 'bruck'" bench bcast --algorithm shm,bruck
refused "neither segment=SIZE nor radix" bench bcast --algorithm shm:colour=3
for pattern in tardy '' '3,' -1 2147483648; do
    refused "unknown pattern '$pattern'; choose none, first_late" bench --arrival "$pattern"
done
refused "neither a time .* nor a multiple" bench --arrival random --delay 100
refused "--delay needs" bench --delay 5ms
refused "needs a nonblocking call: ibcast" bench bcast --overlap
refused "unknown type 'half'" bench --type half
refused "--exact is for allreduce" bench scan --exact
refused "--exact is for double and float" bench --exact --type int

refused "with -o FILE" tune
refused "needs a launcher" tune -o site.json
refused "--budget: '-5' is no time" tune -o site.json --budget -5
refused "broadcast" tune -o site.json broadcast
refused "sizes from the report" tune -o site.json --from run.json --sizes 8
[ ! -e site.json ] || die "a refused command wrote a file"

# In a job, only rank 0 speaks.
exits 0 env PMI_RANK=1 "$choir" bench --fast
[ ! -s errors ] || die "rank 1 spoke"
exits 2 env PMI_RANK=0 "$choir" bench --fast

# A report that does not fit in memory. A sanitizer's own needs would not fit either.
if ! ldd "$choir" | grep -q 'lib.san'; then
    awk 'BEGIN { printf "{\"format\": 1, \"ranks\": 2, \"calls\": ["
        for (i = 0; i < 1000000; i++) printf "{},"
        print "{}]}" }' >large.json
    exits 1 prlimit --as=100000000 "$choir" report large.json
    says "large.json: not enough memory"
fi
