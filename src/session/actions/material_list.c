/* Listing the materials, in one line each or with all their factors and textures. */
#include "session/internal.h"

#include "original/names.h"
#include "project/materials.h"
#include "session/actions/page.h"

#include <string.h>

static json_t *describe_residency(const Renderer *renderer, u32 material, u32 slot) {
    static const char *const formats[] = {"rgba8", "rgba32f", "bc1", "bc2", "bc3", "bc4", "bc5", "bc6h", "bc7"};
    TextureResidency resident = renderer ? renderer_texture_residency(renderer, material, slot) : (TextureResidency){};
    return json_pack("{s:s, s:i, s:i, s:i, s:s, s:I}", "transcodeFormat", "", "residentWidth", resident.width,
                     "residentHeight", resident.height, "mipLevels", resident.level_count, "format",
                     resident.width ? formats[resident.format] : "", "residentBytes", resident.bytes);
}

static json_t *describe_texture(const Document *document, const Renderer *renderer, u32 material, u32 slot) {
    static const SceneImage none = {.path = ""};
    const TextureBinding *binding = &document_material(document, material)->textures[slot];
    const TextureBinding *imported = &document->asset->scene->materials.at[material].textures[slot];
    const SceneImage *image = document_image(document, binding->image),
                     *source = document_image(document, imported->image);
    json_t *texture = json_pack("{s:i, s:s, s:s, s:o, s:o, s:b, s:b}", "slot", slot, "key", slot_choices[slot].name,
                                "label", slot_choices[slot].label, "sourcePath", json_text(source ? source->path : ""),
                                "path", json_text(image ? image->path : ""), "overrideEnabled",
                                binding->image != imported->image, "exists", image && image->image.pixels);
    if (!image) image = &none;
    const char *suffix = strrchr(path_name(image->path), '.');
    texture = json_merged(texture,
                          json_pack("{s:o, s:i, s:i, s:o, s:b, s:o}", "binding", binding_write(binding), "sourceWidth",
                                    image->image.width, "sourceHeight", image->image.height, "container",
                                    json_text(image->embedded ? "embedded"
                                              : suffix        ? suffix + 1
                                                              : ""),
                                    "fallback", image != &none && !image->image.pixels, "fallbackReason",
                                    json_text(image->failure)));
    return json_merged(texture, describe_residency(renderer, material, slot));
}

static json_t *describe_material(const Document *document, const Renderer *renderer, u32 index, bool brief) {
    const SceneMaterial *material = document_material(document, index);
    MaterialUse use = document->asset->material_uses[index];
    json_t *entry =
        json_pack("{s:i, s:o, s:o, s:i, s:I, s:b, s:b, s:b}", "index", index, "name", json_text(material->name),
                  "sourceMaterialId", json_text(material->source_id), "meshCount", use.part_count, "triangleCount",
                  use.triangle_count, "hasEmissive", material_emits(material), "hasAlpha",
                  material->alpha_mode != ALPHA_OPAQUE, "edited", table_find(document->materials, index) != NULL);
    if (brief) return entry;
    json_t *textures = json_array();
    for (u32 slot = 0; slot < SLOT_COUNT; slot++)
        if (slot < ORIGINAL_SLOT_COUNT || material->textures[slot].image != NONE)
            textures = json_plus(textures, describe_texture(document, renderer, index, slot));
    return json_with(json_merged(entry, material_write_factors(material)), "textures", textures);
}

static json_t *json_rounded(f32 value) { return json_float(roundf(value * 1000) / 1000); }

static json_t *outline_material(const Document *document, u32 index) {
    const SceneMaterial *material = document_material(document, index);
    json_t *line = json_pack("{s:i, s:o, s:[o, o, o], s:o, s:o}", "index", index, "name", json_text(material->name),
                             "baseColor", json_rounded(material->base_color[0]), json_rounded(material->base_color[1]),
                             json_rounded(material->base_color[2]), "roughness", json_rounded(material->roughness),
                             "metallic", json_rounded(material->metallic));
    return material->textures[SLOT_BASE_COLOR].image == NONE ? line : json_with(line, "textured", json_true());
}

static json_t *list_materials(Call *call, Error *error) {
    bool outline = !json_flag_or(call->params, "detail", true);
    bool brief = outline || json_flag_or(call->params, "brief", false);
    if (!brief) session_catch_up(call->session);
    Viewport viewport;
    SessionStatus status;
    bool borrowed = !brief && session_borrow_viewport(call->session, &viewport);
    session_status(call->session, &status);
    const Document *document = borrowed ? live_scene_document(call->session->live) : &status.document;
    u32 count = u32(document->asset->scene->materials.count);
    Page page = page_of(call->params, count);
    json_t *list = json_array();
    for (u32 i = page.first; i < page.end; i++)
        if (!document->asset->material_uses[i].is_gap)
            list =
                json_plus(list, outline ? outline_material(document, i)
                                        : describe_material(document, borrowed ? viewport.renderer : NULL, i, brief));
    if (borrowed) session_release_viewport(call->session);
    session_status_free(&status);
    return json_checked(json_pack("{s:i, s:o}", "total", count, "materials", list), error);
}

static const Field material_list_params[] = {
    INCLUDE_FIELDS(page_params),
    PARAM_FLAG("detail", "Every factor and texture, and not one short line each. Default: true, but false over MCP."),
    PARAM_FLAG("brief", "Gives how each is used, without factors and textures."),
    {},
};

const Action material_list_actions[] = {
    {"list_materials", "Lists the materials.", material_list_params, .run = list_materials, .read_only = true},
    {},
};
