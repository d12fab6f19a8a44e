/* A part: a run of one still's samples, in an EXR file that says which render and which samples they are. Shares of a
 * farm's work and checkpoints are both parts. */
#ifndef OUTPUT_PART_H
#define OUTPUT_PART_H

#include "output/fingerprint.h"

/* Zero is empty. Released with part_free. */
typedef struct {
    json_t *fingerprint; /* see fingerprint_of_samples */
    u32 index, count;    /* share `index` of `count` */
    u32 total_samples;   /* of all shares */
    RenderResult result; /* its `samples` start at part_first_sample */
} Part;

u32 part_first_sample(const Part *part);
/* The samples that the part holds when it is finished. */
u32 part_share(const Part *part);

bool part_write(const Part *part, const char *path, Error *error);
/* Unless `may_replace`, the file becomes one of the inputs of base/inputs.h. */
bool part_read(Part *part, const char *path, bool may_replace, Error *error);
void part_free(Part *part);

/* Joins the parts into `whole`. It refuses, by name, parts that are missing, repeated, cut short or of another render.
 */
bool parts_merge(Paths paths, RenderResult *whole, Warnings *warnings, Error *error);

#endif
