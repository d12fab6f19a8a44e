#include "base/clock.h"
#include "output/compositing.h"
#include "output/part.h"
#include "render/back_ends.h"
#include "result/oidn.h"

enum { CPU_SAMPLES = 64, MOST_MATTE_SAMPLES = 256 };

void output_report_free(OutputReport *report) {
    warnings_free(&report->warnings);
    json_decref(report->files);
    report->files = NULL;
}

u32 output_default_samples(const Settings *settings, const DeviceInfo *device) {
    bool chosen = settings->quality.reference_spp != settings_default().quality.reference_spp;
    return !chosen && (device->kind == DEVICE_CPU || device->software) ? CPU_SAMPLES : settings->quality.reference_spp;
}

bool paths_rename(Paths paths, PathRenamer *rename, const void *context, Paths *renamed, Error *error) {
    const char **names;
    *renamed = (Paths){};
    if (!ALLOCATE(names, paths.count, error)) return false;
    for (renamed->at = names; renamed->count < paths.count; renamed->count++) {
        names[renamed->count] = rename(paths.at[renamed->count], context, error);
        if (!names[renamed->count]) return false;
    }
    return true;
}

void paths_free(Paths *paths) {
    for (size_t i = 0; i < paths->count; i++) free((char *)paths->at[i]);
    free((void *)paths->at);
    *paths = (Paths){};
}

bool job_pose(OutputJob *job, const Document *document, Camera *camera, Error *error) {
    Settings settings = job->viewport.settings;
    if (!session_pose_viewport(job->session, document, &job->viewport, error)) return false;
    *camera = job->viewport.settings.camera;
    job->viewport.settings = settings;
    return true;
}

bool job_note_file(OutputJob *job, const char *path, Error *error) {
    json_t **files = &job->report->files;
    if (json_array_size(*files) >= REPORTED_FILE_LIMIT) return true;
    *files = json_plus(*files ? *files : json_array(), json_text(path));
    return json_checked(*files, error) != NULL;
}

bool job_continues(OutputJob *job, double fraction) {
    const OutputRequest *request = job->request;
    if (request->progress &&
        !request->progress(request->context, job->progress_before + job->progress_span * fmin(fraction, 1.0)))
        job->report->stopped = true;
    return !job->report->stopped;
}

static bool shows_debug_view(const OutputJob *job) { return job->viewport.settings.view.debug_view != VIEW_FINAL; }

bool job_read_result(OutputJob *job, RenderResult *result, Error *error) {
    *result = (RenderResult){.post_process = job->post_process};
    Renderer *renderer = job->viewport.renderer;
    bool renderer_shows = shows_debug_view(job) || !job_is_reference(job);
    const OutputRequest *request = job->request;
    u32 matte_samples = min(request->samples ? request->samples : NONE, (u32)MOST_MATTE_SAMPLES);
    return render_result_read(result, renderer, error) && add_camera_header(result, &job->viewport, error) &&
           (!request->light_groups || add_light_groups(result, &job->viewport, error)) &&
           (!request->cryptomatte || add_cryptomatte(result, &job->viewport, matte_samples, error)) &&
           (!renderer_shows || renderer_read(renderer, LAYER_DISPLAY, &result->layers[LAYER_DISPLAY], error));
}

bool job_write_result(OutputJob *job, const RenderResult *result, Paths paths, Error *error) {
    const Image *beauty = &result->layers[LAYER_BEAUTY];
    const vec4 *pixels = beauty->pixels;
    for (size_t i = 0; i < image_pixel_count(beauty); i++)
        job->report->non_finite_pixels += !isfinite(pixels[i].x) || !isfinite(pixels[i].y) || !isfinite(pixels[i].z);
    job->report->written++;
    bool ok = render_result_write(result, paths, job->stamps, job->animation, error);
    for (size_t i = 0; ok && i < paths.count; i++)
        ok = (job->animation && is_webp(paths.at[i])) || job_note_file(job, paths.at[i], error);
    return ok;
}

bool render_frames(OutputJob *job, Target target, Error *error) {
    u32 frame = 0, count = max(job->request->frames, 1u);
    double start = clock_seconds();
    do {
        if (!session_frame(job->session, &job->viewport, error)) return false;
        job->viewport.request.camera_history = CAMERA_HISTORY_AUTO;
    } while (++frame < count && job_continues(job, (double)frame / count));
    if (!renderer_finish(job->viewport.renderer, error)) return false;
    job->report->render_seconds += clock_seconds() - start;
    job->report->samples = renderer_stats(job->viewport.renderer)->samples_per_pixel;
    if (frame < count && !target.writes_unfinished) return true;
    RenderResult result;
    bool ok = job_read_result(job, &result, error) && job_write_result(job, &result, target.paths, error);
    render_result_free(&result);
    return ok;
}

static bool check_sharing(const OutputJob *job, Error *error) {
    const OutputRequest *request = job->request;

    if (output_is_sequence(request)) return true;
    if (!job_is_reference(job) || shows_debug_view(job))
        return FAIL(error, ERROR_ARGUMENT,
                    "Only the final view of a reference still, or a sequence, can be shared among parts or ranks.");
    if (request->seconds > 0.0 || request->noise > 0.0f)
        return FAIL(error, ERROR_ARGUMENT,
                    "Parts and ranks share a fixed number of samples: use --spp, not --time or --noise.");
    if (request->samples < request->part_count)
        return FAIL(error, ERROR_ARGUMENT, "%u samples cannot be shared among %u parts; raise --spp.", request->samples,
                    request->part_count);
    return request->ranks || (request->paths.count == 1 && path_has_suffix(request->paths.at[0], ".exr")) ||
           FAIL(error, ERROR_ARGUMENT, "A part is written to one .exr file.");
}

