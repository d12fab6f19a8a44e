/* The frames of a turntable, a camera path or an animation, to numbered files. */
#include "output/camera_path.h"
#include "output/job.h"

#include <string.h>

typedef struct {
    OutputJob *job;
    CameraPath path;
    Camera start;
    vec3 pivot;
    u32 first, last;
} Shoot;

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

static char *number_path(const char *path, u32 frame, Error *error) {
    size_t length;
    int digits;
    const char *place = find_number_place(path, &length, &digits);
    return text_format(error, "%.*s%s%0*u%s", (int)(place - path), path, length ? "" : "_", digits, frame,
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

static bool pose(const Shoot *shoot, u32 frame, Error *error) {
    OutputJob *job = shoot->job;
    const Sequence *sequence = &job->request->sequence;
    Camera *camera = &job->viewport.settings.camera;
    *camera = shoot->start;
    job->viewport.request.camera_history =
        camera_path_place(&shoot->path, frame, camera) ? CAMERA_HISTORY_RESET : CAMERA_HISTORY_AUTO;
    if (sequence->turntable)
        turn_about(camera, shoot->pivot, f32(2.0 * M_PI * (frame % sequence->turntable) / sequence->turntable));
    if (!job->request->animation) return true;
    job->seconds = job->request->start_seconds + f32(frame) / sequence->frames_a_second;
    Viewport posed; /* taking the viewport again brings the scene up to date */
    if (!editor_act(job->editor, &(Caller){.unrecorded = true}, error, "set_animation", "{s:s, s:f}", "animation",
                    job->request->animation, "time", (double)job->seconds) ||
        !editor_take_viewport(job->editor, &posed, error))
        return false;
    job->viewport.scene = posed.scene;
    if (!shoot->path.count && !sequence->turntable) *camera = posed.settings.camera; /* the animation may move it */
    editor_release_viewport(job->editor);
    return true;
}

/* One sample of a frame that is not kept. */
static bool glance_at(const Shoot *shoot, u32 frame, Error *error) {
    OutputJob *job = shoot->job;
    job->viewport.request.first_sample = 0;
    job->viewport.request.sample_limit = 1;
    return pose(shoot, frame, error) && editor_frame(job->editor, &job->viewport, error) &&
           renderer_finish(job->viewport.renderer, error);
}

static bool shoot_frame(const Shoot *shoot, u32 frame, Paths paths, Error *error) {
    OutputJob *job = shoot->job;
    bool finished = !job->request->overwrite;
    for (size_t i = 0; i < paths.count; i++) finished = finished && file_exists(paths.at[i]);
    job->report->skipped += finished;
    if (finished) return true;
    /* Motion is from the frame before, which another run or another rank may have rendered. */
    if (!paths_prepare(paths, error) || (job->request->all_layers && !glance_at(shoot, frame ? frame - 1 : 0, error)) ||
        !pose(shoot, frame, error))
        return false;
    Target target = {.paths = paths};
    return job_is_reference(job) ? render_still(job, target, error) : render_frames(job, target, error);
}

static bool shoot_numbered(const Shoot *shoot, u32 frame, Error *error) {
    Paths patterns = shoot->job->request->paths;
    char **paths;
    if (!ALLOCATE(paths, patterns.count, error)) return false;
    bool ok = true;
    for (size_t i = 0; ok && i < patterns.count; i++) {
        paths[i] = number_path(patterns.at[i], frame, error);
        ok = paths[i] != NULL;
    }
    ok = ok && shoot_frame(shoot, frame, (Paths){(const char *const *)paths, patterns.count}, error);
    for (size_t i = 0; i < patterns.count; i++) free(paths[i]);
    free(paths);
    return ok;
}

static bool plan(Shoot *shoot, Error *error) {
    OutputJob *job = shoot->job;
    const Sequence *sequence = &job->request->sequence;
    if (sequence->camera_path && sequence->turntable)
        return FAIL(error, ERROR_ARGUMENT, "Give --turntable or --camera-path, not both.");
    if (!sequence->camera_path && !sequence->turntable && !job->request->animation)
        return FAIL(error, ERROR_ARGUMENT,
                    "--range needs something that moves: --animation, --camera-path or --turntable.");
    if (sequence->first > sequence->last) return FAIL(error, ERROR_ARGUMENT, "--range ends before it starts.");
    if (sequence->camera_path && !camera_path_read(sequence->camera_path, NULL, &shoot->path, error)) return false;
    shoot->start = job->viewport.settings.camera;
    shoot->pivot = sequence->pivot ? vec3_load(sequence->pivot) : default_pivot(job->viewport.scene, &shoot->start);
    shoot->first = sequence->first;
    shoot->last = sequence->has_range ? sequence->last
                  : shoot->path.count ? shoot->path.keys[shoot->path.count - 1].frame
                                      : sequence->turntable - 1;
    return true;
}

bool render_sequence(OutputJob *job, Error *error) {
    Shoot shoot = {.job = job};
    bool ok = plan(&shoot, error);
    u32 step = max(job->request->part_count, 1u);
    double length = (double)(shoot.last - shoot.first) + 1.0;
    job->progress_span = step / length;
    for (uint64_t frame = (uint64_t)shoot.first + job->request->part_index; ok && frame <= shoot.last; frame += step) {
        job->progress_before = (double)(frame - shoot.first) / length;
        if (!job_continues(job, 0.0)) break;
        ok = shoot_numbered(&shoot, (u32)frame, error);
    }
    camera_path_free(&shoot.path);
    return ok;
}
