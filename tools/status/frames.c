/* Unwinds a thread of another process with libdw. This file supplies libdw with the thread's
 * registers and memory, and stops the thread with ptrace where that does no harm. */
#include "status/frames.h"

#include "base/arithmetic.h"
#include "files/file.h"
#include "os/clock.h"
#include "os/process.h"

#include <elf.h>
#include <errno.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ptrace.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <sys/user.h>
#include <sys/wait.h>
#include <unistd.h>

/* The process and thread that libdw's callbacks work on. */
static struct {
    int process;
    bool is_stopped;
    struct user_regs_struct registers; /* all registers, if the thread is stopped */
    Dwarf_Word stack_pointer, counter; /* the only two that are known if it is not */
} target;

const char *frames_resolve_path(int process, const char *path, char room[PATH_MAX])
{
    snprintf(room, PATH_MAX, "/proc/%d/root%s", process, path);
    return *path != '/' || file_is_same(path, room) || access(room, F_OK) != 0 ? path : room;
}

static int find_file(Dwfl_Module *module, void **state, const char *path, Dwarf_Addr base,
                     char **found, Elf **file)
{
    char room[PATH_MAX];
    return dwfl_linux_proc_find_elf(module, state, frames_resolve_path(target.process, path, room),
                                    base, found, file);
}

static pid_t no_next_thread(Dwfl *session, void *state, void **thread_state)
{
    (void)session, (void)state, (void)thread_state;
    return 0;
}

static bool any_thread(Dwfl *session, pid_t thread, void *state, void **thread_state)
{
    (void)session, (void)thread;
    *thread_state = state;
    return true;
}

static bool read_word(Dwfl *session, Dwarf_Addr address, Dwarf_Word *word, void *state)
{
    (void)session, (void)state;
    struct iovec here = {word, sizeof *word}, there = {(void *)address, sizeof *word};
    return process_vm_readv(target.process, &here, 1, &there, 1, 0) == sizeof *word;
}

/* Gives libdw the registers of the innermost frame, in the order of their DWARF numbers. */
static bool set_registers(Dwfl_Thread *thread, void *state)
{
    (void)state;
    const struct user_regs_struct *r = &target.registers;
#ifdef __x86_64__
    const int stack_pointer = 7;
    const Dwarf_Word counter = r->rip,
                     all[] = {r->rax, r->rdx, r->rcx, r->rbx, r->rsi, r->rdi, r->rbp, r->rsp,
                              r->r8,  r->r9,  r->r10, r->r11, r->r12, r->r13, r->r14, r->r15};
#else
    const int stack_pointer = 31;
    Dwarf_Word counter = r->pc, all[32] = {[31] = r->sp};
    memcpy(all, r->regs, sizeof r->regs);
#endif
    dwfl_thread_state_register_pc(thread, target.is_stopped ? counter : target.counter);
    return target.is_stopped
               ? dwfl_thread_state_registers(thread, 0, LENGTH(all), all)
               : dwfl_thread_state_registers(thread, stack_pointer, 1, &target.stack_pointer);
}

Dwfl *frames_open(int process)
{
    static const Dwfl_Callbacks files = {.find_elf = find_file,
                                         .find_debuginfo = dwfl_build_id_find_debuginfo};
    static const Dwfl_Thread_Callbacks threads = {no_next_thread, any_thread, read_word,
                                                  .set_initial_registers = set_registers};
    target.process = process;
    Dwfl *session = dwfl_begin(&files);
    if (session && dwfl_linux_proc_report(session, process) == 0 &&
        dwfl_report_end(session, NULL, NULL) == 0 &&
        dwfl_attach_state(session, NULL, process, &threads, NULL))
        return session;
    dwfl_end(session);
    return NULL;
}

/* Returns whether the thread is blocked in a system call that a stop might disturb. A stop would
 * cut a write to a pipe short, or make epoll_wait() fail. Such a thread stands still anyway, and
 * /proc shows its stack pointer and program counter, which this function stores in `target`. */
