#!/bin/sh
# Tests `choir bench` on a real host: what it runs and writes, but never how fast.
# shellcheck source=tests/tools/common.sh
. "$(dirname "$0")/common.sh"
spoiler=$3

bench() {
    exits 0 job 2 bench --time 1ms --json results.json "$@"
}

bench --sizes 8:32,100K --html page.html
holds results.json '.format == 1 and .ranks == 2 and .nodes == 1 and (.simulated | not)'
holds results.json '[.rows[] | select(.collective == "allreduce").bytes] == [8, 16, 32, 102400]'
holds results.json '[.summaries[].collective] == ["bcast", "allgather", "allreduce", "barrier"]'
holds results.json 'all(.rows[]; .algorithm == "shm" and .choir_seconds > 0 and .host_seconds > 0)'
# shellcheck disable=SC2016 # the variable is jq's
holds results.json '[.rows[] | select(.bytes > 0).speedup] as $all | .overall |
    .worst == ($all | min) and (.geometric_mean / ($all | map(log) | add / length | exp) - 1 | fabs) < 1e-4'
prints '^allreduce of double$'
prints '^ +100 KiB .* shm$'
prints 'geometric mean .* of 12 rows, worst'
grep -q allreduce page.html || die "the page lacks the results"

# The limit is measured only where each rank has a core.
bench bcast --sizes 8 --only host
if jq -e '.rows[0].limit_seconds' results.json >/dev/null; then prints '^ +size +host +limit( |$)'; fi
! grep -q choir/limit out || die "a ratio without choir's time: $(cat out)"

# MPICH 4.0 reads some persistent calls' inputs too early, so the host stays out of this.
bench all nonblocking persistent --sizes 5000 --only choir
holds results.json '(.rows | length) == 66 and all(.rows[]; .algorithm != "host" and .host_seconds == null)'

# The report shows that each algorithm ran, and that the host's side went round choir.
export CHOIR_NODES=0,1 CHOIR_REPORT=report.json
bench allgather --sizes 64 --algorithm all
holds results.json '.nodes == 2 and .rows[0].series == "auto" and (.rows | length) > 2 and
    all(.rows[1:][]; .series == .algorithm and .reason == "forced")'
holds report.json "[.calls[] | select(.collective == \"allgather\" and .reason == \"forced\").algorithm] |
    unique == $(jq -c '[.rows[1:][].algorithm] | unique' results.json)"
# In the first series choir chooses, and a race may try the host.
holds report.json '[.calls[] | select(.collective == "allgather" and .reason != "forced")] |
    any(.reason == "built-in rule") and all(.algorithm != "host" or (.reason | IN("on trial", "won a race")))'
bench bcast --sizes 64K --algorithm shm,chain:segment=4K
says "bcast of 64 KiB is left out"
holds results.json '[.rows[] | [.algorithm, .segment]] == [["chain", 4096]]'
unset CHOIR_NODES CHOIR_REPORT

# The library's report shows that the calls had those layouts and operations.
export CHOIR_REPORT=report.json
bench bcast ireduce alltoall --read --sizes 9,300K
holds results.json '.read and (.rows | length) == 6'
if grep -qv '\[never\]' /sys/kernel/mm/transparent_hugepage/enabled; then
    bench allgather --pages huge --offset 16 --sizes 8,3M
    holds results.json '.pages == "huge" and (.rows | length) == 2'
fi

for layout in strided rows subarray indexed struct; do
    bench bcast gatherv alltoallw reduce_scatter --layout $layout --offset 24 --sizes 1000,70K
    holds results.json ".offset == 24 and (.rows | length) == 8 and all(.rows[]; .layout == \"$layout\")"
    holds report.json "[.calls[] | select(.layout == \"$layout\") | [.collective, .operation]] | unique ==
        [[\"alltoallw\", null], [\"bcast\", null], [\"gatherv\", null], [\"reduce_scatter\", \"user\"]]"
done
bench scan --operation noncommutative --sizes 4K
holds report.json 'any(.calls[]; .collective == "scan" and .operation == "noncommutative")'
unset CHOIR_REPORT

bench habits --html page.html
holds results.json '(.rows | length) == 36 and all(.rows[]; .speedup > 0)'
holds results.json '.rows[] | select(.collective == "last_communicator") | .algorithm == "shm"'
prints '^alltoall_in_place .* shm$'

bench allreduce sum_exact pingpong handover dup --exact --sizes 8,64K
holds results.json '[.rows[].collective][2:] == ["sum_exact", "pingpong", "handover", "dup"]'
holds results.json '.exact and all(.rows[:2][]; .reason == "exact sum" and .plain_seconds > 0)'
holds results.json '.rows[4] | .algorithm == "host" and .added_seconds != null'
export CHOIR_REPRODUCIBLE=1
bench handover
unset CHOIR_REPRODUCIBLE
holds results.json '.rows[0].algorithm == "host"'
for type in float16 bfloat16; do
    bench --type $type --sizes 4K
    holds results.json ".rows[0] | .type == \"$type\" and .plain_multiple > 0"
done
bench iallreduce --overlap --type int --sizes 4K
holds results.json '.rows[0] | all(.choir_hidden, .host_hidden; . >= 0 and . <= 1)'

exits 0 job 2 bench bcast --sizes 8 --time 1ms --arrival first_late --delay 200us --json -
holds out '.arrival == "first_late" and (.rows[0] | .delay_seconds == 0.0002 and .choir_punctual_seconds > 0)'

fails job 2 bench --json missing/results.json
says "missing/results.json"
[ ! -s out ] || die "it measured before it found that it could not write"
fails job 2 bench --json results.json --html ./results.json
says "would overwrite"

fails timeout 60 "$mpiexec" -n 2 env ASAN_OPTIONS=verify_asan_link_order=0 LD_PRELOAD="$spoiler" \
    "$choir" bench bcast --sizes 1000 --json wrong.json
grep -q "WRONG RESULT from choir's shm: bcast of 1000 B .* byte 777" errors || die "$(cat errors)"
[ ! -e wrong.json ] || die "a wrong run left results"
