#!/bin/sh
# Tests `choir bench` and `choir tune` under SimGrid, where times repeat exactly and so can be
# checked.
# shellcheck source=tests/tools/common.sh
. "$(dirname "$0")/common.sh"

simulate() {
    ranks=$1
    shift
    exits 0 "$source_tree/sim/run" fattree64 "$ranks" block "$build/lib/choir/measure-smpi" "$@"
}

simulate 6 bench all --sizes 8,40K --algorithm host --json results.json
holds results.json '.simulated and (.rows | length) == 33 and all(.rows[]; (.speedup - 1 | fabs) < 0.01)'

# Nobody leaves a barrier before the last has come: five ranks wait out the whole delay.
simulate 6 bench barrier --arrival last_late --delay 6ms --json results.json
holds results.json '.rows[0] | (.choir_seconds / 0.005 - 1 | fabs) < 0.01 and
    (.choir_punctual_seconds / 0.006 - 1 | fabs) < 0.01 and .choir_tail_seconds < 0.00005'

# A bad rule is overruled, and every size comes within 5% of the best forced algorithm.
cat >site.json <<END
{"format": 1, "rules": [{"collective": "allreduce", "algorithm": "ring"}]}
END
simulate 12 tune allreduce -o site.json --sizes 8:256K --budget 10min
holds site.json '.rules[0].ranks == [12, 12] and .rules[-1] == {"collective": "allreduce", "algorithm": "ring"}'
export CHOIR_TUNING=site.json
simulate 12 bench allreduce --sizes 8,1K,16K,256K --algorithm all --only choir --json results.json
unset CHOIR_TUNING
holds results.json '.rows | group_by(.bytes) |
    all((.[] | select(.series == "auto").choir_seconds) <= 1.05 * (map(.choir_seconds) | min))'

# Another shape adds to the file.
jq .rules site.json >before.json
simulate 8 tune allreduce -o site.json --sizes 8
holds site.json ".rules[0].ranks == [8, 8] and .rules[1:] == $(cat before.json)"
