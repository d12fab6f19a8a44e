/* From settings and history to one interactive frame. */
#include "render/realtime/realtime.h"

#include "render/back_ends.h"
#include "render/view.h"

/* While things move, TAA averages this many frames. */
static constexpr f32 MOVING_TAA_WINDOW = 6;
/* The frames of one picture that the neural denoiser blends, before it leaves the rest to TAA. */
static constexpr u32 RESTING_BLENDS = 16;

static f32 angle_between(f32 a, f32 b) { return abs(remainderf(a - b, 2.0f * PI)); }

/* Sets how far the camera has moved, and whether that is a cut. */
static void judge_camera(const Camera *before, const Camera *now, const RealtimeJob *job, RenderStats *stats) {
    f32 size = job->job.parameters.frame.scene_size,
        way = length(vec3_load(now->position) - vec3_load(before->position));
    f32 turn = angle_between(now->yaw, before->yaw) + angle_between(now->pitch, before->pitch) +
               angle_between(now->roll, before->roll) + abs(now->fov_degrees - before->fov_degrees) * (PI / 180.0f);
    f32 zoom = ratio(abs(now->orthographic_height - before->orthographic_height), before->orthographic_height);
    bool projection_differs =
        (now->orthographic_height > 0) != (before->orthographic_height > 0) || now->mirrored != before->mirrored;
    CameraHistory policy = job->request->camera_history;
    stats->camera_motion = 0.2f * way + 2.0f * (turn + zoom);
    stats->camera_cut = projection_differs || policy == CAMERA_HISTORY_RESET ||
                        (policy == CAMERA_HISTORY_AUTO && (way > 0.25f * size || turn > 0.25f * PI));
}

static f32 radical_inverse(u32 index, u32 base) {
    f32 sum = 0, digit = 1;
    for (; index; index /= base) {
        digit /= (f32)base;
        sum += digit * (f32)(index % base);
    }
    return sum;
}

/* In pixels, from -0.5 to 0.5 at full strength. */
static vec2 choose_jitter(const Realtime *realtime, const RealtimeJob *job, const FrameData *frame, f32 scale,
                          RenderStats *stats) {
    const DenoiseSettings *denoise = &job->settings->denoise;
    bool raw = job->request->raw,
         wanted = denoise->camera_jitter && denoise->jitter_mode != JITTER_OFF && (raw || stats->taa_active);
    /* Upscaling lives on the jitter, and needs as many phases for each output pixel. */
    bool is_full = realtime->rest_frames || raw || scale < 1 || stats->denoiser == DENOISER_NEURAL;
    stats->jitter_strength = !wanted ? 0 : is_full ? 1 : denoise->moving_jitter_scale;
    u32 period = denoise->jitter_mode == JITTER_HALTON
                     ? 1 << 16
                     : (u32)((denoise->jitter_mode == JITTER_STABLE16 ? 16.0f : 32.0f) / square(scale));
    vec2 point = vec2(radical_inverse(frame->index % period + 1, 2), radical_inverse(frame->index % period + 1, 3));
    if (raw) point = fract(point + vec2(unit_float(frame->seed), unit_float(hash(frame->seed)))); /* runs differ */
    return (point - 0.5f) * stats->jitter_strength;
}

static u32 mode_flags(RenderMode mode) {
    return (uses_di(mode) ? FRAME_RESTIR_DI : 0) | (uses_gi(mode) ? FRAME_RESTIR_INDIRECT : 0) |
           (uses_pt(mode) ? FRAME_RESTIR_INDIRECT | FRAME_RESTIR_PT : 0) |
           (mode == MODE_RTAO ? FRAME_OMITS_ENVIRONMENT : 0);
}

static u32 denoise_flags(const DenoiseSettings *denoise, const RenderStats *stats) {
    bool is_advanced = stats->denoiser == DENOISER_REBLUR || stats->denoiser == DENOISER_RELAX;
    return (is_advanced ? DENOISE_TRACKS_REFLECTIONS | DENOISE_FIXES_HISTORY : 0) |
           (stats->denoiser == DENOISER_NEURAL ? DENOISE_TRACKS_REFLECTIONS : 0) |
           (stats->denoiser == DENOISER_REBLUR ? DENOISE_BLURS_RECURRENTLY : 0) |
           (denoise->temporal_stability ? DENOISE_CLAMPS_HISTORY : 0) |
           (denoise->split_signal_denoise && stats->mode != MODE_RTAO ? DENOISE_SPLITS_LOBES : 0);
}

