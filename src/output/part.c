#include "output/part.h"

#include "base/json/fields.h"
#include "session/status.h"

#include <inttypes.h>
#include <libdeflate.h>
#include <stdio.h>
#include <string.h>

static const char attribute_name[] = "lookdevPart";

static const Field share_fields[] = {
    MEMBER(Part, index, "index", INTEGER(0, 0, 65535), ""),
    MEMBER(Part, count, "count", INTEGER(1, 1, 65536), ""),
    MEMBER(Part, total_samples, "totalSamples", INTEGER(1, 1, INT32_MAX), ""),
    MEMBER(Part, plate.samples, "samples", INTEGER(1, 1, INT32_MAX), ""),
    MEMBER(Part, plate.development.display.exposure_scale, "exposureScale", NUMBER(1, 0, UNBOUNDED), ""),
    MEMBER(Part, plate.development.display.tone_mapper, "toneMapper", CHOICE(u32, tone_mapper_choices, 0), ""),
    MEMBER(Part, plate.development.display.gamma, "gamma", NUMBER(0, 0, 4), ""),
    MEMBER(Part, plate.development.transparent, "transparent", BOOLEAN(false), ""),
    MEMBER(Part, plate.development.denoise, "denoise", BOOLEAN(false), ""),
    MEMBER(Part, plate.development.all_layers, "layers", BOOLEAN(false), ""),
    {},
};

static const Field label_fields[] = {
    PARAM("render", "", .type = FIELD_OBJECT, .required = true),
    PARAM_GROUP("share", "", share_fields, .required = true),
    {},
};

static u32 share_start(const Part *part, u32 index) {
    return (u32)((uint64_t)part->total_samples * index / part->count);
}
u32 part_first_sample(const Part *part) { return share_start(part, part->index); }
u32 part_share(const Part *part) { return share_start(part, part->index + 1) - part_first_sample(part); }

/* The layers that the plate's development needs, and which each is. */
static size_t list_layers(const Plate *plate, ExrLayer layers[PLATE_LAYER_COUNT], Layer ids[PLATE_LAYER_COUNT]) {
    plate_name_layers(plate, layers);
    size_t count = 0;
    for (Layer layer = 0; layer < PLATE_LAYER_COUNT; layer++) {
        if (!plate_needs_layer(plate->development, layer)) continue;
        layers[count] = layers[layer];
        ids[count++] = layer;
    }
    return count;
}

bool part_write(const Part *part, const char *path, Error *error) {
    json_t *label = json_checked(
        json_pack("{s:O, s:o}", "render", part->identity, "share", fields_write(share_fields, part, NULL)), error);
    char *text = label ? json_print(label, false, error) : NULL;
    ExrLayer layers[PLATE_LAYER_COUNT];
    Layer ids[PLATE_LAYER_COUNT];
    bool ok = text && exr_write_layers(path, layers, list_layers(&part->plate, layers, ids),
                                       &(ExrAttribute){attribute_name, text}, 1, error);
    free(text);
    json_decref(label);
    return ok;
}

static bool read_label(Part *part, Bytes file, const char *path, Error *error) {
    char *text;
    if (!exr_decode_attribute(file, path, attribute_name, &text, error)) return false;
    if (!text) return FAIL(error, ERROR_FORMAT, "%s is not a part: it was not made by render --part.", path);
    json_t *label = json_parse(text, strlen(text), path, error);
    free(text);
    if (!label) return false;
    bool ok = fields_check(label_fields, label, error);
    if (ok) {
        fields_set_initial(share_fields, part);
        fields_read(share_fields, json_object_get(label, "share"), part);
        part->identity = json_incref(json_object_get(label, "render"));
    }
    json_decref(label);
    return (ok && part->index < part->count && part->plate.samples <= part_share(part)) ||
           FAIL(error, ERROR_FORMAT, "%s: Its %s attribute is damaged, or from another version.", path, attribute_name);
}

static bool read_plate(Plate *plate, Bytes file, const char *path, Error *error) {
    ExrLayer layers[PLATE_LAYER_COUNT];
    Layer ids[PLATE_LAYER_COUNT];
    size_t count = list_layers(plate, layers, ids);
    if (!exr_decode_layers(file, path, layers, count, error)) return false;
    bool ok = true;
    for (size_t i = 0; i < count; i++) {
        plate->layers[ids[i]] = layers[i].image;
        if (!layers[i].image.pixels) ok = FAIL(error, ERROR_FORMAT, "%s lacks the layer \"%s\".", path, layers[i].name);
    }
    return ok;
}

