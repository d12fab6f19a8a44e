/* Its startup.json, which names what to open when the command line does not. */
#ifndef ORIGINAL_STARTUP_H
#define ORIGINAL_STARTUP_H

#include "base/json/values.h"

#define STARTUP_FILE "startup.json"

/* Zero names nothing. Released with startup_free. */
typedef struct {
    char *input;       /* the project, else the scene; or NULL */
    char *environment; /* NULL if there is none, or it is switched off */
} Startup;

/* `file` is the content of the file at `path`. One that is switched off names nothing, and so does a failure. */
bool startup_parse(json_t *file, const char *path, Startup *startup, Error *error);
bool startup_read(const char *path, Startup *startup, Error *error);
void startup_free(Startup *startup);
/* The content of such a file. Each path is absolute or empty. Gives NULL only if memory runs out. */
json_t *startup_json(const char *project, const char *scene, const char *environment);

#endif
