/* Loads the host at run time. The measuring program links no MPI library, because hosts that share
 * an ABI differ in their sonames, and one install of choir serves them all. */
#ifndef CHOIR_MEASURE_LOAD_H
#define CHOIR_MEASURE_LOAD_H

#include "host/host.h"

/* Loads the host and fills the global `host` with its own functions. Fills `table` with the
 * functions that a program reaches by the MPI_ names, which are choir's where it has them.
 * `library` is the host's file, or NULL for the one that belongs to the launcher. Returns false and
 * sets `error` if that fails. */
bool load_host(const char *library, struct host *table, struct error_message *error);

/* Returns this side's function for the persistent form of a collective, given a name such as
 * "Bcast". Returns NULL if the side has none. */
void *load_persistent(const struct host *side, const char *name);

#endif
