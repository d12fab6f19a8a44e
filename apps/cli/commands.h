/* One function for each command of options/table.h. */
#ifndef CLI_COMMANDS_H
#define CLI_COMMANDS_H

#include "base/json/values.h"
#include "cli/console.h"
#include "cli/options/session.h"

typedef struct {
    Options options;
    char **argv;
    bool gate_failed; /* set by a command that was asked to enforce one */
} Invocation;

#define X(CONSTANT, name, ...) bool run_##name(Invocation *invocation, Error *error);
COMMANDS(X)
#undef X

/* headless_open with a progress bar. */
bool open_with_progress(Headless *headless, const Options *options, Error *error);
/* The one --output of a command that takes one; `absent` if there is none, which fails if that is NULL. */
bool single_output(const Options *options, const char *absent, const char **path, Error *error);
void print_command_help(Command command);

#endif
