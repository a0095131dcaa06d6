#!/bin/sh
# Tests how `choir tune` treats its files, on a real host. Only rules that send a message for each
# element are expected to lose.
# shellcheck source=tests/tools/common.sh
. "$(dirname "$0")/common.sh"
export CHOIR_NODES=0,1

exits 0 job 2 tune -o new.json bcast gatherv --sizes 8,16 --budget 2min
holds new.json '.format == 1 and all(.rules[]; .ranks == [2, 2] and .nodes == [2, 2])'
prints '^Wrote new.json'
exits 0 "$choir" explain bcast 8 --nodes 2 --tuning new.json

# A hopeless rule is overruled for this job, and stays for others.
cat >hopeless.json <<END
{"format": 1, "rules": [{"collective": "bcast", "algorithm": "chain", "segment": 1},
 {"collective": "allreduce", "algorithm": "pipelined_tree", "segment": 8}]}
END
cp hopeless.json site.json
exits 0 job 2 tune -o site.json bcast --sizes 4K --budget 2min
holds site.json '(.rules | length) == 3 and (.rules[0] | .collective == "bcast" and .ranks == [2, 2] and
    .nodes == [2, 2] and .bytes == [4096, 8191] and .segment != 1) and .rules[1].segment == 1'

cp hopeless.json site.json
cat >run.json <<END
{"format": 1, "ranks": 2, "calls": [{"collective": "allreduce", "algorithm": "host", "count": 8,
 "seconds": 0.1, "bytes": [16384, 32767], "layout": "Strided", "operation": "user"}]}
END
cp run.json run.before
exits 0 env CHOIR_REPORT=run.json timeout 200 "$mpiexec" -n 2 "$choir" tune -o site.json \
    --from run.json --budget 2min
holds site.json '(.rules | length) == 3 and .rules[-1].segment == 8 and
    (.rules[0] | .collective == "allreduce" and .ranks == [2, 2] and .bytes == [16384, 32767])'
prints '^allreduce .* replayed as: strided, user operation$'
cmp run.json run.before

# stops PATTERN ARGUMENT...: `choir tune` must fail with that message before it has measured
# anything.
stops() {
    pattern=$1
    shift
    fails job 2 tune "$@"
    says "$pattern"
    [ ! -s out ] || die "it began to measure: $(cat out)"
}
echo '{"format": 1, "rules": [' | tee cut.json >cut.before
stops "cut.json" -o cut.json
cmp cut.json cut.before
stops "missing/site.json" -o missing/site.json
stops "missing.json" -o site.json --from missing.json

# An interrupted run leaves the old file and nothing else.
mkdir interrupted
cp site.json interrupted
timeout -k 5 200 "$mpiexec" -n 2 "$choir" tune -o interrupted/site.json </dev/null >out 2>errors &
launcher=$!
while ! grep -q ^Tuning out; do
    kill -0 $launcher || die "it ended early: $(cat errors)"
    sleep 0.1
done
kill $launcher
wait $launcher || true
cmp site.json interrupted/site.json
[ "$(ls -A interrupted)" = site.json ] || die "left behind: $(ls -A interrupted)"
