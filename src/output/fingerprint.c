#include "output/fingerprint.h"

#include "base/symbol.h"
#include "project/project.h"
#include "project/sources.h"

#include <inttypes.h>
#include <libdeflate.h>
#include <stdio.h>

static const char version_key[] = "Lookdev's version", files_key[] = "the scene's files",
                  edits_key[] = "the project's edits", focus_key[] = "view.materialFocusMode";
/* 0.1.0 knew neither the edits nor the focus, and had only a sum of CRCs for the files. This key holds that sum, to
 * compare with what it stored. */
static const char old_sum_key[] = "the sum that 0.1.0 made";

typedef struct {
    uint64_t hash;
    uint32_t old_sum;
} Digest;

/* A file that cannot be read counts too: a texture that was missing gave another picture. */
static bool add_files(Digest *digest, char *const *paths, size_t count, Error *error) {
    for (size_t i = 0; i < count; i++) {
        Bytes bytes;
        if (!file_read(paths[i], NULL, IMAGE_FILE_LIMIT, &bytes, error) && error->id == ERROR_OUT_OF_MEMORY)
            return false;
        uint32_t crc = libdeflate_crc32(0, bytes.at, bytes.size), adler = libdeflate_adler32(1, bytes.at, bytes.size);
        digest->hash = hash_number(hash_number(digest->hash, bytes.size), (uint64_t)crc << 32 | adler);
        digest->old_sum += crc;
        free(bytes.at);
    }
    return true;
}

static bool check_unchanged(uint64_t stamp, uint64_t stamp_when_read, const char *path, Error *error) {
    return stamp == stamp_when_read ||
           FAIL(error, ERROR_CONFLICT, "%s, or a file that it uses, has changed since it was read; try again.", path);
}

/* An object with a hash of the content in place of each path that the project holds. */
static json_t *hash_pictures(const Document *document, uint32_t *old_sum, Error *error) {
    json_t *hashes = json_checked(json_object(), error);
    bool ok = hashes && (json_object_set_new_nocheck(hashes, document->asset->path, json_string("")) == 0 ||
                         json_checked(NULL, error));
    TABLE_EACH(Source, source, document->sources) /* the hash of the scene's files covers them, in this order */
    ok = ok &&
         (json_object_set_new_nocheck(hashes, source->asset->path, json_string("")) == 0 || json_checked(NULL, error));
    const ImageAsset *picture;
    for (u32 i = 0; ok && (picture = document_image_asset_at(document, i)); i++) {
        if (!picture->files.count) continue; /* a uniform colour */
        Digest digest = {};
        for (size_t tile = 0; tile < scene_image_tile_count(&picture->file); tile++)
            digest.hash = hash_number(digest.hash, scene_image_tile(&picture->file, tile).number);
        ok = add_files(&digest, picture->files.at, picture->files.count, error) &&
             check_unchanged(image_asset_files_stamp(picture), picture->stamp, picture->file.path, error) &&
             (json_object_set_new_nocheck(hashes, picture->file.path, json_hex(digest.hash)) == 0 ||
              json_checked(NULL, error));
        *old_sum += digest.old_sum;
    }
    if (!ok) json_decref(hashes);
    return ok ? hashes : NULL;
}

/* The project as it would be saved, less its settings, and less what is only kept for later. Gives 0 on failure. */
static uint64_t hash_edits(const Document *document, const json_t *picture_hashes, Error *error) {
    Document shown = *document;
    shown.variants = shown.cameras = NULL;
    shown.preserved = NULL;
    json_t *project = project_write(&shown, (PathStyle){.substitutes = picture_hashes}, error);
    for (const Field *field = settings_fields; field->key; field++) json_object_del(project, field->key);
    json_object_del(project, "meteredExposure");
    uint64_t hash = project ? json_hash(project, error) : 0;
    json_decref(project);
    return hash;
}

