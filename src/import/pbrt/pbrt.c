#include "import/pbrt/pbrt.h"

static bool check_definitions(const Namespace *space, const char *what, Error *error) {
    const NameEntry *first = NULL;
    for (size_t i = 0; i < space->indices.capacity; i++) {
        const NameEntry *entry = &space->indices.entries[i];
        if (entry->name && !space->definitions.at[entry->index].defined && (!first || entry->index < first->index))
            first = entry;
    }
    if (!first) return true;
    error_set(error, ERROR_FORMAT, "The %s \"%s\" is not defined.", what, first->name);
    return pbrt_fail_at(space->definitions.at[first->index].first_use, error);
}

static void free_namespace(Namespace *space) {
    names_free(&space->indices);
    free(space->definitions.at);
}

static void free_shape(Shape *shape) {
    free(shape->path);
    mesh_free(&shape->mesh);
}

#define FREE_FILE(file) free((file)->text.at)
#define FREE_KEPT(text) free(*(text))
#define FREE_DEFAULT(entry) parameter_free(&(entry)->parameter)

static void free_reader(Pbrt *pbrt) {
    ARRAY_FREE_EACH(&pbrt->files, FREE_FILE);
    ARRAY_FREE_EACH(&pbrt->kept, FREE_KEPT);
    ARRAY_FREE_EACH(&pbrt->defaults, FREE_DEFAULT);
    ARRAY_FREE_EACH(&pbrt->shapes, free_shape);
    Names *tables[] = {&pbrt->included, &pbrt->warned,           &pbrt->system_names,
                       &pbrt->surfaces, &pbrt->texture_names[0], &pbrt->texture_names[1]};
    for (size_t i = 0; i < COUNT_OF(tables); i++) names_free(tables[i]);
    free_namespace(&pbrt->materials);
    free_namespace(&pbrt->media);
    free_namespace(&pbrt->object_names);
    free(pbrt->stack.at);
    free(pbrt->systems.at);
    expressions_free(&pbrt->textures);
    free(pbrt->recipes.at);
    free(pbrt->objects.at);
    free(pbrt->object_uses.at);
}

bool pbrt_import(Importer *importer, Error *error) {
    Scene *scene = importer->scene;
    Pbrt pbrt = {
        .importer = importer,
        .scene = scene,
        .state =
            {.transform = transform_identity(),
             .to_rec709 = transform_identity(),
             .surface = {.material = NONE, .inside = NONE, .outside = NONE, .alpha = NONE, .emission_image = NONE}},
        .camera = {.fov_degrees = 90, .focus_distance = 1},
        .shutter_time = 1,
        .sensitivity = 1,
        .open_object = NONE,
    };
    scene->has_own_lighting = scene->single_scattering = scene->relative_iors = true;
    scene->film_width = 1280;
    scene->film_height = 720;
    scene->max_bounces = 5;
    bool ok = expressions_start(&pbrt.textures, error) && pbrt_parse(&pbrt, error) &&
              check_definitions(&pbrt.materials, "material", error) &&
              check_definitions(&pbrt.media, "medium", error) &&
              check_definitions(&pbrt.object_names, "object", error) && pbrt_add_camera(&pbrt, error) &&
              importer_decode_images(importer, 0.1f, 0.4f, error) && pbrt_build_geometry(&pbrt, error) &&
              pbrt_bind_textures(&pbrt, error);
    free_reader(&pbrt);
    return ok;
}
