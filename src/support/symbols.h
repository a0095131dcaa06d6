/* Names a place in a program or library, with elfutils. */
#ifndef CHOIR_SUPPORT_SYMBOLS_H
#define CHOIR_SUPPORT_SYMBOLS_H

#include <stdbool.h>
#include <stdint.h>

/* The files that have been read so far. NULL is none. */
struct symbols;

struct code_place {
    char function[160]; /* demangled, without parameters; "" if unknown */
    bool has_line;
    /* "solve (cg.c:42)"; without debug information "solve+0x4c"; without symbols "app+0x11d3". */
    char text[224];
};

/* `address` is one of the file's own, as addr2line takes them. */
struct code_place symbols_describe(struct symbols **symbols, const char *path, uint64_t address);

/* Whether the file defines any of mpi_layer_names: see loading/mpi_library.h. */
bool symbols_are_mpis(struct symbols **symbols, const char *path);

void symbols_free(struct symbols *symbols);

#endif
