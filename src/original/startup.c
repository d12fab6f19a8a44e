#include "original/startup.h"

#include "base/json/fields.h"
#include "base/locate.h"
#include "base/memory.h"

enum { STARTUP_VERSION = 1 };

static const Field startup_fields[] = {
    PARAM_INTEGER("version", "", STARTUP_VERSION, STARTUP_VERSION),
    PARAM_FLAG("enabled", ""),
    PARAM_TEXT("baseDirectory", ""),
    PARAM_TEXT("projectPath", ""),
    PARAM_TEXT("scenePath", ""),
    PARAM_TEXT("environmentPath", ""),
    PARAM_FLAG("environmentEnabled", ""),
    {},
};

/* Leaves `*located` as it is if the key is absent or empty. */
static bool locate(const json_t *file, const char *key, const char *folder, char **located, Error *error) {
    const char *reference = json_text_or(file, key, "");
    if (!*reference) return true;
    if (path_from_drive(reference) == reference)
        return FAIL(error, ERROR_FORMAT, "%s is %s, on a Windows drive; give its path on this machine.", key,
                    reference);
    *located = path_locate(folder, reference, error);
    return *located != NULL;
}

static bool read_paths(const json_t *file, const char *path, Startup *startup, Error *error) {
    char *folder = path_folder(path, error), *base = NULL;
    bool ok = folder && locate(file, "baseDirectory", folder, &base, error);
    const char *from = base ? base : folder;
    ok = ok &&
         locate(file, *json_text_or(file, "projectPath", "") ? "projectPath" : "scenePath", from, &startup->input,
                error) &&
         (!json_flag_or(file, "environmentEnabled", true) ||
          locate(file, "environmentPath", from, &startup->environment, error));
    free(folder);
    free(base);
    return ok;
}

bool startup_parse(json_t *file, const char *path, Startup *startup, Error *error) {
    *startup = (Startup){};
    if (fields_recognize(startup_fields, file, "version", "startup file", error) &&
        fields_check_known(startup_fields, file, error) &&
        (!json_flag_or(file, "enabled", true) || read_paths(file, path, startup, error)))
        return true;
    startup_free(startup);
    if (error->id == ERROR_ARGUMENT) error->id = ERROR_FORMAT;
    return FAIL_WITHIN(error, "%s", path);
}

bool startup_read(const char *path, Startup *startup, Error *error) {
    *startup = (Startup){};
    json_t *file = json_read_file(path, NULL, error);
    bool ok = file && startup_parse(file, path, startup, error);
    json_decref(file);
    return ok;
}

void startup_free(Startup *startup) {
    free(startup->input);
    free(startup->environment);
    *startup = (Startup){};
}

json_t *startup_json(const char *project, const char *scene, const char *environment) {
    return json_pack("{s:i, s:b, s:o, s:o, s:o, s:b}", "version", STARTUP_VERSION, "enabled",
                     *project || *scene || *environment, "projectPath", json_text(project), "scenePath",
                     json_text(scene), "environmentPath", json_text(environment), "environmentEnabled",
                     *environment != 0);
}
