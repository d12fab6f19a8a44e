/* Checking JSON against fields. */
#include "base/json/fields.h"
#include "base/symbol.h"

#include <stdio.h>
#include <string.h>

typedef struct {
    Warnings *warnings; /* NULL makes every fault an error */
    const char *file_name;
    bool skips_unknown;
    char path[256]; /* of the current value, such as "materials[2].roughness" */
    Error *error;
} Checker;

typedef enum { VALUE_GOOD, VALUE_OUT_OF_RANGE, VALUE_WRONG_TYPE } Verdict;

static void append(char *text, size_t size, const char *separator, const char *word) {
    size_t length = strlen(text);
    snprintf(text + length, size - length, "%s%s", length ? separator : "", word);
}

static void describe_choices(const Field *field, char *text, size_t size) {
    u32 count = choice_count(field->choices);
    snprintf(text, size, field->by_index ? "an index from 0 to %u, or one of" : "one of", count - 1);
    for (u32 i = 0; i < count && i < 8; i++) append(text, size, i ? ", " : " ", field->choices[i].name);
    if (count > 8) append(text, size, " ", "and so on");
}

void field_describe(const Field *field, char *text, size_t size) {
    char range[64] = "";
    if (field->high < UNBOUNDED) {
        snprintf(range, sizeof range, " from %.10g to %.10g%s", field->low, field->high,
                 field->or_zero ? ", or 0" : "");
    } else if (field->low > -UNBOUNDED) {
        snprintf(range, sizeof range, " from %g up", field->low);
    }
    switch (field->type) {
    case FIELD_BOOLEAN: snprintf(text, size, "true or false"); break;
    case FIELD_INTEGER: snprintf(text, size, "a whole number%s", range); break;
    case FIELD_NUMBER:
    case FIELD_COLOR:
        snprintf(text, size, field->count > 1 ? "%u numbers" : "a number", field->count);
        if (field_fewest(field) < field->count)
            snprintf(text, size, "%u or %u numbers", field_fewest(field), field->count);
        append(text, size, "", range);
        break;
    case FIELD_CHOICE: describe_choices(field, text, size); break;
    case FIELD_TEXT: snprintf(text, size, "text of at most %.0f bytes", field->high); break;
    case FIELD_NAME_OR_INDEX: snprintf(text, size, "a name or an index"); break;
    case FIELD_LIST: snprintf(text, size, "a list of %.0f to %.0f items", field->low, field->high); break;
    case FIELD_GROUP:
    case FIELD_OBJECT: snprintf(text, size, "an object"); break;
    }
}

bool field_is_in_radians(const Field *field) {
    return field->unit == UNIT_RADIANS || strcasestr(field->help, "radians");
}

static bool is_whole(const json_t *value) {
    return json_is_number(value) && json_number_value(value) == trunc(json_number_value(value));
}

/* With `clamping`, a number that is out of range is moved into it. */
static Verdict classify_number(const Field *field, json_t *value, bool clamping) {
    if (field->type == FIELD_INTEGER ? !is_whole(value) : !json_is_number(value)) return VALUE_WRONG_TYPE;
    double number = json_number_value(value), nearest = fmin(fmax(number, field->low), field->high);
    /* A bound that has been through single precision is still that bound. */
    if (number == nearest || number == (double)(f32)nearest || (field->or_zero && number == 0)) return VALUE_GOOD;
    if (clamping && json_real_set(value, nearest))
        json_integer_set(value, (json_int_t)(number < nearest ? ceil(nearest) : floor(nearest)));
    return VALUE_OUT_OF_RANGE;
}

static Verdict classify_numbers(const Field *field, json_t *value, bool clamping) {
    if (field->count <= 1) return classify_number(field, value, clamping);
    size_t size = json_array_size(value);
    if (size < field_fewest(field) || size > field->count) return VALUE_WRONG_TYPE;
    Verdict worst = VALUE_GOOD;
    for (size_t i = 0; i < size; i++) {
        Verdict verdict = classify_number(field, json_array_get(value, i), clamping);
        if (verdict > worst) worst = verdict;
    }
    return worst;
}

u32 choice_read(const Choice *choices, const json_t *value) {
    if (json_is_string(value)) return choice_find(choices, json_string_value(value));
    double index = json_is_number(value) ? json_number_value(value) : -1;
    return index >= 0 && index < choice_count(choices) ? (u32)index : NONE;
}

