/* A part: a run of one still's samples, in an EXR file that says which render and which samples they are. Shares of a
 * farm's work and checkpoints are both parts. */
#ifndef OUTPUT_PART_H
#define OUTPUT_PART_H

#include "output/job.h"

/* Zero is empty. Released with part_free. */
typedef struct {
    json_t *identity;  /* a flat object of all that decides what a sample is worth: see render_identity */
    u32 index, count;  /* share `index` of `count` */
    u32 total_samples; /* of all shares */
    Plate plate;       /* its `samples` start at part_first_sample */
} Part;

u32 part_first_sample(const Part *part);
/* The samples that the part holds when it is finished. */
u32 part_share(const Part *part);

bool part_write(const Part *part, const char *path, Error *error);
bool part_read(Part *part, const char *path, Error *error);
void part_free(Part *part);

/* A checksum of the files that the scene, the project and the environment came from. It does not depend on where they
 * lie, so it is the same on every machine. */
bool scene_checksum(const OutputJob *job, uint32_t *checksum, Error *error);
/* The size, seed, settings and pose of the job's picture in hand, and that checksum. Gives a new reference, or NULL. */
json_t *render_identity(const OutputJob *job, Error *error);
/* A number that tells renders apart in the names of files. */
bool render_checksum(const OutputJob *job, uint32_t *checksum, Error *error);
/* The first key in which two identities differ, or NULL. */
const char *identity_difference(json_t *identity, json_t *other);

/* Joins the parts into `whole`. It refuses, by name, parts that are missing, repeated, cut short or of another render.
 */
bool parts_merge(Paths paths, Plate *whole, Error *error);

#endif
