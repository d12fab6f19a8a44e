/* What the commands show: results on stdout; progress and warnings on stderr. And Ctrl-C. */
#ifndef CLI_CONSOLE_H
#define CLI_CONSOLE_H

#include "cli/options/options.h"

#include <jansson.h>

/* Takes over `result`, which is NULL if memory ran out, and prints it: as JSON with --json, else as indented lines. */
bool print_result(const Options *options, json_t *result, Error *error);
/* Fails if anything that was printed on stdout is lost. */
bool flush_output(Error *error);
/* Prints each on stderr, and frees them. Gives a list of them for a JSON result, or NULL. */
json_t *print_warnings(Warnings *warnings);

/* From now on SIGINT and SIGTERM only ask to stop. Another, a second later or more, ends the program at once. */
void catch_interrupts(void);
bool was_interrupted(void);

/* A bar on stderr, if that is a terminal and the work is slow. Set the label and zero the rest. */
typedef struct {
    const char *label;
    double started_at, drawn_at; /* by clock_seconds */
} Progress;

/* A callback for the library, with a Progress as its context. False once the user has interrupted. */
bool progress_show(void *progress, double fraction);
/* The same, with the signature of ImportOptions.progress. */
bool progress_show_import(void *progress, float fraction);
void progress_end(Progress *progress);

#endif
