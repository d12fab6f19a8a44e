/* What a project's objects and materials come from: the scene that was opened, further models, shapes, and materials
 * that were created. They are assembled into one scene, Document.asset, whose indices all edits use. Each source and
 * each object has a range of those indices, which stays while others come and go. */
#ifndef PROJECT_SOURCES_H
#define PROJECT_SOURCES_H

#include "project/draft.h"
#include "project/hierarchy.h"

enum { SOURCE_LIMIT = 1 << 14, ASSEMBLED_INSTANCE_LIMIT = (1 << 24) - 2 };

typedef enum { SOURCE_MODEL, SOURCE_SHAPE, SOURCE_MATERIAL } SourceKind;

/* An entry of Document.sources, which leaves out the main scene. */
typedef struct {
    u32 id;
    SourceKind kind;
    SceneAsset *asset; /* a shape and a created material have one material, with their name */
    u32 shape;         /* into shape_choices */
    u32 copy_of;       /* the material of a model or shape that a created one starts as, or NONE */
    u32 first_material, first_image, first_medium;
} Source;

/* An entry of Document.assignments. */
typedef struct {
    u32 instance;
    Table *slots; /* of SlotMaterial */
} Assignment;

typedef struct {
    u32 slot; /* a part of the instance's mesh, or NONE for all that have no entry */
    u32 material;
} SlotMaterial;

extern const Choice shape_choices[];

/* One with no asset if there is none. */
Source document_source(const Document *document, u32 id);
Source document_material_source(const Document *document, u32 material);
/* What takes the source's lengths to the main scene's unit. */
f32 source_unit_scale(const Document *document, Source source);
/* The place of an instance that was deleted with its model. */
static inline bool instance_is_gap(const SceneInstance *instance) {
    return instance->hidden && transforms_are_equal(instance->to_world, (Transform){});
}

/* Each adds a source with this id, which lies above the others'. The draft must then be assembled. */
bool draft_add_model_source(Draft *draft, u32 id, const char *reference, Error *error);
bool draft_add_shape_source(Draft *draft, u32 id, u32 shape, const char *name, Error *error);
bool draft_add_material_source(Draft *draft, u32 id, const char *name, u32 copy_of, Error *error);
/* A material of NONE goes back to the file's. For a slot of NONE it replaces those of every slot. */
bool draft_assign(Draft *draft, u32 instance, SlotMaterial choice, Error *error);
/* Gives the instance the same assignment as another. */
bool draft_copy_assignment(Draft *draft, u32 from, u32 to, Error *error);
/* Drops the models and shapes that nothing uses, with the edits of their materials. */
bool draft_drop_unused_sources(Draft *draft, Error *error);

/* Makes Document.asset anew. No file is read and no vertex is copied. */
bool draft_assemble(Draft *draft, Error *error);
void assembly_free(Assembly *assembly, Scene *scene);
/* Roughly: of the assembly and the sources that the document does not share with the other. */
size_t assembly_own_bytes(const Document *document, const Document *other);

#endif
