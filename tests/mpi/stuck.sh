# shellcheck shell=sh
# Functions for the scripts that run programs/stuck.c in the background.
set -eu
# shellcheck source=tests/mpi/host.sh
. "$(dirname "$0")/host.sh"

# soon COMMAND...: repeats the command until it succeeds, and gives up after 300 tries.
soon() {
    tries=0
    until "$@" >/dev/null 2>&1; do
        [ $((tries += 1)) -lt 300 ] || die "never: $* in: $(cat "$scratch"/*)"
        sleep 0.1
    done
}

# start RANKS ARGUMENT...: starts ./stuck and waits until it is ready. Leaves its launcher's process
# id in $launcher.
start() {
    ranks=$1
    shift
    : >"$scratch/output"
    timeout -k 5 60 "$TEST_MPIEXEC" -n "$ranks" "$TEST_CHOIR" run ./stuck "$@" </dev/null \
        >"$scratch/output" 2>&1 &
    launcher=$!
    soon grep -q ^ready "$scratch/output"
    soon awk -v ranks="$ranks" '/is process/ { ranks-- } END { exit ranks }' "$scratch/output"
}

process_of() {
    sed -n "s/^rank $1 is process //p" "$scratch/output"
}

# Signals each rank, as a scheduler does, and leaves the launcher's status in $status.
terminate() {
    # shellcheck disable=SC2046
    kill $(process_of '[0-9]*') 2>/dev/null || true
    status=0
    wait "$launcher" || status=$?
    [ $status -ne 124 ] || die "the job went on: $(cat "$scratch/output")"
}
