/* Compares clocks by Cristian's method, down a binomial tree: a child asks its parent for the time,
 * and trusts the answer with the shortest round trip. */
#include "shutdown/clocks.h"

#include "recording/record.h"

#include <fcntl.h>
#include <math.h>
#include <string.h>
#include <unistd.h>

enum {
    ROUND_TRIPS = 8
};

/* Identifies a clock. Processes read the same one if they share a boot and a time namespace. */
struct clock_name {
    char boot[40], time_namespace[40];
};

/* What a parent and its child first send each other. */
struct greeting {
    struct clock_name clock;
    struct clock_fix fix; /* only the parent's is used */
};

/* Returns the name of this process's clock. `boot` is empty where the system does not tell it. */
static struct clock_name name_clock(void)
{
    struct clock_name name = {0};
    int file = open("/proc/sys/kernel/random/boot_id", O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return name;
    if (read(file, name.boot, sizeof name.boot) < 0)
        name.boot[0] = '\0';
    close(file);
    if (readlink("/proc/self/ns/time", name.time_namespace, sizeof name.time_namespace) < 0)
        name.time_namespace[0] = '\0';
    return name;
}

/* Exchanges greetings with a peer, and returns whether both ranks read the same clock. */
static bool greet(MPI_Comm world, int tag, int peer, const struct greeting *ours,
                  struct greeting *theirs)
{
    host.Sendrecv(ours, sizeof *ours, host.byte, peer, tag, theirs, sizeof *theirs, host.byte, peer,
                  tag, world, MPI_STATUS_IGNORE);
    return ours->clock.boot[0] && memcmp(&ours->clock, &theirs->clock, sizeof ours->clock) == 0;
}

static struct clock_fix ask(MPI_Comm world, int tag, int parent, const struct greeting *ours)
{
    struct greeting theirs;
    if (greet(world, tag, parent, ours, &theirs))
        return theirs.fix;

    struct clock_fix best = {.error = INFINITY};
    for (int trip = 0; trip < ROUND_TRIPS; trip++) {
        double answer = 0;
        double asked = record_clock();
        host.Sendrecv(NULL, 0, host.byte, parent, tag, &answer, sizeof answer, host.byte, parent,
                      tag, world, MPI_STATUS_IGNORE);
        double half = (record_clock() - asked) / 2;
        if (half < best.error)
            best = (struct clock_fix){asked + half, answer - (asked + half), half};
    }
    best.error += theirs.fix.error;
    return best;
}

static void answer(MPI_Comm world, int tag, int child, const struct greeting *ours)
{
    struct greeting theirs;
    if (greet(world, tag, child, ours, &theirs))
        return;
    for (int trip = 0; trip < ROUND_TRIPS; trip++) {
        host.Recv(NULL, 0, host.byte, child, tag, world, MPI_STATUS_IGNORE);
        double now = record_clock() + ours->fix.offset;
        host.Send(&now, sizeof now, host.byte, child, tag, world);
    }
}

struct clock_fix clock_compare(MPI_Comm world, int tag)
{
    int rank = 0;
    int ranks = 0;
    host.Comm_rank(world, &rank);
    host.Comm_size(world, &ranks);
    struct greeting ours = {name_clock(), {.at = record_clock()}};

    int distance = rank ? rank & -rank : 1 << 30;
    if (rank)
        ours.fix = ask(world, tag, rank - distance, &ours);
    for (distance /= 2; distance; distance /= 2)
        if (distance < ranks - rank)
            answer(world, tag, rank + distance, &ours);
    return ours.fix;
}

double clock_translate(const struct clock_fix *first, const struct clock_fix *last, double time)
{
    double progress = last->at > first->at ? (time - first->at) / (last->at - first->at) : 0;
    return time + first->offset + progress * (last->offset - first->offset);
}
