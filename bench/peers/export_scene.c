/* lookdev-export SCENE FOLDER [ANIMATION SECONDS]: writes what the importer made of a scene, for the peers' drivers.
 * FOLDER gets scene.json, the arrays that it points into in arrays.bin, each image as a PNG or PFM file,
 * and environment.pfm if the scene has one. */
#include "base/parallel.h"
#include "import/import.h"
#include "import/text.h"
#include "scene/animation.h"

#include <jansson.h>
#include <stdio.h>
#include <string.h>

typedef struct {
    const Scene *scene;
    const char *folder;
    ARRAY(char) arrays;
    Error *error;
    bool failed;
} Export;

static json_t *numbers(const void *floats, size_t count) {
    json_t *array = json_array();
    for (size_t i = 0; i < count; i++) json_array_append_new(array, json_real(((const f32 *)floats)[i]));
    return array;
}

/* The array's offset in bytes, or null if it is absent. */
static json_t *store(Export *export, const void *data, size_t size) {
    size_t offset = export->arrays.count;
    if (!data || !size) return json_null();
    export->failed |= !ARRAY_RESERVE(&export->arrays, offset + size, export->error);
    if (export->failed) return json_null();
    memcpy(export->arrays.at + offset, data, size);
    export->arrays.count += size;
    return json_integer((json_int_t)offset);
}

static json_t *describe_mesh(Export *export, const Mesh *mesh) {
    json_t *parts = json_array();
    for (const MeshPart *part = mesh->parts.at; part < mesh->parts.at + mesh->parts.count; part++)
        json_array_append_new(parts, json_pack("[iii]", part->first_triangle, part->triangle_count, part->material));
    json_t *object = json_pack("{si si so}", "vertex_count", mesh->vertex_count, "triangle_count", mesh->triangle_count,
                               "parts", parts);
    json_object_set_new(object, "positions",
                        store(export, mesh->positions, mesh->vertex_count * sizeof *mesh->positions));
    json_object_set_new(object, "normals", store(export, mesh->normals, mesh->vertex_count * sizeof *mesh->normals));
    json_object_set_new(object, "uvs", store(export, mesh->uvs[0], mesh->vertex_count * sizeof *mesh->uvs[0]));
    json_object_set_new(object, "triangles",
                        store(export, mesh->triangles, mesh->triangle_count * sizeof *mesh->triangles));
    return object;
}

static json_t *describe_instance(Export *, const SceneInstance *instance) {
    return json_pack("{si so}", "mesh", instance->mesh, "to_world", numbers(&instance->to_world, 12));
}

static const char *image_suffix(const Image *image) {
    return image->format == PIXEL_RGBA32F || image->format == PIXEL_BC6H ? "pfm" : "png";
}

static json_t *describe_material(Export *export, const SceneMaterial *material) {
    static const char *const slot_keys[] = {
#define X(index, constant, key, ...) key,
        TEXTURE_SLOTS(X)
#undef X
    };
    json_t *textures = json_object();
    for (u32 slot = 0; slot < SLOT_COUNT; slot++) {
        u32 index = material->textures[slot].image;
        const Image *image = index == NONE ? NULL : &export->scene->images.at[index].image;
        if (image && image->pixels)
            json_object_set_new(textures, slot_keys[slot], json_sprintf("%u.%s", index, image_suffix(image)));
    }
    json_t *object = json_pack("{so sb}", "textures", textures, "masked", material->alpha_mode == ALPHA_MASK);
#define VECTOR(name) json_object_set_new(object, #name, numbers(material->name, COUNT_OF(material->name)));
#define NUMBER(name) json_object_set_new(object, #name, json_real(material->name));
    VECTOR(base_color);
    VECTOR(emissive);
    VECTOR(conductor_eta);
    VECTOR(conductor_k);
    NUMBER(roughness);
    NUMBER(metallic);
    NUMBER(specular);
    NUMBER(ior);
    NUMBER(transmission);
    NUMBER(diffuse_transmission);
    NUMBER(conductor);
    NUMBER(internal_reflection);
    NUMBER(alpha_cutoff);
    NUMBER(bump_scale);
    return object;
}

