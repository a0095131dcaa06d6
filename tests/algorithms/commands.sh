#!/bin/sh
# commands.sh CHOIR DOCS
# Tests `choir verify` and `choir algorithms` as users type them, and that the manual lists every
# algorithm.
set -u
choir=$1 docs=$2 failures=0

fail() {
    echo "FAILED: $*" >&2
    failures=$((failures + 1))
}

# expect STATUS PATTERN ARGUMENT...
expect() {
    status=$1 pattern=$2
    shift 2
    output=$("$choir" "$@" 2>&1)
    [ $? -eq "$status" ] && printf '%s\n' "$output" | grep -Eq -- "$pattern" && return
    fail "choir $*: wanted status $status and /$pattern/, but it said: $output"
}

expect 0 '^bcast +binomial +ok, 36 calls$' verify bcast binomial --ranks 2:4
expect 0 '^reduce +chain +ok, 1 call$' verify --trials=1 MPI_Ireduce CHAIN --ranks 300
expect 0 '^exscan +chain +ok' verify --ranks 3
expect 0 'applies to none' verify allreduce rectangle --ranks 1
expect 0 '^Usage: choir verify' verify --help
expect 2 '"broadcast" is no collective.* bcast,' verify broadcast
expect 2 '"swing" is no algorithm for bcast.* binomial' verify bcast swing
expect 2 'bcast shm has no schedule' verify bcast shm
expect 2 "'ring' is too much" verify bcast chain ring
expect 2 "unknown option '--rnaks'" verify --rnaks 3
expect 2 "unknown option '-x'" verify bcast -xy
expect 2 "--ranks needs a value" verify --ranks
expect 2 '--trials takes' verify --trials 0
for ranks in '' 0 5:2 1-8 1: :4 2.5 1:4097 99999999999999999999; do
    expect 2 "from 1 to 4096, not '$ranks'" verify --ranks "$ranks"
done

expect 0 '^allreduce +rectangle_ring +commutative,box ' algorithms
expect 0 '"name": "arrival_chain"' algorithms --json
expect 0 '^Usage: choir algorithms' algorithms --help
expect 2 '"sum" is no collective' algorithms sum
expect 2 "unknown option '--yaml'" algorithms --yaml
[ "$("$choir" algorithms Barrier --json | grep -c '"collective"')" -eq 3 ] ||
    fail "the barrier does not have just shm, host and dissemination"

# Each algorithm has a row in the manual, under a heading that names its collective.
rows=$("$choir" algorithms | awk 'NR > 1 && $2 != "shm" && $2 != "host" && !/another name for/ { print $1, $2 }' | sort)
documented=$(awk -F '`' '
    /^#/ { count = split(tolower($0), collectives, /[#, ]+/); inside = /^### / }
    inside && /^\| `/ { for (i = 2; i <= count; i++) print collectives[i], $2 }
' "$docs/algorithms.md" | sort)
[ "$rows" = "$documented" ] || fail "the table and docs/algorithms.md differ in:" \
    "$(printf '%s\n%s\n' "$rows" "$documented" | sort | uniq -u)"

# A second name has no row. One sentence gives it, followed by the algorithm that it stands for.
sentence=$(sed -n '/^Some algorithms have a second name/,/^$/p' "$docs/algorithms.md" | tr '\n' ' ')
for pair in $("$choir" algorithms | awk '/another name for/ { print $2 ":" $NF }'); do
    echo "$sentence" | grep -q "\`${pair%:*}\`[^;]*\`${pair#*:}\`" ||
        fail "docs/algorithms.md lacks the second name $pair"
done

[ "$failures" -eq 0 ]
