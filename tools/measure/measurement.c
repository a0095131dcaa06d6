/* Builds the arguments of a measured call, and times and checks its turns: a burst of calls, one
 * call with late ranks, or one call with a sleep between start and wait. */
#include "measure/measurement.h"

#include "measure/datatype.h"
#include "select/names.h"
#include "text/quantity.h"
#include "text/words.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static enum value_type value_type_of(const struct measurement_setup *setup, const struct work *work)
{
    return setup->as_floats ? TYPE_FLOAT : work->type;
}

static MPI_Datatype type_of(const struct measurement_setup *setup, const struct work *work,
                            const struct host *side)
{
    return work->element.type != host.datatype_null ? work->element.type
                                                    : datatype_of(side, value_type_of(setup, work));
}

static int count_of(const struct measurement_setup *setup, const struct work *work)
{
    return (int)(work->block / (setup->as_floats ? sizeof(float) : work->element.size));
}

static struct arguments make_arguments(const struct measurement_setup *setup,
                                       const struct work *work)
{
    size_t ranks = (size_t)work_blocks(work);
    struct arguments arguments = {.side = setup->side,
                                  .collective = work->collective,
                                  .comm = setup->comm,
                                  .type = type_of(setup, work, setup->side),
                                  .op = work->op,
                                  .count = count_of(setup, work),
                                  .counts = job_allocate(ranks, sizeof(int)),
                                  .input_counts = job_allocate(ranks, sizeof(int)),
                                  .wide_offsets = job_allocate(ranks, sizeof(MPI_Aint)),
                                  .offsets = job_allocate(ranks, sizeof(int)),
                                  .types = job_allocate(ranks, sizeof(MPI_Datatype))};
    for (size_t rank = 0; rank < ranks; rank++) {
        arguments.counts[rank] = work_sends(work, (int)rank, job.rank) ? arguments.count : 0;
        arguments.input_counts[rank] = work_sends(work, job.rank, (int)rank) ? arguments.count : 0;
        arguments.wide_offsets[rank] = (MPI_Aint)(rank * work_block_extent(work));
        arguments.offsets[rank] =
            (int)(rank * (work->collective == ALLTOALLW ? work_block_extent(work)
                                                        : (size_t)arguments.count));
        arguments.types[rank] = arguments.type;
    }
    return arguments;
}

static bool is_skewed(const struct measurement *measurement)
{
    return measurement->setup.arrival && measurement->setup.arrival->kind != ARRIVAL_NONE;
}

/* Returns the root of the call with this number. The root moves from call to call, which keeps the
 * calls of a burst from running ahead of one another. With an arrival pattern, and in a simulation,
 * it is always rank 0. */
static int root_of(const struct measurement *measurement, int call)
{
    return SIMULATED || is_skewed(measurement) ? 0 : call % job.ranks;
}

struct measurement *measurement_open(const struct measurement_setup *setup, const struct work *work)
{
    struct measurement *measurement = job_allocate(1, sizeof *measurement);
    measurement->setup = *setup;
    measurement->work = work;
    measurement->arguments = make_arguments(setup, work);
    measurement->algorithm =
        setup->side == &host ? "host" : measurement_explain(setup, work).algorithm;
    pattern_make(&measurement->pattern, value_type_of(setup, work), setup->exact,
                 work_summed_ranks(work));
    for (int i = 0; i < work->longest_burst; i++) {
        measurement->calls[i] = work_call(work, setup->second_buffers, i);
        measurement->calls[i].root = root_of(measurement, i);
        if (setup->form == PERSISTENT)
            calls_init(&measurement->arguments, &measurement->calls[i], &measurement->requests[i]);
    }
    return measurement;
}

void measurement_close(struct measurement *measurement)
{
    for (int i = 0; measurement->setup.form == PERSISTENT && i < measurement->work->longest_burst;
         i++)
        measurement->setup.side->Request_free(&measurement->requests[i]);
    free(measurement->arguments.counts);
    free(measurement->arguments.input_counts);
    free(measurement->arguments.wide_offsets);
    free(measurement->arguments.offsets);
    free(measurement->arguments.types);
    free(measurement);
}

static void make_some_calls(struct measurement *measurement, int first, int count)
{
    if (measurement->setup.form == BLOCKING) {
        calls_blocking(&measurement->arguments, measurement->calls + first, count);
    } else if (measurement->setup.form == NONBLOCKING) {
        calls_nonblocking(&measurement->arguments, measurement->calls + first, count);
    } else {
        const struct host *side = measurement->setup.side;
        for (int i = first; i < first + count; i++) {
            side->Start(&measurement->requests[i]);
            side->Wait(&measurement->requests[i], MPI_STATUS_IGNORE);
        }
    }
}

static void make_calls(struct measurement *measurement, int burst)
{
    if (!measurement->work->style.reads) {
        make_some_calls(measurement, 0, burst);
        return;
    }
    for (int i = 0; i < burst; i++) {
        make_some_calls(measurement, i, 1);
        work_read(measurement->work, &measurement->calls[i]);
    }
}

static struct turn time_burst(struct measurement *measurement, int burst)
{
    double start = job_synchronise(measurement->setup.side);
    make_calls(measurement, burst);
    return (struct turn){.seconds = (job_clock() - start) / burst};
}

