/* Shares out this rank's tags among its contexts, as one range for each. The longer a context's
 * range, the more bits of a call's digest its tags carry (engine/routes.h). Some networks have only
 * 19 bits of tag in all, and most programs have few communicators. So the first few contexts get
 * long ranges, and later ones shorter. A range is known by its first tag. */
#ifndef CHOIR_COMMUNICATOR_TAGS_H
#define CHOIR_COMMUNICATOR_TAGS_H

/* Claims a free range and returns its first tag, or returns 0 if there is none. */
int tags_claim(void);
void tags_return(int first);

/* Returns the length of the range that begins at `first`, on any rank. It is a power of two. */
int tags_length(int first);

/* Makes the search for a free range go on after the one at `first`. Ranks that make the same
 * contexts claim the same ranges, and then need no table of each other's. Ranks that have drifted
 * apart get back into step by all calling this with the highest of their ranges. */
void tags_go_on_from(int first);

#endif
