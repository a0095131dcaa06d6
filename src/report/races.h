/* What a report tells of the races, and of the network that the job measured. */
#ifndef CHOIR_REPORT_RACES_H
#define CHOIR_REPORT_RACES_H

#include "report/report.h"
#include "report/table.h"

/* Starts both tables: one with a row for each race, and one with each algorithm that ran in it. */
void races_describe(const struct report *report, struct findings *findings, struct table *races,
                    struct table *tried);

#endif
