/* Describes a report's races, and the network figures that its job measured, for a person to
 * read. */
#ifndef CHOIR_REPORT_RACES_H
#define CHOIR_REPORT_RACES_H

#include "report/report.h"
#include "report/table.h"

/* Adds sentences about the races and the network to `findings`. Initialises and fills two tables:
 * `races` with a row for each race, and `tried` with a row for each algorithm that ran in one. */
void races_describe(const struct report *report, struct findings *findings, struct table *races,
                    struct table *tried);

#endif
