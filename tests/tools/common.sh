# shellcheck shell=sh
# Functions for the scripts that test choir's commands. Each script gets the build tree as its first
# argument, and works in a scratch directory.
set -eu
source_tree=$(cd "$(dirname "$0")/../.." && pwd)
# shellcheck source=tests/mpi/host.sh
. "$source_tree/tests/mpi/host.sh"
build=$(cd "$1" && pwd)
choir=$build/bin/choir
mpiexec=${2:-}
cd "$scratch"

# exits STATUS COMMAND...: the command must exit with that status. Its output is left in the files
# `out` and `errors`.
exits() {
    wanted=$1 status=0
    shift
    "$@" </dev/null >out 2>errors || status=$?
    [ $status -eq "$wanted" ] || die "status $status, not $wanted, from: $* $(cat out errors)"
}

# fails COMMAND...: the command must fail, with any status that a launcher gives, but not by the
# time limit.
fails() {
    status=0
    "$@" </dev/null >out 2>errors || status=$?
    case $status in 0 | 124) die "status $status from: $* $(cat out errors)" ;; esac
}

# says PATTERN: the last command had exactly one such message.
says() {
    [ "$(grep ^choir: errors | grep -Ec -- "$1")" -eq 1 ] || die "not once '$1' in: $(cat errors)"
}

# prints PATTERN: the last command's standard output matches.
prints() {
    grep -Eq -- "$1" out || die "no '$1' in: $(cat out)"
}

# holds FILE CONDITION: the JSON file meets the jq condition.
holds() {
    jq -e "$2" "$1" >/dev/null || die "not so: $2 in: $(cat "$1")"
}

# job RANKS ARGUMENT...: runs the choir command under the launcher.
job() {
    ranks=$1
    shift
    timeout -k 5 200 "$mpiexec" -n "$ranks" "$choir" "$@"
}
