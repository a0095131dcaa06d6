/* Brings in the host. The program links no MPI, since hosts that share an ABI differ in their
 * sonames and one install serves them all. */
#ifndef CHOIR_MEASURE_LOAD_H
#define CHOIR_MEASURE_LOAD_H

#include "host/host.h"

/* Fills `host`, and fills `table` with what each MPI_ name means to a program. `library` is the
 * host's file, or NULL for the one that belongs to the launcher. */
bool load_host(const char *library, struct host *table, struct error_message *error);

/* The persistent form of a collective such as "Bcast" on one side, or NULL. */
void *load_persistent(const struct host *side, const char *name);

#endif
