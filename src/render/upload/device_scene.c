#include "render/upload/device_scene.h"

#include "render/upload/part_frames.h"

static bool has_changed(const DeviceScene *uploaded, SceneChange change) {
    return has_flag(uploaded->changes, 1u << change);
}

/* Says whether the change can be followed as it is told. */
static bool note_index(DeviceScene *uploaded, SceneChange change, u32 index) {
    const Scene *scene = uploaded->scene;
    if (change == CHANGED_VERTICES)
        return index < scene->meshes.count && scene->meshes.at[index].deforms &&
               uploaded->deformed.count < 4 * scene->meshes.count && ARRAY_PUSH(&uploaded->deformed, &(Error){}, index);
    return change != CHANGED_TRANSFORM || has_changed(uploaded, CHANGED_OBJECTS) ||
           geometry_can_move(&uploaded->geometry, scene, index) ||
           (index < uploaded->geometry.standings.count && uploaded->loosened.count < 4 * scene->instances.count &&
            ARRAY_PUSH(&uploaded->loosened, &(Error){}, index));
}

void device_scene_note(DeviceScene *uploaded, SceneChange change, u32 index) {
    uploaded->changes |= 1u << (note_index(uploaded, change, index) ? change : CHANGED_STRUCTURE);
}

/* What has to be made anew. */
typedef struct {
    bool structure, patch, parts, materials, environment, near_lights, motion;
} Work;

static Work plan_work(const DeviceScene *uploaded, const Settings *settings, UploadOptions options) {
    const LightingSettings *now = &settings->lighting, *before = &uploaded->lighting;
    Settings old = *settings;
    old.lighting = *before;
    Work work = {.near_lights = has_changed(uploaded, CHANGED_LIGHTS) ||
                                now->emissive_triangle_lights != before->emissive_triangle_lights,
                 .environment = has_changed(uploaded, CHANGED_ENVIRONMENT) || settings_changed_domains(&old, settings),
                 .motion = has_changed(uploaded, CHANGED_TRANSFORM) || has_changed(uploaded, CHANGED_VERTICES) ||
                           has_changed(uploaded, CHANGED_LIGHTS)};
    work.patch = has_changed(uploaded, CHANGED_OBJECTS) || uploaded->loosened.count ||
                 (has_changed(uploaded, CHANGED_LIGHTS) && !geometry_fits_lights(&uploaded->geometry, uploaded->scene));
    work.structure = has_changed(uploaded, CHANGED_STRUCTURE) ||
                     (options.leaves_no_patches && (work.patch || uploaded->geometry.is_patched));
    work.near_lights |= options.leaves_no_patches && uploaded->lights.tree.is_provisional;
    work.parts = work.structure || has_changed(uploaded, CHANGED_OBJECTS) || has_changed(uploaded, CHANGED_PARTS) ||
                 uploaded->materials.count != uploaded->scene->materials.count + 1;
    /* A light's image is one of the textures, and a change of those may give it another number. */
    bool lacks_image = false;
    for (size_t i = 0; has_changed(uploaded, CHANGED_LIGHTS) && i < uploaded->scene->lights.count; i++) {
        const SceneLight *light = &uploaded->scene->lights.at[i];
        lacks_image |= light->has_image && !textures_find_of_light(&uploaded->textures, uploaded->scene, light);
    }
    work.materials = work.parts || lacks_image || has_changed(uploaded, CHANGED_MATERIAL) ||
                     now->emissive_intensity != before->emissive_intensity ||
                     settings->quality.texture_size_limit != uploaded->texture_size_limit;
    work.near_lights |= work.materials && uploaded->lights.runs.some_have_images;
    return work;
}

static void measure_size(DeviceScene *uploaded) {
    Bounds bounds = scene_bounds(uploaded->scene);
    f32 size = bounds_are_empty(bounds) ? 0 : length(bounds.high - bounds.low);
    uploaded->size = size > 0 && is_finite(size) ? size : 1;
}

static bool rebuild_geometry(DeviceScene *uploaded, Device *device, Error *error) {
    measure_size(uploaded);
    geometry_free(&uploaded->geometry, device);
    return geometry_create(&uploaded->geometry, device, uploaded->scene, uploaded->materials.core, error);
}

