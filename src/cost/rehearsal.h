/* Lets schedules that extend themselves from their notes do so, with no clock and no data but the
 * notes, so that the cost model can take them as fixed. */
#ifndef CHOIR_COST_REHEARSAL_H
#define CHOIR_COST_REHEARSAL_H

#include "schedule/schedule.h"

/* `schedules` holds each rank's. An extension that has run becomes a join, which the steps that it
 * added wait for; one that depends on the order of arrival stays. False without memory. */
bool rehearse(struct schedule *schedules, int ranks);

#endif
