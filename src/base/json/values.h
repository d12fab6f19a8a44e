/* Making and reading JSON values. Each maker takes over the references that it is given, and gives NULL if any of them
 * is NULL or memory runs out, so that a whole tree is built first and checked once. */
#ifndef BASE_JSON_VALUES_H
#define BASE_JSON_VALUES_H

#include "base/file.h"
#include "math/lang.h"

#include <jansson.h>

enum { JSON_FILE_LIMIT = 32 << 20 }; /* the bytes that json_read_file takes */

json_t *json_with(json_t *object, const char *key, json_t *value);
json_t *json_plus(json_t *array, json_t *value);
/* `object` with the members of `other`, merged at every depth. */
json_t *json_merged(json_t *object, json_t *other);
/* Sets ERROR_OUT_OF_MEMORY if `value` is NULL. */
json_t *json_checked(json_t *value, Error *error);

/* NULL is the empty string. In text that is not UTF-8, each byte outside ASCII becomes a question mark. */
json_t *json_text(const char *text);
/* Whether `written` is `text`, or what json_text makes of it. */
bool json_text_matches(const char *text, const char *written);
json_t *json_texts(char *const *texts, size_t count);
/* The shortest decimal number that reads back as `value`; null if it is not finite. */
json_t *json_float(f32 value);
json_t *json_floats(const f32 *values, u32 count);
json_t *json_vec3(vec3 value);

/* Members of an object that has been checked against its fields. */
const char *json_text_or(const json_t *object, const char *key, const char *absent);
double json_number_or(const json_t *object, const char *key, double absent);
bool json_flag_or(const json_t *object, const char *key, bool absent);
vec3 json_vec3_or(const json_t *object, const char *key, vec3 absent);

/* Any JSON text, after a byte-order mark if there is one. Messages use `name`. */
json_t *json_parse(const void *text, size_t size, const char *name, Error *error);
/* A file that holds one object. */
json_t *json_read_file(const char *path, const Roots *roots, Error *error);
/* Released with free(). */
char *json_print(const json_t *value, bool indented, Error *error);
/* Of its content, whatever the spacing of its file. Never 0, unless `value` is NULL or memory runs out. */
uint64_t json_hash(const json_t *value, Error *error);
/* Sixteen hexadecimal digits, and back; 0 for anything else. */
json_t *json_hex(uint64_t number);
uint64_t json_hex_value(const json_t *value);
/* Fails if a JSON file is there that lacks `key`, which every `kind` of file has: it is some other program's. */
bool json_may_replace(const char *path, const Roots *roots, const char *key, const char *kind, Error *error);
/* Refuses a path that does not end in ".json", so that no scene or image is overwritten by mistake. */
bool json_write_file(const char *path, const Roots *roots, const json_t *value, Error *error);

#endif
