/* Finds the place in the program's own code that made the MPI call which this thread is in. Frames
 * of Fortran bindings, profilers and choir itself may lie between that place and the entry
 * point. */
#ifndef CHOIR_RECORDING_CALL_SITE_H
#define CHOIR_RECORDING_CALL_SITE_H

/* Returns the return address of the innermost frame that belongs to the program. `returns_to` is
 * the entry point's own return address. That is also the result if it lies in the program, or if
 * the stack cannot be unwound. */
const void *call_site_in_program(const void *returns_to);

#endif
