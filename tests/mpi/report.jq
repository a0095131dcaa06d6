# jq functions for conditions on a report. `launch` adds two keys to the report. .hook says whether
# something drives nonblocking calls. .ledger has a row [collective, call, calls made, plain ones
# among them] for each rank and call name; see made_plain() in harness/harness.h.

def total(rows): [rows | .count] | add // 0;

# How often a call such as "ibcast" was counted, or ran an algorithm, or did so for a reason.
def counted($call): total(.calls[] | select(.collective == $call));
def ran($call; $algorithm): total(.calls[] | select(.collective == $call and .algorithm == $algorithm));
def ran($call; $algorithm; $reason):
    total(.calls[] | select(.collective == $call and .algorithm == $algorithm and .reason == $reason));
def because($reason): total(.calls[] | select(.reason == $reason));

def raced: .reason | IN("on trial", "won a race");
def waits_for_hook: .reason == "no progress hook" and (.collective | test("^i|_init$"));
# Whether choir took every nonblocking and persistent call but those with a program's own operation.
def all_ours: all(.calls[]; waits_for_hook and .operation == null | not);

def raced_host: raced and .algorithm == "host";
def host_may_race: .collective |
    IN("barrier", "bcast", "allgather", "gather", "scatter", "alltoall", "allreduce", "reduce",
        "reduce_scatter_block", "scan", "exscan");

# Whether all calls that had work to do ran this algorithm, apart from those that choir could not
# take and those that a race gave to the host.
def only($algorithm):
    [.calls[] | select(.algorithm == "local" or waits_for_hook or raced_host | not) | .algorithm] |
    unique == [$algorithm];
def never($algorithm): all(.calls[]; .algorithm != $algorithm);

def made: .ledger | group_by(.[1])[] |
    {collective: .[0][0], call: .[0][1], all: map(.[2]) | add, plain: map(.[3]) | add};

# Whether the algorithm ran, as forced, in every plain call that `which` picks from `made`.
def obeyed(which; $algorithm):
    . as $report | [made | select(which) | select($report.hook or .call == .collective)] |
    length > 0 and all(. as $made |
        .plain > 0 and ($report | ran($made.call; $algorithm; "forced")) >= .plain);

# Gives a line for each fault: calls that the report misses, calls that went to the host for a
# reason that is not allowed, and reasons in $reasons that no call had.
def faults($reasons; $optional):
    . as $report | ($reasons | split(",") - [""]) as $allowed |
    (made | . as $made | ($report | counted($made.call)) as $counted | select($counted < .all) |
        "\(.call) was made \(.all) times and counted \($counted) times"),
    (.calls[] | select(.algorithm == "host" and (.reason | IN($allowed[], ($optional | split(",")[])) | not)) |
        select(raced_host and host_may_race | not) |
        select($report.hook or (waits_for_hook | not)) |
        "\(.collective) went to the host: \(.reason)"),
    ($allowed[] | . as $reason | select($report | because($reason) == 0) |
        "no call had the reason: \(.)");

def summary:
    .calls | group_by([.collective, .algorithm, .reason])[] |
    "\(.[0].collective) \(.[0].algorithm) (\(.[0].reason)): \(total(.[]))";