static void set_up_denoiser(Frame *frame, const DenoiseSettings *denoise, const RenderStats *stats) {
    /* History that was resampled in motion is smoother than its variance says, so the filter is stricter then. */
    constexpr f32 RESTING_SIGMAS = 3;
    constexpr f32 MOVING_SIGMAS = 2.5f;
    constexpr f32 RESTING_NORMAL_SCALE = 1.5f;
    constexpr f32 ALBEDO_SCALE = 1.6f;
    constexpr f32 RESTING_DIRECT_STRICTNESS = 0.6f;
    constexpr f32 SETTLING_FRAMES = 32;
    f32 settled = saturate((f32)stats->accumulated_samples / SETTLING_FRAMES);
    bool at_rest = frame->job.parameters.frame.rest_frames > 0;
    f32 frames = min((f32)denoise->max_history_frames, 1.0f / denoise->temporal_alpha_min);
    f32 tolerance = (at_rest ? RESTING_SIGMAS : MOVING_SIGMAS) * denoise->luminance_sigma * denoise->strength;
    frame->denoises = stats->denoiser != DENOISER_OFF;
    frame->is_neural = stats->denoiser == DENOISER_NEURAL;
    frame->blends = frame->is_neural && stats->accumulated_samples <= RESTING_BLENDS;
    frame->is_last_blend = stats->accumulated_samples == RESTING_BLENDS;
    frame->denoise = (DenoiseOptions){
        .luminance_tolerances = vec4(mix(1.0f, RESTING_DIRECT_STRICTNESS, settled), 1, 1, 0) *
                                sqrt(vec4(denoise->diffuse_filter_strength, denoise->diffuse_filter_strength,
                                          denoise->specular_filter_strength, 0)) *
                                tolerance,
        .normal_tolerance = (at_rest ? RESTING_NORMAL_SCALE : 1.0f) * denoise->normal_sigma,
        .depth_tolerance = denoise->depth_sigma,
        .history_limit = denoise->realtime_reconstruction ? frames : 0,
        .specular_history_limit = max(frames * denoise->specular_history_scale, 1.0f),
        .reactive_history_limit = 1.0f / denoise->temporal_alpha_max,
        .clamp_sigma = denoise->history_clamp_sigma,
        .reactive_threshold = denoise->reactive_threshold,
        .variance_scale = denoise->variance_scale,
        .flags = denoise_flags(denoise, stats),
    };
    frame->albedo_tolerance = ALBEDO_SCALE * denoise->albedo_sigma;
    /* reblur's passes widen faster than a wavelet's, so it needs one fewer. */
    frame->filter_passes = denoise->atrous_passes + (denoise->atrous_passes && stats->denoiser != DENOISER_REBLUR);
}

/* TAA forgets the first frames, which the denoiser had to blur, and then averages ever more. */
static f32 taa_window(const Realtime *realtime, const Settings *settings) {
    f32 window = MOVING_TAA_WINDOW + 0.6f * (f32)realtime->rest_frames;
    return min(min(window, 0.5f + 0.6f * (f32)realtime->filtered_frames),
               max((f32)settings->path_tracing.max_accum_samples, MOVING_TAA_WINDOW));
}

static u32 scaled(u32 size, f32 scale) { return clamp((u32)((f32)size * scale + 0.5f), 1u, size); }

/* Says which history is dropped. After an edit or a cut nothing has moved, so the new picture starts at rest. */
static u32 advance_history(Realtime *realtime, const RealtimeJob *job, RenderStats *stats) {
    const Settings *settings = job->settings;
    u32 resets = realtime->frame.capacity ? job->resets : HISTORY_ALL;
    if (resets == HISTORY_ALL) {
        realtime->camera = settings->camera;
        realtime->frame_index = 0;
    }
    judge_camera(&realtime->camera, &settings->camera, job, stats);
    if (stats->camera_cut) resets = HISTORY_ALL;
    Settings before = *settings;
    before.camera = realtime->camera;
    bool moved = job->scene_moved || (settings_changed_domains(&before, settings) && !stats->camera_cut);
    realtime->rest_frames = moved ? 0 : realtime->rest_frames + 1;
    realtime->filtered_frames =
        has_flag(resets, HISTORY_SURFACE | HISTORY_DENOISER) ? 0 : realtime->filtered_frames + 1;
    realtime->camera = settings->camera;
    return resets;
}

static void set_up_constants(FrameData *data, const Realtime *realtime, const RealtimeJob *job, Allowance allowance,
                             RenderStats *stats) {
    const Settings *settings = job->settings;
    const FrameRequest *request = job->request;
    const FrameData *last = &realtime->frame.job.parameters.frame;
    data->width = scaled(request->width, allowance.scale);
    data->height = scaled(request->height, allowance.scale);
    data->previous_width = last->width ? last->width : data->width;
    data->previous_height = last->height ? last->height : data->height;
    data->index = realtime->frame_index;
    data->rest_frames = realtime->rest_frames;
    data->max_bounces = stats->mode == MODE_RTAO ? 1 : allowance.bounces;
    data->glass_bounces = settings->path_tracing.glass_bounces;
    if (!request->raw) data->max_depth = min(data->max_bounces + data->glass_bounces, PATH_DEPTH_LIMIT);
    /* A limit on bounces is what was asked for, so the cache must not add the rest. */
    if (stats->mode == MODE_RTAO || settings->path_tracing.bounce_limit) data->features &= ~HOOK_CACHE;
    data->flags |=
        FRAME_SPLITS_LOBES | FRAME_SPLITS_DIRECT | mode_flags(stats->mode) | (request->raw ? 0 : FRAME_FREES_GLASS);
    data->texture_sharpness *= stats->taa_active || request->raw ? allowance.scale : 2.0f;
    data->view = view_of_camera(&settings->camera, request, data->height);
    data->view.jitter = choose_jitter(realtime, job, data, allowance.scale, stats);
    data->previous_view = stats->reset_domains == HISTORY_ALL ? data->view : last->view;
}

