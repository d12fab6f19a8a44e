/* The one table of a material's editable values, and how JSON changes a material. */
#ifndef PROJECT_MATERIALS_H
#define PROJECT_MATERIALS_H

#include "project/draft.h"

/* Of SceneMaterial: the core factors with the group "gltfExtensions". */
extern const Field material_fields[];
/* Of TextureBinding. */
extern const Field binding_fields[];
/* Of a material's entry in a file: the factors, "textures" and "textureBindings". */
extern const Field material_file_fields[];
/* An object with a path for each slot. */
extern const Field texture_path_fields[];
extern const Choice slot_choices[], sampler_choices[], resolution_policy_choices[];

/* Applies checked JSON with the keys of material_file_fields. */
bool material_read(Draft *draft, const json_t *object, SceneMaterial *material, Error *error);
void binding_read(const json_t *object, TextureBinding *binding);
/* Gives the index of the file's image, or NONE. */
u32 draft_add_texture(Draft *draft, const char *reference, Error *error);
/* An empty path clears the slot. */
bool material_load_texture(Draft *draft, SceneMaterial *material, u32 slot, const char *reference, Error *error);

/* What differs from `source`, with the keys of material_file_fields. */
json_t *material_write(const Document *document, const SceneMaterial *material, const SceneMaterial *source,
                       PathStyle style, Error *error);
/* Every factor. */
json_t *material_write_factors(const SceneMaterial *material);
json_t *binding_write(const TextureBinding *binding);
json_t *path_write(const char *path, PathStyle style, Error *error);

bool draft_set_material(Draft *draft, u32 index, const SceneMaterial *material, Error *error);
/* Replaces that material's variant of the same name, if there is one. Gives its serial, or NONE on failure. */
u32 draft_save_variant(Draft *draft, u32 index, const char *name, const SceneMaterial *material, Error *error);
/* Lets go of the added textures that no material, variant or light uses. */
bool draft_drop_unused_textures(Draft *draft, Error *error);

enum { VARIANT_LIMIT = 4096 };

#endif