/* Plates are added pixel by pixel on the word of their identities, so those must be true. */
static bool check_identity(const Part *part, const char *path, Error *error) {
    const Image *beauty = &part->plate.layers[LAYER_BEAUTY];
    Development development = part->plate.development;
    return (json_number_or(part->identity, "width", 0) == beauty->width &&
            json_number_or(part->identity, "height", 0) == beauty->height &&
            json_flag_or(part->identity, "--layers", false) == development.all_layers &&
            json_flag_or(part->identity, "--denoiser oidn", false) == development.denoise) ||
           FAIL(error, ERROR_FORMAT, "%s was resized or edited after it was rendered.", path);
}

bool part_read(Part *part, const char *path, Error *error) {
    *part = (Part){};
    Bytes file;
    bool ok = file_read(path, NULL, IMAGE_FILE_LIMIT, &file, error) && read_label(part, file, path, error) &&
              read_plate(&part->plate, file, path, error) && check_identity(part, path, error);
    free(file.at);
    if (!ok) part_free(part);
    return ok;
}

void part_free(Part *part) {
    json_decref(part->identity);
    plate_free(&part->plate);
    *part = (Part){};
}

/* A sum, since files that load in parallel are listed in any order. One that is missing shows in the sum by its
 * absence. */
static bool add_file(const char *path, uint32_t *checksum, Error *error) {
    Bytes bytes;
    if (!file_read(path, NULL, IMAGE_FILE_LIMIT, &bytes, error)) return error->id != ERROR_OUT_OF_MEMORY;
    *checksum += libdeflate_crc32(0, bytes.at, bytes.size);
    free(bytes.at);
    return true;
}

bool scene_checksum(const OutputJob *job, uint32_t *checksum, Error *error) {
    const Image *environment = &job->viewport.scene->environment;
    *checksum = environment->pixels ? libdeflate_crc32(0, environment->pixels, image_level_offset(environment, 1)) : 0;
    EditorStatus status;
    editor_status(job->editor, &status);
    bool ok = add_file(job->viewport.project_path, checksum, error);
    const char *path;
    for (size_t i = 0; ok && (path = document_file_at(&status.document, i)); i++) ok = add_file(path, checksum, error);
    editor_status_free(&status);
    return ok;
}

/* Each setting whose change restarts a still, by its path. */
static json_t *with_settings(json_t *identity, const Field *fields, const void *owner, const char *prefix) {
    for (const Field *field = fields; field->key; field++) {
        char path[128];
        snprintf(path, sizeof path, "%s%s%s", prefix, *prefix ? "." : "", field->key);
        if (field->type == FIELD_GROUP && field->members != denoise_fields)
            identity = with_settings(identity, field->members, (const char *)owner + field->offset, path);
        else if (field->domains & HISTORY_ACCUMULATION)
            identity = json_with(identity, path, field_write(field, owner));
    }
    return identity;
}

json_t *render_identity(const OutputJob *job, Error *error) {
    const Viewport *viewport = &job->viewport;
    Development development = job->development;
    char seed[24];
    snprintf(seed, sizeof seed, "%" PRIu64, viewport->request.seed);
    json_t *identity = json_pack("{s:s, s:I, s:i, s:i, s:s, s:b, s:b, s:b, s:o, s:o, s:o}", "Lookdev's version",
                                 LOOKDEV_VERSION, "the scene's files", (json_int_t)job->scene_checksum, "width",
                                 (int)viewport->request.width, "height", (int)viewport->request.height, "--seed", seed,
                                 "--transparent", development.transparent, "--layers", development.all_layers,
                                 "--denoiser oidn", development.denoise, "--variant", json_text(job->request->variant),
                                 "--animation", json_text(job->request->animation), "--at", json_float(job->seconds));
    return json_checked(with_settings(identity, settings_fields, &viewport->settings, ""), error);
}

bool render_checksum(const OutputJob *job, uint32_t *checksum, Error *error) {
    json_t *identity = render_identity(job, error);
    char *text = identity ? json_print(identity, false, error) : NULL;
    bool ok = text != NULL;
    *checksum = ok ? libdeflate_crc32(job->request->samples, text, strlen(text)) : 0;
    free(text);
    json_decref(identity);
    return ok;
}

const char *identity_difference(json_t *identity, json_t *other) {
    const char *key;
    json_t *value;
    json_object_foreach(identity, key, value) {
        if (!json_equal(value, json_object_get(other, key))) return key;
    }
    return json_object_size(identity) == json_object_size(other) ? NULL : "Lookdev's version";
}
