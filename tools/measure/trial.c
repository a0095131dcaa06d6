#include "measure/trial.h"

#include "base/size.h"
#include "measure/datatype.h"

#include <stdlib.h>
#include <string.h>

static struct arguments make_arguments(const struct trial_plan *plan, const struct work *work)
{
    size_t ranks = (size_t)job.ranks;
    struct arguments arguments = {.side = plan->side,
                                  .collective = work->collective,
                                  .comm = plan->comm,
                                  .type = datatype_of(plan->side, plan->type),
                                  .op = MPI_SUM,
                                  .count = (int)(work->block / type_size(plan->type)),
                                  .counts = job_allocate(ranks, sizeof(int)),
                                  .offsets = job_allocate(ranks, sizeof(int)),
                                  .types = job_allocate(ranks, sizeof(MPI_Datatype))};
    for (size_t rank = 0; rank < ranks; rank++) {
        arguments.counts[rank] = arguments.count;
        arguments.offsets[rank] = (int)(rank * work->block);
        arguments.types[rank] = arguments.type;
    }
    return arguments;
}

static bool is_skewed(const struct trial *trial)
{
    return trial->plan.arrival && trial->plan.arrival->kind != ARRIVAL_NONE;
}

/* A moving root keeps the calls of a burst from running ahead of one another. */
static int root_of(const struct trial *trial, int call)
{
    return SIMULATED || is_skewed(trial) ? 0 : call % job.ranks;
}

struct trial *trial_open(const struct trial_plan *plan, const struct work *work)
{
    struct trial *trial = job_allocate(1, sizeof *trial);
    trial->plan = *plan;
    trial->work = work;
    trial->arguments = make_arguments(plan, work);
    trial->algorithm = plan->side == &host ? "host" : trial_explain(plan, work).algorithm;
    pattern_make(&trial->pattern, plan->type, plan->exact, work_summed_ranks(work));
    for (int i = 0; i < work->slots; i++) {
        trial->slots[i] = work_slot(work, plan->rival, i);
        trial->slots[i].root = root_of(trial, i);
        if (plan->form == PERSISTENT)
            calls_init(&trial->arguments, &trial->slots[i], &trial->requests[i]);
    }
    return trial;
}

void trial_close(struct trial *trial)
{
    for (int i = 0; trial->plan.form == PERSISTENT && i < trial->work->slots; i++)
        trial->plan.side->Request_free(&trial->requests[i]);
    free(trial->arguments.counts);
    free(trial->arguments.offsets);
    free(trial->arguments.types);
    free(trial);
}

static void make_calls(struct trial *trial, int burst)
{
    if (trial->plan.form == BLOCKING) {
        calls_blocking(&trial->arguments, trial->slots, burst);
    } else if (trial->plan.form == NONBLOCKING) {
        calls_nonblocking(&trial->arguments, trial->slots, burst);
    } else {
        const struct host *side = trial->plan.side;
        for (int i = 0; i < burst; i++) {
            side->Start(&trial->requests[i]);
            side->Wait(&trial->requests[i], MPI_STATUS_IGNORE);
        }
    }
}

static struct turn time_burst(struct trial *trial, int burst)
{
    double start = job_line_up(trial->plan.side);
    make_calls(trial, burst);
    return (struct turn){.inside = (job_clock() - start) / burst};
}

static struct turn time_late_call(struct trial *trial, int round)
{
    double delay = trial->delay * arrival_share(trial->plan.arrival, job.rank, job.ranks, round);
    double start = job_line_up(trial->plan.side);
    job_sleep_until(start + delay);
    double entered = job_clock();
    make_calls(trial, 1);
    double left = job_clock();
    bool is_root = collective_has_root(trial->work->collective) && job.rank == 0;
    return (struct turn){.inside = left - entered,
                         .skewed = true,
                         .entered = entered - start,
                         .left = left - start,
                         .punctual = delay == 0 && !is_root};
}

static struct turn time_around_sleep(struct trial *trial)
{
    const struct host *side = trial->plan.side;
    double start = job_line_up(side);
    if (trial->plan.form == PERSISTENT)
        side->Start(trial->requests);
    else
        calls_start(&trial->arguments, trial->slots, trial->requests);
    double started = job_clock();
    job_sleep_until(started + trial->delay);
    double woke = job_clock();
    side->Wait(trial->requests, MPI_STATUS_IGNORE);
    return (struct turn){.inside = started - start + job_clock() - woke};
}

static void check(struct trial *trial, const struct slot *slot)
{
    const struct work *work = trial->work;
    size_t offset = 0;
    if (trial->wrong || work_check(work, &trial->pattern, slot, &offset))
        return;
    struct complaint fault;
    complain(&fault, "%s of %s (%s, root %d) differs at byte %zu",
             call_name(work->collective, trial->plan.form), size_format(work->bytes).text,
             type_name(trial->plan.type), slot->root, offset);
    if (strcmp(trial->algorithm, "host") != 0)
        job_fail("WRONG RESULT from choir's %s: %s", trial->algorithm, fault.text);
    notice("rank %d: WRONG RESULT from the host, %s: %s", job.rank, job.host_name, fault.text);
    trial->wrong = true;
}

bool trial_went_wrong(const struct trial *trial)
{
    double wrong = trial->wrong;
    job_maximum(&wrong, 1);
    return wrong > 0;
}

static struct turn take_turn(void *subject, int round, int burst)
{
    struct trial *trial = subject;
    burst = trial->delay > 0 ? 1 : burst;
    for (int i = 0; i < burst; i++) {
        if (trial->plan.form != PERSISTENT)
            trial->slots[i].root = root_of(trial, round + i);
        work_fill(trial->work, &trial->pattern, &trial->slots[i]);
    }
    struct turn turn = trial->delay == 0  ? time_burst(trial, burst)
                       : is_skewed(trial) ? time_late_call(trial, round)
                                          : time_around_sleep(trial);
    /* A rank that checks early would take a core or the memory's bandwidth from one still timed. */
    if (!SIMULATED)
        program.Barrier(job.control);
    for (int i = 0; i < burst; i++)
        check(trial, &trial->slots[i]);
    return turn;
}

struct contender trial_contender(struct trial *trial)
{
    return (struct contender){take_turn, trial, trial->delay > 0 ? 1 : trial->work->slots};
}

struct choir_choice trial_explain(const struct trial_plan *plan, const struct work *work)
{
    struct choir_choice choice;
    const char *call = call_name(work->collective, plan->form);
    if (choir_explain(plan->comm, call, work->bytes / type_size(plan->type),
                      datatype_of(&program, plan->type), MPI_SUM, &choice) != MPI_SUCCESS)
        job_fail("the library cannot say what %s would run", call);
    return choice;
}
