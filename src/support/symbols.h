/* Turns an address in a program or library into a function name and a source line, with elfutils.
 * It reads only local files, and each of them once. */
#ifndef CHOIR_SUPPORT_SYMBOLS_H
#define CHOIR_SUPPORT_SYMBOLS_H

#include <stdbool.h>
#include <stdint.h>

/* A cache of the files that have been read so far. Start with a NULL pointer, and pass its
 * address. */
struct symbols;

struct code_place {
    char function[160]; /* demangled, without parameters; "" if unknown */
    bool has_line;      /* whether debug information gave a source line */
    /* "solve (cg.c:42)"; without debug information "solve+0x4c"; without symbols "app+0x11d3". */
    char text[224];
};

/* Describes an address in the file at `path`. The address is the file's own, as addr2line takes it,
 * and not one in a process. A path that is not absolute is not read. */
struct code_place symbols_describe(struct symbols **symbols, const char *path, uint64_t address);

/* Returns whether the file is part of the MPI stack: one of choir's libraries, or one that defines
 * any of mpi_layer_names (loading/mpi_library.h). */
bool symbols_is_mpi_layer(struct symbols **symbols, const char *path);

void symbols_free(struct symbols *symbols);

#endif