static bool check_compositing(const OutputJob *job, bool has_exr, Error *error) {
    const OutputRequest *request = job->request;
    if (!has_exr &&
        (request->cryptomatte || request->light_groups || request->exr.half || request->exr.compression != EXR_ZIP))
        return FAIL(error, ERROR_ARGUMENT,
                    "--cryptomatte, --light-groups, --half and --compression need an .exr output.");
    if ((request->cryptomatte || request->light_groups) && (!job_is_reference(job) || shows_debug_view(job)))
        return FAIL(error, ERROR_ARGUMENT,
                    "--cryptomatte and --light-groups need the final view of a reference still.");
    if (request->cryptomatte && exr_is_lossy(request->exr.compression))
        return FAIL(error, ERROR_ARGUMENT,
                    "A lossy compression would destroy the ids of --cryptomatte; use zip or piz.");
    return !request->light_groups || job->viewport.scene->light_groups.count <= LIGHT_GROUP_LIMIT ||
           FAIL(error, ERROR_LIMIT, "A picture has at most %d light groups.", LIGHT_GROUP_LIMIT);
}

static void warn_of_lost_alpha(const OutputRequest *request, Warnings *warnings) {
    for (size_t i = 0; request->transparent && i < request->paths.count; i++) {
        const char *path = request->paths.at[i];
        if (!path_has_suffix(path, ".png") && !is_webp(path) && !path_has_suffix(path, ".exr"))
            warnings_add(warnings, "%s holds no alpha, so its background is black. Use .png, .webp or .exr.", path);
    }
}

static bool check_request(const OutputJob *job, Error *error) {
    const OutputRequest *request = job->request;
    PostProcess post_process = job->post_process;
    if (!job->viewport.renderer) return FAIL(error, ERROR_DEVICE, "There is no device to render on.");
    if (!job_is_reference(job) && (post_process.all_layers || post_process.transparent || post_process.denoise))
        return FAIL(error, ERROR_ARGUMENT,
                    "--layers, --transparent and --denoiser oidn need the reference_still profile.");
    bool has_exr = false;
    for (size_t i = 0; i < request->paths.count; i++) has_exr |= path_has_suffix(request->paths.at[i], ".exr");
    if (post_process.all_layers && !has_exr) return FAIL(error, ERROR_ARGUMENT, "--layers needs an .exr output.");
    if (request->all_variants && request->part_count && !request->ranks && !output_is_sequence(request))
        return FAIL(error, ERROR_ARGUMENT, "A part holds one variant: give --variant a name.");
    return check_compositing(job, has_exr, error) && (!request->part_count || check_sharing(job, error)) &&
           (!post_process.denoise || oidn_load(error));
}

bool render_shot(OutputJob *job, Error *error) {
    const OutputRequest *request = job->request;
    if (output_is_sequence(request)) return render_sequence(job, error);
    if (!paths_prepare(job->paths, error)) return false;
    if (request->ranks && request->part_count) return render_still_as_rank(job, error);
    Target target = {job->paths, request->part_index, request->part_count, request->writes_unfinished};
    return job_is_reference(job) ? render_still(job, target, error) : render_frames(job, target, error);
}

/* With the viewport taken. */
static bool run_job(OutputJob *job, Error *error) {
    const OutputRequest *request = job->request;
    OutputReport *report = job->report;
    if (request->document) {
        OutputSettings size = document_output(request->document);
        if (size.width) job->viewport.request.width = size.width;
        if (size.height) job->viewport.request.height = size.height;
        if (!session_pose_viewport(job->session, request->document, &job->viewport, error)) return false;
    }
    job->document = document_retain(job->viewport.document);
    Settings *settings = &job->viewport.settings;
    FrameRequest *frame = &job->viewport.request;
    bool denoise = uses_oidn(settings);
    job->post_process = (PostProcess){.exr = request->exr,
                                      .transparent = request->transparent,
                                      .denoise = denoise,
                                      .all_layers = request->all_layers};
    settings->path_tracing.freeze_accumulation = false;
    *frame = (FrameRequest){.width = frame->width,
                            .height = frame->height,
                            .seed = request->seed,
                            .raw = request->raw,
                            .adaptive = output_is_adaptive(request),
                            .layers = request->all_layers,
                            .transparent_background = request->transparent,
                            .defers_display = true,
                            .light_groups = request->light_groups};
    report->width = frame->width;
    report->height = frame->height;
    warn_of_lost_alpha(request, &report->warnings);
    return check_request(job, error) && (job->sources = fingerprint_of_sources(&job->document, error)) &&
           (request->all_variants ? render_variants(job, error) : render_shot(job, error));
}

bool output_render(Session *session, const OutputRequest *request, OutputReport *report, Error *error) {
    *report = (OutputReport){};
    OutputJob job = {.session = session,
                     .request = request,
                     .report = report,
                     .paths = request->paths,
                     .variant = request->variant,
                     .seconds = request->start_seconds,
                     .progress_span = 1.0};
    if (!session_take_viewport(session, &job.viewport, error)) return false;
    bool ok = run_job(&job, error);
    json_decref(job.sources);
    document_release(&job.document);
    session_release_viewport(session);
    return ok;
}