static Verdict classify(const Field *field, json_t *value, bool clamping) {
    double size = (double)json_array_size(value), number = json_number_value(value);
    bool good = false;
    switch (field->type) {
    case FIELD_INTEGER:
    case FIELD_NUMBER:
    case FIELD_COLOR: return classify_numbers(field, value, clamping);
    case FIELD_CHOICE:
        if (!json_is_string(value) && !(field->by_index && is_whole(value))) return VALUE_WRONG_TYPE;
        return choice_read(field->choices, value) == NONE ? VALUE_OUT_OF_RANGE : VALUE_GOOD;
    case FIELD_BOOLEAN: good = json_is_boolean(value); break;
    case FIELD_TEXT: good = json_is_string(value) && (double)json_string_length(value) <= field->high; break;
    case FIELD_NAME_OR_INDEX: good = json_is_string(value) || (is_whole(value) && number >= 0 && number < NONE); break;
    case FIELD_LIST: good = json_is_array(value) && size >= field->low && size <= field->high; break;
    case FIELD_GROUP:
    case FIELD_OBJECT: good = json_is_object(value); break;
    }
    return good ? VALUE_GOOD : VALUE_WRONG_TYPE;
}

static void show_value(const json_t *value, char *text, size_t size) {
    size_t length = json_dumpb(value, text, size - 1, JSON_ENCODE_ANY | JSON_REAL_PRECISION(9));
    if (length && length < size) {
        text[length] = '\0';
    } else {
        snprintf(text, size, "what was given");
    }
}

static bool check_object(Checker *checker, const Field *fields, json_t *object);
static bool check_list(Checker *checker, const Field *item, json_t *list);

static bool check_value(Checker *checker, const Field *field, json_t *value) {
    Verdict verdict = classify(field, value, false);
    if (verdict == VALUE_GOOD && field->type == FIELD_GROUP) return check_object(checker, field->members, value);
    if (verdict == VALUE_GOOD && field->type == FIELD_TEXT && field->count)
        return symbol_create(json_string_value(value), &(u32){}, checker->error);
    if (verdict == VALUE_GOOD) return field->type != FIELD_LIST || check_list(checker, field->members, value);
    char allowed[256], given[64];
    field_describe(field, allowed, sizeof allowed);
    show_value(value, given, sizeof given);
    if (verdict == VALUE_WRONG_TYPE || !checker->warnings)
        return FAIL(checker->error, ERROR_ARGUMENT, "%s must be %s, not %s.", checker->path, allowed, given);
    classify(field, value, true);
    warnings_add(checker->warnings, "%s: %s must be %s; %s was %s.", checker->file_name, checker->path, allowed, given,
                 field->type == FIELD_CHOICE ? "ignored" : "clamped");
    return true;
}

static bool check_list(Checker *checker, const Field *item, json_t *list) {
    size_t length = strlen(checker->path);
    for (size_t i = 0; i < json_array_size(list); i++) {
        snprintf(checker->path + length, sizeof checker->path - length, "[%zu]", i);
        if (!check_value(checker, item, json_array_get(list, i))) return false;
    }
    return true;
}

static void list_keys(const Field *fields, char *text, size_t size) {
    for (const Field *field = fields; field && field->key; field++) {
        if (field->unlisted) continue;
        if (*field->key) {
            append(text, size, ", ", field->key);
        } else {
            list_keys(field->members, text, size);
        }
    }
}

/* Appends the path of each field, at any depth, that has this key in some letter case. `fields` are all or some of
 * `group`, the members at `prefix`, in which the first field with a key hides the others. */
static void list_namesakes(const Field *group, const Field *fields, const char *prefix, const char *key, char *text,
                           size_t size) {
    for (const Field *field = fields; field && field->key; field++) {
        if (!*field->key) list_namesakes(group, field->members, prefix, key, text, size);
        if (field_find(group, field->key) != field) continue;
        char path[128];
        snprintf(path, sizeof path, "%s%s%s", prefix, *prefix ? "." : "", field->key);
        if (same_letters(field->key, key)) append(text, size, " or ", path);
        if (field->type == FIELD_GROUP) list_namesakes(field->members, field->members, path, key, text, size);
    }
}

