/* Times tests of the host, to detect whether it is handling messages. Times are in seconds. */
#include "progress/traffic.h"

#include "diagnosis/query.h"
#include "os/clock.h"
#include "progress/hook.h"

#include <math.h>

/* The usual listening interval. It is long enough to notice traffic at the rate of shared
 * memory. */
static const double brief_interval = 3e-6;

/* A slow test extends the interval by `listening_per_work` times its excess duration, but by at
 * most `long_interval`. Traffic counts as steady once it has kept an interval going for
 * `steady`. */
static const double listening_per_work = 400, long_interval = 400e-6, steady = 2e-3;

/* A test is slow if it takes twice as long as usual, and longer by at least this, which is about
 * the transfer of one cache line. */
static const double least_work = 60e-9;

enum {
    /* Open MPI does extra work in every eighth test, so each test is compared with the one that is
     * eight away. */
    PERIOD = 8,
    TESTS = 2 * PERIOD,
    /* Traffic at any rate makes the first test after a sleep slow, but so may cold caches. A long
     * interval tells the two apart. One is used after FIRST_SUSPICION slow starts in a row, and
     * then after every SLEEPS_BETWEEN_SUSPICIONS more. */
    FIRST_SUSPICION = 3,
    SLEEPS_BETWEEN_SUSPICIONS = 32
};

void traffic_begin(struct traffic *traffic, double now)
{
    traffic->start = now;
    traffic->end = now + (traffic->has_tested ? brief_interval : long_interval);
    traffic->has_tested = false;
}

/* Tests the host TESTS times, without letting it yield the core. ends[i] is the time at which the
 * i-th test ended, and ends[0] the time at which the first began. */
static void time_tests(double *ends)
{
    bool host_yields = hook_let_host_yield(false);
    ends[0] = clock_seconds();
    for (int test = 1; test <= TESTS; test++) {
        query_poll();
        ends[test] = clock_seconds();
    }
    if (host_yields)
        hook_let_host_yield(true);
}

enum traffic_state traffic_listen(struct traffic *traffic)
{
    double ends[TESTS + 1];
    time_tests(ends);
    double now = ends[TESTS];
    for (int test = 0; test < TESTS; test++) {
        int like = (test + PERIOD) % TESTS;
        double seconds = ends[test + 1] - ends[test], usual = ends[like + 1] - ends[like];
        bool is_slow = seconds - usual > fmax(usual, least_work);
        if (!traffic->has_tested) {
            traffic->slow_starts = is_slow ? traffic->slow_starts + 1 : 0;
            if (traffic->slow_starts % SLEEPS_BETWEEN_SUSPICIONS == FIRST_SUSPICION)
                traffic->end = now + long_interval;
        } else if (is_slow) {
            /* Cold caches slow down only the early tests of an interval. So a test may extend the
             * interval by no more than the time that has passed in it. */
            double more = fmin(listening_per_work * (seconds - usual), ends[test] - traffic->start);
            traffic->end = fmax(traffic->end, ends[test + 1] + fmin(more, long_interval));
        }
        traffic->has_tested = true;
    }
    return now >= traffic->end             ? TRAFFIC_NONE
           : now < traffic->start + steady ? TRAFFIC_UNKNOWN
                                           : TRAFFIC_STEADY;
}
