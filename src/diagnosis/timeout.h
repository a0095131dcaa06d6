/* CHOIR_TIMEOUT. A rank whose wait is over calls the roll of the whole job, says who is missing and
 * ends it. The roll call also tells the others that they need not: of several callers, the lowest
 * speaks. At a site that is all, and the job goes on. */
#ifndef CHOIR_DIAGNOSIS_TIMEOUT_H
#define CHOIR_DIAGNOSIS_TIMEOUT_H

#include "communicator/context.h"

/* Collective over the job, once its nodes are known. `last_words` gets the message on the rank that
 * speaks, and NULL on those that hear of it. False without memory. */
bool timeout_open(void (*last_words)(const char *message));

/* Whether a wait that began at `since`, by clock_running_seconds(), is over. */
bool timeout_has_passed(double since);

/* For a context that has waited too long in that call. Returns if another rank speaks. */
void timeout_expire(struct context *context, uint64_t number);

/* The same without a roll call, for a thread that must not call the host. */
void timeout_expire_alone(const char *call);

/* Notes that a rank of the world is calling the roll. For inquiry_listen(), before it answers. */
void timeout_note_caller(int peer);

#endif
