#include "output/part.h"

#include "base/json/fields.h"
#include "result/stamp.h"

#include <string.h>

static const char attribute_name[] = "lookdevPart";

static const Field share_fields[] = {
    MEMBER(Part, index, "index", INTEGER(0, 0, 65535), ""),
    MEMBER(Part, count, "count", INTEGER(1, 1, 65536), ""),
    MEMBER(Part, total_samples, "totalSamples", INTEGER(1, 1, INT32_MAX), ""),
    MEMBER(Part, result.samples, "samples", INTEGER(1, 1, INT32_MAX), ""),
    MEMBER(Part, result.post_process.display.exposure_scale, "exposureScale", NUMBER(1, 0, UNBOUNDED), ""),
    MEMBER(Part, result.post_process.display.tone_mapper, "toneMapper", CHOICE(u32, tone_mapper_choices, 0), ""),
    MEMBER(Part, result.post_process.display.gamma, "gamma", NUMBER(0, 0, 4), ""),
    MEMBER(Part, result.post_process.display.working_space, "workingSpace", CHOICE(u32, working_space_choices, 0), ""),
    MEMBER(Part, result.post_process.view_choice.config, "ocioConfig", SYMBOL(TEXT_LIMIT), ""),
    MEMBER(Part, result.post_process.view_choice.display, "display", SYMBOL(TEXT_LIMIT), ""),
    MEMBER(Part, result.post_process.view_choice.view, "viewTransform", SYMBOL(TEXT_LIMIT), ""),
    MEMBER(Part, result.post_process.view_choice.look, "look", SYMBOL(TEXT_LIMIT), ""),
    MEMBER(Part, result.post_process.view_choice.table, "lut", SYMBOL(TEXT_LIMIT), ""),
    MEMBER(Part, result.post_process.view_choice.table_input, "lutInput", SYMBOL(TEXT_LIMIT), ""),
    MEMBER(Part, result.post_process.png_16_bits, "png16Bits", BOOLEAN(false), ""),
    MEMBER(Part, result.post_process.transparent, "transparent", BOOLEAN(false), ""),
    MEMBER(Part, result.post_process.denoise, "denoise", BOOLEAN(false), ""),
    MEMBER(Part, result.post_process.all_layers, "layers", BOOLEAN(false), ""),
    MEMBER(Part, result.post_process.is_display_referred, "displayReferred", BOOLEAN(false), ""),
    MEMBER(Part, result.post_process.exr.half, "half", BOOLEAN(false), ""),
    MEMBER(Part, result.post_process.exr.compression, "compression", CHOICE(ExrCompression, compression_choices, 0),
           ""),
    {},
};

static const Field extra_fields[] = {PARAM_INTEGER("kind", "", EXTRA_TRANSMISSION, EXTRA_MATTE, .required = true),
                                     PARAM_NAME("name", "", .required = true),
                                     {}};

static const Field label_fields[] = {
    PARAM("render", "", .type = FIELD_OBJECT, .required = true),
    PARAM_GROUP("share", "", share_fields, .required = true),
    PARAM_LIST("extras", "", &(const Field)PARAM_GROUP("layer", "", extra_fields), 0, EXTRA_LAYER_LIMIT),
    PARAM("header", "", .type = FIELD_OBJECT),
    {},
};

static u32 share_start(const Part *part, u32 index) {
    return (u32)((uint64_t)part->total_samples * index / part->count);
}
u32 part_first_sample(const Part *part) { return share_start(part, part->index); }
u32 part_share(const Part *part) { return share_start(part, part->index + 1) - part_first_sample(part); }

enum { PART_LAYER_LIMIT = RESULT_LAYER_COUNT + EXTRA_LAYER_LIMIT };

/* The layers that the result holds, and the image of each. */
static size_t list_layers(RenderResult *result, ExrLayer layers[PART_LAYER_LIMIT], Image *images[PART_LAYER_LIMIT]) {
    render_result_name_layers(result, layers);
    size_t count = 0;
    for (Layer layer = 0; layer < RESULT_LAYER_COUNT; layer++) {
        if (!render_result_needs_layer(result->post_process, layer)) continue;
        layers[count] = layers[layer];
        images[count++] = &result->layers[layer];
    }
    for (u32 i = 0; i < result->extra_count; i++) {
        layers[count] = extra_as_exr(&result->extras[i]);
        images[count++] = &result->extras[i].image;
    }
    return count;
}

