/* The SIGTERM handler, and the thread on rank 0 that writes partial reports. */
#include "shutdown/early_end.h"

#include "base/arithmetic.h"
#include "host/message.h"
#include "host/simulator.h"
#include "os/process.h"
#include "os/thread.h"
#include "shutdown/gather_report.h"
#include "startup/startup.h"

#include <errno.h>
#include <semaphore.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

static char *destination; /* the report's path */
static pid_t owner;       /* a forked child inherits the handler, but has no thread and no report */
static struct sigaction program_action; /* the action for SIGTERM that ours has replaced */

/* Rank 0 writes from a thread, since the signal may have stopped the program inside malloc. The
 * handler posts `wanted`, and sets `holds_signal` if the thread is to pass the signal on
 * afterwards. */
static pthread_t writer;
static sem_t wanted;
static atomic_bool has_writer, holds_signal;

static struct stat file_as_known; /* the report when the job began, or this rank last wrote it */
static atomic_bool has_timed_out;

static void write_report(const char *cause, const char *message)
{
    struct error_message error;
    const struct support *support = destination ? startup_support(&error) : NULL;
    if (support)
        report_abandon(cause, message, destination, support);
}

void early_end_time_out(const char *message)
{
    has_timed_out = true;
    if (message)
        write_report("CHOIR_TIMEOUT", message);
}

/* Returns whether another rank has written the report since this one did. No single field shows
 * that: a file that is replaced twice may get its old inode back, and some file systems keep times
 * only to the second. */
static bool file_has_changed(void)
{
    struct stat now;
    return stat(destination, &now) == 0 && S_ISREG(now.st_mode) &&
           (now.st_ino != file_as_known.st_ino || now.st_size != file_as_known.st_size ||
            now.st_mtim.tv_sec != file_as_known.st_mtim.tv_sec ||
            now.st_mtim.tv_nsec != file_as_known.st_mtim.tv_nsec);
}

/* Writes a partial report, or a draft if `cause` is NULL, unless that would replace the report of a
 * timeout. The abort after CHOIR_TIMEOUT sends SIGTERM too, and the rank that has timed out knows
 * more. If this rank never heard of the timeout, only a change of the file shows it. With
 * CHOIR_SITE=1 a timeout does not end the job, so the report of the real end does replace it. */
static void report_end(const char *cause)
{
    bool may_time_out = job.settings.timeout > 0 && !(job.settings.site && cause);
    if (may_time_out && (has_timed_out || file_has_changed()))
        return;
    write_report(cause, "");
    stat(destination, &file_as_known);
}

static void on_signal(int number, siginfo_t *information, void *context);

/* Compares only the handler's address, because a program that saves and restores our handler with
 * signal() keeps the address and loses the flags. */
static bool handler_is_ours(void)
{
    struct sigaction now;
    return sigaction(SIGTERM, NULL, &now) == 0 && now.sa_sigaction == on_signal;
}

/* Returns whether the kernel called our handler directly, and reset the action to the default on
 * delivery. That happens if the program restored our handler with System V's signal(), as in strict
 * ISO C. The action is also reset if a handler of that kind has called ours, but then ours does not
 * return to the C library's signal trampoline. Not every processor has such a trampoline. */
static bool was_reset_for_us(const void *returns_to)
{
    struct sigaction now;
    return sigaction(SIGTERM, NULL, &now) == 0 && now.sa_handler == SIG_DFL &&
           !(now.sa_flags & SA_SIGINFO) &&
           (!now.sa_restorer || (void *)now.sa_restorer == returns_to);
}

static void give_signal_back(void)
{
    if (handler_is_ours())
        sigaction(SIGTERM, &program_action, NULL);
}

static void pass_signal_on(void)
{
    sigaction(SIGTERM, &program_action, NULL);
    kill(getpid(), SIGTERM);
}