static void describe_frame(const Realtime *realtime, const RealtimeJob *job, const Frame *frame, RenderStats *stats) {
    constexpr u32 SETTLED_FRAMES = 32;
    const FrameData *data = &frame->job.parameters.frame;
    budget_describe(&realtime->budget, stats);
    stats->render_width = data->width;
    stats->render_height = data->height;
    stats->upscaling_active = data->width != frame->output_width || data->height != frame->output_height;
    stats->samples_per_pixel = frame->budget.base_samples;
    stats->max_samples_per_pixel = frame->budget.max_samples;
    stats->bounces = data->max_bounces;
    stats->accumulated_samples =
        min(realtime->rest_frames ? realtime->rest_frames - 1 : 0, realtime->filtered_frames) + 1;
    /* A still that shows the inside of a frame stops as soon as that has settled. */
    u32 limit = job->settings->quality.quality_profile == PROFILE_REFERENCE_STILL ? job->request->sample_limit : 0;
    stats->converged = stats->accumulated_samples >=
                       (limit ? min(limit, SETTLED_FRAMES) : job->settings->path_tracing.max_accum_samples);
}

Frame realtime_set_up(Realtime *realtime, const RealtimeJob *job, RenderStats *stats) {
    const Settings *settings = job->settings;
    const PathTracingSettings *paths = &settings->path_tracing;
    const FrameRequest *request = job->request;
    u32 resets = stats->reset_domains = advance_history(realtime, job, stats), mode = mode_flags(stats->mode);
    Allowance allowance = budget_allow(&realtime->budget, settings, request,
                                       device_info(job->job.device)->kind == DEVICE_CPU, realtime->rest_frames);
    if (has_flag(mode, FRAME_RESTIR_INDIRECT))
        allowance.base_samples = max(allowance.base_samples, settings->restir.candidate_samples);
    allowance.max_samples = max(allowance.max_samples, allowance.base_samples);
    stats->taa_active = settings->quality.final_taa && !request->raw;
    stats->half_rate_secondary = allowance.half_rate;
    stats->render_scale = allowance.scale;
    u32 rate = settings->restir.checkerboard && has_flag(mode, FRAME_RESTIR_PT) ? RATE_CHECKERBOARD
               : allowance.half_rate                                            ? RATE_HALF_WHERE_CALM
                                                                                : RATE_FULL;
    Frame frame = {
        .job = job->job,
        .output_width = request->width,
        .output_height = request->height,
        .capacity =
            (size_t)scaled(request->width, allowance.largest_scale) * scaled(request->height, allowance.largest_scale),
        .is_raw = request->raw,
        .scene_moves = job->scene_moved,
        .occludes = stats->mode == MODE_RTAO,
        .has_surfaces = !has_flag(resets, HISTORY_SURFACE),
        .has_reservoirs = !has_flag(resets, HISTORY_SURFACE | HISTORY_LIGHTING),
        .has_filtered = !has_flag(resets, HISTORY_SURFACE | HISTORY_DENOISER),
        .budget = {allowance.base_samples, allowance.max_samples, rate, paths->variance_threshold,
                   paths->disocclusion_boost},
        .restir = settings->restir,
        .luminance_limit = request->raw ? 0 : paths->radiance_clamp,
        .antialiases = stats->taa_active,
        .taa_window = taa_window(realtime, settings),
        .taa_clamp_sigma = paths->temporal_clamp,
        .sharpness = settings->quality.sharpen_strength,
    };
    set_up_constants(&frame.job.parameters.frame, realtime, job, allowance, stats);
    frame.lesson =
        lesson_plan(&realtime->learning, &frame.job.parameters.frame, frame.capacity, resets, job->scene_moved);
    frame.band_rows = max(device_path_budget(job->job.device) / frame.job.parameters.frame.width, 1u);
    realtime->frame_index++;
    describe_frame(realtime, job, &frame, stats);
    set_up_denoiser(&frame, &settings->denoise, stats);
    frame.keeps_residuals = realtime->rest_frames && frame.denoises && frame.antialiases && !frame.blends &&
                            !frame.occludes && !stats->upscaling_active;
    frame.has_residuals = realtime->frame.keeps_residuals;
    return frame;
}