static json_t *write_label(const Part *part) {
    const RenderResult *result = &part->result;
    json_t *extras = json_array();
    for (u32 i = 0; i < result->extra_count; i++)
        extras =
            json_plus(extras, json_pack("{s:i, s:s}", "kind", result->extras[i].kind, "name", result->extras[i].name));
    return json_pack("{s:O, s:o, s:o, s:O*}", "render", part->fingerprint, "share",
                     fields_write(share_fields, part, NULL), "extras", extras, "header", result->header);
}

bool part_write(const Part *part, const char *path, Error *error) {
    json_t *label = json_checked(write_label(part), error);
    char *text = label ? json_print(label, false, error) : NULL;
    RenderResult borrowed = part->result;
    ExrLayer layers[PART_LAYER_LIMIT];
    Image *images[PART_LAYER_LIMIT];
    ExrAttribute attributes[2 + COLOR_ATTRIBUTE_COUNT] = {stamp_attribute(0, &(StampText){}),
                                                          {attribute_name, .text = text}};
    exr_color_attributes(part->result.post_process.display.working_space, attributes + 2);
    bool ok = text && exr_write_layers(path, layers, list_layers(&borrowed, layers, images), attributes,
                                       COUNT_OF(attributes), error);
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
        part->fingerprint = json_incref(json_object_get(label, "render"));
        part->result.header = json_incref(json_object_get(label, "header"));
        const json_t *extras = json_object_get(label, "extras");
        for (size_t i = 0; i < json_array_size(extras); i++)
            render_result_add_extra(&part->result, (ExtraKind)json_number_or(json_array_get(extras, i), "kind", 0),
                                    json_text_or(json_array_get(extras, i), "name", ""));
    }
    json_decref(label);
    return (ok && part->index < part->count && part->result.samples <= part_share(part)) ||
           FAIL(error, ERROR_FORMAT, "%s: Its %s attribute is damaged, or from another version.", path, attribute_name);
}

static bool read_result(RenderResult *result, Bytes file, const char *path, Error *error) {
    ExrLayer layers[PART_LAYER_LIMIT];
    Image *images[PART_LAYER_LIMIT];
    size_t count = list_layers(result, layers, images);
    if (!exr_decode_layers(file, path, layers, count, error)) return false;
    bool ok = true;
    for (size_t i = 0; i < count; i++) {
        *images[i] = layers[i].image;
        if (!layers[i].image.pixels) ok = FAIL(error, ERROR_FORMAT, "%s lacks the layer \"%s\".", path, layers[i].name);
    }
    return ok;
}

/* 0.1.0 kept only the coverage of a transparent picture. */
static bool add_transmission(RenderResult *result, Error *error) {
    return !result->post_process.transparent || result->extra_count || render_result_add_transmission(result, error);
}

/* Parts are added pixel by pixel if their fingerprints match, so a fingerprint must agree with the file's pixels. */
static bool check_fingerprint(const Part *part, const char *path, Error *error) {
    const Image *beauty = &part->result.layers[LAYER_BEAUTY];
    PostProcess post_process = part->result.post_process;
    return (json_number_or(part->fingerprint, "width", 0) == beauty->width &&
            json_number_or(part->fingerprint, "height", 0) == beauty->height &&
            json_flag_or(part->fingerprint, "--layers", false) == post_process.all_layers &&
            json_flag_or(part->fingerprint, "--denoiser oidn", false) == post_process.denoise) ||
           FAIL(error, ERROR_FORMAT, "%s was resized or edited after it was rendered.", path);
}

bool part_read(Part *part, const char *path, bool may_replace, Error *error) {
    *part = (Part){};
    Bytes file;
    bool ok = (may_replace ? file_read_output(path, IMAGE_FILE_LIMIT, &file, error)
                           : file_read(path, NULL, IMAGE_FILE_LIMIT, &file, error)) &&
              read_label(part, file, path, error) && read_result(&part->result, file, path, error) &&
              check_fingerprint(part, path, error) && add_transmission(&part->result, error);
    free(file.at);
    if (!ok) part_free(part);
    return ok;
}

void part_free(Part *part) {
    json_decref(part->fingerprint);
    render_result_free(&part->result);
    *part = (Part){};
}
