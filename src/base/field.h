/* Describes a member of a struct, so that files, schemas, widgets and the manual can all be made from one table. */
#ifndef BASE_FIELD_H
#define BASE_FIELD_H

#include "math/lang.h"

#include <stddef.h>

typedef enum {
    FIELD_BOOLEAN, /* bool */
    FIELD_INTEGER, /* u32 */
    FIELD_NUMBER,  /* f32[count] */
    FIELD_COLOR,   /* f32[count], linear */
    FIELD_CHOICE,  /* u32, or an enum of that size: an index into `choices` */
    FIELD_GROUP,   /* a struct, described by `members` */
    FIELD_TEXT,    /* where it is kept, a u32: see base/symbol.h */
    /* Only for the parameters of actions and tools, which read them straight from JSON. */
    FIELD_NAME_OR_INDEX,
    FIELD_LIST, /* from `low` to `high` items, each as `members[0]` says */
    FIELD_OBJECT,
} FieldType;

/* What a number measures. */
typedef enum { UNIT_NONE, UNIT_LENGTH /* scene units */, UNIT_RADIANS, UNIT_NANOMETERS } FieldUnit;

/* A list of these ends with a NULL name. */
typedef struct {
    const char *name, *label, *aliases[2];
} Choice;

/* A list of these ends with a NULL key. A group with an empty key stands for its members, which lets lists share. */
typedef struct Field {
    const char *key, *help;
    FieldType type;
    u32 offset, count; /* with a count of 0, a value is checked but not kept in the struct */
    double low, high;
    bool or_zero; /* 0 is allowed too, although it is below `low` */
    bool required;
    bool unlisted; /* accepted for the sake of old clients, but left out of messages and the manual */
    bool by_index; /* a choice that is written as its index, and read from either index or name */
    f32 initial[4];
    u32 domains; /* the HistoryDomain mask that a change drops */
    const Choice *choices;
    const struct Field *members;
    const char *section, *label; /* where an inspector shows it, and under which name; each may be NULL */
    FieldUnit unit;
} Field;

/* The kinds that tables are written in. Each gives the members of a Field. */
#define KIND_BOOLEAN(value) .type = FIELD_BOOLEAN, .count = 1, .high = 1, .initial = {value}
#define KIND_INTEGER(value, from, to) .type = FIELD_INTEGER, .count = 1, .low = from, .high = to, .initial = {value}
#define KIND_NUMBER(value, from, to) KIND_VECTOR(1, from, to, value)
#define KIND_NUMBER_OR_ZERO(value, from, to) KIND_NUMBER(value, from, to), .or_zero = true
#define KIND_VECTOR(n, from, to, ...)                                                                                  \
    .type = FIELD_NUMBER, .count = n, .low = from, .high = to, .initial = {__VA_ARGS__}
#define KIND_COLOR(n, to, ...) .type = FIELD_COLOR, .count = n, .high = to, .initial = {__VA_ARGS__}
#define KIND_CHOICE(Type, list, value) .type = FIELD_CHOICE, .count = 1, .choices = list, .initial = {value}
#define KIND_INDEXED_CHOICE(...) KIND_CHOICE(__VA_ARGS__), .by_index = true
#define KIND_SYMBOL(most_bytes) .type = FIELD_TEXT, .count = 1, .high = most_bytes
#define KIND_GROUP(Type, list) .type = FIELD_GROUP, .members = list

/* The bound of a range that has no natural end. Squares of such numbers are still finite in single precision. */
#define UNBOUNDED 1e18

/* A colour may be given without its fourth number, which then keeps its value. */
static inline u32 field_fewest(const Field *field) {
    return field->type == FIELD_COLOR ? min(field->count, 3u) : field->count;
}

/* Gives NULL if there is none. */
const Field *field_find(const Field *fields, const char *key);
/* `owner` is the struct that holds the field. For the types from FIELD_BOOLEAN to FIELD_CHOICE. */
double field_get(const Field *field, const void *owner, u32 component);
void field_set(const Field *field, void *owner, u32 component, double value);
/* The allowed value that is nearest. */
double field_nearest(const Field *field, double value);
bool field_differs(const Field *field, const void *owner, const void *other_owner);
void fields_copy(const Field *fields, const void *from, void *to);
void fields_set_initial(const Field *fields, void *owner);

/* In any letter case, and with any punctuation. `known` may be NULL. */
bool same_letters(const char *known, const char *text);
u32 choice_count(const Choice *choices);
/* By name, label or alias, in any letter case and with any punctuation. Gives NONE if there is none. */
u32 choice_find(const Choice *choices, const char *text);

#endif
