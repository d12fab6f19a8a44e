/* What can be edited in a light, saved cameras, and finding things by name. */
#ifndef PROJECT_OBJECTS_H
#define PROJECT_OBJECTS_H

#include "project/draft.h"
#include "project/hierarchy.h"

/* Of SceneLight, of LightOptions, and of both with the group and the parent as parameters. */
extern const Field light_fields[], light_texture_fields[], light_option_fields[], light_params[];

enum { ADDED_LIGHT_LIMIT = 1 << 20, SAVED_CAMERA_LIMIT = 4096 };

/* The present state of an imported or added light, to change and store. */
LightEdit document_light_edit(const Document *document, u32 index);
/* The same with no edits, or for a light that is not imported, with the defaults of a new one. */
LightEdit document_initial_light(const Document *document, u32 index);
/* From the space of a light's parent to the world. */
Transform document_light_frame(const Document *document, u32 index);
/* Applies checked JSON with the keys of light_params to `edit`, and stores that. */
bool draft_set_light(Draft *draft, LightEdit edit, const json_t *object, Error *error);
/* The index that the next added light gets, from `lowest` up. */
u32 document_next_light(const Document *document, u32 lowest);
/* Stores a copy under that index. An empty name becomes a numbered one. */
bool draft_add_light(Draft *draft, LightEdit edit, const char *name, Error *error);
bool draft_remove_light(Draft *draft, u32 index, Error *error);
/* The keys of light_params that differ from the light's initial state, or all for an added one or with `whole`. */
json_t *light_write(const Document *document, const LightEdit *edit, bool whole);
/* Adds its profile or texture to that, which it takes. */
json_t *with_light_image(json_t *object, const Document *document, const LightEdit *edit, bool whole, PathStyle style,
                         Error *error);
/* Replaces a saved camera of the same name. Gives its serial, or NONE on failure. */
u32 draft_save_camera(Draft *draft, const char *name, Camera camera, Error *error);

/* A list of named objects. `name_at` gives NULL where there is none. */
typedef struct {
    const char *noun;
    u32 count;
    const char *(*name_at)(const Document *document, u32 position);
    uint32_t (*index_at)(const Document *document, u32 position); /* NULL where that is the position */
} Catalog;

Catalog animation_catalog(const Document *document);
Catalog material_catalog(const Document *document);
Catalog camera_catalog(const Document *document);
Catalog instance_catalog(const Document *document);
Catalog object_catalog(const Document *document);
Catalog light_catalog(const Document *document);
Catalog scene_variant_catalog(const Document *document);
/* The position of that name; `hint`, if it has it. NONE if nothing has. */
u32 catalog_match(const Document *document, Catalog catalog, const char *name, u32 hint);
/* Fails, and lists the candidates, if several have that name. */
bool catalog_check_name(const Document *document, Catalog catalog, const char *name, Error *error);
/* By a checked name that only one has, or by index; a name may be an index in decimal. The error lists what there is.
 */
bool catalog_find(const Document *document, Catalog catalog, const json_t *id, u32 *position, Error *error);

#endif
