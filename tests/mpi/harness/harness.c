/* Implements harness.h: options, failures, the time limit and the running of cases. It also counts
 * the calls that the program makes, and appends the counts to the file that TEST_LEDGER names,
 * which `launch` compares with choir's report. */
#include "harness/harness.h"

#include <dlfcn.h>
#include <sched.h>
#include <signal.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#define ORDERING_TAG 32000

int world_rank, world_size;

static char **arguments;
static _Thread_local char description[256];
static atomic_long calls[COLLECTIVES][FORMS], plain_calls[COLLECTIVES][FORMS];

const char *option_text(const char *name, const char *otherwise)
{
    size_t length = strlen(name);
    for (char **argument = arguments; *argument; argument++)
        if (strncmp(*argument, name, length) == 0 && (*argument)[length] == '=')
            return *argument + length + 1;
    return otherwise;
}

long option(const char *name, long otherwise)
{
    const char *text = option_text(name, NULL);
    return text ? strtol(text, NULL, 0) : otherwise;
}

void describe(const char *format, ...)
{
    va_list values;
    va_start(values, format);
    int length = snprintf(description, sizeof description, "rank %d: ", world_rank);
    vsnprintf(description + length, sizeof description - (size_t)length, format, values);
    va_end(values);
}

void fail_at(const char *file, int line, const char *format, ...)
{
    char message[512];
    va_list values;
    va_start(values, format);
    vsnprintf(message, sizeof message, format, values);
    va_end(values);
    fprintf(stderr, "FAILED at %s:%d: %s\n  %s\n", file, line, message, description);
    _exit(1);
}

void expect_equal_at(const char *file, int line, const char *what, long long found, long long right)
{
    if (found != right)
        fail_at(file, line, "%s is %lld, not %lld", what, found, right);
}

static void on_time_limit(int signal_number)
{
    (void)signal_number;
    char line[sizeof description + 16] = "STUCK: ";
    char *end = stpcpy(line + strlen(line), description);
    *end++ = '\n';
    if (write(STDERR_FILENO, line, (size_t)(end - line)) > 0)
        sleep(1); /* so that the other ranks get to say where they are */
    _exit(1);
}

void *hosts_function(const char *name)
{
    Dl_info place;
    expect(dladdr(dlsym(RTLD_DEFAULT, "PMPI_Comm_rank"), &place), "there is no host");
    return dlsym(dlopen(place.dli_fname, RTLD_LAZY), name);
}

void made(enum collective collective, enum form form)
{
    atomic_fetch_add_explicit(&calls[collective][form], 1, memory_order_relaxed);
}

void made_plain(enum collective collective, enum form form)
{
    atomic_fetch_add_explicit(&plain_calls[collective][form], 1, memory_order_relaxed);
}

/* The lines fit stdio's buffer, so that each rank appends them in one write. */
static void write_ledger(const char *path)
{
    FILE *file = fopen(path, "a");
    expect(file, "cannot open %s", path);
    for (enum collective c = 0; c < COLLECTIVES; c++)
        for (enum form f = 0; f < FORMS; f++)
            if (calls[c][f] > 0)
                fprintf(file, "[\"%s\", \"%s\", %ld, %ld]\n", collective_name(c), call_name(c, f),
                        calls[c][f], plain_calls[c][f]);
    expect(fclose(file) == 0, "cannot write %s", path);
}

void *allocate(size_t count, size_t size)
{
    void *memory = calloc(count ? count : 1, size);
    expect(memory, "no memory for %zu times %zu bytes", count, size);
    return memory;
}

void sleep_microseconds(long microseconds)
{
    nanosleep(&(struct timespec){microseconds / 1000000, microseconds % 1000000 * 1000}, NULL);
}

double processor_seconds(void)
{
    return (double)clock() / CLOCKS_PER_SEC;
}

int sum_of_ranks(MPI_Comm comm)
{
    int sum = world_rank;
    made(ALLREDUCE, BLOCKING);
    MPI_Allreduce(MPI_IN_PLACE, &sum, 1, MPI_INT, MPI_SUM, comm);
    return sum;
}

void check_world(void)
{
    expect_equal(sum_of_ranks(MPI_COMM_WORLD), world_size * (world_size - 1) / 2);
}

static int run_function(MPI_Comm comm, int key, void *function, void *state)
{
    (void)comm, (void)key, (void)state;
    ((void (*)(void))function)();
    return MPI_SUCCESS;
}

void during_finalize(void (*function)(void))
{
    int key;
    MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, run_function, &key, NULL);
    MPI_Comm_set_attr(MPI_COMM_SELF, key, (void *)function);
    MPI_Comm_free_keyval(&key);
}

void tell(int rank)
{
    MPI_Send(NULL, 0, MPI_BYTE, rank, ORDERING_TAG, MPI_COMM_WORLD);
}

void hear(int rank)
{
    MPI_Recv(NULL, 0, MPI_BYTE, rank, ORDERING_TAG, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
}

static void run_case(const struct test_case *test)
{
    describe("%s", test->name);
    double start = MPI_Wtime();
    test->run();
    if (world_rank == 0)
        printf("%s: %.2f s\n", test->name, MPI_Wtime() - start);
    fflush(stdout);
}

static void run_cases(const struct test_case *cases, size_t count)
{
    bool named = false;
    for (char **argument = arguments; *argument; argument++) {
        if (strchr(*argument, '='))
            continue;
        size_t i = 0;
        while (i < count && strcmp(cases[i].name, *argument) != 0)
            i++;
        expect(i < count, "there is no case %s", *argument);
        run_case(&cases[i]);
        named = true;
    }
    for (size_t i = 0; i < count && !named; i++)
        run_case(&cases[i]);
}

/* Restricts this process to the first `most` of the cores that it may use. */
static void confine(long most)
{
    cpu_set_t cores;
    sched_getaffinity(0, sizeof cores, &cores);
    for (size_t core = CPU_SETSIZE - 1; CPU_COUNT(&cores) > most; core--)
        CPU_CLR(core, &cores);
    sched_setaffinity(0, sizeof cores, &cores);
}

int harness_main(int argc, char **argv, const struct test_case *cases, size_t count)
{
    const char *seconds = getenv("TEST_SECONDS");
    arguments = argv + 1;
    describe("MPI_Init");
    if (seconds) {
        sigaction(SIGALRM, &(struct sigaction){.sa_handler = on_time_limit}, NULL);
        alarm((unsigned)strtoul(seconds, NULL, 10));
    }

    confine(option("cores", CPU_SETSIZE));
    if (option("threads", 0)) {
        int level;
        MPI_Init_thread(&argc, &argv, MPI_THREAD_MULTIPLE, &level);
        expect_equal(level, MPI_THREAD_MULTIPLE);
    } else {
        MPI_Init(&argc, &argv);
    }
    MPI_Comm_rank(MPI_COMM_WORLD, &world_rank);
    MPI_Comm_size(MPI_COMM_WORLD, &world_size);

    run_cases(cases, count);

    describe("MPI_Finalize");
    MPI_Finalize();
    const char *ledger = getenv("TEST_LEDGER");
    if (ledger)
        write_ledger(ledger);
    return 0;
}

atomic_int *open_counters(MPI_Win *window)
{
    atomic_int *counters;
    MPI_Aint size = world_rank == 0 ? world_size * (MPI_Aint)sizeof *counters : 0;
    int unit;
    MPI_Win_allocate_shared(size, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &counters, window);
    MPI_Win_shared_query(*window, 0, &size, &unit, &counters);
    counters[world_rank] = 0;
    check_world();
    return counters;
}
