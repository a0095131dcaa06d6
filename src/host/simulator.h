/* What the rest of choir needs to know of the build for SimGrid, a simulator that runs all ranks in
 * one process and gives each a simulated clock. Code tests the constant SIMULATED, and needs no
 * #ifdef. Where SimGrid's MPI differs from a real one, host/simgrid.c makes up for it. */
#ifndef CHOIR_HOST_SIMULATOR_H
#define CHOIR_HOST_SIMULATOR_H

#include <stdbool.h>

#ifdef CHOIR_SIMULATED
#define SIMULATED true
#else
#define SIMULATED false
#endif

/* Only the build for SimGrid defines these two, so every call must be under `if (SIMULATED)`.
 * simgrid_wrap_host() replaces entries of the filled `host` table by wrappers. */
void simgrid_wrap_host(void);
void simgrid_sleep(double seconds);

/* Advances the calling rank's simulated clock, in which computing otherwise takes no time. */
static inline void simulator_charge_call(double seconds)
{
    if (SIMULATED)
        simgrid_sleep(seconds);
}

#endif
