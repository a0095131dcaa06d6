/* Interprets the unwound frames of another process: finds the outermost frame that belongs to MPI,
 * names that call, and names the place in the program that made it. */
#include "status/stack.h"

#include "base/arithmetic.h"
#include "loading/mpi_library.h"
#include "status/callee.h"
#include "status/frames.h"

#include <ctype.h>
#include <errno.h>
#include <glob.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum {
    /* The main thread's stack is read up to this many times. A rank that polls is between its MPI
     * calls part of the time, and at some instructions the stack cannot be unwound. */
    MOST_SAMPLES = 4
};

struct reader {
    int process;
    Dwfl *session;
    struct symbols **symbols;
    char program[PATH_MAX], program_link[32];
    struct frames frames;
};

static const char *file_of(const struct reader *reader, int frame)
{
    Dwfl_Module *module = dwfl_addrmodule(reader->session, reader->frames.addresses[frame]);
    const char *path = dwfl_module_info(module, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
    return path ? path : "";
}

/* Looks up a frame's function and source line. If the executable's file has been replaced since the
 * process started, the original is read through /proc/PID/exe. */
static struct code_place describe(const struct reader *reader, int frame)
{
    Dwarf_Addr address = reader->frames.addresses[frame], bias = 0;
    const char *path = file_of(reader, frame);
    dwfl_module_getelf(dwfl_addrmodule(reader->session, address), &bias);
    char room[PATH_MAX];
    const char *resolved = frames_resolve_path(reader->process, path, room);
    if (strcmp(path, reader->program) == 0 && access(resolved, F_OK) != 0)
        resolved = reader->program_link;
    return symbols_describe(reader->symbols, resolved, address - bias);
}

/* Returns whether the frame is in the runtime library of a language or the system, or in no
 * file. */
static bool is_runtime(const struct reader *reader, int frame)
{
    static const char *const names[] = {"libc.so",     "libc-",   "libm.so",  "libm-",
                                        "libpthread",  "ld-",     "libgcc_s", "libstdc++",
                                        "libgfortran", "libgomp", "libomp",   "libiomp"};
    const char *path = file_of(reader, frame);
    for (size_t i = 0; i < LENGTH(names); i++)
        if (strncmp(basename(path), names[i], strlen(names[i])) == 0)
            return true;
    return *path != '/';
}

/* Returns whether the frame belongs to MPI rather than to the program. A library is judged as a
 * whole. A profiler may be linked into the executable, so there only the function's name tells. */
static bool is_mpi_frame(const struct reader *reader, int frame)
{
    const char *path = file_of(reader, frame);
    if (strcmp(path, reader->program) == 0)
        return is_mpi_function(describe(reader, frame).function);
    char room[PATH_MAX];
    return !is_runtime(reader, frame) &&
           symbols_is_mpi_layer(reader->symbols, frames_resolve_path(reader->process, path, room));
}

/* Sets found->mpi_call to the C spelling of an MPI function, given its symbol in C, in a Fortran
 * binding or in choir itself. Returns false for any other symbol. */
static bool spell_as_in_c(const char *symbol, struct stack_place *found)
{
    static const char *const prefixes[] = {"MPI_", "PMPI_", "MPIX_", "PMPIX_", "our_"};
    static const char *const suffixes[] = {"_", "_", "_large", "_f08", "_f08ts"};
    size_t kind = 0;
    while (kind < LENGTH(prefixes) &&
           strncasecmp(symbol, prefixes[kind], strlen(prefixes[kind])) != 0)
        kind++;
    if (kind == LENGTH(prefixes))
        return false;
    char name[sizeof found->mpi_call - sizeof "MPIX_"];
    snprintf(name, sizeof name, "%.40s", symbol + strlen(prefixes[kind]));
    name[strcspn(name, ".@")] = '\0';
    for (char *letter = name; *letter; letter++)
        *letter = (char)(letter == name ? toupper : tolower)((unsigned char)*letter);
    for (size_t i = 0; i < LENGTH(suffixes); i++) {
        char *end = strchr(name, '\0') - smaller(strlen(suffixes[i]), strlen(name));
        if (strcmp(end, suffixes[i]) == 0)
            *end = '\0';
    }
    snprintf(found->mpi_call, sizeof found->mpi_call, "MPI%s_%s",
             strchr(prefixes[kind], 'X') ? "X" : "", name);
    return true;
}

/* Names the MPI call whose outermost frame is `outermost`. The function that the program called may
 * have made a tail call and left no frame, so the program's own call instruction is tried first. */
static void name_call(const struct reader *reader, int outermost, struct stack_place *found)
{
    const char *callee = outermost + 1 < reader->frames.count
                             ? callee_of(reader->session, reader->frames.addresses[outermost + 1])
                             : NULL;
    if (callee && spell_as_in_c(callee, found))
        return;
    for (int frame = outermost; frame >= 0; frame--)
        if (spell_as_in_c(describe(reader, frame).function, found))
            return;
    strcpy(found->mpi_call, "an MPI call");
}

/* Names the place in the program, from the frames from `first` outwards that are not in a runtime
 * library. In an MPI call, that is the first of them. Outside MPI, where `first` is 0, a frame with
 * a source line is preferred, since it says more than one in somebody else's library. */
static void name_place(const struct reader *reader, int first, struct stack_place *found)
{
    for (int frame = first; frame < reader->frames.count; frame++) {
        if (is_runtime(reader, frame))
            continue;
        struct code_place place = describe(reader, frame);
        if ((place.has_line || !*found->place) && strcmp(place.function, "_start") != 0)
            memcpy(found->place, place.text, sizeof found->place);
        if (place.has_line || first)
            return;
    }
}

static struct stack_place sample_thread(struct reader *reader, int thread)
{
    struct stack_place found = {.error = frames_read(reader->session, thread, &reader->frames)};
    int outermost = reader->frames.count - 1;
    while (outermost >= 0 && !is_mpi_frame(reader, outermost))
        outermost--;
    if (outermost >= 0)
        name_call(reader, outermost, &found);
    name_place(reader, outermost + 1, &found);
    /* A thread begins in the executable or in the C library. */
    int last = reader->frames.count - 1;
    found.is_incomplete =
        last < 1 || reader->frames.lacks_outer || *file_of(reader, last) != '/' ||
        !(is_runtime(reader, last) || !strcmp(file_of(reader, last), reader->program));
    return found;
}

/* If `found` is in no MPI call, replaces it by the first other thread that is in one that the
 * program made. The threads that the host and choir start have no frame of the program's, and so
 * are passed over. */
static void sample_other_threads(struct reader *reader, int process, struct stack_place *found)
{
    char pattern[32];
    glob_t threads;
    snprintf(pattern, sizeof pattern, "/proc/%d/task/*", process);
    if (glob(pattern, 0, NULL, &threads) != 0)
        return;
    for (size_t i = 0; i < threads.gl_pathc && !*found->mpi_call; i++) {
        int thread = (int)strtol(basename(threads.gl_pathv[i]), NULL, 10);
        struct stack_place other = thread == process ? *found : sample_thread(reader, thread);
        if (*other.mpi_call && *other.place)
            *found = other;
    }
    globfree(&threads);
}

struct stack_place stack_find(int process, struct symbols **symbols)
{
    struct reader reader = {process, frames_open(process), .symbols = symbols};
    if (!reader.session)
        return (struct stack_place){.error = EPERM};
    snprintf(reader.program_link, sizeof reader.program_link, "/proc/%d/exe", process);
    if (readlink(reader.program_link, reader.program, sizeof reader.program - 1) < 0)
        *reader.program = '\0';
    struct stack_place found = sample_thread(&reader, process);
    for (int samples = 1;
         samples < MOST_SAMPLES && !found.error && (!*found.mpi_call || found.is_incomplete);
         samples++) {
        usleep(500);
        struct stack_place next = sample_thread(&reader, process);
        if (found.is_incomplete || !next.is_incomplete)
            found = next;
    }
    if (!found.error)
        sample_other_threads(&reader, process, &found);
    dwfl_end(reader.session);
    return found;
}