static json_t *describe_camera(Export *, const SceneCamera *named) {
    const Camera *camera = &named->camera;
    CameraAxes axes = camera_axes(camera);
    return json_pack("{so so so sf sb}", "position", numbers(camera->position, 3), "forward", numbers(&axes.forward, 3),
                     "up", numbers(&axes.up, 3), "fov_degrees", camera->fov_degrees, "mirrored", camera->mirrored);
}

static json_t *describe_light(Export *, const SceneLight *light) {
    return json_pack("{sb so so sf}", "directional", light->type == LIGHT_DIRECTIONAL, "direction",
                     numbers(light->direction, 3), "color", numbers(light->color, 3), "intensity", light->intensity);
}

static bool write_environment(const Export *export) {
    if (!export->scene->environment.pixels) return true;
    char *path = text_format(export->error, "%s/environment.pfm", export->folder);
    bool ok = path && image_write(path, &export->scene->environment, export->error);
    free(path);
    return ok;
}

static bool write_image(void *context, size_t index, Error *error) {
    const Export *export = context;
    const Image *image = &export->scene->images.at[index].image;
    if (!image->pixels) return true;
    Image expanded = {};
    char *path = text_format(error, "%s/%zu.%s", export->folder, index, image_suffix(image));
    bool ok = path &&
              (image->format == PIXEL_RGBA8 || image->format == PIXEL_RGBA32F ||
               (image->format == PIXEL_BC6H ? image_decompress : image_to_8_bits)(image, &expanded, error)) &&
              image_write(path, expanded.pixels ? &expanded : image, error);
    image_free(&expanded);
    free(path);
    return ok;
}

static bool write_file(const Export *export, const char *name, const void *data, size_t size) {
    char *path = text_format(export->error, "%s/%s", export->folder, name);
    bool ok = path && file_write(path, data, size, export->error);
    free(path);
    return ok;
}

static bool export_scene(const Scene *scene, const char *folder, Error *error) {
    Export export = {scene, folder, .error = error};
    json_t *root = json_pack("{sb}", "single_scattering", scene->single_scattering);
#define LIST(name, describe)                                                                                           \
    json_object_set_new(root, #name, json_array());                                                                    \
    for (size_t i = 0; i < scene->name.count; i++)                                                                     \
    json_array_append_new(json_object_get(root, #name), describe(&export, &scene->name.at[i]))
    LIST(meshes, describe_mesh);
    LIST(instances, describe_instance);
    LIST(materials, describe_material);
    LIST(cameras, describe_camera);
    LIST(lights, describe_light);
    char *text = json_dumps(root, JSON_REAL_PRECISION(9));
    bool ok = !export.failed &&
              (text || FAIL(error, ERROR_OUT_OF_MEMORY, "There is not enough memory for scene.json.")) &&
              folder_create(folder, error) && write_file(&export, "scene.json", text, strlen(text)) &&
              write_file(&export, "arrays.bin", export.arrays.at, export.arrays.count) && write_environment(&export) &&
              parallel_try(scene->images.count, write_image, &export, error);
    free(text);
    free(export.arrays.at);
    json_decref(root);
    return ok;
}

int main(int count, char **arguments) {
    if (count != 3 && count != 5) {
        fputs("Usage: lookdev-export SCENE FOLDER [ANIMATION SECONDS]\n", stderr);
        return 2;
    }
    Error error;
    u32 animation = NONE;
    Scene *scene = import_scene(arguments[1], (ImportOptions){}, &error);
    bool ok = scene &&
              (count == 3 || (scene_find_animation(scene, arguments[3], &animation, &error) &&
                              scene_pose(scene, animation, f32(parse_number(arguments[4], NULL)), NULL, &error))) &&
              export_scene(scene, arguments[2], &error);
    scene_free(scene);
    if (!ok) fprintf(stderr, "lookdev-export: %s\n", error.message);
    return ok ? 0 : 1;
}