json_t *fingerprint_of_sources(const Document *document, Error *error) {
    const SceneAsset *asset = document->asset;
    const Scene *scene = asset->scene;
    const Image *environment = document->environment ? &document->environment->file.image : &scene->environment;
    Digest files = {}, project = {};
    if (!add_files(&files, scene->source_files.at, scene->source_files.count, error) ||
        !check_unchanged(scene_asset_files_stamp(asset), asset->files_stamp, asset->path, error) ||
        !add_files(&project, &(char *){(char *)document_path(document)}, *document_path(document) != 0, error))
        return NULL;
    for (size_t i = 0; i < scene->images.count; i++) /* the names of tiles say where they lie */
        for (size_t tile = 0; tile < scene_image_tile_count(&scene->images.at[i]); tile++)
            files.hash = hash_number(files.hash, scene_image_tile(&scene->images.at[i], tile).number);
    uint32_t old_sum = files.old_sum + project.old_sum;
    if (environment->pixels) old_sum += libdeflate_crc32(0, environment->pixels, image_level_offset(environment, 1));
    json_t *picture_hashes = hash_pictures(document, &old_sum, error);
    uint64_t edits = picture_hashes ? hash_edits(document, picture_hashes, error) : 0;
    json_decref(picture_hashes);
    return edits ? json_checked(json_pack("{s:o, s:o, s:I}", files_key, json_hex(files.hash), edits_key,
                                          json_hex(edits), old_sum_key, (json_int_t)old_sum),
                                error)
                 : NULL;
}

/* The size and the number of samples are the request's. Selecting a material shows only under a focus. */
static bool decides_samples(const Field *field, const Settings *settings) {
    if (strcmp(field->key, "selectedMaterial") == 0) return settings->view.material_focus_mode != FOCUS_NORMAL;
    return field->members != output_fields && field->members != navigation_fields &&
           field != field_find(quality_fields, "referenceSpp") &&
           !(field == field_find(view_fields, field->key) && field_find(color_management_fields, field->key) &&
             !field->domains);
}

static json_t *with_settings(json_t *fingerprint, const Settings *settings, const Field *fields, const char *owner,
                             const char *prefix) {
    for (const Field *field = fields; field->key; field++) {
        if (!decides_samples(field, settings)) continue;
        char path[128];
        snprintf(path, sizeof path, "%s%s%s", prefix, *prefix ? "." : "", field->key);
        fingerprint = field->type == FIELD_GROUP
                          ? with_settings(fingerprint, settings, field->members, owner + field->offset, path)
                          : json_with(fingerprint, path, field_write(field, owner));
    }
    return fingerprint;
}

json_t *fingerprint_of_samples(const OutputJob *job, Error *error) {
    const Viewport *viewport = &job->viewport;
    PostProcess post_process = job->post_process;
    json_t *fingerprint = json_pack("{s:s, s:i, s:i, s:o, s:b, s:b, s:b, s:o, s:o, s:o}", version_key, LOOKDEV_VERSION,
                                    "width", (int)viewport->request.width, "height", (int)viewport->request.height,
                                    "--seed", json_sprintf("%" PRIu64, viewport->request.seed), "--transparent",
                                    post_process.transparent, "--layers", post_process.all_layers, "--denoiser oidn",
                                    post_process.denoise, "--variant", json_text(job->variant), "--animation",
                                    json_text(job->request->animation), "--at", json_float(job->seconds));
    if (job->request->sequence.spin) fingerprint = json_with(fingerprint, "--spin", json_float(job->spin));
    if (job->request->cryptomatte) fingerprint = json_with(fingerprint, "--cryptomatte", json_true());
    if (job->request->light_groups) fingerprint = json_with(fingerprint, "--light-groups", json_true());
    if (job->pose_before) fingerprint = json_with(fingerprint, "the frame before", json_hex(job->pose_before));
    fingerprint = json_merged(fingerprint, json_incref(job->sources));
    return json_checked(
        with_settings(fingerprint, &viewport->settings, settings_fields, (const char *)&viewport->settings, ""), error);
}

uint64_t fingerprint_hash(const OutputJob *job, Error *error) {
    const OutputRequest *request = job->request;
    json_t *fingerprint = fingerprint_of_samples(job, error);
    json_object_del(fingerprint, old_sum_key);
    uint64_t hash = fingerprint ? json_hash(fingerprint, error) : 0;
    json_decref(fingerprint);
    const double amounts[] = {request->samples, request->seconds, (double)request->noise};
    if (!hash) return 0;
    hash = hash_number(hash_number(hash, request->exr.half), request->exr.compression);
    if (output_is_adaptive(request)) hash = hash_text(hash, "adaptive");
    return job_is_reference(job) ? hash_bytes(hash, amounts, sizeof amounts) | 1
                                 : hash_number(hash_number(hash, request->frames), request->raw) | 1;
}

