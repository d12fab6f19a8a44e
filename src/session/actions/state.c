/* get_state and get_stats. */
#include "session/internal.h"

#include "original/status.h"
#include "render/back_ends.h"
#include "scene/animation.h"

uint64_t camera_fingerprint(const Camera *camera) {
    return hash_bytes(0, camera, offsetof(Camera, mirrored) + sizeof camera->mirrored);
}

static json_t *denoiser_status(const Settings *settings, const RenderStats *stats) {
    return json_pack("{s:s, s:s, s:o}", "backend", denoiser_choices[settings->denoise.backend].name, "activeBackend",
                     denoiser_choices[stats->denoiser].name, "fallbackReason", json_text(stats->denoiser_fallback));
}

static json_t *denoise_state(const Settings *settings, const RenderStats *stats) {
    const DenoiseSettings *denoise = &settings->denoise;
    json_t *state = json_merged(fields_write(denoise_fields, denoise, NULL), denoiser_status(settings, stats));
    return json_merged(
        state, json_pack("{s:s, s:s, s:o, s:o, s:b}", "presetLabel", preset_choices[denoise->preset].label,
                         "backendLabel", denoiser_choices[denoise->backend].label, "currentJitterStrength",
                         json_float(stats->jitter_strength), "cameraMotionAmount", json_float(stats->camera_motion),
                         "temporalHistoryValid", stats->frame_serial && !(stats->reset_domains & HISTORY_DENOISER)));
}

static json_t *restir_state(const Settings *settings, const RenderStats *stats) {
    const char *indirect = uses_gi(stats->mode) ? "restir_gi" : uses_pt(stats->mode) ? "restir_pt" : "baseline_pt";
    return json_merged(fields_write(restir_fields, &settings->restir, NULL),
                       json_pack("{s:s, s:s, s:s, s:s, s:o}", "requestedBackend",
                                 restir_backend_choices[settings->quality.restir_backend].name, "requested",
                                 mode_choices[settings->mode].name, "effective", mode_choices[stats->mode].name,
                                 "activeIndirectAlgorithm", indirect, "fallbackReason",
                                 json_text(stats->mode_fallback)));
}

static json_t *path_tracing_state(const Settings *settings, const RenderStats *stats) {
    return json_merged(
        fields_write(path_tracing_fields, &settings->path_tracing, NULL),
        json_pack("{s:s, s:s, s:f, s:b}", "mode", mode_choices[settings->mode].label, "requestedSecondaryShadingRate",
                  secondary_rate_choices[settings->quality.secondary_shading_rate].name, "activeSecondaryRate",
                  stats->half_rate_secondary ? 0.5 : 1.0, "autoSecondaryHalfActive",
                  stats->half_rate_secondary && settings->quality.secondary_shading_rate == SECONDARY_AUTO));
}

static json_t *frame_state(const SessionStatus *status) {
    const RenderStats *stats = &status->stats;
    const Revisions *counts = &status->revisions;
    json_t *revisions = json_pack("{s:I, s:I, s:I, s:I, s:I, s:I, s:I}", "scene", counts->scene, "geometry",
                                  counts->geometry, "material", counts->material, "light", counts->light, "hdri",
                                  counts->hdri, "backend", counts->backend, "qualityProfile", counts->profile);
    return json_pack("{s:I, s:b, s:i, s:b, s:b, s:i, s:i, s:b, s:o, s:f}", "frameNumber", stats->frame_serial,
                     "current", status->frame_is_current, "progressiveSampleCount", stats->accumulated_samples,
                     "converged", stats->converged && status->frame_is_current, "refining", stats->is_refining,
                     "changeMask", stats->reset_domains, "validHistoryDomains",
                     stats->frame_serial ? HISTORY_ALL & ~stats->reset_domains : 0, "cameraCut", stats->camera_cut,
                     "revisions", revisions, "frameAndHistoryMiB",
                     mebibytes(stats->memory.history + stats->memory.scratch));
}

/* The last frame's, unless the output has changed size since. */
static uvec2 render_size(const SessionStatus *status) {
    const RenderStats *stats = &status->stats;
    bool same = stats->output_width == status->width && stats->output_height == status->height;
    return same ? uvec2(stats->render_width, stats->render_height) : uvec2(status->width, status->height);
}

static json_t *resolution_state(const SessionStatus *status) {
    uvec2 size = render_size(status);
    return json_pack("{s:s, s:i, s:i, s:i, s:i, s:o, s:b}", "mode",
                     resolution_choices[status->document.settings.quality.resolution_mode].name, "outputWidth",
                     status->width, "outputHeight", status->height, "renderWidth", size.x, "renderHeight", size.y,
                     "activeScale", json_float(f32(size.x) / f32(status->width)), "taauActive",
                     status->stats.upscaling_active);
}

