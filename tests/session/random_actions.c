#include "session/random_actions.h"

#include <string.h>

u32 random_below(uint64_t *seed, u32 limit) {
    *seed = *seed * 6364136223846793005u + 1442695040888963407u;
    return u32((*seed >> 33) % limit);
}

static bool is_among(const char *word, const char *list) {
    const char *found = strstr(list, word);
    return found && found[-1] == ' ' && found[strlen(word)] == ' ';
}

const Action *random_edit(uint64_t *seed) {
    for (;;) {
        const Action *action = action_at(random_below(seed, 128));
        if (action && action->edit &&
            !is_among(
                action->name,
                " set_scene load_project recover_project reload_scene restore_checkpoint set_display_resolution "))
            return action;
    }
}

static json_t *one_of(uint64_t *seed, const char *first, const char *second) {
    return json_string(random_below(seed, 2) ? first : second);
}

static json_t *random_text(uint64_t *seed, const Action *action, const Field *field) {
    if (strcmp(action->name, "set_environment") == 0) return one_of(seed, "sky.pfm", "");
    if (strcmp(field->key, "preset") == 0) return one_of(seed, "Gold", "Clear Glass");
    if (field->high == NAME_LIMIT) return one_of(seed, "A \"quoted\" name", "Été ##2");
    return random_below(seed, 4) ? one_of(seed, "green.png", "clear.png") : json_string("");
}

/* Ranges with no end are cut to a few units, and counts to a few, so that a frame stays quick. */
static json_t *random_number(uint64_t *seed, const Field *field) {
    double low = fmax(field->low, -3), high = fmin(field->high, low + 6);
    if (is_among(field->key, " width height ")) return json_integer(8 + random_below(seed, 9));
    if (field->type == FIELD_INTEGER)
        return json_integer((json_int_t)low + random_below(seed, u32(fmin(high - low, 2)) + 1));
    return json_real(low + (high - low) * random_below(seed, 1 << 24) / (1 << 24));
}

static json_t *random_object(uint64_t *seed, const Action *action, const Field *fields);

static json_t *random_value(uint64_t *seed, const Action *action, const Field *field) {
    switch (field->type) {
    case FIELD_BOOLEAN: return json_boolean(random_below(seed, 3) == 0);
    case FIELD_CHOICE: return json_string(field->choices[random_below(seed, choice_count(field->choices))].name);
    case FIELD_GROUP: return random_object(seed, action, field->members);
    case FIELD_TEXT: return random_text(seed, action, field);
    case FIELD_NAME_OR_INDEX: return json_integer(random_below(seed, 2));
    case FIELD_LIST: return json_pack("[o]", random_value(seed, action, field->members));
    case FIELD_OBJECT: return json_object();
    default: break;
    }
    if (field->count <= 1) return random_number(seed, field);
    json_t *array = json_array();
    for (u32 i = 0; i < field->count; i++) array = json_plus(array, random_number(seed, field));
    return array;
}

static json_t *random_object(uint64_t *seed, const Action *action, const Field *fields) {
    json_t *object = json_object();
    u32 count = 0;
    while (fields && fields[count].key) count++;
    for (const Field *field = fields; field && field->key; field++) {
        bool is_file = strcmp(field->key, "path") == 0 && strcmp(action->name, "apply_material_preset") == 0;
        if (!*field->key) {
            object = json_merged(object, random_object(seed, action, field->members));
        } else if (field->required || strcmp(field->key, "index") == 0 ||
                   (!is_file && random_below(seed, count + 2) < 3)) {
            object = json_with(object, field->key, random_value(seed, action, field));
        }
    }
    return object;
}

json_t *random_params(uint64_t *seed, const Action *action) { return random_object(seed, action, action->params); }
