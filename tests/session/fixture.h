/* A session on the CPU with the studio open at 24x16 pixels, and the studio's folder as the working folder. */
#ifndef TESTS_SESSION_FIXTURE_H
#define TESTS_SESSION_FIXTURE_H

#include "support.h"

#include "session/status.h"
#include "session/studio.h"

extern Session *session;
extern Device *device;

int fixture_open(void **state);
int fixture_close(void **state);
#define SESSION_TEST(name) cmocka_unit_test_setup_teardown(name, fixture_open, fixture_close)

/* Parameters are JSON with apostrophes for quotes. The result lasts until the next call. */
const json_t *act(const char *action, const char *params);
/* The action must fail with `id`, say `words`, and change nothing. */
void refused(const char *action, const char *params, ErrorId id, const char *words);

void assert_json_equal(const json_t *value, const json_t *expected);

/* A new reference to the project as it would be saved. */
json_t *project_now(void);
/* Two samples of the project as a reference still, linear. Released with image_free. */
Image still_now(Session *of);
void assert_images_equal(Image *image, Image *expected);
/* What probe_surfaces finds in the middle of the picture; lasts until the next call. */
const json_t *probe_middle(void);
/* Another value that the field allows. */
double other_value(const Field *field, double value);
/* Lets memory_inject_failure fail jansson's allocations too. */
void inject_into_json(void);
/* Writes JSON with apostrophes for quotes into the studio's folder. */
void write_json(const char *name, const char *text);
/* Writes studio.gltf again, with the first place that says `old` changed. */
void export_studio(const char *old, const char *new);

#endif