/* Sets `work->structure` if the geometry must be made anew after all. */
static bool update_geometry(DeviceScene *uploaded, Device *device, Work *work, UploadOptions options, SceneNews *news,
                            Error *error) {
    Geometry *geometry = &uploaded->geometry;
    const Scene *scene = uploaded->scene;
    PatchScope scope = {has_changed(uploaded, CHANGED_OBJECTS), uploaded->loosened.at, uploaded->loosened.count};
    if ((options.time_passes || work->motion) && !geometry_remember_pose(geometry, device, error)) return false;
    bool fits = true;
    if (work->patch && !geometry_patch(geometry, device, scene, scope, &fits, error)) return false;
    work->structure = !fits;
    if (work->structure) return true;
    if (scope.all) measure_size(uploaded);
    for (u32 i = 0; i < (scope.all ? scene->meshes.count : uploaded->deformed.count); i++)
        if (!scope.all || scene->meshes.at[i].deforms)
            geometry_deform(geometry, device, scope.all ? i : uploaded->deformed.at[i]);
    if (work->motion && !work->patch) geometry_move(geometry, device, scene);
    if (work->parts || work->patch) geometry_set_materials(geometry, scene);
    if ((work->materials || work->patch) && !geometry_set_opacity(geometry, uploaded->materials.core, error))
        return false;
    bool opacity_changed = geometry->changes.reshaded_parts.count;
    if (opacity_changed) news->spoiled_history = HISTORY_ALL;
    work->structure = options.leaves_no_patches && geometry->is_patched;
    return work->structure || !(work->motion || work->patch || opacity_changed) ||
           geometry_commit(geometry, device, error);
}

static bool do_work(DeviceScene *uploaded, Device *device, const Settings *settings, Work work, UploadOptions options,
                    SceneNews *news, Error *error) {
    const Scene *scene = uploaded->scene;
    if (work.parts && !materials_create(&uploaded->materials, device, scene, settings->view.working_space, error))
        return false;
    if (work.materials) {
        if (!textures_update(&uploaded->textures, device, scene, settings->quality.texture_size_limit,
                             &uploaded->warnings, error))
            return false;
        work.near_lights |= materials_update(&uploaded->materials, device, scene, &uploaded->textures,
                                             settings->lighting.emissive_intensity);
    }
    if ((!work.structure && !update_geometry(uploaded, device, &work, options, news, error)) ||
        (work.structure && !rebuild_geometry(uploaded, device, error)))
        return false;
    if ((work.materials || work.motion || work.patch) &&
        has_flag(materials_features(&uploaded->materials), FEATURE_PROJECTION) &&
        !part_frames_upload(&uploaded->geometry.buffers[GEOMETRY_PART_FRAMES], device, &uploaded->geometry, scene,
                            error))
        return false;
    if (work.environment && !environment_update(&uploaded->environment, device, scene, &settings->lighting,
                                                has_changed(uploaded, CHANGED_ENVIRONMENT), &uploaded->warnings, error))
        return false;
    LightSources sources = {scene,
                            &settings->lighting,
                            &uploaded->materials,
                            &uploaded->textures,
                            &uploaded->environment,
                            &uploaded->warnings};
    LightsUpdate update = {.has_new_geometry = work.structure,
                           .has_regrouped = work.patch,
                           .may_graft = !work.structure && !options.leaves_no_patches};
    if (work.structure || work.patch || work.parts || work.near_lights ||
        (work.motion && uploaded->lights.runs.some_move))
        return lights_update(&uploaded->lights, device, &uploaded->geometry, sources, update, error);
    return !(work.environment || work.materials) || lights_update_distant(&uploaded->lights, device, sources, error);
}

static void describe(DeviceScene *uploaded, const Settings *settings) {
    uploaded->data = (SceneData){};
    geometry_describe(&uploaded->geometry, &uploaded->data);
    materials_describe(&uploaded->materials, uploaded->scene, &uploaded->data);
    environment_describe(&uploaded->environment, &settings->lighting, &uploaded->data);
    lights_describe(&uploaded->lights, &uploaded->data);
}

static void follow_color_settings(DeviceScene *uploaded, const ViewSettings *view) {
    if (view->working_space != uploaded->environment.working_space)
        uploaded->changes |= 1u << CHANGED_PARTS | 1u << CHANGED_ENVIRONMENT;
    if (view->ocio_config != uploaded->textures.color_config) uploaded->changes |= 1u << CHANGED_MATERIAL;
    uploaded->environment.working_space = view->working_space;
    uploaded->textures.color_config = view->ocio_config;
}

