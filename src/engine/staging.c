#include "engine/staging.h"

#include "base/arithmetic.h"

#include <stdlib.h>

enum {
    MOST_KEPT_BYTES = 2 * MIB + 256 * KIB
};

static struct carrier *_Atomic spare;

struct carrier *carrier_take(struct carrier **unused)
{
    struct carrier *carrier = *unused ? *unused : atomic_exchange(&spare, NULL);
    *unused = carrier ? carrier->next : NULL;
    if (!carrier) {
        if (!(carrier = aligned_alloc(_Alignof(struct carrier), sizeof *carrier)))
            return NULL;
        carrier->bounce = NULL;
        carrier->bounce_room = 0;
    }
    carrier->envelope_is_out = false;
    carrier->bytes = carrier->posted = carrier->done = 0;
    carrier->requests = carrier->few_requests;
    return carrier;
}

bool carrier_load(struct carrier *carrier, size_t bytes, bool scattered)
{
    carrier->bytes = bytes;
    carrier->most_posted = scattered ? FEW_FRAGMENTS : divide_up(bytes, FRAGMENT);
    if (carrier->most_posted > FEW_FRAGMENTS)
        carrier->requests = malloc(carrier->most_posted * sizeof(MPI_Request));
    size_t room = scattered ? smaller(bytes, (size_t)FEW_FRAGMENTS * FRAGMENT) : 0;
    if (room > carrier->bounce_room) {
        free(carrier->bounce);
        carrier->bounce = malloc(room);
        carrier->bounce_room = carrier->bounce ? room : 0;
    }
    return carrier->requests && room <= carrier->bounce_room;
}

void carrier_put_back(struct carrier **unused, struct carrier *carrier)
{
    if (carrier->requests != carrier->few_requests)
        free(carrier->requests);
    carrier->next = *unused;
    *unused = carrier;
}

static void free_all(struct carrier *carrier)
{
    for (struct carrier *next; carrier; carrier = next) {
        next = carrier->next;
        free(carrier->bounce);
        free(carrier);
    }
}

void carriers_return(struct carrier **unused)
{
    size_t kept = 0;
    struct carrier **link = unused;
    while (*link && (kept += sizeof **link + (*link)->bounce_room) <= MOST_KEPT_BYTES)
        link = &(*link)->next;
    free_all(*link);
    *link = NULL;
    if (*unused)
        free_all(atomic_exchange(&spare, *unused));
    *unused = NULL;
}