static bool must_not_be_stopped(int thread)
{
    static const long resuming[] = {SYS_futex,  SYS_nanosleep,   SYS_clock_nanosleep,
                                    SYS_ppoll,  SYS_pselect6,    SYS_wait4,
                                    SYS_waitid, SYS_sched_yield, SYS_restart_syscall};
    char text[256], state[512], *end;
    process_read(thread, "syscall", text, sizeof text);
    process_read(thread, "status", state, sizeof state);
    long call = strtol(text, &end, 10);
    for (size_t i = 0; i < LENGTH(resuming); i++)
        if (call == resuming[i])
            return false;
    char *last = strrchr(text, ' ');
    if (end == text || !last || strstr(state, "\nState:\tT"))
        return false;
    *last = '\0';
    target.counter = strtoul(last + 1, NULL, 16);
    last = strrchr(text, ' ');
    target.stack_pointer = last ? strtoul(last, NULL, 16) : 0;
    return true;
}

static int add_frame(Dwfl_Frame *frame, void *state)
{
    struct frames *frames = state;
    Dwarf_Addr address;
    bool is_running;
    if (!dwfl_frame_pc(frame, &address, &is_running))
        return DWARF_CB_ABORT;
    frames->addresses[frames->count++] = address - !is_running;
    return frames->count < MOST_FRAMES ? DWARF_CB_OK : DWARF_CB_ABORT;
}

/* Waits for the thread to stop. Returns 0, ESRCH if it has gone, or ETIMEDOUT. */
static int await_stop(int thread, int *status)
{
    static const double timeout = 0.5;
    for (double start = clock_seconds(); clock_seconds() < start + timeout; usleep(50)) {
        int found = waitpid(thread, status, __WALL | WNOHANG);
        if (found)
            return found == thread && WIFSTOPPED(*status) ? 0 : ESRCH;
    }
    return ETIMEDOUT;
}

struct trace {
    Dwfl *session;
    int thread, error;
    struct frames *frames;
};

/* Stops the thread with PTRACE_INTERRUPT, unwinds it and lets it go on. libdw would use SIGSTOP,
 * but a launcher can see such a stop, and it would last if this command died. */
static void *stop_and_unwind(void *state)
{
    struct trace *trace = state;
    int thread = trace->thread, status = 0;
    bool is_seized = ptrace(PTRACE_SEIZE, thread, NULL, NULL) == 0 &&
                     ptrace(PTRACE_INTERRUPT, thread, NULL, NULL) == 0;
    if ((trace->error = is_seized ? await_stop(thread, &status) : errno))
        return NULL;
    struct iovec registers = {&target.registers, sizeof target.registers};
    if (ptrace(PTRACE_GETREGSET, thread, (long)NT_PRSTATUS, &registers) == 0)
        dwfl_getthread_frames(trace->session, thread, add_frame, trace->frames);
    bool took_signal = status >> 16 != PTRACE_EVENT_STOP;
    ptrace(PTRACE_DETACH, thread, NULL, (long)(took_signal ? WSTOPSIG(status) : 0));
    return NULL;
}

/* The tracer runs in a thread of its own. PTRACE_DETACH fails on a thread that has not stopped yet,
 * and then only the tracer's exit releases it. */
int frames_read(Dwfl *session, int thread, struct frames *frames)
{
    struct trace trace = {session, thread, .frames = frames};
    pthread_t tracer;
    frames->count = 0;
    frames->lacks_outer = false;
    target.is_stopped = !must_not_be_stopped(thread);
    if (!target.is_stopped)
        frames->lacks_outer = dwfl_getthread_frames(session, thread, add_frame, frames) != 0;
    else if (pthread_create(&tracer, NULL, stop_and_unwind, &trace) == 0)
        pthread_join(tracer, NULL);
    return trace.error ? trace.error : frames->count ? 0 : EIO;
}
