/* Unwinds the threads of another process. */
#ifndef CHOIR_TOOLS_FRAMES_H
#define CHOIR_TOOLS_FRAMES_H

#include <elfutils/libdwfl.h>
#include <limits.h>
#include <stdbool.h>

enum {
    MOST_FRAMES = 128
};

/* The innermost first. */
struct frames {
    int count;
    bool lacks_outer; /* the thread was not stopped, and the rest would need its registers */
    /* For all but the innermost, the last byte of a call instruction. */
    Dwarf_Addr addresses[MOST_FRAMES];
};

/* NULL if the process's files cannot be listed. Only one may be open. End it with dwfl_end(). */
Dwfl *frames_open(int process);

/* Returns 0 or an errno. */
int frames_read(Dwfl *session, int thread, struct frames *frames);

/* How this command reaches a file of that process, which may be in a container: `path`, or `room`.
 */
const char *frames_resolve_path(int process, const char *path, char room[PATH_MAX]);

#endif