uint64_t fingerprint_with_display(uint64_t hash, const ViewSettings *view) {
    for (const Field *field = color_management_fields; field->key; field++)
        hash = field->type == FIELD_TEXT ? hash_text(hash, symbol_text(u32(field_get(field, view, 0))))
                                         : hash_number(hash, floatBitsToUint((f32)field_get(field, view, 0)));
    return hash;
}

static bool is_from_first_release(const json_t *fingerprint) { return !json_object_get(fingerprint, edits_key); }

/* A default that has changed since 0.1.0 is part of how the versions differ, not a choice of the user's. */
static bool are_both_defaults(const char *key, const json_t *value, const json_t *old) {
    enum { OLD_TEXTURE_SIZE_LIMIT = 4096 };
    return strcmp(key, "quality.textureSizeLimit") == 0 && json_integer_value(old) == OLD_TEXTURE_SIZE_LIMIT &&
           json_integer_value(value) == settings_default().quality.texture_size_limit;
}

/* Whether the value, of a key that 0.1.0 lacked, asks for what that could not render. */
static bool is_newer_feature(const char *key, const json_t *value) {
    if (strcmp(key, focus_key) == 0) return choice_read(focus_choices, value) != FOCUS_NORMAL;
    if (strcmp(key, "ground.mode") == 0) return choice_read(ground_choices, value) != GROUND_OFF;
    if (strcmp(key, "background.mode") == 0) return choice_read(background_choices, value) != BACKGROUND_ENVIRONMENT;
    if (strcmp(key, "view.workingSpace") == 0) return choice_read(working_space_choices, value) != WORKING_REC709;
    if (strcmp(key, "view.ocioConfig") == 0 || strcmp(key, "lighting.environmentColorSpace") == 0)
        return json_string_length(value) > 0;
    if (strcmp(key, "background.blur") == 0) return json_number_value(value) > 0;
    return strcmp(key, "--spin") == 0 || strcmp(key, "--cryptomatte") == 0 || strcmp(key, "--light-groups") == 0;
}

const char *fingerprint_difference(json_t *fingerprint, json_t *other) {
    if (is_from_first_release(fingerprint) && !is_from_first_release(other))
        return fingerprint_difference(other, fingerprint);
    bool compares_sums = is_from_first_release(fingerprint) != is_from_first_release(other);
    bool same_version =
        !compares_sums && json_equal(json_object_get(fingerprint, version_key), json_object_get(other, version_key));
    const char *key;
    json_t *value;
    json_object_foreach(fingerprint, key, value) {
        const json_t *theirs = json_object_get(other, key);
        if (compares_sums && strcmp(key, files_key) == 0) value = json_object_get(fingerprint, old_sum_key);
        if (compares_sums && is_newer_feature(key, value)) return key;
        if (compares_sums && are_both_defaults(key, value, theirs)) continue;
        if (strcmp(key, version_key) == 0 || strcmp(key, old_sum_key) == 0 || (!theirs && !same_version)) continue;
        if (!json_equal(value, theirs)) return key;
    }
    json_object_foreach(other, key, value) {
        if (same_version && !json_object_get(fingerprint, key)) return key;
    }
    return NULL;
}

const char *fingerprint_other_version(const json_t *fingerprint) {
    const char *version = json_text_or(fingerprint, version_key, "of an unknown version");
    return is_from_first_release(fingerprint) || strcmp(version, LOOKDEV_VERSION) != 0 ? version : NULL;
}

void fingerprint_warn(const json_t *fingerprint, const char *path, Warnings *warnings) {
    const char *version = fingerprint_other_version(fingerprint);
    if (version)
        warnings_add(
            warnings,
            "%s is from Lookdev %.40s. Its samples are used, although that version may have rendered the scene "
            "differently and recorded less about it.",
            path, version);
}
