/* own_records SUPPORT_MODULE
 * Drives the library's reporting code without the rest of the library, for check-ending. It makes
 * up its records, and opens the support module as the library does. While rank 0 records, another
 * of its threads writes partial.json. The job ends with whole.json, after which late.json must not
 * be written. */
#include "recording/record.h"
#include "shutdown/gather_report.h"

#include <dlfcn.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>

#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
#define SUPPORT_NAMESPACE LM_ID_BASE
#else
#define SUPPORT_NAMESPACE LM_ID_NEWLM
#endif

static const struct support *support;
static atomic_bool abandoned;
static volatile int returns; /* keeps a call from becoming a jump */

static _Atomic double now;

static double made_up_time(void)
{
    return now;
}

__attribute__((noinline)) static void call(enum collective collective, double seconds)
{
    struct open_record *open = record_open(
        &(struct record){.collective = collective, .site = __builtin_return_address(0)});
    now = now + seconds;
    record_close(open);
}

__attribute__((noinline, visibility("default"))) void exported_caller(void);

void exported_caller(void)
{
    call(BCAST, 3);
    returns++;
}

__attribute__((noinline)) static void hidden_caller(void)
{
    call(BCAST, 1);
    returns++;
}

static void *abandon(void *unused)
{
    for (int turn = 0; turn < 5; turn++)
        report_abandon("SIGTERM", "", "partial.json", support);
    abandoned = true;
    return unused;
}

static void abandon_while_recording(void)
{
    pthread_t thread;
    if (pthread_create(&thread, NULL, abandon, NULL) != 0)
        abort();
    int barriers = 0;
    for (; !abandoned; barriers++)
        call(BARRIER, 0);
    pthread_join(thread, NULL);
    printf("%d\n", barriers);
}

static void learn(void)
{
    struct race_row race = {.collective = BCAST,
                            .bytes = {0, SIZE_MAX},
                            .predicted = "binomial",
                            .winner = "chain",
                            .gain = 2};
    report_add_learning(&race, 1, 2e-6, 1e-7, 1e10);
}

int main(int argc, char **argv)
{
    struct error_message error;
    int rank = 0;
    MPI_Init(&argc, &argv);
    void *module = argc == 2 ? dlmopen(SUPPORT_NAMESPACE, argv[1], RTLD_NOW) : NULL;
    support = module ? dlsym(module, "choir_support") : NULL;
    if (!support || !host_open(&error))
        return EXIT_FAILURE;
    host.Comm_rank(host.world, &rank);

    report_abandon("too early", "", "early.json", support);
    record_use_clock(made_up_time);
    report_start(host.world);
    hidden_caller();
    exported_caller();
    if (rank == 0) {
        abandon_while_recording();
        learn();
    }
    report_finish(host.world, "whole.json", support);
    report_abandon("too late", "", "late.json", support);
    return MPI_Finalize();
}
