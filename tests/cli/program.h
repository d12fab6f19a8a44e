/* Runs the real program, as a user's shell would, in a scratch folder that holds scene.gltf: a floor and a glowing
 * tile, with the animation "Slide". */
#ifndef TESTS_CLI_PROGRAM_H
#define TESTS_CLI_PROGRAM_H

#include "support.h"

#include "base/json/values.h"
#include "image/compare.h"

#define RENDER "lookdev render scene.gltf --device cpu --size 24x16 --studio none "

/* Fails the test unless the command exits with `status`. */
PRINTF_LIKE(2) void expect(int status, const char *format, ...);
/* The same, and stderr must hold `words`. */
PRINTF_LIKE(3) void expect_message(int status, const char *words, const char *format, ...);

/* A member of the JSON that the last command printed, by keys or indices parted by dots. Fails if there is none. */
const json_t *printed(const char *path);
double printed_number(const char *path);
/* Files of the scratch folder. */
Image read_picture(const char *name);
Comparison compare_files(const char *name, const char *reference);

#endif