static bool report_unknown(Checker *checker, const Field *fields, const char *key) {
    if (checker->skips_unknown) return true;
    if (checker->warnings) {
        warnings_add(checker->warnings, "%s: The key %s is not known; it has no effect.", checker->file_name,
                     checker->path);
        return true;
    }
    char keys[700] = "";
    list_namesakes(fields, fields, "", key, keys, sizeof keys);
    if (*keys)
        return FAIL(checker->error, ERROR_ARGUMENT, "The key %s is not known. Did you mean %s?", checker->path, keys);
    list_keys(fields, keys, sizeof keys);
    char *cut = strlen(keys) == sizeof keys - 1 ? strrchr(keys, ',') : NULL;
    if (cut) *cut = 0;
    return FAIL(checker->error, ERROR_ARGUMENT, "The key %s is not known. Allowed here: %s%s.", checker->path,
                *keys ? keys : "none", cut ? " and more" : "");
}

static bool check_required(Checker *checker, const Field *fields, const json_t *object) {
    for (const Field *field = fields; field && field->key; field++) {
        if (!*field->key && !check_required(checker, field->members, object)) return false;
        if (!field->required || json_object_get(object, field->key)) continue;
        char allowed[256];
        field_describe(field, allowed, sizeof allowed);
        append(checker->path, sizeof checker->path, ".", field->key);
        return FAIL(checker->error, ERROR_ARGUMENT, "%s is missing; it must be %s.", checker->path, allowed);
    }
    return true;
}

static bool check_object(Checker *checker, const Field *fields, json_t *object) {
    size_t length = strlen(checker->path);
    for (void *member = json_object_iter(object), *next; member; member = next) {
        const char *key = json_object_iter_key(member);
        json_t *value = json_object_iter_value(member);
        const Field *field = field_find(fields, key);
        if (checker->warnings && field && field->type == FIELD_NUMBER && json_is_integer(value)) {
            value =
                json_checked(json_real(json_number_value(value)), checker->error); /* it may be clamped to a fraction */
            if (json_object_iter_set_new(object, member, value)) return false;
        }
        next = json_object_iter_next(object, member);
        append(checker->path, sizeof checker->path, ".", key);
        bool absent = field && (checker->warnings || checker->skips_unknown) && json_is_null(value);
        if (!absent && !(field ? check_value(checker, field, value) : report_unknown(checker, fields, key)))
            return false;
        if (absent || (field && field->type == FIELD_CHOICE && choice_read(field->choices, value) == NONE))
            json_object_del(object, field->key);
        checker->path[length] = '\0';
    }
    return check_required(checker, fields, object);
}

bool fields_check(const Field *fields, json_t *object, Error *error) {
    if (object && !json_is_object(object)) return FAIL(error, ERROR_ARGUMENT, "The parameters must be a JSON object.");
    return check_object(&(Checker){.error = error}, fields, object);
}

bool fields_check_known(const Field *fields, json_t *object, Error *error) {
    return check_object(&(Checker){.skips_unknown = true, .error = error}, fields, object);
}

bool fields_repair(const Field *fields, json_t *object, const char *file_name, Warnings *warnings, Error *error) {
    return check_object(&(Checker){.warnings = warnings, .file_name = file_name, .error = error}, fields, object);
}

bool fields_recognize(const Field *fields, json_t *object, const char *common, const char *kind, Error *error) {
    const char *unknown_key = NULL;
    for (void *member = json_object_iter(object); member; member = json_object_iter_next(object, member)) {
        const char *key = json_object_iter_key(member);
        if (strcmp(key, common) == 0) continue;
        if (field_find(fields, key)) return true;
        unknown_key = key;
    }
    return !unknown_key ||
           FAIL(error, ERROR_FORMAT, "This is not a %s: it has only other keys, such as \"%.60s\".", kind, unknown_key);
}

json_t *fields_unknown(const Field *fields, json_t *object) {
    json_t *unknown = json_object(), *value;
    const char *key;
    json_object_foreach(object, key, value) {
        const Field *field = field_find(fields, key);
        if (field && field->type != FIELD_GROUP) continue;
        json_t *kept = field ? fields_unknown(field->members, value) : json_incref(value);
        if (!field || !kept || json_object_size(kept)) unknown = json_with(unknown, key, json_incref(kept));
        json_decref(kept);
    }
    return unknown;
}
