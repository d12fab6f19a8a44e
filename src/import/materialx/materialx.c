/* A MaterialX file on its own. */
#include "import/materialx/materialx.h"

#include "import/shading/shading.h"

static bool add_material(Shading *shading, const MaterialX *document, u32 material, Error *error) {
    Importer *importer = shading->importer;
    const char *name = element_attribute(document, material, "name");
    char *source_id = text_format(error, "mtlx:%s", name);
    Network network = {};
    bool ok =
        source_id &&
        materialx_network(importer, document, material, (ImageFinder){materialx_find_image, importer}, &network,
                          error) &&
        (shading_add_network(shading, &network, name, source_id, error) || FAIL_WITHIN(error, "material \"%s\"", name));
    network_free(&network);
    free(source_id);
    return ok;
}

/* Both need a mesh. */
static void drop_heights(Shading *shading) {
    Importer *importer = shading->importer;
    for (size_t i = 0; i < shading->looks.count; i++) {
        Look *look = &shading->looks.at[i];
        SceneMaterial *material = &importer->scene->materials.at[i];
        if (look->displacement != NONE || look->textures[SLOT_BUMP] != NONE)
            importer_warn(importer, "%s: material \"%s\": Its displacement or bump map applies only in a USD stage.",
                          importer->path, material->name);
        look->textures[SLOT_BUMP] = NONE;
        material->bump_scale = 1;
    }
}

bool materialx_import(Importer *importer, Error *error) {
    Bytes text;
    if (!importer_read_model(importer, &text, error)) return false;
    MaterialX document = {};
    Shading shading = {.importer = importer, .unit = 1};
    bool ok = expressions_start(&shading.textures, error) &&
              materialx_parse(importer, importer->path, (const char *)text.at, text.size, &document, error) &&
              (document.materials.count || FAIL(error, ERROR_FORMAT, "It holds no material and no surface shader."));
    for (size_t i = 0; ok && i < document.materials.count; i++)
        ok = add_material(&shading, &document, document.materials.at[i], error);
    if (ok) drop_heights(&shading);
    ok = ok && importer_decode_images(importer, 0.1f, 0.8f, error) && shading_bind_textures(&shading, error);
    shading_free(&shading);
    materialx_free(&document);
    free(text.at);
    return ok;
}