static void on_signal(int number, siginfo_t *information, void *context)
{
    /* The other ranks put off their death, because a launcher kills all ranks as soon as one has
     * died. */
    static const struct timespec time_for_rank_0 = {.tv_nsec = 300000000};
    int cause = errno;
    bool writes = has_writer && getpid() == owner;
    /* If ours is not first, the program has set a handler since, which calls the one that it
     * found. */
    bool is_first = handler_is_ours() || was_reset_for_us(__builtin_return_address(0));
    if (writes) {
        holds_signal |= is_first;
        sem_post(&wanted);
    } else if (is_first) {
        if (getpid() == owner)
            nanosleep(&time_for_rank_0, NULL);
        pass_signal_on();
    }
    if (!is_first && program_action.sa_handler != SIG_DFL)
        program_action.sa_flags &SA_SIGINFO
            ? program_action.sa_sigaction(number, information, context)
            : program_action.sa_handler(number);
    errno = cause;
}

static pid_t parent_of(pid_t process)
{
    return process == owner ? getppid() : process_parent(process);
}

/* The writer thread. It writes a partial report when the handler has caught SIGTERM, or when the
 * launcher has gone.
 *
 * A second SIGTERM, which the `timeout` command sends, makes Open MPI's mpirun exit at once. Its
 * ranks then end a second later, without a signal. A launcher gives each rank a process group,
 * whose leader may be a wrapper, so the thread watches that leader's parent.
 *
 * Open MPI 5 may also send SIGKILL microseconds after SIGTERM, so a draft is written beforehand, at
 * doubling intervals. */
static void *write_when_wanted(void *unused)
{
    enum {
        MILLISECONDS_BETWEEN_CHECKS = 250,
        CHECKS_BEFORE_FIRST_DRAFT = 4,
        MOST_CHECKS_BETWEEN_DRAFTS = 240
    };
    pid_t leader = getpgrp(), launcher = parent_of(leader);
    for (size_t checks = 1, next_draft = CHECKS_BEFORE_FIRST_DRAFT; has_writer; checks++) {
        if (thread_await(&wanted, MILLISECONDS_BETWEEN_CHECKS) && has_writer) {
            report_end("SIGTERM");
            next_draft = 0;
        } else if (launcher && parent_of(leader) != launcher) {
            report_end("the launcher has gone");
            launcher = 0;
        } else if (checks == next_draft) {
            report_end(NULL);
            next_draft += smaller(checks, MOST_CHECKS_BETWEEN_DRAFTS);
        }
        if (atomic_exchange(&holds_signal, false))
            pass_signal_on();
    }
    return unused;
}

/* Writes the partial report if the program calls exit(), as a SIGTERM handler of its own that it
 * set after ours may do. */
static void on_exit_of_rank_0(void)
{
    if (has_writer && getpid() == owner)
        report_end("exit before MPI_Finalize");
}

void early_end_open(const char *path)
{
    size_t length = job.rank == 0 ? strlen(path) : 0;
    host.Bcast(&length, sizeof length, host.byte, 0, message_world);
    destination = startup_allocate(length + 1, 1);
    if (job.rank == 0)
        memcpy(destination, path, length + 1);
    host.Bcast(destination, (int)length, host.byte, 0, message_world);
    if (SIMULATED) /* All ranks are one process. */
        return;
    owner = getpid();
    if (job.rank == 0) {
        stat(destination, &file_as_known);
        sem_init(&wanted, 0, 0);
        has_writer = true;
        has_writer = thread_spawn(&writer, write_when_wanted, NULL);
        atexit(on_exit_of_rank_0);
    }
    struct sigaction ours = {.sa_sigaction = on_signal, .sa_flags = SA_SIGINFO | SA_RESTART};
    if (sigaction(SIGTERM, NULL, &program_action) == 0 && program_action.sa_handler != SIG_IGN)
        sigaction(SIGTERM, &ours, NULL);
}

void early_end_close(void)
{
    give_signal_back();
    if (!atomic_exchange(&has_writer, false))
        return;
    sem_post(&wanted);
    pthread_join(writer, NULL);
    if (atomic_exchange(&holds_signal, false))
        pass_signal_on();
}
