/* The ranks of an mpirun or srun job. They meet only in the output folder, which they must share, so no MPI library is
 * needed: each writes its part there, and the one that finds them all joins them. */
#include "output/job.h"
#include "output/part.h"

#include <stdio.h>

enum { RANK_LIMIT = 65536 };

static u32 read_variable(const char *name) {
    const char *text = getenv(name);
    char *end = NULL;
    unsigned long value = text ? strtoul(text, &end, 10) : 0;
    return text && end != text && !*end && value <= RANK_LIMIT ? (u32)value : NONE;
}

Rank rank_from_environment(void) {
    /* A batch script has SLURM_NTASKS although it runs only once; a step's size is set by srun alone. */
    static const char *const launchers[][3] = {
        {"OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE", "OMPI_COMM_WORLD_LOCAL_RANK"},
        {"PMI_RANK", "PMI_SIZE", "MPI_LOCALRANKID"},
        {"SLURM_PROCID", "SLURM_STEP_NUM_TASKS", "SLURM_LOCALID"},
    };
    size_t count = COUNT_OF(launchers) - (getenv("SLURM_PTY_PORT") != NULL); /* the shell of srun --pty is alone too */
    for (size_t i = 0; i < count; i++) {
        Rank rank = {read_variable(launchers[i][0]), read_variable(launchers[i][1]), read_variable(launchers[i][2])};
        if (rank.count == NONE || rank.index >= rank.count) continue;
        if (rank.index_on_machine == NONE) rank.index_on_machine = read_variable("SLURM_LOCALID");
        if (rank.index_on_machine == NONE) rank.index_on_machine = rank.index;
        return rank.count > 1 ? rank : (Rank){};
    }
    return (Rank){};
}

/* The names hold the render's fingerprint, so that parts left by another job are never taken for this one's. */
static bool name_parts(const OutputJob *job, char **paths, Error *error) {
    const OutputRequest *request = job->request;
    uint64_t hash = fingerprint_hash(job, error);
    bool ok = hash != 0;
    for (u32 i = 0; ok && i < request->part_count; i++) {
        paths[i] =
            text_format(error, "%s.%08x.part-%u-of-%u.exr", job->paths.at[0], (unsigned)hash, i, request->part_count);
        ok = paths[i] != NULL;
    }

    return ok;
}

/* Two ranks may both find every part. Only one can rename the first, and that one joins them. */
static bool join_if_last(OutputJob *job, char **paths, Error *error) {
    u32 count = job->request->part_count;
    for (u32 i = 0; i < count; i++)
        if (!file_exists(paths[i])) return true;
    char *first = paths[0], *claimed = text_format(error, "%s.joining.exr", first);
    if (!claimed) return false;
    bool ok = true;
    if (rename(first, claimed) == 0) {
        paths[0] = claimed;
        RenderResult result;
        job->report->written = 0;
        ok = parts_merge((Paths){(const char *const *)paths, count}, &result, &job->report->warnings, error) &&
             job_write_result(job, &result, job->paths, error);
        job->report->joined = ok;
        job->report->samples = result.samples;
        render_result_free(&result);
        for (u32 i = 0; ok && i < count; i++) remove(paths[i]);
        if (!ok && rename(claimed, first) != 0) error_prefix(error, "Part 0 is left in %s", claimed);
        paths[0] = first;
    } else {
        ok = !file_exists(first) ||
             FAIL(error, ERROR_FILE, "Cannot rename %s, to join the parts; use lookdev merge.", first);
    }
    free(claimed);
    return ok;
}

bool render_still_as_rank(OutputJob *job, Error *error) {
    const OutputRequest *request = job->request;
    char **paths;
    if (!ALLOCATE(paths, request->part_count, error)) return false;
    Target target = {
        {(const char *const *)&paths[request->part_index], 1}, request->part_index, request->part_count, false};
    bool ok = name_parts(job, paths, error) && render_still(job, target, error) &&
              (job->report->stopped || join_if_last(job, paths, error));
    for (u32 i = 0; i < request->part_count; i++) free(paths[i]);
    free(paths);
    return ok;
}
