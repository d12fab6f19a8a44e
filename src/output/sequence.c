/* The frames of a turntable, a camera path or an animation, to numbered files. */
#include "output/camera_path.h"
#include "output/fingerprint.h"
#include "project/objects.h"
#include "result/stamp.h"
#include "scene/animation.h"
#include "session/status.h"

#include <string.h>

enum { CHECKED_FRAME_LIMIT = 100000 }; /* before the first is rendered; each is checked again in its turn */

typedef struct {
    OutputJob *job;
    CameraPath path;
    Camera start;
    vec3 pivot;
    u32 first, last;
    u32 animation;
    f32 start_rotation; /* of the environment */
    const char *webp;   /* the animated file, or NULL */
} SequenceJob;

/* Finds a run of # or a pattern like %04d in the file's own name; else an empty place before the suffix. */
static const char *find_number_place(const char *path, size_t *length, int *digits) {
    const char *name = path_name(path), *place = strchr(name, '#');
    if (place) {
        *length = strspn(place, "#");
        *digits = (int)*length;
        return place;
    }
    place = strstr(name, "%0");
    bool is_pattern = place && place[2] >= '1' && place[2] <= '9' && place[3] == 'd';
    *length = is_pattern ? 4 : 0;
    *digits = is_pattern ? place[2] - '0' : 4;
    const char *suffix = strrchr(name, '.');
    return is_pattern ? place : suffix ? suffix : name + strlen(name);
}

static char *number_path(const char *path, const void *frame, Error *error) {
    size_t length;
    int digits;
    const char *place = find_number_place(path, &length, &digits);
    return text_format(error, "%.*s%s%0*u%s", (int)(place - path), path, length ? "" : "_", digits, *(const u32 *)frame,
                       place + length);
}

static vec3 default_pivot(const Scene *scene, const Camera *camera) {
    Bounds bounds = scene_bounds(scene);
    vec3 eye = vec3_load(camera->position), forward = camera_axes(camera).forward;
    if (bounds_are_empty(bounds)) return eye;
    return eye + forward * max(dot((bounds.low + bounds.high) * 0.5f - eye, forward), 0.0f);
}

static void turn_about(Camera *camera, vec3 pivot, f32 angle) {
    vec3 arm = vec3_load(camera->position) - pivot;
    vec3_store(camera->position,
               pivot + vec3(arm.x * cos(angle) + arm.z * sin(angle), arm.y, arm.z * cos(angle) - arm.x * sin(angle)));
    camera->yaw += angle;
}

static f32 turn_at(u32 frame, u32 turn) { return turn ? f32(2.0 * M_PI * (frame % turn) / turn) : 0; }

static bool pose(const SequenceJob *run, u32 frame, Error *error) {
    OutputJob *job = run->job;
    const Sequence *sequence = &job->request->sequence;
    Camera *camera = &job->viewport.settings.camera;
    *camera = run->start;
    job->viewport.request.camera_history =
        camera_path_place(&run->path, frame, camera) ? CAMERA_HISTORY_RESET : CAMERA_HISTORY_AUTO;
    if (sequence->turntable) turn_about(camera, run->pivot, turn_at(frame, sequence->turntable));
    if (sequence->environment_spin)
        job->viewport.settings.lighting.environment_rotation =
            remainderf(run->start_rotation + turn_at(frame, sequence->environment_spin), 2 * PI);
    if (!job->request->animation && !sequence->spin) return true;
    Document posed = job->document;
    if (job->request->animation) {
        posed.animation = run->animation;
        posed.time = job->seconds = job->request->start_seconds + f32(frame) / sequence->frames_a_second;
    }
    posed.spin.is_on = sequence->spin;
    posed.spin.angle = job->spin = turn_at(frame, sequence->spin);
    vec3_store(posed.spin.pivot, run->pivot);
    Camera animated;
    if (!job_pose(job, &posed, &animated, error)) return false;
    if (!run->path.count && !sequence->turntable) *camera = animated;
    return true;
}

