#include "import/usd/usd.h"

#include "import/maps/maps.h"

#include <string.h>

static constexpr double DEFAULT_RATE = 24, DEFAULT_UNIT = 0.01;

static double positive_metadata(Usd *usd, const char *key, double fallback) {
    double value = value_number(usd_metadata(usd, "/", NULL, key), fallback);
    if (value < 1e-12)
        importer_warn(usd->importer, "%s: Its %s of %g is replaced by %g.", usd->importer->path, key, value, fallback);
    return value < 1e-12 ? fallback : value;
}

/* The scene is in metres, with +Y up. */
static bool read_conventions(Usd *usd, Error *error) {
    const char *up = value_text(usd_metadata(usd, "/", NULL, "upAxis"), "Y");
    if (strcmp(up, "Y") != 0 && strcmp(up, "Z") != 0)
        importer_warn(usd->importer, "%s: Its upAxis \"%.40s\" is replaced by \"Y\".", usd->importer->path, up);
    usd->z_up = strcmp(up, "Z") == 0;
    f32 unit = usd->shading.unit = f32(positive_metadata(usd, "metersPerUnit", DEFAULT_UNIT));
    vec3 y = usd->z_up ? vec3(0, 0, 1) : vec3(0, 1, 0), z = usd->z_up ? vec3(0, -1, 0) : vec3(0, 0, 1);
    Transform to_world = transform_from_columns(vec3(unit, 0, 0), y * unit, z * unit, vec3(0));
    usd->root = (Frame){0, to_world, to_world};
    usd->rate = positive_metadata(usd, "timeCodesPerSecond", positive_metadata(usd, "framesPerSecond", DEFAULT_RATE));
    usd->start = value_number(usd_metadata(usd, "/", NULL, "startTimeCode"), 0);
    usd->end = value_number(usd_metadata(usd, "/", NULL, "endTimeCode"), 0);
    if (usd->end <= usd->start) usd->end = INFINITY;
    u32 root;
    return ALLOCATE(usd->scene->rig, 1, error) &&
           usd_add_node(usd, (Frame){.node = NONE, .local = transform_identity()}, &root, error);
}

static void free_variant(Variant *variant) {
    free(variant->prims.at);
    free(variant->materials.at);
}

static void free_reader(Usd *usd) {
    usd_close(usd);
    shading_free(&usd->shading);
    ARRAY_FREE_EACH(&usd->documents, materialx_free);
    ARRAY_FREE_EACH(&usd->geometries, usd_geometry_free);
    ARRAY_FREE_EACH(&usd->variants, free_variant);
    free(usd->walk.objects.at);
    free(usd->walk.lights.at);
    free(usd->objects.at);
    free(usd->domes.at);
    names_free(&usd->walk.bindings);
    names_free(&usd->known);
    names_free(&usd->material_names);
}

bool usd_import(Importer *importer, Error *error) {
    Usd usd = {.importer = importer, .scene = importer->scene, .shading.importer = importer, .is_first_walk = true};
    bool ok = expressions_start(&usd.shading.textures, error) && usd_open(&usd, error) &&
              read_conventions(&usd, error) && usd_walk_variants(&usd, error) &&
              importer_decode_images(importer, 0.1f, 0.4f, error) && usd_tessellate(&usd, error) &&
              usd_build_environment(&usd, error) && shading_bind_textures(&usd.shading, error) &&
              usd_place_objects(&usd, error) && rig_finish(importer->scene, error) &&
              maps_scale_bumps(importer, BUMP_PER_UV, error);
    free_reader(&usd);
    return ok;
}
