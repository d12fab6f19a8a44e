/* Its command line, which has no command word. */
#ifndef ORIGINAL_FLAGS_H
#define ORIGINAL_FLAGS_H

#include "base/memory.h"

/* The texts point into argv. Released with ARRAY_FREE(&flags.rest), also after a failure. */
typedef struct {
    ARRAY(char *)rest;          /* the words that are not its flags, in order */
    const char *command; /* that those flags imply: "bench", "view", or NULL if there were none */
    const char *input;   /* from --project or --scene, or NULL */
    bool serves_mcp;     /* --mcp-server */
} OriginalFlags;

/* Takes its flags out of the words from `first` up to `end`. Wrong usage is ERROR_ARGUMENT. */
bool original_flags_parse(char **first, char **end, OriginalFlags *flags, Error *error);

#endif
