/* One reference still, or one part of it: resuming, adding samples until a limit, and checkpoints. */
#include "base/clock.h"
#include "base/folders.h"
#include "output/job.h"
#include "output/part.h"

#include <stdio.h>

#define CHECKPOINT_SUFFIX ".checkpoint.exr"

enum { SAMPLE_LIMIT = 1 << 24, FIRST_NOISE_CHECK = 16 };

typedef struct {
    OutputJob *job;
    Part part;        /* its result holds the samples of earlier runs */
    char *checkpoint; /* its path; NULL if there are none */
    u32 added;        /* samples of this run */
    bool finished;
} Still;

/* Loads the samples of a file that is a part of this same render. A whole still may resume with a higher sample count.
 */
static bool resume(Still *still, const char *path, bool warn, Error *error) {
    if (still->part.result.samples || !file_exists(path)) return true;
    Part saved, *part = &still->part;
    Warnings *warnings = &still->job->report->warnings;
    if (!part_read(&saved, path, true, error)) {
        if (warn) warnings_add(warnings, "The render starts afresh. %s", error->message);
        return error->id != ERROR_OUT_OF_MEMORY;
    }
    const char *difference = fingerprint_difference(part->fingerprint, saved.fingerprint);
    if (!difference &&
        (part_first_sample(&saved) != part_first_sample(part) || saved.result.samples > part_share(part)))
        difference = "its samples";
    if (difference && warn)
        warnings_add(warnings, "The render starts afresh: %s is from another one, and differs in %s.", path,
                     difference);
    if (!difference) {
        fingerprint_warn(saved.fingerprint, path, warnings);
        part->result = saved.result;
        saved.result = (RenderResult){};
    }
    part_free(&saved);
    return true;
}

/* Takes the path, which is NULL after a failure. If that file can be resumed, it becomes the still's checkpoint. */
static bool try_checkpoint(Still *still, char *path, bool warn, Error *error) {
    bool ok = path && (still->checkpoint || resume(still, path, warn, error));
    if (ok && !still->checkpoint && still->part.result.samples) {
        still->checkpoint = path;
    } else {
        free(path);
    }
    return ok;
}

/* Tries the checkpoints that have a hash in their name. That hash depends on the version and on the sample count. */
static bool try_other_checkpoints(Still *still, const char *output, Error *error) {
    const char *name = path_name(output);
    char *folder = path_folder(output, error);
    FolderListing files = {};
    bool ok = folder && (folder_list(folder, &files, error) || error->id == ERROR_FILE);
    for (size_t i = 0; ok && i < files.count; i++) {
        const char *other = files.at[i].name;
        if (strncmp(other, name, strlen(name)) == 0 && path_has_suffix(other, CHECKPOINT_SUFFIX) &&
            strlen(other) == strlen(name) + strlen(".01234567" CHECKPOINT_SUFFIX))
            ok = try_checkpoint(still, text_format(error, "%s%s", output, other + strlen(name)), false, error);
    }
    folder_listing_free(&files);
    free(folder);
    return ok;
}

/* The usual name may hold hours of another render's work. That file is then left alone, and this render's checkpoint
 * gets a name of its own. A sequence's folder is not listed for every frame. */
static bool find_checkpoint(Still *still, Target target, Error *error) {
    const OutputRequest *request = still->job->request;
    const char *output = target.paths.at[0];
    uint64_t hash = fingerprint_hash(still->job, error);
    char *usual = hash ? text_format(error, "%s" CHECKPOINT_SUFFIX, output) : NULL;
    char *own = usual ? text_format(error, "%s.%08x" CHECKPOINT_SUFFIX, output, (unsigned)hash) : NULL;
    bool ok = own != NULL, is_taken = ok && !request->overwrite && file_exists(usual);
    if (ok && !request->overwrite)
        ok = try_checkpoint(still, text_copy(own, error), false, error) &&
             ((output_is_sequence(request) && !is_taken) || try_other_checkpoints(still, output, error)) &&
             try_checkpoint(still, text_copy(usual, error), true, error) &&
             (!target.part_count || resume(still, output, false, error));
    if (ok && !still->checkpoint) still->checkpoint = text_copy(is_taken ? own : usual, error);
    free(usual);
    free(own);
    return ok && still->checkpoint && file_prepare(still->checkpoint, error);
}

/* The samples of this run and of earlier ones. The result borrows the fingerprint, so only its result is freed. */
static bool gather(Still *still, Part *whole, Error *error) {
    *whole = still->part;
    if (!job_read_result(still->job, &whole->result, error)) return false;
    whole->result.samples = still->added;
    if (still->part.result.samples && !render_results_fit(&whole->result, &still->part.result))
        return FAIL(error, ERROR_FORMAT, "The checkpoint has other layers than this render; give --overwrite.");
    render_result_add(&whole->result, &still->part.result);
    return true;
}

static bool write_checkpoint(Still *still, Error *error) {
    Part whole;
    bool ok = gather(still, &whole, error) && part_write(&whole, still->checkpoint, error);
    render_result_free(&whole.result);
    return ok;
}

