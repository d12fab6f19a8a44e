/* The fingerprint of a render: all that decides its pixels, as a flat JSON object whose keys can be shown to a user.
 *
 * It is complete by construction. The scene is a function of its files and of the project's edits, so it takes the
 * content of every file that was read, in order, and the project as it would be saved. It takes every row of the table
 * of settings but for a few that are named in fingerprint.c. Where files lie does not count, so it is the same on every
 * machine. */
#ifndef OUTPUT_FINGERPRINT_H
#define OUTPUT_FINGERPRINT_H

#include "output/job.h"

/* What is the same for all pictures of a job: the document's files and edits. Each gives a new reference, or NULL. */
json_t *fingerprint_of_sources(const Document *document, Error *error);
/* Of the samples of the job's picture in progress. How many there are, and how they are displayed, is not part of it.
 */
json_t *fingerprint_of_samples(const OutputJob *job, Error *error);

/* Of the samples and their number, as a hash; 0 on failure. */
uint64_t fingerprint_hash(const OutputJob *job, Error *error);
/* That hash, continued with how the picture is displayed. */
uint64_t fingerprint_with_display(uint64_t hash, const ViewSettings *view);

/* The first key in which two differ, or NULL. Between versions of Lookdev only what both recorded can be compared. */
const char *fingerprint_difference(json_t *fingerprint, json_t *other);
/* The version of Lookdev that made it, if that is not this one; else NULL. */
const char *fingerprint_other_version(const json_t *fingerprint);
/* Warns if it is another version's. */
void fingerprint_warn(const json_t *fingerprint, const char *path, Warnings *warnings);

#endif
