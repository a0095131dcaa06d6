/* Tests the helper thread. In most cases one rank starts its calls and then makes no MPI call until
 * all the others have finished theirs, so no case depends on timing. */
#include "harness/trial.h"

#include <fenv.h>
#include <glob.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    LONG_CALL = 1 << 20 /* values: more than a rank can post ahead */
};

static MPI_Win window;
static atomic_int *finished;
static int round_number;

static void begin_case(void)
{
    finished = open_counters(&window);
    round_number = 1;
}

static void stay_away(int absent)
{
    for (int rank = 0; world_rank == absent && rank < world_size; rank++)
        while (rank != absent && finished[rank] < round_number)
            sleep_microseconds(200);
}

static void end_round(void)
{
    finished[world_rank] = round_number++;
}

static void finish_without(struct trial *trial, int absent)
{
    stay_away(absent);
    trial_finish(trial);
    end_round();
}

static void begin_long_call(struct trial *trial, MPI_Comm comm, enum collective collective)
{
    trial_begin(trial,
                &(struct call_spec){.comm = comm, collective, NONBLOCKING, DOUBLES, LONG_CALL});
}

static void any_call_goes_on_without_a_rank(void)
{
    begin_case();
    for (int round = 0; round < 4 * option("rounds", 3); round++)
        for (enum collective c = 0; c < GLOBAL_COLLECTIVES; c++) {
            struct trial trial;
            struct call_spec spec = call_spec_for(c, MPI_COMM_WORLD, (uint64_t)round, 2000);
            spec.form = (round + (int)c) % 3 ? NONBLOCKING : PERSISTENT;
            if (round % 2)
                spec.amount = option("most", LONG_CALL / 2) / GRAIN * GRAIN * (spec.amount > 0);
            trial_begin(&trial, &spec);
            trial_free_handles(&trial);
            finish_without(&trial, (round / 2 + (int)c) % world_size);
            trial_destroy(&trial);
        }
    MPI_Win_free(&window);
}

/* The absent rank starts them all first, and the others go through them backwards. */
static void more_calls_than_chunks(void)
{
    static const enum collective kinds[] = {BCAST, ALLREDUCE, ALLTOALL, ALLGATHER};
    struct trial trials[16][2];
    MPI_Comm comms[LENGTH(trials)];
    begin_case();
    for (size_t i = 0; i < LENGTH(comms); i++)
        MPI_Comm_dup(MPI_COMM_WORLD, &comms[i]);
    for (size_t turn = 0; turn < LENGTH(comms); turn++) {
        size_t i = world_rank ? LENGTH(comms) - 1 - turn : turn;
        for (size_t j = 0; j < LENGTH(trials[i]); j++)
            trial_begin(&trials[i][j], &(struct call_spec){.comm = comms[i],
                                                           kinds[(i + j) % LENGTH(kinds)],
                                                           NONBLOCKING,
                                                           WORDS,
                                                           option("most", 200000),
                                                           .seed = i});
        if (world_rank)
            trial_finish(&trials[i][1]);
    }
    stay_away(0);
    end_round();
    for (size_t i = 0; i < LENGTH(comms); i++) {
        trial_end(&trials[i][0]);
        trial_end(&trials[i][1]);
        MPI_Comm_free(&comms[i]);
    }
    MPI_Win_free(&window);
}

/* Rank 0 has no cells left. Without single copy, rank 1 asks for rank 0's relay buffer and leaves
 * MPI. Rank 2, which has no call with rank 1, needs that buffer too. */
