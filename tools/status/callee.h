/* Reads another process's call instruction. */
#ifndef CHOIR_TOOLS_CALLEE_H
#define CHOIR_TOOLS_CALLEE_H

#include <elfutils/libdwfl.h>

/* The imported function that it names, or NULL. `call` is the address of its last byte. */
const char *callee_of(Dwfl *session, Dwarf_Addr call);

#endif
