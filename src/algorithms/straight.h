/* Blocks sent straight from the rank that has them to the rank that needs them, for builders that
 * pass the short ones on in some other way. Only its sender knows how long a block is, since its
 * receiver may have more room. So those builders tell the receiver first. */
#ifndef CHOIR_ALGORITHMS_STRAIGHT_H
#define CHOIR_ALGORITHMS_STRAIGHT_H

#include "schedule/schedule.h"

#include <stdint.h>

/* In a list of the sizes of short blocks, one that goes straight. */
#define GOES_STRAIGHT UINT16_MAX

static inline uint16_t announced_size(size_t bytes, size_t longest)
{
    return bytes <= longest ? (uint16_t)bytes : GOES_STRAIGHT;
}

static inline size_t bytes_passed_on(uint16_t size)
{
    return size == GOES_STRAIGHT ? 0 : size;
}

/* Whether a block of the size that was told fits its room. An empty one fits only where there is
 * none, as in the algorithms that send every block straight. If not, the call ends. */
bool block_fits(struct schedule *s, int sender, uint16_t size, size_t room);

/* Sends this rank's blocks of more than `longest` bytes, and copies its own whatever its size. */
void straight_send(struct schedule *s, size_t longest);

/* Receives the blocks of the ranks for which `comes_straight` holds. */
void straight_receive(struct schedule *s,
                      bool comes_straight(const struct schedule *s, int sender));

static inline bool call_gathers(const struct schedule *s)
{
    return collective_family(s->problem->shape.collective) == FAMILY_GATHER;
}

#endif
