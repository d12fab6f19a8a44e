/* The emitters that are not distant, as a run for each origin. An update makes only the runs that have changed. */
#ifndef RENDER_UPLOAD_EMITTER_RUNS_H
#define RENDER_UPLOAD_EMITTER_RUNS_H

#include "render/upload/emitters.h"

typedef struct {
    EmitterOrigin origin;
    u32 first, count;     /* of its emitters */
    u32 first_triangle;   /* 0 if they are not triangles */
    uint64_t place, hash; /* of its recipe */
    u32 partner;          /* the run of the last update that it continues, or of the next that continues it; or NONE */
    bool deforms;         /* so its recipe does not tell whether it has changed */
    bool is_made;         /* by its update, which could not take the partner's emitters */
    bool lacks_area;      /* a triangle that was made has none */
} EmitterRun;

/* Zero is an empty one. Released with ARRAY_FREE of `all`. */
typedef struct {
    ARRAY(EmitterRun) all;
    u32 emitter_count;
    u32 triangle_count; /* of the scene's own, which come first */
    bool some_have_images;
    bool some_move;       /* an emitter lies on an instance that moves */
    bool some_are_hidden; /* from the camera */
} EmitterRuns;

/* Fills the empty `runs`. It numbers the emitters in the geometry's parts and instances, and uploads those. */
bool emitter_runs_list(EmitterRuns *runs, Device *device, Geometry *geometry, LightSources sources, Error *error);

/* Makes partners of runs that lie in the same place. With `follows_moves`, runs that are left over become partners too,
 * if they have the same index and the same triangles. */
bool emitter_runs_match(EmitterRuns *runs, EmitterRuns *old, bool follows_moves, Error *error);

/* Fills `emitters`. `old_emitters` may be the same array if all partners begin at the same emitter. */
void emitter_runs_fill(EmitterRuns *runs, const EmitterRuns *old, Emitter *emitters, const Emitter *old_emitters,
                       const Geometry *geometry, LightSources sources);

#endif