static json_t *project_state(const SessionStatus *status) {
    const Document *document = &status->document;
    const Scene *scene = document->asset->scene;
    const SceneImage *environment = document->environment ? &document->environment->file : NULL;
    json_t *state = json_pack(
        "{s:o, s:o, s:o, s:b, s:o, s:{s:o, s:o, s:o}, s:{s:i, s:i}}", "scenePath", json_text(document->asset->path),
        "environmentPath", json_text(environment ? environment->path : ""), "projectPath",
        json_text(document_path(document)), "projectDirty", document_is_dirty(document), "sceneVariant",
        json_text(document->scene_variant == NONE ? "" : scene->variants.at[document->scene_variant].name), "animation",
        "name", json_text(scene_animation_name(scene, document->animation)), "time", json_float(document->time),
        "duration", json_float(scene_animation_duration(scene, document->animation)), "history", "undoCount",
        status->undo_count, "redoCount", status->redo_count);
    return environment && !*environment->path
               ? json_with(state, "environmentColor", json_floats(environment->image.pixels, 3))
               : state;
}

json_t *status_state_json(const SessionStatus *status) {
    const Document *document = &status->document;
    const Settings *settings = &document->settings;
    const RenderStats *stats = &status->stats;
    json_t *camera =
        json_merged(fields_write(camera_fields, &settings->camera, NULL),
                    json_pack("{s:o, s:o}", "baseMoveSpeed", json_float(document_move_speed(document, false)),
                              "fastMoveSpeed", json_float(document_move_speed(document, true))));
    f32 metered = document_added_exposure(document);
    json_t *view =
        json_merged(fields_write(view_fields, &settings->view, NULL),
                    json_pack("{s:s, s:o}", "debugViewLabel", debug_view_choices[settings->view.debug_view].label,
                              "meteredExposure", metered != 0 ? json_float(metered) : json_null()));
    json_t *state =
        json_merged(project_state(status),
                    json_pack("{s:o, s:b, s:o, s:o, s:o, s:o, s:o, s:o, s:o, s:o, s:o}", "quality",
                              fields_write(quality_fields, &settings->quality, NULL), "finalTaaActive",
                              stats->taa_active, "resolution", resolution_state(status), "camera", camera, "lighting",
                              fields_write(lighting_fields, &settings->lighting, NULL), "pathTracing",
                              path_tracing_state(settings, stats), "restir", restir_state(settings, stats), "denoise",
                              denoise_state(settings, stats), "rtao", fields_write(rtao_fields, &settings->rtao, NULL),
                              "frameState", frame_state(status), "view", view));
    return original_extend_state(state, settings, stats);
}

static json_t *timing_stats(const SessionStatus *status) {
    const RenderStats *stats = &status->stats;
    const FrameMeasurements *measured = &stats->measured;
    json_t *passes = json_object();
    for (u32 i = 0; i < measured->pass_count; i++)
        passes = json_with(passes, measured->passes[i].name, json_float((f32)measured->passes[i].milliseconds));
    return json_pack("{s:o, s:b, s:b, s:o, s:o, s:I, s:o}", "uiMs",
                     json_float((f32)status->interface_times.draw_milliseconds), "supported", true, "valid",
                     measured->serial != 0, "pipelineMs", json_float((f32)measured->milliseconds), "hostMs",
                     json_float((f32)stats->host_milliseconds), "completedFrameSerial", measured->serial, "passesMs",
                     passes);
}

json_t *texture_residency_json(const SessionStatus *status) {
    const MemoryUse *memory = &status->stats.memory;
    return json_pack("{s:I, s:I, s:I, s:b}", "budgetBytes", memory->texture_budget, "residentBytes", memory->textures,
                     "dedicatedVideoMemoryBytes", status->device.memory_bytes, "withinBudget",
                     !memory->texture_budget || memory->textures <= memory->texture_budget);
}

static json_t *memory_stats(const MemoryUse *memory) {
    /* The budget is for a picture of 1080p with the default settings. */
    enum { BUDGET_MIB = 860 };
    size_t total = memory->history + memory->scratch;
    double total_mib = mebibytes(total);
    return json_pack("{s:I, s:f, s:i, s:f, s:b, s:I, s:I, s:I, s:I}", "frameAndHistoryBytes", total,
                     "frameAndHistoryMiB", total_mib, "budgetMiB", BUDGET_MIB, "headroomMiB", BUDGET_MIB - total_mib,
                     "withinBudget", total_mib <= BUDGET_MIB, "historyBytes", memory->history, "scratchBytes",
                     memory->scratch, "denoiserBytes", memory->denoiser, "geometryBytes", memory->geometry);
}

