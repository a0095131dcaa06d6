/* Unwinds the threads of another process. */
#ifndef CHOIR_TOOLS_FRAMES_H
#define CHOIR_TOOLS_FRAMES_H

#include <elfutils/libdwfl.h>
#include <stdbool.h>

enum {
    MOST_FRAMES = 128
};

/* The innermost first. */
struct frames {
    int count;
    /* For all but the innermost, the last byte of a call instruction. */
    Dwarf_Addr addresses[MOST_FRAMES];
};

/* NULL if the process's files cannot be listed. The caller ends it with dwfl_end(). */
Dwfl *frames_open(int process);

/* Returns 0 or an errno. */
int frames_read(Dwfl *session, int thread, struct frames *frames);

/* The imported function that the call at this address names, or NULL. */
const char *frames_callee(Dwfl *session, Dwarf_Addr call);

#endif
