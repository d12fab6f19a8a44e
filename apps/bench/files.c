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
