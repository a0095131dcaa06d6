/* The choice of a schedule where nothing is forced or tuned. */
#ifndef CHOIR_SELECT_USUAL_H
#define CHOIR_SELECT_USUAL_H

#include "select/select.h"

/* Sets all but the reason. It is `host` only if no schedule applies. */
struct choice usual_schedule(const struct shape *shape);

#endif
