/* The files that this process must not replace, because it reads them. file_write, the only way to write a file, asks
 * here, so no writer can forget to. Thread-safe. */
#ifndef BASE_INPUTS_H
#define BASE_INPUTS_H

#include "base/error.h"

/* Zero protects nothing. It must not move while it protects. */
typedef struct Inputs {
    char *const *paths;
    size_t count;
    struct Inputs *next, **link;
} Inputs;

/* Until inputs_release, which the paths must outlive. */
void inputs_protect(Inputs *inputs, char *const *paths, size_t count);
void inputs_release(Inputs *inputs);

/* For a program that does one job and ends: from now on, every file that file_read reads is protected permanently. */
void inputs_protect_every_read(void);
/* For file_read. */
bool inputs_note_read(const char *path, Error *error);

/* Fails with ERROR_FORBIDDEN if `path` leads to a protected file, or to the place of one in any letter case. */
bool inputs_check(const char *path, Error *error);

#endif
