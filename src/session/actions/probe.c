/* What lies at points of the picture. */
#include "session/internal.h"

#include "project/hierarchy.h"

static const Choice space_choices[] = {{"normalized", "From 0 to 1", {}}, {"output_pixels", "Output pixels", {}}, {}};

static json_t *pixel_json(vec2 place, u32 width, u32 height) {
    return json_pack("[i, i]", min(u32(place.x * f32(width)), width - 1), min(u32(place.y * f32(height)), height - 1));
}

static json_t *describe_hit(const Viewport *viewport, const Probe *probe) {
    const Scene *scene = viewport->scene;
    if (probe->light != NONE)
        return json_pack("{s:o, s:o, s:o, s:o}", "lightName", json_text(scene->lights.at[probe->light].name),
                         "hitDistance", json_float(probe->distance), "depth", json_float(probe->depth), "worldPosition",
                         json_floats(probe->position, 3));
    json_t *hit = json_pack("{s:i, s:o, s:i, s:i, s:i, s:o}", "instanceId", probe->instance, "instanceName",
                            json_text(scene->instances.at[probe->instance].name), "geometryId", probe->part,
                            "primitiveId", probe->triangle, "materialId", probe->material, "materialName",
                            json_text(scene->materials.at[probe->material].name));
    NodeId node = document_node_of_instance(viewport->document, probe->instance);
    if (node.object != NONE) hit = json_with(hit, "object", node_id_json(node));
#define VALUE(key, member)                                                                                             \
    {                                                                                                                  \
        key, (const f32 *)&probe->member, sizeof probe->member                                                         \
    }
    const struct {
        const char *key;
        const f32 *at;
        size_t size;
    } values[] = {
        VALUE("hitDistance", distance),
        VALUE("depth", depth),
        VALUE("worldPosition", position),
        VALUE("geometricNormal", geometric_normal),
        VALUE("shadingNormal", shading_normal),
        VALUE("uv", uv),
        VALUE("baseColor", base_color),
        VALUE("roughness", roughness),
        VALUE("metallic", metallic),
        VALUE("emissive", emissive),
        VALUE("ao", occlusion),
        VALUE("directRadiance", direct_radiance),
        VALUE("indirectRadiance", indirect_radiance),
        VALUE("historyConfidence", history_confidence),
    };
    for (size_t i = 0; i < COUNT_OF(values); i++)
        hit = json_with(hit, values[i].key,
                        values[i].size > sizeof(f32) ? json_floats(values[i].at, u32(values[i].size / sizeof(f32)))
                                                     : json_float(*values[i].at));
    return hit;
}

static json_t *probe_point(Call *call, const Viewport *viewport, bool in_pixels, u32 index, Error *error) {
    const json_t *point = json_array_get(json_object_get(call->params, "points"), index);
    u32 width = viewport->request.width, height = viewport->request.height;
    vec2 place = vec2((f32)json_number_or(point, "x", 0), (f32)json_number_or(point, "y", 0));
    if (in_pixels) place = (floor(place) + 0.5f) / vec2(f32(width), f32(height));
    if (min(place.x, place.y) < 0 || max(place.x, place.y) > 1)
        return CALL_FAIL(call, "point_out_of_range", error, ERROR_ARGUMENT,
                         "points[%u] must lie from 0 to 1, or in output_pixels within %ux%u.", index, width, height);
    Probe probe;
    if (!session_refresh(call->session, viewport, error) ||
        !renderer_probe(viewport->renderer, place.x, place.y, &probe, error))
        return NULL;
    const RenderStats *stats = renderer_stats(viewport->renderer);
    json_t *result =
        json_pack("{s:i, s:o, s:o, s:o, s:b, s:o}", "index", index, "normalized",
                  json_floats((f32[]){place.x, place.y}, 2), "outputPixel", pixel_json(place, width, height),
                  "renderPixel", pixel_json(place, stats->render_width, stats->render_height), "hit", probe.hit,
                  "radiance", json_floats(probe.radiance, 3));
    return json_checked(probe.hit ? json_merged(result, describe_hit(viewport, &probe)) : result, error);
}

static json_t *probe_surfaces(Call *call, Error *error) {
    bool in_pixels = choice_read(space_choices, json_object_get(call->params, "coordinateSpace")) == 1, ok = true;
    Viewport viewport;
    if (!session_take_renderer(call->session, &viewport, error)) return NULL;
    json_t *probes = json_array();
    for (u32 i = 0; ok && i < json_array_size(json_object_get(call->params, "points")); i++) {
        json_t *probe = probe_point(call, &viewport, in_pixels, i, error);
        ok = probe != NULL;
        probes = json_plus(probes, probe);
    }
    uint64_t scene = live_scene_document(call->session->live)->asset->fingerprint;
    session_release_viewport(call->session);
    if (!ok) return NULL;
    return json_checked(json_pack("{s:s, s:o, s:o, s:o}", "coordinateSpace", space_choices[in_pixels].name,
                                  "sceneFingerprint", json_hex(scene), "cameraFingerprint",
                                  json_hex(camera_fingerprint(&viewport.settings.camera)), "probes", probes),
                        error);
}

static const Field point_fields[] = {
    PARAM_NUMBER("x", "From the left.", -UNBOUNDED, UNBOUNDED, .required = true),
    PARAM_NUMBER("y", "From the top.", -UNBOUNDED, UNBOUNDED, .required = true),
    {},
};

static const Field probe_params[] = {
    PARAM_LIST("points", "Places in the picture.", &(const Field)PARAM_GROUP("point", "", point_fields), 1, 16,
               .required = true),
    PARAM_CHOICE("coordinateSpace", "Default: normalized, from 0 to 1.", space_choices),
    {},
};

const Action probe_actions[] = {
    {"probe_surfaces", "Gives the material, geometry and light at points of the picture.", probe_params,
     .run = probe_surfaces, .read_only = true},
    {},
};