bool device_scene_update(DeviceScene *uploaded, Device *device, const Settings *settings, UploadOptions options,
                         SceneNews *news, Error *error) {
    follow_color_settings(uploaded, &settings->view);
    Work work = plan_work(uploaded, settings, options);
    bool moved = has_changed(uploaded, CHANGED_TRANSFORM) || has_changed(uploaded, CHANGED_VERTICES);
    *news = (SceneNews){.spoiled_history = work.motion ? HISTORY_ACCUMULATION : 0, .moved = moved};
    /* A light that is moved along with other things is animated, not edited, and history follows it as well as it can.
     */
    if (work.materials || work.environment || (work.near_lights && !moved))
        news->spoiled_history = HISTORY_ALL & ~HISTORY_SURFACE;
    if (work.parts || work.patch) news->spoiled_history = HISTORY_ALL;

    bool new_plate = has_changed(uploaded, CHANGED_BACKPLATE);
    SrgbOnDisplay last_display = uploaded->backdrop.display;
    bool ok = do_work(uploaded, device, settings, work, options, news, error) &&
              backdrop_update(&uploaded->backdrop, device, uploaded->scene, settings, options.backdrop_encoding,
                              new_plate || has_changed(uploaded, CHANGED_ENVIRONMENT), error);
    if (new_plate || backdrop_display_differs(&uploaded->backdrop, &last_display))
        news->spoiled_history |= HISTORY_ALL & ~HISTORY_SURFACE;
    if (ok && news->spoiled_history) describe(uploaded, settings);
    uploaded->changes = ok ? 0 : 1u << CHANGED_STRUCTURE | 1u << CHANGED_ENVIRONMENT;
    uploaded->deformed.count = uploaded->loosened.count = 0;
    uploaded->lighting = settings->lighting;
    uploaded->texture_size_limit = settings->quality.texture_size_limit;
    return ok;
}

bool device_scene_build(DeviceScene *uploaded, Device *device, Error *error) {
    if (geometry_commit(&uploaded->geometry, device, error) && device_submit(device, 0, error)) return true;
    uploaded->changes |= 1u << CHANGED_STRUCTURE;
    return false;
}

DeviceScene *device_scene_create(Device *device, const Scene *scene, const Settings *settings, Error *error) {
    DeviceScene *uploaded;
    if (!ALLOCATE(uploaded, 1, error)) return NULL;
    uploaded->scene = scene;
    uploaded->changes = 1u << CHANGED_STRUCTURE | 1u << CHANGED_ENVIRONMENT;
    if (device_scene_update(uploaded, device, settings, (UploadOptions){.time_passes = true}, &(SceneNews){}, error) &&
        device_submit(device, 0, error))
        return uploaded;
    device_scene_free(uploaded, device);
    return NULL;
}

void device_scene_free(DeviceScene *uploaded, Device *device) {
    if (!uploaded) return;
    backdrop_free(&uploaded->backdrop, device);
    lights_free(&uploaded->lights, device);
    environment_free(&uploaded->environment, device);
    geometry_free(&uploaded->geometry, device);
    materials_free(&uploaded->materials, device);
    textures_free(&uploaded->textures, device);
    warnings_free(&uploaded->warnings);
    ARRAY_FREE(&uploaded->deformed);
    ARRAY_FREE(&uploaded->loosened);
    free(uploaded);
}

void device_scene_count(const DeviceScene *uploaded, RenderStats *stats) {
    const Geometry *geometry = &uploaded->geometry;
    stats->memory.geometry = buffers_size(geometry->buffers, GEOMETRY_BUFFER_COUNT) +
                             buffers_size(uploaded->materials.buffers, MATERIALS_BUFFER_COUNT);
    stats->memory.textures = uploaded->textures.bytes;
    stats->memory.texture_budget = uploaded->textures.budget;
    stats->memory.lights = buffers_size(uploaded->lights.buffers, LIGHTS_BUFFER_COUNT) +
                           buffers_size(uploaded->environment.buffers, ENVIRONMENT_BUFFER_COUNT);
    stats->memory.acceleration = geometry->acceleration ? geometry->acceleration->bytes : 0;
    stats->memory.acceleration_uncompacted = geometry->acceleration ? geometry->acceleration->uncompacted_bytes : 0;
    stats->texture_count = 0;
    for (size_t i = 0; i < uploaded->textures.all.count; i++)
        stats->texture_count += uploaded->textures.all.at[i].number != NONE;
    stats->emitter_count = (u32)uploaded->lights.emitters.count;
    stats->emissive_triangle_count = uploaded->lights.runs.triangle_count;
    stats->acceleration_geometry_count = geometry->traced.part_count;
    stats->top_level_instance_count = geometry->traced.instance_count;
    stats->warnings = uploaded->warnings;
}
