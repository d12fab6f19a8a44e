#include "base/json/values.h"

#include "base/hash.h"
#include "base/memory.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

static json_t *unless_failed(json_t *value, int failed) {
    if (!failed) return value;
    json_decref(value);
    return NULL;
}

json_t *json_with(json_t *object, const char *key, json_t *value) {
    return unless_failed(object, json_object_set_new(object, key, value));
}

json_t *json_plus(json_t *array, json_t *value) { return unless_failed(array, json_array_append_new(array, value)); }

json_t *json_merged(json_t *object, json_t *other) {
    int failed = json_object_update_recursive(object, other);
    json_decref(other);
    return unless_failed(object, failed);
}

json_t *json_checked(json_t *value, Error *error) {
    if (!value) error_set(error, ERROR_OUT_OF_MEMORY, "There is not enough memory to build JSON.");
    return value;
}

json_t *json_text(const char *text) {
    json_t *value = json_string(text ? text : "");
    Error ignored;
    char *plain = value || !text ? NULL : text_copy(text, &ignored);
    if (!plain) return value;
    bool replaced = false;
    for (char *letter = plain; *letter; letter++) {
        if ((unsigned char)*letter < 128) continue;
        *letter = '?';
        replaced = true;
    }
    value = replaced ? json_string(plain) : NULL;
    free(plain);
    return value;
}

bool json_text_matches(const char *text, const char *written) {
    while (*text && (*text == *written || ((unsigned char)*text >= 128 && *written == '?'))) text++, written++;
    return !*text && !*written;
}

json_t *json_texts(char *const *texts, size_t count) {
    json_t *array = json_array();
    for (size_t i = 0; i < count; i++) array = json_plus(array, json_text(texts[i]));
    return array;
}

json_t *json_float(f32 value) {
    if (!is_finite(value)) return json_null();
    double decimal = (double)value;
    if (abs(value) < 1e7f && value == floor(value)) return json_real(decimal);
    for (int digits = 6; digits <= 9; digits++) {
        char text[32];
        snprintf(text, sizeof text, "%.*g", digits, (double)value);
        decimal = strtod(text, NULL);
        if ((f32)decimal == value) break;
    }
    return json_real(decimal);
}

json_t *json_floats(const f32 *values, u32 count) {
    json_t *array = json_array();
    for (u32 i = 0; i < count; i++) array = json_plus(array, json_float(values[i]));
    return array;
}

json_t *json_vec3(vec3 value) { return json_floats((f32[]){value.x, value.y, value.z}, 3); }

const char *json_text_or(const json_t *object, const char *key, const char *absent) {
    const char *text = json_string_value(json_object_get(object, key));
    return text ? text : absent;
}

double json_number_or(const json_t *object, const char *key, double absent) {
    const json_t *value = json_object_get(object, key);
    return json_is_number(value) ? json_number_value(value) : absent;
}

bool json_flag_or(const json_t *object, const char *key, bool absent) {
    const json_t *value = json_object_get(object, key);
    return json_is_boolean(value) ? json_is_true(value) : absent;
}

vec3 json_vec3_or(const json_t *object, const char *key, vec3 absent) {
    const json_t *array = json_object_get(object, key);
    for (size_t i = 0; i < 3 && i < json_array_size(array); i++)
        absent[i] = (f32)json_number_value(json_array_get(array, i));
    return absent;
}

json_t *json_parse(const void *text, size_t size, const char *name, Error *error) {
    size_t mark = size >= 3 && memcmp(text, "\xef\xbb\xbf", 3) == 0 ? 3 : 0;
    json_error_t place;
    json_t *value = json_loadb((const char *)text + mark, size - mark, JSON_DECODE_ANY, &place);
    if (value) return value;
    if (!*place.text || json_error_code(&place) == json_error_out_of_memory) return json_checked(NULL, error);
    error_set(error, ERROR_FORMAT, "%s:%d:%d: This is not JSON in UTF-8: %s.", name, place.line, place.column,
              place.text);
    return NULL;
}

json_t *json_read_file(const char *path, const Roots *roots, Error *error) {
    Bytes bytes;
    if (!file_read(path, roots, JSON_FILE_LIMIT, &bytes, error)) return NULL;
    json_t *value = json_parse(bytes.at, bytes.size, path, error);
    free(bytes.at);
    if (!value || json_is_object(value)) return value;
    json_decref(value);
    error_set(error, ERROR_FORMAT, "%s: The file must hold one JSON object.", path);
    return NULL;
}

typedef struct {
    ARRAY(char) text;
    bool failed; /* jansson does not pass on every failure of the callback */
} Printer;

static int append_text(const char *piece, size_t size, void *context) {
    Printer *printer = context;
    Error ignored;
    printer->failed |= !ARRAY_RESERVE(&printer->text, printer->text.count + size + 2, &ignored);
    if (printer->failed) return -1;
    memcpy(printer->text.at + printer->text.count, piece, size);
    printer->text.count += size;
    return 0;
}

char *json_print(const json_t *value, bool indented, Error *error) {
    Printer printer = {};
    size_t flags = JSON_ENCODE_ANY | (indented ? JSON_INDENT(2) : JSON_COMPACT);
    if (json_dump_callback(value, append_text, &printer, flags) == 0 && !printer.failed && printer.text.at) {
        if (indented) printer.text.at[printer.text.count] = '\n';
        return printer.text.at;
    }
    free(printer.text.at);
    json_checked(NULL, error);
    return NULL;
}

uint64_t json_hash(const json_t *value, Error *error) {
    char *text = json_print(value, false, error);
    uint64_t hash = text ? hash_text(0, text) | 1 : 0;
    free(text);
    return hash;
}

json_t *json_hex(uint64_t number) { return json_sprintf("%016" PRIx64, number); }

uint64_t json_hex_value(const json_t *value) {
    return json_is_string(value) ? strtoull(json_string_value(value), NULL, 16) : 0;
}

bool json_may_replace(const char *path, const Roots *roots, const char *key, const char *kind, Error *error) {
    if (!roots_check(roots, path, error)) return false;
    if (!path_has_suffix(path, ".json") || !file_exists(path)) return true;
    json_t *old = json_read_file(path, roots, error);
    bool unread = !old && error->id != ERROR_FORMAT, same_kind = json_object_get(old, key) != NULL;
    json_decref(old);
    return !unread && (same_kind || FAIL(error, ERROR_FORBIDDEN,
                                         "%s is not a %s, so it is not replaced; choose another name.", path, kind));
}

bool json_write_file(const char *path, const Roots *roots, const json_t *value, Error *error) {
    if (!roots_check(roots, path, error)) return false;
    if (!path_has_suffix(path, ".json"))
        return FAIL(error, ERROR_ARGUMENT, "Cannot write %s: the name must end in .json.", path);
    char *folder = path_folder(path, error);
    char *text = folder && folder_create(folder, error) ? json_print(value, true, error) : NULL;
    if (text && strlen(text) > JSON_FILE_LIMIT) { /* without its spaces it may still be read again */
        free(text);
        text = json_print(value, false, error);
    }
    bool ok = text && file_write(path, text, strlen(text), error);
    free(text);
    free(folder);
    return ok;
}
