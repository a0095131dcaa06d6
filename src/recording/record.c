/* Keeps the process's journal and the list of its open records, under one lock. */
#include "recording/record.h"

#include "os/clock.h"
#include "recording/call_site.h"
#include "recording/journal.h"

#include <math.h>
#include <pthread.h>
#include <stdlib.h>

struct open_record {
    struct open_record *next, **link;
    struct record record;
    double inside;  /* the seconds for which its clock has run, up to the last pause */
    double resumed; /* when its clock last started */
    bool is_running, was_started, is_idle;
};

static double (*read_clock)(void) = clock_seconds;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct journal recorded;
static struct open_record *open_records;
static size_t running;       /* the open records whose clocks are running */
static double running_since; /* when `running` last rose from 0 */

double record_clock(void)
{
    return read_clock();
}

void record_use_clock(double (*clock)(void))
{
    read_clock = clock;
}

static void run_clock(struct open_record *open, double now)
{
    open->is_running = true;
    open->resumed = now;
    if (!running++)
        running_since = now;
}

static void stop_clock(struct open_record *open, double now, double fraction)
{
    open->is_running = false;
    open->inside += fraction * (now - open->resumed);
    open->record.left = now;
    if (!--running)
        recorded.busy += fmax(now - running_since, 0);
}

/* Returns the call's record as it stands at the time `now`. */
static struct record record_at(const struct open_record *open, double now)
{
    struct record record = open->record;
    double inside = open->inside + (open->is_running ? now - open->resumed : 0);
    record.left = open->is_running ? now : record.left;
    record.outside = fmax(record.left - record.entered - inside, 0);
    return record;
}

struct open_record *record_open(const struct record *record)
{
    struct open_record *open = malloc(sizeof *open);
    const void *site = record->site ? call_site_in_program(record->site) : NULL;
    double now = record_clock();
    pthread_mutex_lock(&lock);
    if (open) {
        *open = (struct open_record){open_records, &open_records, .record = *record};
        open->is_idle = record->form == PERSISTENT;
        open->record.site = site;
        open->record.entered = now;
        if (open_records)
            open_records->link = &open->next;
        open_records = open;
        run_clock(open, now);
    } else {
        recorded.tallies.unrecorded++;
    }
    pthread_mutex_unlock(&lock);
    return open;
}

void record_pause(struct open_record *open, double now, double fraction)
{
    pthread_mutex_lock(&lock);
    stop_clock(open, now, fraction);
    pthread_mutex_unlock(&lock);
}

void record_resume(struct open_record *open, double now)
{
    pthread_mutex_lock(&lock);
    run_clock(open, now);
    pthread_mutex_unlock(&lock);
}

bool record_persists(const struct open_record *open)
{
    return open->record.form == PERSISTENT;
}

bool record_is_idle(const struct open_record *open)
{
    return open->is_idle;
}

void record_set_idle(struct open_record *open)
{
    pthread_mutex_lock(&lock);
    open->is_idle = true;
    pthread_mutex_unlock(&lock);
}

/* The time that it took to create the persistent call counts towards its first start. */
void record_restart(struct open_record *open, double now)
{
    pthread_mutex_lock(&lock);
    if (open->was_started) {
        struct record record = record_at(open, now);
        journal_add(&recorded, &record);
        open->record.sequence++;
        open->inside = 0;
    }
    open->was_started = true;
    open->is_idle = false;
    open->record.entered = now - open->inside;
    run_clock(open, now);
    pthread_mutex_unlock(&lock);
}

void record_close(struct open_record *open)
{
    if (!open)
        return;
    double now = open->is_running ? record_clock() : 0;
    pthread_mutex_lock(&lock);
    if (open->is_running)
        stop_clock(open, now, 1);
    struct record record = record_at(open, now);
    journal_add(&recorded, &record);
    if ((*open->link = open->next))
        open->next->link = open->link;
    pthread_mutex_unlock(&lock);
    free(open);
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
    double now = record_clock(), busy = recorded.busy + (running ? now - running_since : 0);
    for (const struct open_record *open = open_records; open; open = open->next) {
        struct record record = record_at(open, now);
        if (open->is_running || !open->is_idle)
            record.reason = REASON_UNFINISHED;
        tallies_add_call(tallies, &record);
    }
    pthread_mutex_unlock(&lock);
    return busy;
}
