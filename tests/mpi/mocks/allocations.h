/* What a program can ask of mocks/allocations.c, which it finds with dlsym. */
#ifndef CHOIR_TESTS_ALLOCATIONS_H
#define CHOIR_TESTS_ALLOCATIONS_H

/* How many allocations choir's own code has made in this process, and where it made the last. */
long allocations_by_choir(void **last_site);

#endif
