#include "base/field.h"

#include <string.h>

const Field *field_find(const Field *fields, const char *key) {
    for (const Field *field = fields; field && field->key; field++) {
        const Field *found = *field->key ? field : field_find(field->members, key);
        if (found && strcmp(found->key, key) == 0) return found;
    }
    return NULL;
}

static bool holds_floats(const Field *field) { return field->type == FIELD_NUMBER || field->type == FIELD_COLOR; }

double field_get(const Field *field, const void *owner, u32 component) {
    const void *place = (const char *)owner + field->offset;
    if (field->type == FIELD_BOOLEAN) return *(const bool *)place;
    return holds_floats(field) ? (double)((const f32 *)place)[component] : (double)*(const u32 *)place;
}

void field_set(const Field *field, void *owner, u32 component, double value) {
    void *place = (char *)owner + field->offset;
    if (field->type == FIELD_BOOLEAN) {
        *(bool *)place = value != 0;
    } else if (holds_floats(field)) {
        ((f32 *)place)[component] = (f32)value;
    } else {
        *(u32 *)place = (u32)value;
    }
}

double field_nearest(const Field *field, double value) {
    if (field->type == FIELD_TEXT) return value;
    if (field->or_zero && value < field->low / 2) return 0;
    double high = field->type == FIELD_CHOICE ? choice_count(field->choices) - 1 : field->high;
    return fmin(fmax(holds_floats(field) ? value : round(value), field->low), high);
}

bool field_differs(const Field *field, const void *owner, const void *other_owner) {
    for (const Field *member = field->members; member && member->key; member++)
        if (field_differs(member, (const char *)owner + field->offset, (const char *)other_owner + field->offset))
            return true;
    for (u32 i = 0; i < field->count; i++)
        if (field_get(field, owner, i) != field_get(field, other_owner, i)) return true;
    return false;
}

void fields_copy(const Field *fields, const void *from, void *to) {
    for (const Field *field = fields; field->key; field++) {
        if (field->type == FIELD_GROUP)
            fields_copy(field->members, (const char *)from + field->offset, (char *)to + field->offset);
        for (u32 i = 0; i < field->count; i++) field_set(field, to, i, field_get(field, from, i));
    }
}

void fields_set_initial(const Field *fields, void *owner) {
    for (const Field *field = fields; field->key; field++) {
        if (field->type == FIELD_GROUP) fields_set_initial(field->members, (char *)owner + field->offset);
        for (u32 i = 0; i < field->count; i++) field_set(field, owner, i, (double)field->initial[i]);
    }
}

u32 choice_count(const Choice *choices) {
    u32 count = 0;
    while (choices[count].name) count++;
    return count;
}

/* The next letter, in lower case, or digit; 0 at the end. Bytes outside ASCII count as letters, in any locale. */
static int next_letter(const char **text) {
    for (unsigned char letter; (letter = (unsigned char)**text);) {
        ++*text;
        if (letter >= 'A' && letter <= 'Z') return letter - 'A' + 'a';
        if ((letter >= 'a' && letter <= 'z') || (letter >= '0' && letter <= '9') || letter > 127) return letter;
    }
    return 0;
}

bool same_letters(const char *known, const char *text) {
    while (known) {
        int letter = next_letter(&known);
        if (letter != next_letter(&text)) break;
        if (!letter) return true;
    }
    return false;
}

u32 choice_find(const Choice *choices, const char *text) {
    for (u32 i = 0; choices[i].name; i++)
        if (same_letters(choices[i].name, text) || same_letters(choices[i].label, text) ||
            same_letters(choices[i].aliases[0], text) || same_letters(choices[i].aliases[1], text))
            return i;
    return NONE;
}