/* The renderer knows only this run's samples; error falls as the root of their number. */
static bool measure_noise(Still *still, Error *error) {
    f32 *noise = &still->job->report->noise;
    if (!renderer_estimate_noise(still->job->viewport.renderer, noise, error)) return false;
    *noise *= sqrt(f32(still->added) / f32(still->added + still->part.result.samples));
    return true;
}

static double fraction_done(const Still *still, double seconds) {
    const OutputRequest *request = still->job->request;
    f32 noise = still->job->report->noise;
    double fraction = (double)(still->part.result.samples + still->added) / part_share(&still->part);
    if (request->seconds > 0.0) fraction = fmax(fraction, seconds / request->seconds);
    return noise > 0.0f ? fmax(fraction, square(request->noise / noise)) : fraction;
}

/* Of this run's samples, the first count from `count` on at which a block of adaptive samples ends. */
static u32 end_of_block(const Still *still, u32 count) {
    u32 first = still->job->viewport.request.first_sample;
    return __builtin_align_up(first + count, ADAPTIVE_BLOCK) - first;
}

/* A block cannot be left half done, so where the time would not last for one, single samples follow. */
static u32 samples_in_time(const Still *still, double seconds) {
    double limit = still->job->request->seconds;
    return limit > 0.0 && output_is_adaptive(still->job->request) &&
                   seconds * (still->added + ADAPTIVE_BLOCK) > limit * still->added
               ? still->added + 1
               : NONE;
}

/* Noise is checked at fixed sample counts, so that where a render stops does not depend on the machine's speed.
 * If another limit comes first, it is measured once more for the report. */
static bool add_samples(Still *still, Error *error) {
    OutputJob *job = still->job;
    const OutputRequest *request = job->request;
    FrameRequest *frame = &job->viewport.request;
    u32 resumed = still->part.result.samples, wanted = part_share(&still->part) - resumed;
    frame->first_sample = part_first_sample(&still->part) + resumed;
    /* With nothing left to add, one sample that is then ignored still sets the display up. */
    frame->sample_limit = max(wanted, 1u);
    u32 next_check = request->noise > 0.0f ? end_of_block(still, FIRST_NOISE_CHECK) : wanted;
    renderer_reset(job->viewport.renderer, HISTORY_ALL);
    if (!session_prepare_still(job->session, &job->viewport, error)) return false;
    double start = clock_seconds(), saved_at = start;
    /* A driver may compile for longer than the whole time limit, so that does not count. */
    double sampling_start = start;
    do {
        frame->pause_at = min(next_check, samples_in_time(still, clock_seconds() - sampling_start));
        if (!session_frame(job->session, &job->viewport, error)) return false;
        const RenderStats *stats = renderer_stats(job->viewport.renderer);
        sampling_start += 1e-3 * stats->compile_milliseconds;
        u32 before = still->added;
        still->added = min(stats->accumulated_samples, wanted);
        still->finished = still->added == wanted || still->added == before;
        double now = clock_seconds();
        still->finished |= request->seconds > 0.0 && now - sampling_start >= request->seconds;
        if (request->noise > 0.0f && still->added >= (still->finished ? 1 : next_check)) {
            if (!measure_noise(still, error)) return false;
            still->finished |= job->report->noise <= request->noise;
            next_check = end_of_block(still, next_check + next_check / 4);
        }
        if (!still->finished && still->checkpoint && now - saved_at >= request->checkpoint_seconds) {
            if (!write_checkpoint(still, error)) return false;
            saved_at = clock_seconds();
        }
    } while (!still->finished && job_continues(job, fraction_done(still, clock_seconds() - sampling_start)));
    bool ok = renderer_finish(job->viewport.renderer, error);
    job->report->render_seconds += clock_seconds() - start;
    return ok;
}

static bool write_result(Still *still, Target target, Error *error) {
    OutputJob *job = still->job;
    Part whole;
    bool ok = gather(still, &whole, error);
    job->report->samples = whole.result.samples;
    job->report->resumed_samples = still->part.result.samples;
    if (ok && !still->finished && still->checkpoint) ok = part_write(&whole, still->checkpoint, error);
    if (ok && (still->finished || target.writes_unfinished)) {
        job->report->written += target.part_count > 0;
        ok = target.part_count ? part_write(&whole, target.paths.at[0], error)
                               : job_write_result(job, &whole.result, target.paths, error);
    }
    if (ok && still->finished && still->checkpoint) remove(still->checkpoint);
    render_result_free(&whole.result);
    return ok;
}

bool render_still(OutputJob *job, Target target, Error *error) {
    const OutputRequest *request = job->request;
    Still still = {.job = job,
                   .part = {.index = target.part_index,
                            .count = max(target.part_count, 1u),
                            .total_samples = request->samples ? request->samples : SAMPLE_LIMIT}};
    job->report->noise = 0.0f;
    still.part.fingerprint = fingerprint_of_samples(job, error);
    bool ok = still.part.fingerprint != NULL;
    /* The picture of a debug view is the renderer's, so it cannot hold the samples of an earlier run. */
    if (ok && request->checkpoint_seconds > 0.0 && job->viewport.settings.view.debug_view == VIEW_FINAL)
        ok = find_checkpoint(&still, target, error);
    ok = ok && add_samples(&still, error) && write_result(&still, target, error);
    free(still.checkpoint);
    part_free(&still.part);
    return ok;
}
