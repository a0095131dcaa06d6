#include "progress/traffic.h"

#include "diagnosis/inquiry.h"
#include "os/clock.h"
#include "progress/hook.h"

#include <math.h>

/* This is enough for traffic at the pace of shared memory. */
static const double brief_stretch = 3e-6;

/* A slow test lengthens the stretch by a multiple of the time that it took, up to a long stretch.
 * Traffic is steady if it keeps a stretch going for a while. */
static const double listening_per_work = 400, long_stretch = 400e-6, steady = 2e-3;

/* A slow test takes twice as long as usual, and at least one more transfer of a cache line. */
static const double least_work = 60e-9;

enum {
    /* Open MPI does more in every eighth test, so each is compared with the eighth after it. */
    PERIOD = 8,
    TESTS = 2 * PERIOD,
    /* Traffic at any pace makes the first test after each sleep slow, but so may cold caches. After
     * a few of those in a row, and then now and again, a long stretch tells which it is. */
    FIRST_SUSPICION = 3,
    SLEEPS_BETWEEN_SUSPICIONS = 32
};

void traffic_begin(struct traffic *traffic, double now)
{
    traffic->start = now;
    traffic->end = now + (traffic->has_tested ? brief_stretch : long_stretch);
    traffic->has_tested = false;
}

/* ends[0] is the start of the first. */
static void time_tests(double *ends)
{
    bool host_yields = hook_let_host_yield(false);
    ends[0] = clock_seconds();
    for (int test = 1; test <= TESTS; test++) {
        inquiry_listen();
        ends[test] = clock_seconds();
    }
    if (host_yields)
        hook_let_host_yield(true);
}

enum traffic_verdict traffic_listen(struct traffic *traffic)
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
                traffic->end = now + long_stretch;
        } else if (is_slow) {
            /* Cold caches show only early in a stretch, where a slow test adds little to it. */
            double more = fmin(listening_per_work * (seconds - usual), ends[test] - traffic->start);
            traffic->end = fmax(traffic->end, ends[test + 1] + fmin(more, long_stretch));
        }
        traffic->has_tested = true;
    }
    return now >= traffic->end             ? TRAFFIC_NONE
           : now < traffic->start + steady ? TRAFFIC_UNKNOWN
                                           : TRAFFIC_STEADY;
}
