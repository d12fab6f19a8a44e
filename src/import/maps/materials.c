#include "import/maps/maps.h"

#include <stdio.h>

bool maps_add_material(Importer *importer, const char *name, f32 grey, Error *error) {
    char numbered[40], source_id[40];
    size_t index = importer->scene->materials.count;
    snprintf(numbered, sizeof numbered, "Material %zu", index);
    snprintf(source_id, sizeof source_id, "assimp:material/%zu", index); /* saved projects hold this spelling */
    SceneMaterial material = material_default();
    material.name = *name ? (char *)name : numbered;
    material.source_id = source_id;
    material.double_sided = true;
    vec3_store(material.base_color, vec3(grey));
    return importer_spend(importer, BUDGET_MATERIALS, 1, error) && scene_add_material(importer->scene, material, error);
}

void material_set_specular_level(SceneMaterial *material, f32 level) {
    material->specular = saturate(2 * level);
    vec3_store(material->specular_color, vec3(clamp(2 * level, 1.0f, 2.0f)));
}

f32 roughness_from_shininess(f32 shininess, f32 smoothest) { return 1 - sqrt(saturate(shininess / smoothest)); }

/* The scene's v is 1 less the file's, before the map and after it. */
void binding_place(TextureBinding *binding, vec2 scale, f32 rotation, vec2 offset) {
    binding->scale[0] = scale.x;
    binding->scale[1] = scale.y;
    binding->rotation = rotation;
    binding->offset[0] = offset.x - sin(rotation) * scale.y;
    binding->offset[1] = 1 - offset.y - cos(rotation) * scale.y;
}
