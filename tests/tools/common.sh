# shellcheck shell=sh
# For the tests of choir's commands. Each gets the build tree first, and works in a scratch directory.
set -eu
source_tree=$(cd "$(dirname "$0")/../.." && pwd)
# shellcheck source=tests/mpi/host.sh
. "$source_tree/tests/mpi/host.sh"
build=$(cd "$1" && pwd)
choir=$build/bin/choir
mpiexec=${2:-}
cd "$scratch"

# exits STATUS COMMAND...: leaves its output in the files `out` and `errors`.
exits() {
    wanted=$1 status=0
    shift
    "$@" </dev/null >out 2>errors || status=$?
    [ $status -eq "$wanted" ] || die "status $status, not $wanted, from: $* $(cat out errors)"
}

# fails COMMAND...: with any status that a launcher makes of it, but not by the time limit.
fails() {
    status=0
    "$@" </dev/null >out 2>errors || status=$?
    case $status in 0 | 124) die "status $status from: $* $(cat out errors)" ;; esac
}

# says PATTERN: the last command had exactly one such message.
says() {
    [ "$(grep ^choir: errors | grep -Ec -- "$1")" -eq 1 ] || die "not once '$1' in: $(cat errors)"
}

# prints PATTERN: on standard output.
prints() {
    grep -Eq -- "$1" out || die "no '$1' in: $(cat out)"
}

# holds FILE CONDITION: in jq's language.
holds() {
    jq -e "$2" "$1" >/dev/null || die "not so: $2 in: $(cat "$1")"
}

# job RANKS ARGUMENT...: choir under the launcher.
job() {
    ranks=$1
    shift
    timeout -k 5 200 "$mpiexec" -n "$ranks" "$choir" "$@"
}
