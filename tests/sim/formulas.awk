# Judges lines of: collective, bytes, algorithm, predicted seconds, simulated seconds. Of each call's
# lines, the one with the least prediction comes first.
#
# The bounds leave room for what the formulas and SimGrid see differently. SimGrid charges nothing
# for copies, arithmetic, handshakes or crowded switches, and the formulas follow no routes.
BEGIN {
    # An algorithm that is predicted within this factor of the least time can enter a first race.
    contends = 1.5
    # The error is the factor between a predicted and a simulated time, in either direction.
    most_error_of_a_contender = 2.5
    most_error = 5
    most_mean_error = 1.4
    # The regret is the factor by which the predicted winner is slower than the fastest algorithm.
    most_regret = 2
    most_mean_regret = 1.1
}

function max(a, b) {
    return a > b ? a : b
}

function fail(text) {
    print text
    failed = 1
}

{
    call = $1 " of " $2 " bytes"
    if (!(call in winner)) {
        winner[call] = fastest[call] = $3
        least_predicted[call] = $4
        winner_seconds[call] = fastest_seconds[call] = $5
    }
    if ($5 < fastest_seconds[call]) {
        fastest[call] = $3
        fastest_seconds[call] = $5
    }
    error = max($4 / $5, $5 / $4)
    is_contender = $4 < contends * least_predicted[call]
    if (error > (is_contender ? most_error_of_a_contender : most_error))
        fail(sprintf("%s: %s takes %.1f us, not %.1f", call, $3, $5 * 1e6, $4 * 1e6))
    if (is_contender)
        worst_of_a_contender = max(worst_of_a_contender, error)
    worst_error = max(worst_error, error)
    error_logs += log(error)
}

END {
    for (call in winner) {
        regret = winner_seconds[call] / fastest_seconds[call]
        if (regret > most_regret)
            fail(sprintf("%s: %s is %.2f times as fast as %s", call, fastest[call], regret, winner[call]))
        worst_regret = max(worst_regret, regret)
        regret_logs += log(regret)
        calls++
    }
    if (!calls) {
        print "no call was simulated"
        exit 1
    }
    mean_error = exp(error_logs / NR)
    mean_regret = exp(regret_logs / calls)
    printf "error in %d predictions: mean %.2f, worst %.2f, worst of a contender %.2f\n",
        NR, mean_error, worst_error, worst_of_a_contender
    printf "regret in %d calls: mean %.3f, worst %.2f\n", calls, mean_regret, worst_regret
    if (mean_error > most_mean_error)
        fail("the mean error is above " most_mean_error)
    if (mean_regret > most_mean_regret)
        fail("the mean regret is above " most_mean_regret)
    exit failed
}
