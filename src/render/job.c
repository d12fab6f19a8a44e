/* From the renderer's settings to what every picture starts from. */
#include "render/back_ends.h"
#include "render/state.h"
#include "render/view.h"

/* Ray cones are narrowed, since a still's many samples, or TAA's, average each pixel anyway. */
static constexpr f32 TEXTURE_SHARPNESS = 0.5f;
static constexpr f32 DEFAULT_OCCLUSION_RADIUS = 0.1f; /* of the scene's size */

static u32 frame_flags(const Settings *settings, const FrameRequest *request) {
    return (request->counters ? FRAME_COUNTS : 0) |
           (settings->path_tracing.texture_filtering ? FRAME_FILTERS_TEXTURES : 0) |
           (settings->view.normal_map_y_flip ? 0 : FRAME_FLIPS_GREEN) |
           (settings->path_tracing.energy_compensation ? FRAME_COMPENSATES_ENERGY : 0);
}

/* The hooks of the picture that these settings ask for. */
static u32 hooks_of(const Settings *settings) {
    RenderStats chosen = {};
    choose_back_ends(settings, false, &chosen);
    if (needs_film(settings)) return HOOK_GUIDING;
    return HOOK_REALTIME | HOOK_GUIDING | HOOK_CACHE |
           (uses_di(chosen.mode) || uses_gi(chosen.mode) || uses_pt(chosen.mode) ? HOOK_RESTIR : 0);
}

void job_set_view(RenderJob *job, u32 debug_view) {
    job->debug_view = debug_view;
    job->parameters.frame.light_filter = debug_view == VIEW_DIRECT_NEE     ? SHOW_DIRECT_LIGHT
                                         : debug_view == VIEW_INDIRECT     ? SHOW_INDIRECT_LIGHT
                                         : debug_view == VIEW_SKY          ? SHOW_ENVIRONMENT_LIGHT
                                         : debug_view == VIEW_BOUNCE_COUNT ? SHOW_BOUNCE_COUNT
                                                                           : SHOW_ALL_LIGHT;
}

/* The backdrop and the light groups belong to the final view alone. */
static void add_backdrop(const Renderer *renderer, RenderJob *job) {
    const Settings *settings = &renderer->settings;
    const DeviceScene *uploaded = renderer->scene;
    FrameData *frame = &job->parameters.frame;
    vec2 region = renderer->request.region.z > 0 ? renderer->request.region.zw : vec2(1);
    bool is_still = needs_film(settings), is_transparent = is_still && renderer->request.transparent_background;
    BackdropData *backdrop = &job->parameters.scene.backdrop;
    *backdrop =
        backdrop_describe(&uploaded->backdrop, (LightSources){uploaded->scene, .environment = &uploaded->environment},
                          &uploaded->lights, settings, frame->view.span / region);
    backdrop->is_transparent = is_transparent;
    if (settings->view.debug_view != VIEW_FINAL) return;
    if (is_transparent || backdrop_is_wanted(settings)) frame->features |= HOOK_BACKDROP;
    if (is_still && renderer->request.light_groups) {
        frame->features |= HOOK_LIGHT_GROUPS;
        frame->light_group_count = FIRST_NAMED_LIGHT_GROUP + u32(uploaded->scene->light_groups.count);
    }
    job->compiled_features |= frame->features;
}

RenderJob renderer_job(const Renderer *renderer) {
    const Settings *settings = &renderer->settings;
    const FrameRequest *request = &renderer->request;
    const SceneData *scene = &renderer->scene->data;
    f32 size = renderer->scene->size;
    u32 limit = settings->path_tracing.bounce_limit, features = scene->features | hooks_of(settings);
    FrameData frame = {
        .view = view_of_camera(&settings->camera, request, request->height),
        .previous_view = view_of_camera(&renderer->previous_camera, request, request->height),
        .features = features,
        .flags = frame_flags(settings, request),
        .seed = hash_pair(hash((u32)request->seed), (u32)(request->seed >> 32)),
        .max_bounces = limit ? min(limit, PATH_DEPTH_LIMIT) : PATH_DEPTH_LIMIT,
        .max_depth = PATH_DEPTH_LIMIT,
        .min_bounces = settings->path_tracing.min_bounces,
        .texture_sharpness = TEXTURE_SHARPNESS,
        .scene_size = size,
        .signal_scale = renderer->signal_scale,
    };
    RenderJob job = {
        .device = renderer->device,
        .acceleration = renderer->scene->geometry.acceleration,
        .parameters = {*scene, frame},
        .compiled_features = features,
        .scheduler = settings->path_tracing.scheduler,
        .occlusion = {settings->rtao.radius > 0 ? settings->rtao.radius : DEFAULT_OCCLUSION_RADIUS * size,
                      settings->rtao.samples},
        .occlusion_intensity = settings->rtao.intensity,
        .display_pixels = renderer->display,
        .display = device_display_of(&renderer->display_program, renderer->stats.display),
    };
    job_set_view(&job, settings->view.debug_view);
    add_backdrop(renderer, &job);
    return job;
}

/* It runs on the kernels of the still or of a frame's training paths, so that none has to be compiled for it. */
RenderJob renderer_side_job(const Renderer *renderer) {
    RenderJob job = renderer_job(renderer);
    job.parameters.frame.features &= SCENE_FEATURES;
    job.parameters.frame.light_group_count = 0;
    job_set_view(&job, VIEW_FINAL);
    return job;
}
