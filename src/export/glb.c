/* The container, meshes, nodes, lights and cameras. Negating z again makes the scene right-handed. */
#include "export/glb.h"

#include "import/handedness.h"
#include "scene/animation.h"

#include <string.h>

enum { GL_UNSIGNED_INT = 5125, GL_FLOAT = 5126, GLB_VERSION = 2, GLB_HEADER_SIZE = 28 };
enum { GLB_MAGIC = 0x46546c67, JSON_CHUNK = 0x4e4f534a, BINARY_CHUNK = 0x004e4942 };
static constexpr f32 LEAST_NEAR_CLIP = 1e-4f; /* glTF's must be above 0 */

static void check(Glb *glb, bool succeeded) {
    if (!succeeded && !glb->failed) json_checked(NULL, glb->error);
    glb->failed |= !succeeded;
}

void glb_set(Glb *glb, json_t *object, const char *key, json_t *value) {
    check(glb, json_object_set_new(object, key, value) == 0);
}

u32 glb_append(Glb *glb, json_t *object, const char *key, json_t *value) {
    if (!json_object_get(object, key)) glb_set(glb, object, key, json_array());
    u32 index = u32(json_array_size(json_object_get(object, key)));
    check(glb, json_array_append_new(json_object_get(object, key), value) == 0);
    return index;
}

json_t *glb_member(Glb *glb, json_t *object, const char *key) {
    if (!json_object_get(object, key)) glb_set(glb, object, key, json_object());
    return json_object_get(object, key);
}

json_t *glb_extension(Glb *glb, json_t *object, const char *name) {
    const json_t *used = json_object_get(glb->root, "extensionsUsed");
    size_t i = 0;
    while (i < json_array_size(used) && strcmp(json_string_value(json_array_get(used, i)), name) != 0) i++;
    if (i == json_array_size(used)) glb_append(glb, glb->root, "extensionsUsed", json_string(name));
    return glb_member(glb, glb_member(glb, object, "extensions"), name);
}

static size_t padded(size_t size) { return (size + 3) / 4 * 4; }

u32 glb_add_view(Glb *glb, const void *data, size_t size) {
    size_t offset = glb->buffer.count;
    glb->failed = glb->failed || !ARRAY_RESERVE(&glb->buffer, offset + padded(size), glb->error);
    if (glb->failed || !glb->buffer.at) return 0;
    memcpy(glb->buffer.at + offset, data, size);
    glb->buffer.count += padded(size);
    return glb_append(
        glb, glb->root, "bufferViews",
        json_pack("{s:i, s:I, s:I}", "buffer", 0, "byteOffset", (json_int_t)offset, "byteLength", (json_int_t)size));
}

static json_t *accessor(Glb *glb, const void *data, size_t count, size_t width) {
    return json_pack("{s:i, s:i, s:I, s:s}", "bufferView", glb_add_view(glb, data, count * width * sizeof(f32)),
                     "componentType", width == 1 ? GL_UNSIGNED_INT : GL_FLOAT, "count", (json_int_t)count, "type",
                     (const char *[]){"SCALAR", "VEC2", "VEC3", "VEC4"}[width - 1]);
}

/* glTF has no way to say that only some vertices lack a normal or a tangent. */
static void fill_gaps(Mesh *mesh) {
    for (size_t i = 0; mesh->normals && i < 3 * (size_t)mesh->triangle_count; i++) {
        const u32 *corners = mesh->triangles[i / 3];
        if (length(vec3_load(mesh->normals[corners[i % 3]])) > 0) continue;
        vec3 origin = vec3_load(mesh->positions[corners[0]]);
        vec3 front =
            cross(vec3_load(mesh->positions[corners[1]]) - origin, vec3_load(mesh->positions[corners[2]]) - origin);
        vec3_store(mesh->normals[corners[i % 3]], normalize_or(front, vec3(0, 1, 0)));
    }
    for (u32 i = 0; mesh->tangents && i < mesh->vertex_count; i++)
        if (mesh->tangents[i][3] == 0) memcpy(mesh->tangents[i], (f32[]){1, 0, 0, 1}, sizeof *mesh->tangents);
}

static json_t *write_attributes(Glb *glb, const Mesh *mesh) {
    const struct {
        const char *name;
        const void *data;
        size_t width;
    } arrays[] = {{"POSITION", mesh->positions, 3}, {"NORMAL", mesh->normals, 3},
                  {"TANGENT", mesh->tangents, 4},   {"TEXCOORD_0", mesh->uvs[0] ? mesh->uvs[0] : mesh->uvs[1], 2},
                  {"TEXCOORD_1", mesh->uvs[1], 2},  {"COLOR_0", mesh->colors, 4}};
    json_t *attributes = json_object();
    for (size_t i = 0; i < COUNT_OF(arrays); i++) {
        if (!arrays[i].data) continue;
        json_t *entry = accessor(glb, arrays[i].data, mesh->vertex_count, arrays[i].width);
        if (i == 0)
            entry =
                json_with(json_with(entry, "min", json_vec3(mesh->bounds.low)), "max", json_vec3(mesh->bounds.high));
        glb_set(glb, attributes, arrays[i].name, json_integer(glb_append(glb, glb->root, "accessors", entry)));
    }
    return attributes;
}