/* Renders and discards one sample of a frame, so that the next frame's motion vectors start from it. */
static bool render_motion_origin(const SequenceJob *run, u32 frame, Error *error) {
    OutputJob *job = run->job;
    job->viewport.request.first_sample = job->viewport.request.pause_at = 0;
    job->viewport.request.sample_limit = 1;
    return pose(run, frame, error) && session_frame(job->session, &job->viewport, error) &&
           renderer_finish(job->viewport.renderer, error);
}

/* Poses the scene, and sets the stamps that the frame's files should have. */
static bool take_fingerprint(const SequenceJob *run, u32 frame, Error *error) {
    OutputJob *job = run->job;
    const Settings *settings = &job->viewport.settings;
    if (job->request->all_layers) {
        if (!pose(run, frame ? frame - 1 : 0, error)) return false;
        job->pose_before =
            hash_number(camera_fingerprint(&settings->camera), floatBitsToUint(job->seconds + job->spin));
    }
    uint64_t hash = pose(run, frame, error) ? fingerprint_hash(job, error) : 0;
    uint64_t displayed = stamp_of(fingerprint_with_display(hash, &settings->view));
    job->stamps = (Stamps){.linear = job_is_reference(job) ? stamp_of(hash) : displayed, .displayed = displayed};
    return hash != 0;
}

/* The file must also be whole: a copy that was cut short keeps its header. */
static bool is_finished(const char *path, uint64_t stamp) {
    Error ignored;
    Mark mark;
    Bytes file = {};
    Image image = {};
    bool finished = mark_read(path, &mark, &ignored) && mark.stamp == stamp &&
                    file_read_output(path, IMAGE_FILE_LIMIT, &file, &ignored) &&
                    image_decode(file.at, file.size, path, &image, &ignored);
    image_free(&image);
    free(file.at);
    return finished;
}

static bool check_frame(const SequenceJob *run, u32, Paths paths, Error *error) {
    for (size_t i = 0; i < paths.count; i++) {
        Mark mark = {};
        if (is_webp(paths.at[i])) continue;
        if (!inputs_check(paths.at[i], error) ||
            (!run->job->request->overwrite && !mark_read(paths.at[i], &mark, error)))
            return false;
        if (mark.is_foreign)
            return FAIL(
                error, ERROR_FORBIDDEN,
                "%s does not have the mark that Lookdev gives its frames, so it is not replaced. Choose another "
                "name, leave it out with --range, or give --overwrite.",
                paths.at[i]);
    }
    return true;
}

static bool render_frame(const SequenceJob *run, u32 frame, Paths paths, Error *error) {
    OutputJob *job = run->job;
    if (!check_frame(run, frame, paths, error) || !take_fingerprint(run, frame, error)) return false;
    bool finished = !job->request->overwrite && !run->webp;
    for (size_t i = 0; i < paths.count; i++)
        finished = finished && is_finished(paths.at[i], stamp_for(job->stamps, paths.at[i]));
    job->report->skipped += finished;
    if (finished) return true;
    /* Motion is from the frame before, which another run or another rank may have rendered. */
    if (!paths_prepare(paths, error) ||
        (job->request->all_layers &&
         !(render_motion_origin(run, frame ? frame - 1 : 0, error) && pose(run, frame, error))))
        return false;
    Target target = {.paths = paths};
    return job_is_reference(job) ? render_still(job, target, error) : render_frames(job, target, error);
}

typedef bool FrameVisitor(const SequenceJob *run, u32 frame, Paths paths, Error *error);

static bool visit_frame(const SequenceJob *run, u32 frame, FrameVisitor *visit, Error *error) {
    Paths paths;
    bool ok = paths_rename(run->job->paths, number_path, &frame, &paths, error) && visit(run, frame, paths, error);
    paths_free(&paths);
    return ok;
}

