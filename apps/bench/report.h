/* One HTML page that needs no other file, of one or several runs: a table, plots, time by pass, and crops. */
#ifndef BENCH_REPORT_H
#define BENCH_REPORT_H

#include "base/error.h"

/* A run's errors are plotted if its folder holds temporal-analysis.json. */
bool bench_write_report(const char *const *folders, size_t count, const char *path, Error *error);

#endif
