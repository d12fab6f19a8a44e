#include "bench/recording.h"

#include "base/json/values.h"

#include <string.h>

static bool add_artifact(Recording *recording, const json_t *artifact, Error *error) {
    const char *path = json_text_or(artifact, "path", "");
    double frame = json_number_or(artifact, "frameIndex", -1),
           measured = json_number_or(artifact, "measuredFrameIndex", -1);
    Capture *last = recording->captures.count ? &recording->captures.at[recording->captures.count - 1] : NULL;
    recording->has_final_hits |= strcmp(path, "final_" HITS_FILE) == 0;
    if (last && last->frame == frame && strcmp(path_name(path), HITS_FILE) == 0) last->has_hits = true;
    if (strcmp(path_name(path), BEAUTY_HDR_FILE) != 0) return true;
    if (!(measured >= 0 && frame >= measured && frame <= UINT32_MAX) || (last && frame <= last->frame))
        return FAIL(error, ERROR_FORMAT, "%s/" MANIFEST_FILE ": The frame numbers of %s are missing or out of order.",
                    recording->folder, path);
    return ARRAY_PUSH(&recording->captures, error,
                      (Capture){(uint32_t)frame, (uint32_t)measured, json_flag_or(artifact, "moving", false), false});
}

bool recording_read(Recording *recording, const char *folder, Error *error) {
    *recording = (Recording){.folder = folder};
    RunPath summary_path = run_path(folder, SUMMARY_FILE), manifest_path = run_path(folder, MANIFEST_FILE);
    if (!file_exists(summary_path.text))
        return FAIL(error, ERROR_FILE, "%s is not the folder of a finished benchmark: it has no " SUMMARY_FILE ".",
                    folder);
    recording->summary = json_read_file(summary_path.text, NULL, error);
    json_t *manifest = recording->summary ? json_read_file(manifest_path.text, NULL, error) : NULL;
    const json_t *artifacts = json_object_get(manifest, "artifacts");
    bool ok = manifest != NULL;
    for (size_t i = 0; ok && i < json_array_size(artifacts); i++)
        ok = add_artifact(recording, json_array_get(artifacts, i), error);
    json_decref(manifest);
    return ok;
}

void recording_free(Recording *recording) {
    json_decref(recording->summary);
    ARRAY_FREE(&recording->captures);
    *recording = (Recording){};
}

static int compare_frame(const void *frame, const void *capture) {
    uint32_t wanted = *(const uint32_t *)frame, found = ((const Capture *)capture)->frame;
    return (wanted > found) - (wanted < found);
}

const Capture *recording_find(const Recording *recording, uint32_t frame) {
    if (!recording->captures.count) return NULL;
    return bsearch(&frame, recording->captures.at, recording->captures.count, sizeof(Capture), compare_frame);
}

RunPath capture_path(const Recording *recording, const Capture *capture, const char *name) {
    return run_path(recording->folder, capture_name(capture->measured_frame, name).text);
}
