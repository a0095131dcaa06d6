/* Enforces CHOIR_TIMEOUT. A rank that has waited too long sends a timeout query to every rank of
 * the job, prints which ranks are missing from the call, and ends the job. The query also tells the
 * others that they need not do the same: of several ranks that time out together, the lowest
 * prints. With CHOIR_SITE=1, which says that the site and not the user has turned choir on, the job
 * goes on after the message. */
#ifndef CHOIR_DIAGNOSIS_TIMEOUT_H
#define CHOIR_DIAGNOSIS_TIMEOUT_H

#include "communicator/context.h"

/* Gathers the names of the nodes, for the message. Collective over the job, once its nodes are
 * known. At a timeout, `on_timeout` is called with the message on the rank that prints it, and with
 * NULL on the ranks that get a timeout query. Returns false if memory runs out. */
bool timeout_open(void (*on_timeout)(const char *message));

/* Returns whether a wait that began at `since`, by clock_running_seconds(), has passed the limit.
 * The limit is slightly longer on higher ranks, so that they do not all query the job at once. */
bool timeout_has_passed(double since);

/* Reports that the context has waited too long in the call `number`, and aborts the job. It returns
 * only if another rank or thread reports the timeout, or with CHOIR_SITE=1. */
void timeout_expire(struct context *context, uint64_t number);

/* Reports a timeout in `call` without asking who is missing, and exits the process. This is for a
 * thread that must not call the host. It returns in the same cases as timeout_expire(). */
void timeout_expire_alone(const char *call);

/* Notes that the world rank `peer` has timed out. query_poll() calls this before it replies to that
 * rank's timeout query. */
void timeout_note_peer(int peer);

#endif
