#include "support.h"

#include "base/file.h"
#include "base/memory.h"

#include <ftw.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

static char *scratch_folder;
static ARRAY(char *)paths;

void check_near(double value, double expected, double tolerance, const char *text, const char *file, int line) {
    if (!(fabs(value - expected) <= tolerance))
        fail_msg("%s:%d: %s is %.7g, not within %.3g of %.7g", file, line, text, value, tolerance, expected);
}

void assert_error(const Error *error, ErrorId id, const char *words) {
    if (error->id != id || !strstr(error->message, words))
        fail_msg("expected %s with \"%s\", got %s: %s", error_id_text(id), words, error_id_text(error->id),
                 error->message);
}

static char *keep_path(const char *folder, const char *name) {
    Error error;
    char *path = text_format(&error, "%s/%s", folder, name);
    assert_ok(path && ARRAY_PUSH(&paths, &error, path), &error);
    return path;
}

static int remove_entry(const char *path, const struct stat *, int, struct FTW *) { return remove(path); }

__attribute__((destructor)) static void clean_up(void) {
    if (scratch_folder) nftw(scratch_folder, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
    for (size_t i = 0; i < paths.count; i++) free(paths.at[i]);
    ARRAY_FREE(&paths);
}

const char *scratch_path(const char *name) {
    if (!scratch_folder) scratch_folder = mkdtemp(keep_path(P_tmpdir, "lookdev-test-XXXXXX"));
    assert_non_null(scratch_folder);
    return keep_path(scratch_folder, name);
}

bool write_from_outside(const char *path, const void *data, size_t size) {
    char draft[4096];
    snprintf(draft, sizeof draft, "%s.new", path);
    return file_write(draft, data, size, &(Error){}) && rename(draft, path) == 0;
}

const char *scratch_file(const char *name, const char *text) {
    Error error;
    const char *path = scratch_path(name);
    char *folder = path_folder(path, &error);
    bool written = folder && folder_create(folder, &error) && write_from_outside(path, text, strlen(text));
    free(folder);
    assert_true(written);
    return path;
}

const char *data_path(const char *name) { return keep_path(DATA_FOLDER, name); }

const char *corpus_path(const char *name) {
    const char *corpus = getenv("LOOKDEV_CORPUS");
    if (corpus && *corpus) return keep_path(corpus, name);
    print_message("skipped: LOOKDEV_CORPUS does not name the folder of real scenes\n");
    skip();
    abort(); /* not reached */
}

const json_t *member(const json_t *value, const char *path) {
    for (const char *key = path; value && *key; key += *key == '.') {
        size_t length = strcspn(key, ".");
        value =
            json_is_array(value) ? json_array_get(value, strtoul(key, NULL, 10)) : json_object_getn(value, key, length);
        key += length;
    }
    if (!value) fail_msg("there is no %s", path);
    return value;
}

double number_at(const json_t *value, const char *path) {
    assert_true(json_is_number(member(value, path)));
    return json_number_value(member(value, path));
}

const char *text_at(const json_t *value, const char *path) {
    assert_true(json_is_string(member(value, path)));
    return json_string_value(member(value, path));
}

bool flag_at(const json_t *value, const char *path) {
    assert_true(json_is_boolean(member(value, path)));
    return json_is_true(member(value, path));
}
