#!/bin/sh
# Tests `choir explain`.
# usage: explain.sh CHOIR
set -eu
choir=$1
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

# explain STATUS ARGUMENT...: runs the command into `out`.
explain() {
    wanted=$1
    shift
    status=0
    "$choir" explain "$@" >out 2>&1 || status=$?
    [ "$status" -eq "$wanted" ] || { echo "explain $*: status $status"; cat out; exit 1; }
}

says() {
    for pattern; do
        grep -Eq -- "$pattern" out || { echo "no '$pattern' in:"; cat out; exit 1; }
    done
}

explain 0 allreduce 4M --nodes 27 --topology torus:3x3x3
says '^Network: torus 3x3x3$' '^Choice: +rectangle' '^Reason: +built-in rule$' \
    '^Rule: +the least predicted' '\* +rectangle[a-z_]* +[0-9.]+ us' \
    '^ +x +ring +[0-9.]+ [mu]s' 'offload +- +rests on the host' 'shm +the ranks are on more than one'

explain 0 MPI_Iallreduce 1k --nodes 3 --ranks-per-node 2 --placement round-robin --non-commutative
says '^Job: +6 ranks on 3 nodes, not in rank order$' 'ring +the operation is not commutative'

explain 0 allreduce 1K --nodes 4 --exact
says '^Choice: +direct' '^Reason: +exact sum$' 'host +it would round'
explain 0 barrier --ranks 8
says '^Choice: +shm$' '^Reason: +one node$'
explain 0 reduce 8 --ranks 8 --no-shared-memory
says '^Choice: +direct' '^Reason: +no shared memory$'
explain 0 alltoallv --nodes 5
says '\* +[a-z_]+ +[0-9.]+ us'
explain 0 bcast 0 --nodes 2
says '^Choice: +local$' '^Reason: +no bytes$'
explain 0 alltoall 1M --nodes 10000 --ranks-per-node 64
says '^Reason: +built-in rule$' '\* +pairwise +[0-9.]+ s' 'bruck +- +does not suit'

cat >site.json <<'END'
{"format": 1, "rules": [
  {"collective": "bcast", "bytes": [0, 1023], "algorithm": "chain", "segment": "1K"},
  {"collective": "bcast", "algorithm": "host"}]}
END
explain 0 bcast 1023 --nodes 4 --tuning site.json
says '^Choice: +chain, segment 1 KiB$' '^Rule: +number 1 of site.json$'
CHOIR_TUNING=site.json explain 0 bcast 1024 --nodes 4
says '^Choice: +host$' '^Rule: +number 2 of site.json$'

CHOIR_ALGORITHM=bcast=rectangle explain 0 bcast 8 --nodes 4
says '^Reason: +forced algorithm does not apply$' 'rectangle +the nodes fill no box'
CHOIR_ALGORITHM=bcast=rectangle CHOIR_TOPOLOGY=mesh:2x2 CHOIR_NODES=0,1,2,3 explain 0 bcast 8 --ranks 8
says '^Job: +8 ranks on 4 nodes' '^Choice: +rectangle$' '^Reason: +forced$'
CHOIR_DISABLE=yes CHOIR_REPROT=- explain 0 bcast 8
says '^Choice: +host$' '^Reason: +disabled$' 'warning: CHOIR_REPROT is no setting'

CHOIR_SIMD=mmx explain 1 bcast 8
says '^choir: CHOIR_SIMD: .*scalar'
explain 1 bcast 8 --tuning missing.json
says '^choir: missing.json: cannot read'
explain 1 bcast 8 --nodes 9 --topology torus:2x4
says 'has 8 places, but the job has 9 nodes'

explain 2
explain 2 bcast
explain 2 bcast lots
explain 2 broadcast 8
explain 2 bcast 8 --nodes 0
explain 2 bcast 8 --exact
explain 2 bcast 8 --nodes 4 --ranks 3
explain 2 bcast 8 --nodes 4000000 --ranks-per-node 2
explain 2 bcast 8 --sideways
explain 0 --help
says '^Usage: choir explain'

# A network's figures change the choice, but never the order of a sum that rounds.
explain 0 bcast 32K --nodes 16 --latency 30us --overhead 1us --bandwidth 10M
says '^Figures: latency 30.0 us, overhead 1.00 us, 0.0105 GB/s$' '^Choice: +(double_tree|chain)'
explain 0 allreduce 4K --nodes 16 --bandwidth 1M
says '^Choice: +rabenseifner' '^ +x +ring ' '^ +x +host '
explain 0 allreduce 4K --nodes 16 --bandwidth 1M --operation integer
says '^ +ring ' '^ +host '
explain 2 bcast 8 --bandwidth fast
explain 2 bcast 8 --latency -1
explain 2 bcast 8 --operation exact