/* Times one call, before which this rank sleeps for its delay in the arrival pattern. */
static struct turn time_late_call(struct measurement *measurement, int round)
{
    double delay = measurement->delay *
                   arrival_fraction(measurement->setup.arrival, job.rank, job.ranks, round);
    double start = job_synchronise(measurement->setup.side);
    job_sleep_until(start + delay);
    double entered = job_clock();
    make_calls(measurement, 1);
    double left = job_clock();
    bool is_root = collective_has_root(measurement->work->collective) && job.rank == 0;
    return (struct turn){.seconds = left - entered,
                         .skewed = true,
                         .entered = entered - start,
                         .left = left - start,
                         .punctual = delay == 0 && !is_root};
}

/* Times the start and the wait of one call, but not the sleep between them. */
static struct turn time_around_sleep(struct measurement *measurement)
{
    const struct host *side = measurement->setup.side;
    double start = job_synchronise(side);
    if (measurement->setup.form == PERSISTENT)
        side->Start(measurement->requests);
    else
        calls_start(&measurement->arguments, measurement->calls, measurement->requests);
    double started = job_clock();
    job_sleep_until(started + measurement->delay);
    double woke = job_clock();
    side->Wait(measurement->requests, MPI_STATUS_IGNORE);
    return (struct turn){.seconds = started - start + job_clock() - woke};
}

static void check(struct measurement *measurement, const struct burst_call *call)
{
    const struct work *work = measurement->work;
    size_t offset = 0;
    if (measurement->wrong || work_check(work, &measurement->pattern, call, &offset))
        return;
    struct error_message fault;
    error_set(&fault, "%s of %s (%s, root %d) differs at byte %zu",
              call_name(work->collective, measurement->setup.form), size_format(work->bytes).text,
              type_name(value_type_of(&measurement->setup, work)), call->root, offset);
    if (strcmp(measurement->algorithm, "host") != 0)
        job_fail("WRONG RESULT from choir's %s: %s", measurement->algorithm, fault.text);
    notice("rank %d: WRONG RESULT from the host, %s: %s", job.rank, job.host_name, fault.text);
    measurement->wrong = true;
}

bool measurement_went_wrong(const struct measurement *measurement)
{
    double wrong = measurement->wrong;
    job_maximum(&wrong, 1);
    return wrong > 0;
}

static struct turn take_turn(void *subject, int round, int burst)
{
    struct measurement *measurement = subject;
    burst = measurement->delay > 0 ? 1 : burst;
    for (int i = 0; i < burst; i++) {
        if (measurement->setup.form != PERSISTENT)
            measurement->calls[i].root = root_of(measurement, round + i);
        work_fill(measurement->work, &measurement->pattern, &measurement->calls[i]);
    }
    struct turn turn = measurement->delay == 0  ? time_burst(measurement, burst)
                       : is_skewed(measurement) ? time_late_call(measurement, round)
                                                : time_around_sleep(measurement);
    /* A rank that began to check early would take a core or memory bandwidth from one that is
     * still being timed. */
    if (!SIMULATED)
        program.Barrier(job.control);
    for (int i = 0; i < burst; i++)
        check(measurement, &measurement->calls[i]);
    return turn;
}

/* Takes a turn for --first: returns the mean time of the first calls on a new communicator. */
static struct turn take_first_turn(void *subject, int round, int burst)
{
    struct measurement *measurement = subject;
    int calls = (int)measurement->setup.first;
    double seconds = 0;
    program.Comm_dup(measurement->setup.comm, &measurement->arguments.comm);
    for (int made = 0; made < calls; made += burst) {
        burst = burst < calls - made ? burst : calls - made;
        seconds += burst * take_turn(subject, round + made, burst).seconds;
    }
    program.Comm_free(&measurement->arguments.comm);
    return (struct turn){.seconds = seconds / calls};
}

void measurement_warm(struct measurement *measurement, size_t calls)
{
    int burst = measurement_contender(measurement).burst;
    for (int made = 0; made < (int)calls; made += burst)
        take_turn(measurement, made, burst < (int)calls - made ? burst : (int)calls - made);
}

struct contender measurement_contender(struct measurement *measurement)
{
    return (struct contender){measurement->setup.first ? take_first_turn : take_turn, measurement,
                              measurement->delay > 0 ? 1 : measurement->work->longest_burst};
}

struct choir_choice measurement_explain(const struct measurement_setup *setup,
                                        const struct work *work)
{
    struct choir_choice choice;
    const char *call = call_name(work->collective, setup->form);
    size_t count = (size_t)count_of(setup, work) * (work->block ? work->bytes / work->block : 0);
    if (choir_explain(setup->comm, call, count, type_of(setup, work, &program), work->op,
                      &choice) != MPI_SUCCESS)
        job_fail("the library cannot say what %s would run", call);
    return choice;
}

struct item choice_format(const struct choir_choice *choice)
{
    struct parameters parameters = {choice->segment, choice->radix};
    struct item item;
    snprintf(item.text, sizeof item.text, "%s",
             algorithm_format(choice->algorithm ? choice->algorithm : "", parameters).text);
    return item;
}

bool choice_is(const struct choir_choice *choice, const char *text)
{
    struct word rest = word_of(text);
    return word_is(word_take(&rest, ":"), choice->algorithm);
}

void choice_force(MPI_Comm comm, enum collective collective, const char *algorithm)
{
    char text[2 * sizeof(struct item)] = "";
    if (algorithm)
        snprintf(text, sizeof text, "%s=%s", collective_name(collective), algorithm);
    if (choir_comm_set_algorithm(comm, text) != MPI_SUCCESS)
        job_fail("the library refuses to force %s", text);
}