static void an_absent_reader_holds_up_no_other_team(void)
{
    struct trial trials[5];
    MPI_Comm comms[LENGTH(trials)];
    const int last = LENGTH(trials) - 1;
    if (world_size != 3)
        return;
    begin_case();
    for (int i = 0; i <= last; i++)
        MPI_Comm_split(MPI_COMM_WORLD, world_rank == (i < last ? 2 : 1) ? MPI_UNDEFINED : 0, 0,
                       &comms[i]);
    if (world_rank > 0)
        hear(world_rank - 1);
    int first = world_rank ? last - 2 + world_rank : 0, end = last + (world_rank != 1);
    struct call_spec spec = {.collective = BCAST, NONBLOCKING, BYTES, 1 << 20};
    for (int i = first; i < end; i++) {
        spec.comm = comms[i];
        trial_begin(&trials[i], &spec);
    }
    if (world_rank < 2)
        tell(world_rank + 1);
    else
        trial_finish(&trials[last]);
    finished[world_rank] = 1;
    while (!finished[2])
        sleep_microseconds(200);
    for (int i = 0; i <= last; i++) {
        if ((spec.comm = comms[i]) == MPI_COMM_NULL)
            continue;
        if (i < first)
            trial_begin(&trials[i], &spec);
        trial_end(&trials[i]);
        MPI_Comm_free(&comms[i]);
    }
    MPI_Win_free(&window);
}

/* The helper runs before the mode is set, so it cannot have inherited it. */
static void sums_round_as_their_rank_does(void)
{
    double *in = allocate(2 * (size_t)LONG_CALL, sizeof *in), *out = in + LONG_CALL;
    static const int modes[] = {FE_TONEAREST, FE_UPWARD, FE_TONEAREST};
    begin_case();
    for (int i = 0; i < LONG_CALL; i++)
        in[i] = world_rank == 0 ? 1 : world_rank == 1 ? 0x1p-80 : 0;
    for (size_t mode = 0; mode < LENGTH(modes); mode++) {
        MPI_Request request;
        fesetround(modes[mode]);
        MPI_Iallreduce(in, out, LONG_CALL, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD, &request);
        made(ALLREDUCE, NONBLOCKING);
        stay_away(0);
        MPI_Wait(&request, MPI_STATUS_IGNORE);
        end_round();
        for (int i = 0; i < LONG_CALL; i++)
            expect(out[i] == (modes[mode] == FE_UPWARD ? 1 + 0x1p-52 : 1), "sum %d is %a", i,
                   out[i]);
    }
    free(in);
    MPI_Win_free(&window);
}

/* Returns the number of helper threads in this process, and fails unless each blocks the signal. */
static int count_helpers(int signal_number)
{
    glob_t threads;
    int helpers = 0;
    expect_equal(glob("/proc/self/task/*/status", 0, NULL, &threads), 0);
    for (size_t i = 0; i < threads.gl_pathc; i++) {
        char text[4096] = "";
        FILE *file = fopen(threads.gl_pathv[i], "r");
        if (file && fread(text, 1, sizeof text - 1, file) && strstr(text, "choir helper")) {
            unsigned long long blocked = strtoull(strstr(text, "SigBlk:") + 7, NULL, 16);
            expect(blocked >> (signal_number - 1) & 1, "the helper takes signal %d", signal_number);
            helpers++;
        }
        if (file)
            fclose(file);
    }
    globfree(&threads);
    return helpers;
}

/* Rank 1 starts late, so rank 0 leaves work behind. */
static void helpers_are_as_many_as_asked(void)
{
    struct trial trial;
    int level;
    if (world_rank == 1)
        hear(0);
    begin_long_call(&trial, MPI_COMM_WORLD, ALLREDUCE);
    if (world_rank == 0) {
        expect_equal(count_helpers(SIGALRM), option("helpers", 1));
        tell(1);
    }
    trial_end(&trial);
    if (!getenv("CHOIR_PROGRESS")) {
        UNSEEN(PMPI_Query_thread)(&level);
        expect_equal(level, option("threads", 0) ? MPI_THREAD_MULTIPLE : MPI_THREAD_SINGLE);
    }
}

static atomic_int alarms;

static void count_alarm(int signal_number)
{
    alarms += signal_number == SIGALRM;
}

