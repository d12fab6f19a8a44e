#include "bench/files.h"

#include "base/json/values.h"

RunPath run_path(const char *folder, const char *name) {
    RunPath path;
    snprintf(path.text, sizeof path.text, "%s/%s", folder, name);
    return path;
}

RunPath capture_name(uint32_t measured_frame, const char *name) {
    char folder[32];
    snprintf(folder, sizeof folder, "frames/%06u", measured_frame);
    return run_path(folder, name);
}

bool run_write_json(const char *folder, const char *name, json_t *value, Error *error) {
    RunPath path = run_path(folder, name);
    bool ok = json_checked(value, error) && json_write_file(path.text, NULL, value, error);
    json_decref(value);
    return ok;
}

bool text_file_open(TextFile *file, Error *error) {
    *file = (TextFile){.locale = newlocale(LC_ALL_MASK, "C", (locale_t)0)};
    if (file->locale) file->stream = open_memstream(&file->text, &file->size);
    if (file->stream) {
        file->callers_locale = uselocale(file->locale);
        return true;
    }
    if (file->locale) freelocale(file->locale);
    return FAIL(error, ERROR_OUT_OF_MEMORY, "There is not enough memory for a text file.");
}

bool text_file_save(TextFile *file, const char *path, Error *error) {
    uselocale(file->callers_locale);
    freelocale(file->locale);
    bool whole = !ferror(file->stream);
    whole = fclose(file->stream) == 0 && whole;
    bool ok = path && (whole || FAIL(error, ERROR_OUT_OF_MEMORY, "There is not enough memory to write %s.", path)) &&
              file_write(path, file->text, file->size, error);
    free(file->text);
    return ok;
}