static u32 add_mesh(Glb *glb, const Mesh *source) {
    Mesh mesh;
    glb->failed = glb->failed || !mesh_copy(source, &mesh, glb->error);
    if (glb->failed) return 0;
    left_handed_mesh(&mesh);
    mesh_update_bounds(&mesh);
    fill_gaps(&mesh);
    json_t *attributes = write_attributes(glb, &mesh), *object = json_pack("{s:o}", "name", json_text(source->name));
    for (const MeshPart *part = source->parts.at; part < source->parts.at + source->parts.count; part++) {
        if (!part->triangle_count) continue;
        u32 indices =
            glb_append(glb, glb->root, "accessors",
                       accessor(glb, mesh.triangles + part->first_triangle, 3 * (size_t)part->triangle_count, 1));
        glb_append(
            glb, object, "primitives",
            json_pack("{s:O, s:i, s:i}", "attributes", attributes, "indices", indices, "material", part->material));
    }
    json_decref(attributes);
    mesh_free(&mesh);
    return glb_append(glb, glb->root, "meshes", object);
}

/* The result is borrowed. */
static json_t *add_node(Glb *glb, const char *name, Transform m) {
    const f32 columns[] = {m.x.x,  m.y.x,  -m.z.x, 0, m.x.y, m.y.y, -m.z.y, 0,
                           -m.x.z, -m.y.z, m.z.z,  0, m.x.w, m.y.w, -m.z.w, 1};
    u32 index = glb_append(glb, glb->root, "nodes",
                           json_pack("{s:o, s:o}", "name", json_text(name), "matrix", json_floats(columns, 16)));
    glb_append(glb, json_array_get(json_object_get(glb->root, "scenes"), 0), "nodes", json_integer(index));
    return json_array_get(json_object_get(glb->root, "nodes"), index);
}

static void add_instances(Glb *glb) {
    const Scene *scene = glb->exporter->scene;
    u32 *written = NULL; /* for each mesh, its index plus 1 */
    glb->failed = glb->failed || !ALLOCATE(written, scene->meshes.count, glb->error);
    for (size_t i = 0; written && !glb->failed && i < scene->instances.count; i++) {
        const SceneInstance *instance = &scene->instances.at[i];
        Transform inverse;
        if (instance->only_catches)
            warnings_add(glb->exporter->warnings, "The shadow catcher is left out, since glTF has none.");
        if (instance->hidden || instance->only_catches || !transform_invert(instance->to_world, &inverse) ||
            !scene->meshes.at[instance->mesh].triangle_count)
            continue;
        if (!written[instance->mesh]) written[instance->mesh] = 1 + add_mesh(glb, &scene->meshes.at[instance->mesh]);
        glb_set(glb, add_node(glb, instance->name, instance->to_world), "mesh",
                json_integer(written[instance->mesh] - 1));
    }
    free(written);
}

static void add_light(Glb *glb, const SceneLight *light) {
    if (light->type > LIGHT_DIRECTIONAL) {
        warnings_add(glb->exporter->warnings, "The light \"%.200s\" is left out, since glTF has no area lights.",
                     light->name);
        return;
    }
    if (light->has_image)
        warnings_add(glb->exporter->warnings, "light \"%.200s\": Its IES profile is left out.", light->name);
    json_t *object = json_pack("{s:o, s:s, s:o, s:o}", "name", json_text(light->name), "type",
                               (const char *[]){"point", "spot", "directional"}[light->type], "color",
                               json_floats(light->color, 3), "intensity", json_float(light->intensity));
    if (light->range > 0) object = json_with(object, "range", json_float(light->range));
    if (light->type == LIGHT_SPOT)
        object = json_with(object, "spot",
                           json_pack("{s:o, s:o}", "innerConeAngle", json_float(light->inner_angle), "outerConeAngle",
                                     json_float(light->outer_angle)));
    u32 index = glb_append(glb, glb_extension(glb, glb->root, "KHR_lights_punctual"), "lights", object);
    vec3 forward = normalize_or(vec3_load(light->direction), vec3(0, 0, 1)),
         right = normalize_or(cross(vec3(0, 1, 0), forward), vec3(1, 0, 0));
    json_t *node = add_node(glb, light->name,
                            transform_from_columns(right, cross(forward, right), forward, vec3_load(light->position)));
    glb_set(glb, glb_extension(glb, node, "KHR_lights_punctual"), "light", json_integer(index));
}

