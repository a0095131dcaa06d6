/* The pool of staging buffers: a list for each running call, and one list of spares for the
 * process. */
#include "engine/staging.h"

#include "base/arithmetic.h"

#include <stdatomic.h>
#include <stdlib.h>

enum {
    /* Enough for one long send and one long receive. */
    MOST_KEPT_BYTES = 4 * MIB + 256 * KIB
};

static struct staging *_Atomic spare;

struct staging *staging_take(struct staging **unused, size_t room)
{
    if (!*unused)
        *unused = atomic_exchange(&spare, NULL);
    struct staging **link = unused;
    while (*link && (*link)->room < room)
        link = &(*link)->next;
    /* If none is large enough, the first one is replaced by a larger one. */
    struct staging *staging = *link ? *link : *(link = unused);
    if (staging)
        *link = staging->next;
    if (!staging || staging->room < room) {
        free(staging);
        if (!(staging = malloc(sizeof *staging + room)))
            return NULL;
        staging->room = room;
    }
    staging->posted = staging->done = 0;
    return staging;
}

void staging_put_back(struct staging **unused, struct staging *staging)
{
    staging->next = *unused;
    *unused = staging;
}

static void free_all(struct staging *staging)
{
    for (struct staging *next; staging; staging = next) {
        next = staging->next;
        free(staging);
    }
}

void staging_return(struct staging **unused)
{
    size_t kept = 0;
    struct staging **link = unused;
    while (*link && (kept += sizeof **link + (*link)->room) <= MOST_KEPT_BYTES)
        link = &(*link)->next;
    free_all(*link);
    *link = NULL;
    if (*unused)
        free_all(atomic_exchange(&spare, *unused));
    *unused = NULL;
}

void staging_drop_spares(void)
{
    free_all(atomic_exchange(&spare, NULL));
}