static json_t *scene_stats(const SessionStatus *status) {
    const SceneAsset *asset = status->document.asset;
    const RenderStats *stats = &status->stats;
    const struct {
        const char *key;
        uint64_t value;
    } counts[] = {
        {"materials", asset->scene->materials.count},
        {"textures", document_image_count(&status->document)},
        {"vertices", asset->vertex_count},
        {"indices", 3 * asset->triangle_count},
        {"submittedIndices", 3 * asset->instanced_triangle_count},
        {"primitives", asset->instanced_triangle_count},
        {"blasGeometries", stats->acceleration_geometry_count},
        {"blasOriginalBytes", stats->memory.acceleration_uncompacted},
        {"blasCompactedBytes", stats->memory.acceleration},
        {"tlasInstances", stats->top_level_instance_count},
        {"lights", stats->emitter_count},
        {"emissiveTriangleLights", stats->emissive_triangle_count},
        {"proceduralAreaLights", status->document.settings.lighting.procedural_area_lights ? STUDIO_LIGHT_COUNT : 0},
        {"samplesAccumulated", status->frame_is_current ? stats->accumulated_samples : 0},
        {"totalRays", stats->total_rays},
        {"nonFiniteSamples", stats->total_non_finite_samples},
    };
    json_t *object = json_object();
    for (size_t i = 0; i < COUNT_OF(counts); i++)
        object = json_with(object, counts[i].key, json_integer((json_int_t)counts[i].value));
    return object;
}

json_t *status_stats_json(const SessionStatus *status) {
    const Settings *settings = &status->document.settings;
    const DenoiseSettings *denoise = &settings->denoise;
    const RenderStats *stats = &status->stats;
    uvec2 size = render_size(status);
    json_int_t reservoirs =
        (json_int_t)size.x * size.y * (uses_di(stats->mode) + (uses_gi(stats->mode) || uses_pt(stats->mode)));
    json_t *device = json_pack("{s:s, s:o, s:s, s:s, s:b, s:I, s:b}", "api",
                               !status->has_device                    ? "none"
                               : status->device.kind == DEVICE_VULKAN ? "Vulkan"
                                                                      : "CPU",
                               "adapter", json_text(status->device.name), "tracer", tracer_name(status->device.tracer),
                               "activeMode", mode_choices[stats->mode].label, "finalTaaActive", stats->taa_active,
                               "reservoirCount", reservoirs, "current", status->frame_is_current);
    json_t *secondary = json_pack(
        "{s:s, s:s, s:f, s:b, s:b, s:i, s:i, s:i}", "requested",
        secondary_rate_choices[settings->quality.secondary_shading_rate].name, "effective",
        stats->half_rate_secondary ? "adaptive_half" : "full", "activeRate", stats->half_rate_secondary ? 0.5 : 1.0,
        "autoHalfActive", stats->half_rate_secondary && settings->quality.secondary_shading_rate == SECONDARY_AUTO,
        "extraSampleQuotaEnabled", stats->extra_samples_allowed, "bouncePenalty", stats->bounce_penalty,
        "overBudgetFrames", stats->over_budget_frames, "underBudgetFrames", stats->under_budget_frames);
    json_t *denoiser =
        json_merged(denoiser_status(settings, stats),
                    json_pack("{s:s, s:b, s:b, s:b, s:s, s:o, s:i}", "preset", preset_choices[denoise->preset].name,
                              "enabled", denoise->enabled, "temporalStability", denoise->temporal_stability,
                              "historyValid", stats->frame_serial && !(stats->reset_domains & HISTORY_DENOISER),
                              "jitterMode", jitter_choices[denoise->jitter_mode].name, "jitterStrength",
                              json_float(stats->jitter_strength), "atrousPasses", denoise->atrous_passes));
    json_t *result = json_merged(
        json_merged(device, scene_stats(status)),
        json_pack("{s:{s:i, s:i, s:i, s:i}, s:{s:i, s:i}, s:o, s:o, s:o, s:o, s:o}", "resolution", "width",
                  status->width, "height", status->height, "renderWidth", size.x, "renderHeight", size.y,
                  "historyDomains", "validMask", stats->frame_serial ? HISTORY_ALL & ~stats->reset_domains : 0,
                  "lastChangeMask", stats->reset_domains, "gpuTiming", timing_stats(status), "resourceMemory",
                  memory_stats(&stats->memory), "textureResidency", texture_residency_json(status), "secondaryShading",
                  secondary, "denoiser", denoiser));
    return original_extend_stats(result, settings, stats);
}

STATUS_QUERY(get_state, status_state_json)
STATUS_QUERY(last_stats, status_stats_json)

static json_t *get_stats(Call *call, Error *error) {
    session_catch_up(call->session);
    return last_stats(call, error);
}

const Action state_actions[] = {
    {"get_state", "Gives the paths, camera and settings, and the back ends in effect. It never waits for a frame.",
     .run = get_state, .read_only = true},
    {"get_stats", "Gives the device, counts, times and memory, of a frame that shows every edit so far.",
     .run = get_stats, .read_only = true},
    {},
};
