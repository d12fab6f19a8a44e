/* What the steps of coplanar_separate share. */
#ifndef RENDER_UPLOAD_COPLANAR_SEPARATION_H
#define RENDER_UPLOAD_COPLANAR_SEPARATION_H

#include "render/upload/coplanar/coplanar.h"
#include "render/upload/coplanar/overlap.h"

enum { TASK_COUNT = 256 };

typedef struct {
    Patches patches;
    ARRAY(PatchPair) overlapping;
    u32 uses, first_placement;
    u32 coarsest_placement; /* the one whose rounding is the largest in the mesh's units */
    f32 coarseness;         /* that rounding */
    f32 area_scale;         /* of its largest instance */
    f32 headroom;           /* the greatest shift of an instance, in the world */
} MeshWork;

typedef struct {
    Contacts of_patches, of_instances;
} Findings;

typedef struct {
    const Scene *scene;
    const Placement *placements;
    u32 placement_count;
    MeshLift *lifts;
    MeshWork *meshes;
    BoxNode *tree; /* of the placements */
    Bounds *bounds;
    Level *levels; /* of the placements, in the world's units */
    Findings findings[TASK_COUNT];
} Separation;

/* The search between two placements. */
typedef struct {
    Separation *separation;
    Findings *findings;
    u32 placements[2];
    u32 neighbors_found, nodes_visited;
} Pairing;

static inline MeshWork *mesh_of(const Separation *separation, u32 placement) {
    return &separation->meshes[separation->placements[placement].mesh_index];
}

/* How much it enlarges a face, at most. */
f32 area_scale(Transform m);
/* NULL for a light's shape. */
const SceneMaterial *patch_material(const Scene *scene, const Patches *patches, u32 patch);
/* Decides which of the two faces moves, and adds that to the findings of `pairing`, which is a Pairing. */
bool note_overlap(void *pairing, const Overlap *overlap, Error *error);
/* Searches every placement against itself and its neighbours. All that is found ends in the first findings. */
bool find_contacts(Separation *separation, Error *error);

#endif
