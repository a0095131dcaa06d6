#include "report/record.h"

#include "base/clock.h"
#include "report/journal.h"

#include <pthread.h>

static double (*read_clock)(void) = clock_seconds;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct journal recorded;

double record_clock(void)
{
    return read_clock();
}

void record_use_clock(double (*clock)(void))
{
    read_clock = clock;
}

void record_call(const struct record *record)
{
    pthread_mutex_lock(&lock);
    journal_add(&recorded, record);
    pthread_mutex_unlock(&lock);
}

void record_take(struct journal *journal)
{
    pthread_mutex_lock(&lock);
    *journal = recorded;
    recorded = (struct journal){0};
    pthread_mutex_unlock(&lock);
}

double record_copy(struct tallies *tallies)
{
    pthread_mutex_lock(&lock);
    tallies_copy(tallies, &recorded.tallies);
    double busy = busy_seconds(&recorded.busy);
    pthread_mutex_unlock(&lock);
    return busy;
}
