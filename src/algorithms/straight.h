/* Sends blocks straight from the rank that has them to the rank that needs them. This is for
 * builders that pass short blocks on through other ranks, and send only the long ones straight.
 *
 * Only its sender knows how long a block is, since the receiver may have more room than is needed.
 * So those builders first announce each block's size to its receiver, in 16 bits. */
#ifndef CHOIR_ALGORITHMS_STRAIGHT_H
#define CHOIR_ALGORITHMS_STRAIGHT_H

#include "schedule/schedule.h"

#include <stdint.h>

/* The announced size of a block that is too long to be passed on, and goes straight. */
#define GOES_STRAIGHT UINT16_MAX

/* Returns the size to announce for a block of `bytes`, where those up to `longest` are passed
 * on. */
static inline uint16_t announced_size(size_t bytes, size_t longest)
{
    return bytes <= longest ? (uint16_t)bytes : GOES_STRAIGHT;
}

/* Returns the bytes that a block of this announced size takes in the messages that are passed
 * on. */
static inline size_t bytes_passed_on(uint16_t size)
{
    return size == GOES_STRAIGHT ? 0 : size;
}

/* Whether a block of the announced `size` fits the receiver's `room`. An empty block fits only a
 * room of 0, as in the algorithms that send every block straight. If it does not fit, this sets
 * s->mismatch, which ends the call. */
bool block_fits(struct schedule *s, int sender, uint16_t size, size_t room);

/* Sends those of this rank's blocks that are longer than `longest`, and copies the block that it
 * has for itself, whatever its size. */
void straight_send(struct schedule *s, size_t longest);

/* Receives the blocks of the ranks for which `comes_straight` holds. */
void straight_receive(struct schedule *s,
                      bool comes_straight(const struct schedule *s, int sender));

/* Whether a rooted call is a gather, and not a scatter. */
static inline bool call_gathers(const struct schedule *s)
{
    return collective_family(s->problem->shape.collective) == FAMILY_GATHER;
}

#endif
