/* Shares out this rank's tags among its contexts. The longer a context's range, the more bits of a
 * call's digest its tags carry (engine/routes.h). Some networks have only 19 bits in all, and most
 * programs have few communicators. So the first few contexts get long ranges, and later ones
 * shorter. */
#ifndef CHOIR_COMMUNICATOR_TAGS_H
#define CHOIR_COMMUNICATOR_TAGS_H

/* The first tag of a free range, or 0 if there is none. */
int tags_claim(void);
void tags_return(int first);

/* The length of any rank's range: a power of two. */
int tags_length(int first);

/* Ranks that make the same contexts claim the same ranges, and need no table of each other's. Those
 * that have drifted apart all go on from the highest. */
void tags_go_on_from(int first);

#endif
