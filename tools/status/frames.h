/* Unwinds the stacks of another process's threads into lists of code addresses, without disturbing
 * the system calls that they are in. */
#ifndef CHOIR_TOOLS_FRAMES_H
#define CHOIR_TOOLS_FRAMES_H

#include <elfutils/libdwfl.h>
#include <limits.h>
#include <stdbool.h>

enum {
    MOST_FRAMES = 128
};

/* The frames of one thread, the innermost first. */
struct frames {
    int count;
    bool lacks_outer; /* the thread was not stopped, and the rest would need its registers */
    /* The program counter of the innermost frame, and for each other frame the address of the last
     * byte of its call instruction. */
    Dwarf_Addr addresses[MOST_FRAMES];
};

/* Starts a libdw session for the process. Only one may be open at a time; end it with dwfl_end().
 * Returns NULL if the process's mapped files cannot be listed. */
Dwfl *frames_open(int process);

/* Unwinds one thread, which may be stopped meanwhile. Returns 0 or an errno value. */
int frames_read(Dwfl *session, int thread, struct frames *frames);

/* Returns a path by which this command can open the file that the process, which may be in a
 * container, knows as `path`. That is either `path` itself, or a path under /proc/PID/root that is
 * written to `room`. */
const char *frames_resolve_path(int process, const char *path, char room[PATH_MAX]);

#endif
