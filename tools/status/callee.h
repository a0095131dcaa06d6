/* Tells which imported function a call instruction in another process calls. */
#ifndef CHOIR_TOOLS_CALLEE_H
#define CHOIR_TOOLS_CALLEE_H

#include <elfutils/libdwfl.h>

/* Returns the function's name. `call` is the address of the instruction's last byte. Returns NULL
 * if the call is not to an imported function, or the code is not x86-64. */
const char *callee_of(Dwfl *session, Dwarf_Addr call);

#endif