static bool plan_webp(SequenceJob *run, Error *error) {
    OutputJob *job = run->job;
    for (size_t i = 0; i < job->paths.count; i++) {
        if (!is_webp(job->paths.at[i])) continue;
        if (run->webp || job->request->part_count)
            return FAIL(error, ERROR_ARGUMENT, "A sequence makes one animated .webp file, on one machine.");
        run->webp = job->paths.at[i];
    }
    return !run->webp ||
           (file_prepare(run->webp, error) &&
            (job->animation = webp_animation_create(job->viewport.request.width, job->viewport.request.height,
                                                    (double)job->request->sequence.frames_a_second, error)));
}

/* The models turn about the middle of their footprint. */
static vec3 spin_pivot(const Document *document) {
    Bounds bounds = document_node_bounds(document, node_of_object(NONE));
    return bounds_are_empty(bounds) ? vec3(0) : bounds_center(bounds);
}

static bool plan(SequenceJob *run, Error *error) {
    OutputJob *job = run->job;
    const Sequence *sequence = &job->request->sequence;
    const char *animation = job->request->animation;
    if (sequence->camera_path && sequence->turntable)
        return FAIL(error, ERROR_ARGUMENT, "Give --turntable or --camera-path, not both.");
    if (sequence->turntable + sequence->spin + sequence->environment_spin > sequence_turn(sequence))
        return FAIL(error, ERROR_ARGUMENT, "Give only one of --turntable, --spin and --spin-environment.");
    if (!sequence->camera_path && !sequence_turn(sequence) && !animation)
        return FAIL(error, ERROR_ARGUMENT,
                    "--range needs something that moves: --animation, --camera-path, --turntable or --spin.");
    if (sequence->environment_spin && !job->viewport.settings.lighting.environment_enabled)
        return FAIL(error, ERROR_ARGUMENT, "There is no environment to turn: give one with --environment.");
    if (animation && !(catalog_check_name(&job->document, animation_catalog(&job->document), animation, error) &&
                       scene_find_animation(job->document.asset->scene, animation, &run->animation, error)))
        return false;
    if (sequence->first > sequence->last) return FAIL(error, ERROR_ARGUMENT, "--range ends before it starts.");
    if (sequence->camera_path && !camera_path_read(sequence->camera_path, NULL, &run->path, error)) return false;
    run->start = job->viewport.settings.camera;
    run->pivot = sequence->pivot  ? vec3_load(sequence->pivot)
                 : sequence->spin ? spin_pivot(&job->document)
                                  : default_pivot(job->viewport.scene, &run->start);
    run->start_rotation = job->viewport.settings.lighting.environment_rotation;
    run->first = sequence->first;
    run->last = sequence->has_range ? sequence->last
                : run->path.count   ? run->path.keys[run->path.count - 1].frame
                                    : sequence_turn(sequence) - 1;
    return plan_webp(run, error);
}

bool render_sequence(OutputJob *job, Error *error) {
    SequenceJob run = {.job = job};
    bool ok = plan(&run, error);
    u32 step = max(job->request->part_count, 1u);
    double length = (double)(run.last - run.first) + 1.0;
    double before = job->progress_before, span = job->progress_span;
    job->progress_span = span * step / length;
    uint64_t first = (uint64_t)run.first + job->request->part_index;
    /* A file that is in the way stops the work before it starts, not hours into it. */
    for (uint64_t frame = first; ok && frame <= run.last && frame - first < CHECKED_FRAME_LIMIT; frame += step)
        ok = visit_frame(&run, (u32)frame, check_frame, error);
    for (uint64_t frame = first; ok && frame <= run.last; frame += step) {
        job->progress_before = before + span * (double)(frame - run.first) / length;
        if (!job_continues(job, 0.0)) break;
        ok = visit_frame(&run, (u32)frame, render_frame, error);
    }
    if (ok && run.webp && !job->report->stopped)
        ok = webp_animation_write(job->animation, run.webp, error) && job_note_file(job, run.webp, error);
    webp_animation_free(job->animation);
    job->animation = NULL;
    camera_path_free(&run.path);
    return ok;
}
