/* The functions that run a whole blocking call of a plan, one of which is the plan's
 * `run_blocking`. A short call takes about 100 ns, so the commonest kinds of plan have specialised
 * functions, which leave out what they do not need. All of them send the same messages and make the
 * same posts, so ranks may differ in which they use. */
#ifndef CHOIR_CALL_BLOCKING_H
#define CHOIR_CALL_BLOCKING_H

#include "plan/plan.h"

/* The general function, which runs any plan. */
blocking_function blocking_any;

/* The functions for the calls that shm/short_path.h serves; NULL for the other collectives. */
extern HIDDEN blocking_function *const blocking_short_paths[COLLECTIVES];

/* Returns the fastest function that can run the plan. plan_bind() must have been called. */
blocking_function *blocking_function_for(const struct plan *plan);

#endif
