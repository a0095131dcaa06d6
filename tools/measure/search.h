/* Finds the best algorithm and parameters for one call. Collective, with the same outcome on all
 * ranks. */
#ifndef CHOIR_MEASURE_SEARCH_H
#define CHOIR_MEASURE_SEARCH_H

#include "measure/compare.h"

enum {
    MOST_CANDIDATES = 128
};

struct field {
    int count;
    struct prediction of[MOST_CANDIDATES];
};

/* Unless it is there already, or the field is full. */
void field_add(struct field *field, struct prediction candidate);

/* Every algorithm of the collective, with its own choice of parameters. */
void field_add_all(struct field *field, enum collective collective);

/* The least time of an algorithm's candidates, or of all for NULL; 0 if none ran. */
double field_best(const struct field *field, const struct algorithm *algorithm);

/* How much the parameters of the best candidates are varied. */
enum search {
    SEARCH_NONE,
    SEARCH_NEAR, /* half and twice the segment, and the next radices */
    SEARCH_WIDE
};

struct outcome {
    bool measured;
    struct prediction winner; /* without an algorithm unless it clearly beats the usual choice */
    double gain;
    struct item usual;
    double turn_cost;
};

/* `field` gets the times, and the candidates that the search adds, fastest first. `turn_cost` is a
 * guess of a turn on the wall clock, and `seconds` is the time to spend on close rivals. */
struct outcome search_best(const struct target *target, struct field *field, enum search search,
                           struct budget *budget, double turn_cost, double seconds);

#endif
