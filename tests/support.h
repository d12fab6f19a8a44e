/* What every test program shares. */
#ifndef TESTS_SUPPORT_H
#define TESTS_SUPPORT_H

#include "base/error.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdlib.h>

#include <cmocka.h>
#include <jansson.h>

/* Fails the test with the error's message unless `succeeded`. */
#define assert_ok(succeeded, error)                                                                                    \
    do {                                                                                                               \
        if (!(succeeded)) {                                                                                            \
            fail_msg("%s", (error)->message);                                                                          \
            abort(); /* not reached: tells static analysis so */                                                       \
        }                                                                                                              \
    } while (0)

#define assert_near(value, expected, tolerance) check_near(value, expected, tolerance, #value, __FILE__, __LINE__)
void check_near(double value, double expected, double tolerance, const char *text, const char *file, int line);
/* Checks the id, and that the message holds `words`. */
void assert_error(const Error *error, ErrorId id, const char *words);

/* By keys or indices parted by dots. Fails the test if there is none. */
const json_t *member(const json_t *value, const char *path);
double number_at(const json_t *value, const char *path);
const char *text_at(const json_t *value, const char *path);
bool flag_at(const json_t *value, const char *path);

/* Each path below stays valid until the program ends. */

/* A path in a folder that is removed when the program ends. */
const char *scratch_path(const char *name);
/* Writes a text file there, with the folders above it. */
const char *scratch_file(const char *name, const char *text);
/* Writes a file as another program would, even one that is open as an input. */
bool write_from_outside(const char *path, const void *data, size_t size);
/* A path below tests/data. */
const char *data_path(const char *name);
/* A path below $LOOKDEV_CORPUS. Where that is not set, the test says so and is skipped. */
const char *corpus_path(const char *name);

#endif
