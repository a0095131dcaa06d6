/* Finds where the program itself made the call that this thread is in. Fortran bindings, profilers
 * and choir's own functions may lie between. */
#ifndef CHOIR_RECORDING_CALL_SITE_H
#define CHOIR_RECORDING_CALL_SITE_H

/* `returns_to` is the entry point's return address. That is also the answer if it lies in the
 * program, or if the stack cannot be read. */
const void *call_site_in_program(const void *returns_to);

#endif
