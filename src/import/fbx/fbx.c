/* The order of the steps, and the report of the objects that no step reads. */
#include "import/fbx/fbx.h"

#include "import/maps/maps.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

void fbx_warn(const Fbx *fbx, const char *format, ...) {
    char text[sizeof((Error){}).message];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    importer_warn(fbx->importer, "%s: %s", fbx->importer->path, text);
}

/* Those that are read, and those that do not bear on the picture. A subtype of NULL is any. */
static const char *const known_objects[][2] = {{"Model", NULL},
                                               {"Geometry", "Mesh"},
                                               {"Geometry", "Shape"},
                                               {"Material", NULL},
                                               {"Texture", NULL},
                                               {"LayeredTexture", NULL},
                                               {"Video", NULL},
                                               {"Deformer", "Skin"},
                                               {"Deformer", "Cluster"},
                                               {"Deformer", "BlendShape"},
                                               {"Deformer", "BlendShapeChannel"},
                                               {"NodeAttribute", "Camera"},
                                               {"NodeAttribute", "Light"},
                                               {"NodeAttribute", "Null"},
                                               {"NodeAttribute", "LimbNode"},
                                               {"NodeAttribute", "Limb"},
                                               {"NodeAttribute", "Root"},
                                               {"NodeAttribute", "LodGroup"},
                                               {"AnimationStack", NULL},
                                               {"AnimationLayer", NULL},
                                               {"AnimationCurveNode", NULL},
                                               {"AnimationCurve", NULL},
                                               {"Pose", NULL},
                                               {"Implementation", NULL},
                                               {"BindingTable", NULL},
                                               {"CollectionExclusive", NULL},
                                               {"Collection", NULL},
                                               {"SelectionNode", NULL}};

static void report_ignored(const Fbx *fbx) {
    for (size_t i = 1; i < fbx->objects.all.count; i++) {
        const FbxObject *object = &fbx->objects.all.at[i];
        bool known = false;
        for (size_t k = 0; k < COUNT_OF(known_objects); k++)
            known |= fbx_is(object, known_objects[k][0], known_objects[k][1]);
        if (!known)
            fbx_warn(fbx, "Each %.60s%s%.60s is left out.%s", object->subtype, *object->subtype ? " " : "",
                     object->type,
                     fbx_is(object, "Geometry", NULL)     ? " Export it as polygons."
                     : fbx_is(object, "Constraint", NULL) ? " Bake the animation."
                                                          : "");
        if (fbx_is(object, "Model", "Mesh") && object->index == NONE)
            fbx_warn(fbx, "The model \"%s\" is left out, since it is not connected to the scene.", object->name);
    }
}

static bool is_from_blender(const FbxDocument *document) {
    const FbxRecord *header = fbx_find(document, document->records.at, "FBXHeaderExtension");
    return strncmp(fbx_child_text(document, header, "Creator"), "Blender", strlen("Blender")) == 0;
}

/* Cameras are numbered with a node's after those of its descendants; projects hold those numbers. */
static bool add_cameras_and_lights(Fbx *fbx, Error *error) {
    Bounds bounds = scene_bounds(fbx->scene);
    for (u32 last = 1; last < fbx->nodes.count; last++) {
        u32 next_parent = last + 1 < fbx->nodes.count ? fbx->nodes.at[last + 1].parent : 0;
        for (u32 node = last; node != next_parent; node = fbx->nodes.at[node].parent) {
            const FbxObject *camera = fbx_child(fbx->nodes.at[node].model, "NodeAttribute", "Camera");
            const FbxObject *light = fbx_child(fbx->nodes.at[node].model, "NodeAttribute", "Light");
            if ((camera && !fbx_add_camera(fbx, node, camera, error)) ||
                (light && !fbx_add_light(fbx, node, light, bounds, error)))
                return false;
        }
    }
    return true;
}

/* A modelling program's default lamp is often left inside the model, where it lights nothing. */
static void choose_lighting(const Fbx *fbx) {
    enum { LIGHTS_TO_TRY = 4 };
    Scene *scene = fbx->scene;
    scene->has_own_lighting = scene->lights.count > LIGHTS_TO_TRY;
    for (size_t i = 0; i < scene->lights.count && !scene->has_own_lighting; i++) {
        const SceneLight *light = &scene->lights.at[i];
        scene->has_own_lighting =
            light->intensity > 0 && (light->type == LIGHT_DIRECTIONAL ||
                                     !scene_buries(scene, vec3_load(light->position), camera_axes(&(Camera){})));
    }
    if (scene->lights.count && !scene->has_own_lighting)
        fbx_warn(fbx, "Its lights are dark or inside a solid, so the default sun and sky stay.");
}

static void free_geometry(FbxGeometry *geometry) {
    polygons_free(&geometry->polygons);
    free(geometry->runs.at);
}

static void free_channel(FbxChannel *channel) { free(channel->full_percents.at); }

static bool read_scene(Fbx *fbx, Error *error) {
    fbx->from_blender = is_from_blender(&fbx->objects.document);
    double centimetres = fbx_number(&fbx->objects, fbx->objects.all.at, "UnitScaleFactor", 1);
    fbx->scene->metres_per_unit = f32(fmin(fmax(centimetres / 100, 0), 1e6));
    if (!ALLOCATE(fbx->scene->rig, 1, error) || !fbx_read_nodes(fbx, error) || !fbx_list_embedded_files(fbx, error) ||
        !fbx_add_meshes(fbx, error) || !add_cameras_and_lights(fbx, error) || !fbx_read_animations(fbx, error) ||
        !rig_finish(fbx->scene, error))
        return false;
    report_ignored(fbx);
    choose_lighting(fbx);
    return maps_scale_bumps(fbx->importer, BUMP_PER_MAP, error) && importer_replace_buried_camera(fbx->importer, error);
}

bool fbx_import(Importer *importer, Error *error) {
    Fbx fbx = {.importer = importer, .scene = importer->scene, .default_material = NONE};
    Bytes file;
    bool ok = importer_read_model(importer, &file, error) && fbx_read_objects(&fbx.objects, file, error) &&
              read_scene(&fbx, error);
    fbx_objects_free(&fbx.objects);
    free(fbx.nodes.at);
    ARRAY_FREE_EACH(&fbx.geometries, free_geometry);
    ARRAY_FREE_EACH(&fbx.channels, free_channel);
    free(fbx.glossy.at);
    names_free(&fbx.embedded_files);
    return ok;
}
