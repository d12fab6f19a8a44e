/* JSON against tables of fields: checking it, reading it into structs, writing it from them, and describing it. */
#ifndef BASE_JSON_FIELDS_H
#define BASE_JSON_FIELDS_H

#include "base/field.h"
#include "base/json/values.h"

enum { NAME_LIMIT = 128, TEXT_LIMIT = 4095 }; /* in bytes */

/* Fields of parameters, which are read straight from the JSON. Further members of a Field may follow. */
#define PARAM(name, text, ...) {.key = name, .help = text, __VA_ARGS__}
#define PARAM_TEXT(name, text, ...) PARAM(name, text, .type = FIELD_TEXT, .high = TEXT_LIMIT, __VA_ARGS__)
#define PARAM_NAME(name, text, ...) PARAM(name, text, .type = FIELD_TEXT, .high = NAME_LIMIT, __VA_ARGS__)
#define PARAM_ID(name, text, ...) PARAM(name, text, .type = FIELD_NAME_OR_INDEX, __VA_ARGS__)
#define PARAM_FLAG(name, text) PARAM(name, text, .type = FIELD_BOOLEAN)
#define PARAM_INTEGER(name, text, from, to, ...)                                                                       \
    PARAM(name, text, .type = FIELD_INTEGER, .low = from, .high = to, __VA_ARGS__)
#define PARAM_INDEX(name, text) PARAM_INTEGER(name, text, 0, INT32_MAX)
#define PARAM_NUMBER(name, text, from, to, ...)                                                                        \
    PARAM(name, text, .type = FIELD_NUMBER, .low = from, .high = to, __VA_ARGS__)
#define PARAM_CHOICE(name, text, list, ...) PARAM(name, text, .type = FIELD_CHOICE, .choices = list, __VA_ARGS__)
#define PARAM_GROUP(name, text, list, ...) PARAM(name, text, .type = FIELD_GROUP, .members = list, __VA_ARGS__)
#define PARAM_LIST(name, text, item, from, to, ...)                                                                    \
    PARAM(name, text, .type = FIELD_LIST, .members = item, .low = from, .high = to, __VA_ARGS__)
#define INCLUDE_FIELDS(list, ...) PARAM_GROUP("", "", list, __VA_ARGS__)
/* A field that is kept in a struct. */
#define MEMBER(Owner, member, name, kind, text) PARAM(name, text, .offset = offsetof(Owner, member), KIND_##kind)

/* Fails on an unknown or missing key and on a wrong value, naming the key and what is allowed. NULL is {}. */
bool fields_check(const Field *fields, json_t *object, Error *error);
/* The same, passing over unknown keys. */
bool fields_check_known(const Field *fields, json_t *object, Error *error);
/* The same for a file. Unknown keys, numbers out of range and unknown choices become warnings; the numbers are clamped
 * in place, and the choices and nulls removed. A value of the wrong type still fails. */
bool fields_repair(const Field *fields, json_t *object, const char *file_name, Warnings *warnings, Error *error);
/* Fails if a file has unknown keys and no known one, but for `common`, which other kinds of file have too. */
bool fields_recognize(const Field *fields, json_t *object, const char *common, const char *kind, Error *error);
/* The keys of an object and of its groups that no field has, in the same shape. */
json_t *fields_unknown(const Field *fields, json_t *object);

/* Of a checked value. Gives NONE for NULL. */
u32 choice_read(const Choice *choices, const json_t *value);
/* Stores the values of a checked object. */
void fields_read(const Field *fields, const json_t *object, void *owner);
/* All values, or, if `unlike` is not NULL, those that differ from its. */
json_t *fields_write(const Field *fields, const void *owner, const void *unlike);
json_t *field_write(const Field *field, const void *owner);

/* The JSON Schema of an object with these fields. */
json_t *fields_schema(const Field *fields);
/* What a value may be, such as "a number from 0 to 1". */
void field_describe(const Field *field, char *text, size_t size);
/* By its unit, or else by its help. */
bool field_is_in_radians(const Field *field);

#endif
