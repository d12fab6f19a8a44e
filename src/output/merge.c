#include "output/part.h"

#include <stdio.h>
#include <string.h>

/* `owners` holds the file that brought each share so far. */
static bool check_part(const Part *part, const char *path, const Part *first, const char *first_path,
                       const char **owners, Error *error) {
    const char *difference = part->count != first->count ? "the number of parts"
                             : part->total_samples != first->total_samples
                                 ? "--spp"
                                 : fingerprint_difference(first->fingerprint, part->fingerprint);
    if (!difference && !render_results_fit(&part->result, &first->result)) difference = "their layers";
    if (difference)
        return FAIL(error, ERROR_FORMAT, "%s and %s are parts of different renders: they differ in %s.", path,
                    first_path, difference);
    if (owners[part->index])
        return FAIL(error, ERROR_FORMAT, "%s repeats part %u/%u, which %s also holds.", path, part->index, part->count,
                    owners[part->index]);
    if (part->result.samples < part_share(part))
        return FAIL(error, ERROR_FORMAT,
                    "%s is cut short: part %u/%u has %u of its %u samples. Run its render again to finish it.", path,
                    part->index, part->count, part->result.samples, part_share(part));
    owners[part->index] = path;
    return true;
}

static bool check_none_missing(const char *const *owners, u32 count, Error *error) {
    enum { NAMED_LIMIT = 20 };
    char names[NAMED_LIMIT * 16] = "";
    u32 missing = 0;
    for (u32 i = 0; i < count; i++)
        if (!owners[i] && ++missing <= NAMED_LIMIT)
            snprintf(names + strlen(names), sizeof names - strlen(names), "%s%u/%u", missing > 1 ? ", " : "", i, count);
    return missing == 0 || FAIL(error, ERROR_FORMAT, "%u of the %u parts %s missing: %s%s.", missing, count,
                                missing == 1 ? "is" : "are", names, missing > NAMED_LIMIT ? " and more" : "");
}

bool parts_merge(Paths paths, RenderResult *whole, Warnings *warnings, Error *error) {
    Part first;
    const char **owners = NULL;
    bool ok = part_read(&first, paths.at[0], false, error) && ALLOCATE(owners, first.count, error) &&
              check_part(&first, paths.at[0], &first, paths.at[0], owners, error);
    if (ok) fingerprint_warn(first.fingerprint, paths.at[0], warnings);
    for (size_t i = 1; ok && i < paths.count; i++) {
        Part part;
        ok = part_read(&part, paths.at[i], false, error) &&
             check_part(&part, paths.at[i], &first, paths.at[0], owners, error);
        if (ok) render_result_add(&first.result, &part.result);
        if (ok) fingerprint_warn(part.fingerprint, paths.at[i], warnings);
        if (ok && !fingerprint_other_version(part.fingerprint)) { /* it may say more than the first part's */
            json_decref(first.fingerprint);
            first.fingerprint = json_incref(part.fingerprint);
        }
        /* Parts may differ in how they are displayed. The first share decides, whatever the order of the files. */
        if (ok && part.index == 0) {
            first.result.post_process.display = part.result.post_process.display;
            first.result.post_process.view_choice = part.result.post_process.view_choice;
            first.result.post_process.png_16_bits = part.result.post_process.png_16_bits;
        }
        part_free(&part);
    }
    ok = ok && check_none_missing(owners, first.count, error);
    *whole = ok ? first.result : (RenderResult){};
    if (ok) first.result = (RenderResult){};
    part_free(&first);
    free(owners);
    return ok;
}
