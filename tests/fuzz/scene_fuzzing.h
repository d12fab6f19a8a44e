/* What the fuzzers of scene files share. */
#ifndef TESTS_FUZZ_SCENE_FUZZING_H
#define TESTS_FUZZ_SCENE_FUZZING_H

#include <stddef.h>
#include <stdint.h>

/* For functions that libFuzzer and the sanitizers look for. */
#define EXPORTED __attribute__((visibility("default")))

/* Writes the samples into a folder of this process, and copies the named ones or absolute paths, up to a NULL, into the
 * corpus folder, which is the last argument of the program. */
void fuzzing_start(int argument_count, char **arguments, const char *const *seeds);
/* Puts a file beside the samples. */
void fuzzing_write(const char *name, const uint8_t *data, size_t size);
/* Imports a file of that folder, which is the only root, and poses it. Aborts if the scene breaks a promise of scene.h.
 */
void fuzzing_import(const char *name);

#endif
