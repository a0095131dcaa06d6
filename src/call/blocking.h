/* The functions that make a whole blocking call of a plan. A short call takes 100 ns, so the
 * commonest kinds of plan have functions of their own, which leave out what they do not need. All
 * send and post the same, so ranks may differ in which they use. */
#ifndef CHOIR_CALL_BLOCKING_H
#define CHOIR_CALL_BLOCKING_H

#include "plan/plan.h"

blocking_function blocking_any;

/* For the calls that shm/short_path.h serves. */
extern HIDDEN blocking_function *const blocking_short_paths[COLLECTIVES];

/* Of a plan that has been bound. */
blocking_function *blocking_function_for(const struct plan *plan);

#endif
