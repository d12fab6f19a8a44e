/* This process: its signals, its terminal, and the programs and libraries that it starts and loads. */
#ifndef BASE_PLATFORM_PROCESS_H
#define BASE_PLATFORM_PROCESS_H

#include "base/error.h"

long process_id(void);
bool process_is_running(long id);
/* Replaces this process by the program `name` in its own folder. Returns only after a failure. */
void process_become(const char *name, char **argv, Error *error);

/* Makes a quota on file size fail a write, where it would end the process. */
void process_survive_file_quota(void);
/* Calls `handler`, which must be safe in a signal handler, at each Ctrl-C or request to terminate. */
void process_on_interrupt(void (*handler)(int));
/* After termination_catch, the first Ctrl-C or request to terminate makes termination_wait return. A second ends the
 * process. */
void termination_catch(void);
void termination_wait(void);

bool stderr_is_terminal(void);

/* Loads a shared library permanently, by its bare name and major version. Each gives NULL on failure. */
void *library_open(const char *name, int version, Error *error);
void *module_open(const char *name, Error *error); /* one of our own, in lib/lookdev */
void *library_find(void *library, const char *symbol, Error *error);

#endif