static void add_camera(Glb *glb, const SceneCamera *named) {
    const Scene *scene = glb->exporter->scene;
    const Camera *camera = &named->camera;
    bool orthographic = camera->orthographic_height > 0;
    f32 aspect = scene->film_height ? f32(scene->film_width) / f32(scene->film_height) : scene->film_aspect,
        half = camera->orthographic_height / 2;
    json_t *lens = orthographic ? json_pack("{s:o, s:o}", "xmag", json_float(half * (aspect > 0 ? aspect : 1)), "ymag",
                                            json_float(half))
                                : json_pack("{s:o}", "yfov", json_float(camera->fov_degrees * (PI / 180)));
    lens = json_with(lens, "znear", json_float(max(camera->near_clip, LEAST_NEAR_CLIP)));
    if (camera->far_clip > 0 || orthographic)
        lens = json_with(lens, "zfar", json_float(camera->far_clip > 0 ? camera->far_clip : FAR));
    if (aspect > 0 && !orthographic) lens = json_with(lens, "aspectRatio", json_float(aspect));
    if (camera->aperture_radius > 0)
        warnings_add(glb->exporter->warnings, "The depth of field of the camera \"%.200s\" is left out.", named->name);
    const char *type = orthographic ? "orthographic" : "perspective";
    u32 index = glb_append(glb, glb->root, "cameras", json_pack("{s:s, s:o}", "type", type, type, lens));
    CameraAxes axes = camera_axes(camera);
    glb_set(glb,
            add_node(glb, named->name,
                     transform_from_columns(axes.right, axes.up, axes.forward, vec3_load(camera->position))),
            "camera", json_integer(index));
}

static bool write_container(Glb *glb, Error *error) {
    char *text = json_print(glb->root, false, error);
    if (!text) return false;
    size_t length = strlen(text), binary_size = glb->buffer.count,
           size = GLB_HEADER_SIZE + padded(length) + binary_size - (binary_size ? 0 : 8);
    uint8_t *file = NULL;
    bool ok = (size <= UINT32_MAX ||
               FAIL(error, ERROR_LIMIT, "%s would be past GLB's limit of 4 GiB.", glb->exporter->path)) &&
              ALLOCATE(file, size, error);
    if (ok) {
        const u32 head[] = {GLB_MAGIC, GLB_VERSION, u32(size), u32(padded(length)), JSON_CHUNK},
                  binary_head[] = {u32(binary_size), BINARY_CHUNK};
        uint8_t *end = mempcpy(file, head, sizeof head);
        for (size_t i = 0; i < padded(length); i++) *end++ = i < length ? (uint8_t)text[i] : ' ';
        if (binary_size) memcpy(mempcpy(end, binary_head, sizeof binary_head), glb->buffer.at, binary_size);
    }
    ok = ok && file_write(glb->exporter->path, file, size, error);
    free(file);
    free(text);
    return ok;
}

static void add_images(Glb *glb) {
    glb->failed = glb->failed || !packings_encode(glb->exporter, glb->error);
    for (size_t i = 0; !glb->failed && i < glb->exporter->packed.count; i++) {
        Bytes *png = &glb->exporter->packed.at[i].png;
        glb_append(
            glb, glb->root, "images",
            json_pack("{s:s, s:i}", "mimeType", "image/png", "bufferView", glb_add_view(glb, png->at, png->size)));
        free(png->at);
        *png = (Bytes){};
    }
}

bool export_glb(Exporter *exporter, Error *error) {
    const Scene *scene = exporter->scene;
    Glb glb = {.exporter = exporter,
               .error = error,
               .root = json_pack("{s:{s:s, s:s}, s:i, s:[{}]}", "asset", "version", "2.0", "generator",
                                 "Lookdev " LOOKDEV_VERSION, "scene", 0, "scenes")};
    check(&glb, glb.root);
    for (size_t i = 0; !glb.failed && i < scene->materials.count; i++) glb_add_material(&glb, &scene->materials.at[i]);
    add_instances(&glb);
    add_images(&glb);
    for (size_t i = 0; i < scene->lights.count; i++)
        if (!scene->lights.at[i].hidden) add_light(&glb, &scene->lights.at[i]);
    for (size_t i = 0; i < scene->cameras.count; i++) add_camera(&glb, &scene->cameras.at[i]);
    if (glb.buffer.count)
        glb_append(&glb, glb.root, "buffers", json_pack("{s:I}", "byteLength", (json_int_t)glb.buffer.count));
    if (scene_animation_count(scene))
        warnings_add(exporter->warnings, "Animations are left out; the present pose is written.");
    if (scene->variants.count) warnings_add(exporter->warnings, "Variants are left out; the present one is written.");
    if (scene->environment.pixels)
        warnings_add(exporter->warnings, "The environment is left out, since glTF has none.");
    bool ok = !glb.failed && write_container(&glb, error);
    json_decref(glb.root);
    free(glb.buffer.at);
    return ok;
}