static void signals_and_children_disturb_nothing(void)
{
    begin_case();
    sigaction(SIGALRM, &(struct sigaction){.sa_handler = count_alarm}, NULL);
    setitimer(ITIMER_REAL, &(struct itimerval){{0, 500}, {0, 500}}, NULL);
    for (int absent = 0; absent < world_size; absent++) {
        struct trial trial;
        if (world_rank == absent)
            for (int before = alarms; alarms < before + 20;)
                pause(); /* so that the others sleep */
        begin_long_call(&trial, MPI_COMM_WORLD, ALLREDUCE);
        for (int children = 0; world_rank == absent && children < 3; children++) {
            int status;
            pid_t child = fork();
            if (child == 0)
                _exit(7);
            while (waitpid(child, &status, 0) != child)
                continue;
            expect_equal(WEXITSTATUS(status), 7);
        }
        finish_without(&trial, absent);
        trial_destroy(&trial);
    }
    setitimer(ITIMER_REAL, &(struct itimerval){0}, NULL);
    MPI_Win_free(&window);
}

/* The program calls the host's own Wait and Test. They must complete the request, although the
 * helper cannot do that and not every host has a progress hook like Open MPI's. */
static void the_hosts_own_wait_completes_a_call(void)
{
    begin_case();
    for (int method = 0; method < 3; method++) {
        struct trial trial;
        begin_long_call(&trial, MPI_COMM_WORLD, ALLGATHER);
        stay_away(0);
        int done = false;
        if (method == 0)
            UNSEEN(PMPI_Wait)(&trial.request, MPI_STATUS_IGNORE);
        if (method == 1)
            UNSEEN(PMPI_Waitall)(1, &trial.request, MPI_STATUSES_IGNORE);
        while (method == 2 && !done)
            UNSEEN(PMPI_Test)(&trial.request, &done, MPI_STATUS_IGNORE);
        end_round();
        trial_end(&trial);
    }
    MPI_Win_free(&window);
}

/* Runs only with mistake=1. Rank 0's helper meets data of another call, and must leave the mismatch
 * for the program's thread to report. */
static void a_mismatch_waits_for_the_program(void)
{
    if (!option("mistake", 0))
        return;
    int *data = allocate(LONG_CALL, sizeof *data), class;
    MPI_Request request;
    MPI_Comm comm;
    begin_case();
    MPI_Comm_dup(MPI_COMM_WORLD, &comm);
    MPI_Comm_set_errhandler(comm, MPI_ERRORS_RETURN);
    if (world_rank == 0) {
        MPI_Iallreduce(MPI_IN_PLACE, data, LONG_CALL, MPI_INT, MPI_SUM, comm, &request);
        tell(1);
    } else {
        hear(0);
        MPI_Ibcast(data, LONG_CALL, MPI_INT, 1, comm, &request);
    }
    stay_away(0);
    MPI_Error_class(MPI_Wait(&request, MPI_STATUS_IGNORE), &class);
    end_round();
    expect(class != MPI_SUCCESS, "calls that differ have succeeded");
    free(data);
    MPI_Win_free(&window);
}

static struct trial last_trial;

static void end_last_trial(void)
{
    trial_end(&last_trial);
}

/* Rank 0's helper is running a call as its program enters MPI_Finalize. */
static void finalize_with_the_helper_awake(void)
{
    MPI_Comm comm;
    MPI_Comm_dup(MPI_COMM_WORLD, &comm);
    trial_create(&last_trial,
                 &(struct call_spec){.comm = comm, ALLREDUCE, NONBLOCKING, DOUBLES, 4 * LONG_CALL});
    check_world();
    trial_start(&last_trial);
    if (world_rank == 0) {
        sleep_microseconds(1000);
        during_finalize(end_last_trial);
    } else {
        end_last_trial();
    }
}

HARNESS_MAIN(CASE(any_call_goes_on_without_a_rank), CASE(more_calls_than_chunks),
             CASE(an_absent_reader_holds_up_no_other_team), CASE(sums_round_as_their_rank_does),
             CASE(helpers_are_as_many_as_asked), CASE(signals_and_children_disturb_nothing),
             CASE(the_hosts_own_wait_completes_a_call), CASE(a_mismatch_waits_for_the_program),
             CASE(finalize_with_the_helper_awake))
