#include "fuzz/scene_fuzzing.h"

#include "base/parallel.h"
#include "import/import.h"
#include "import/samples.h"
#include "import/text.h"
#include "scene/animation.h"

#include <ftw.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#define REQUIRE(condition) ((condition) ? (void)0 : (fprintf(stderr, "Broken: %s\n", #condition), abort()))

static char *folder;

/* A scene may be large within the limits; here a large allocation fails, which the importer must survive. */
// NOLINTNEXTLINE(bugprone-reserved-identifier): the sanitizer looks for this name.
EXPORTED const char *__asan_default_options(void) { return "allocator_may_return_null=1:max_allocation_size_mb=32"; }

static int remove_entry(const char *path, const struct stat *, int, struct FTW *) { return remove(path); }

static void remove_folder(void) { nftw(folder, remove_entry, 4, FTW_DEPTH | FTW_PHYS); }

void fuzzing_start(int argument_count, char **arguments, const char *const *seeds) {
    Error error;
    const char *corpus = arguments[argument_count - 1];
    char *own = text_format(&error, "%s/lookdev-fuzz-%d", P_tmpdir, getpid());
    REQUIRE(own && samples_write(own, &error));
    folder = path_resolve(own, &error);
    free(own);
    REQUIRE(folder && atexit(remove_folder) == 0);
    parallel_set_thread_count(1);
    for (; argument_count > 1 && *corpus != '-' && *seeds && folder_create(corpus, &error); seeds++) {
        Bytes bytes;
        char *from = path_locate(folder, *seeds, &error), *to = text_format(&error, "%s/%s", corpus, path_name(*seeds));
        REQUIRE(from && to && read_expanded(from, NULL, &bytes, &error) &&
                file_write(to, bytes.at, bytes.size, &error));
        free(bytes.at);
        free(from);
        free(to);
    }
}

/* file_write waits for the disk, which a fuzzer has no time for. */
void fuzzing_write(const char *name, const uint8_t *data, size_t size) {
    char path[1024];
    snprintf(path, sizeof path, "%s/%s", folder, name);
    unlink(path);
    FILE *file = fopen(path, "wb");
    REQUIRE(file && fwrite(data, 1, size, file) == size && fclose(file) == 0);
}

static bool all_finite(const void *numbers, size_t size) {
    for (size_t i = 0; numbers && i < size / sizeof(f32); i++)
        if (!is_finite(((const f32 *)numbers)[i])) return false;
    return true;
}

static void check_mesh(const Scene *scene, const Mesh *mesh) {
    u32 covered = 0;
    for (size_t i = 0; i < mesh->parts.count; covered += mesh->parts.at[i++].triangle_count)
        REQUIRE(mesh->parts.at[i].first_triangle == covered && mesh->parts.at[i].material < scene->materials.count);
    REQUIRE(covered == mesh->triangle_count);
    for (size_t i = 0; i < 3 * (size_t)covered; i++) REQUIRE(mesh->triangles[i / 3][i % 3] < mesh->vertex_count);
    REQUIRE(all_finite(mesh->positions, mesh->vertex_count * sizeof *mesh->positions));
    REQUIRE(all_finite(mesh->normals, mesh->vertex_count * sizeof *mesh->normals));
    REQUIRE(all_finite(mesh->tangents, mesh->vertex_count * sizeof *mesh->tangents));
    REQUIRE(all_finite(mesh->uvs[0], mesh->vertex_count * sizeof *mesh->uvs[0]));
}

static void check_scene(const Scene *scene) {
    for (size_t i = 0; i < scene->meshes.count; i++) check_mesh(scene, &scene->meshes.at[i]);
    for (size_t i = 0; i < scene->instances.count; i++)
        REQUIRE(scene->instances.at[i].mesh < scene->meshes.count &&
                transform_is_finite(scene->instances.at[i].to_world));
    for (size_t i = 0; i < scene->materials.count; i++) {
        const SceneMaterial *material = &scene->materials.at[i];
        REQUIRE(all_finite(material->base_color, sizeof material->base_color) &&
                all_finite(material->emissive, sizeof material->emissive));
        REQUIRE(material->roughness >= 0 && material->roughness <= 1);
        REQUIRE(material->inside_medium == NONE || material->inside_medium < scene->media.count);
        for (u32 slot = 0; slot < SLOT_COUNT; slot++)
            REQUIRE(material->textures[slot].image == NONE || material->textures[slot].image < scene->images.count);
    }
    for (size_t i = 0; i < scene->lights.count; i++) {
        const SceneLight *light = &scene->lights.at[i];
        REQUIRE(all_finite(light->position, sizeof light->position) && is_finite(light->intensity) &&
                is_finite(light->radius));
    }
    for (size_t i = 0; i < scene->cameras.count; i++)
        REQUIRE(all_finite(&scene->cameras.at[i].camera, offsetof(Camera, mirrored)));
}

void fuzzing_import(const char *name) {
    Error error;
    char path[1024];
    snprintf(path, sizeof path, "%s/%s", folder, name);
    Scene *scene = (path_has_suffix(name, ".mtlx") ? import_materials : import_scene)(
        path, (ImportOptions){.roots = &(Roots){&folder, 1}}, &error);
    REQUIRE(scene || strstr(error.message, folder));
    if (!scene) return;
    check_scene(scene);
    REQUIRE(scene_pose(scene, ALL_ANIMATIONS, 0.7f, NULL, &error));
    check_scene(scene);
    scene_free(scene);
}
