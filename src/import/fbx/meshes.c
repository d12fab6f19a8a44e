/* Each run of a geometry becomes a mesh for each material that models give it, and an instance for each model. */
#include "import/fbx/fbx.h"
#include "import/maps/maps.h"

#include <stdio.h>

static constexpr f32 GEOMETRY_PROGRESS[] = {0.1f, 0.5f}, MESH_PROGRESS[] = {0.8f, 1};

typedef struct {
    u32 node, geometry, run;
    FbxObject *material; /* NULL for the default */
    u32 build, order;
} Placement;

typedef struct {
    u32 geometry;
    FaceRun run;
    Mesh mesh;
    RigDeformer deformer;
} Build;

typedef struct {
    Fbx *fbx;
    ARRAY(Placement) placements;
    ARRAY(Build) builds;      /* in the order of the scene's meshes */
    Names build_names;
    ARRAY(FbxLink) materials; /* of one model */
} Assembly;

static bool is_mesh_link(const FbxLink *link) { return fbx_is(link->child, "Geometry", "Mesh"); }

static bool read_geometry(void *context, size_t index, Error *error) {
    Fbx *fbx = context;
    FbxGeometry *geometry = &fbx->geometries.at[index];
    return fbx_read_geometry(fbx, geometry, error) ||
           FAIL_WITHIN(error, "model \"%s\"", fbx->nodes.at[geometry->first_node].model->name);
}

static bool read_geometries(Fbx *fbx, Error *error) {
    for (u32 node = 1; node < fbx->nodes.count; node++) {
        FBX_EACH_LINK(link, fbx->nodes.at[node].model) {
            if (!is_mesh_link(link) || link->child->index != NONE) continue;
            link->child->index = u32(fbx->geometries.count);
            if (!ARRAY_PUSH(&fbx->geometries, error,
                            (FbxGeometry){.object = link->child, .first_node = node, .rig_node = NONE}))
                return false;
        }
    }
    return importer_parallel(fbx->importer, GEOMETRY_PROGRESS[0], GEOMETRY_PROGRESS[1], fbx->geometries.count,
                             read_geometry, fbx, error);
}

/* Materials are numbered as the first model of each geometry uses them; projects hold those numbers. Those that only
 * later models, or faces with no material layer, use come after. */
static bool place_geometry(Assembly *assembly, u32 node, u32 index, Error *error) {
    Fbx *fbx = assembly->fbx;
    const FbxGeometry *geometry = &fbx->geometries.at[index];
    if (!importer_spend(fbx->importer, BUDGET_INSTANCES, geometry->runs.count, error)) return false;
    for (u32 run = 0; run < geometry->runs.count; run++) {
        u32 listed = geometry->runs.at[run].material, place = listed == NONE ? 0 : listed, unused;
        FbxObject *material = place < assembly->materials.count ? assembly->materials.at[place].child : NULL;
        if (geometry->first_node == node &&
            !fbx_find_material(fbx, listed == NONE ? NULL : material, geometry->object, &unused, error))
            return false;
        if (geometry->first_node != node && fbx_child(geometry->object, "Deformer", "Skin")) continue;
        if (!ARRAY_PUSH(&assembly->placements, error,
                        (Placement){node, index, run, material, NONE, u32(assembly->placements.count)}))
            return false;
    }
    return true;
}

static bool list_placements(Assembly *assembly, Error *error) {
    for (u32 node = 1; node < assembly->fbx->nodes.count; node++) {
        const FbxObject *model = assembly->fbx->nodes.at[node].model;
        assembly->materials.count = 0;
        FBX_EACH_LINK(link, model) {
            if (fbx_is(link->child, "Material", NULL) && !ARRAY_PUSH(&assembly->materials, error, *link)) return false;
        }
        FBX_EACH_LINK(link, model) {
            if (is_mesh_link(link) && !place_geometry(assembly, node, link->child->index, error)) return false;
        }
    }
    return true;
}

static bool plan_build(Assembly *assembly, Placement *placement, Error *error) {
    const FbxGeometry *geometry = &assembly->fbx->geometries.at[placement->geometry];
    Build build = {.geometry = placement->geometry, .run = geometry->runs.at[placement->run]};
    if (!fbx_find_material(assembly->fbx, placement->material, geometry->object, &build.run.material, error))
        return false;
    char key[40];
    snprintf(key, sizeof key, "%u %u %u", placement->geometry, placement->run, build.run.material);
    placement->build = names_find(&assembly->build_names, key);
    if (placement->build != NONE) return true;
    placement->build = u32(assembly->builds.count);
    return ARRAY_PUSH(&assembly->builds, error, build) &&
           names_set(&assembly->build_names, key, placement->build, error);
}

static void move_origin(const Assembly *assembly) {
    Fbx *fbx = assembly->fbx;
    Extent extent = extent_empty();
    for (size_t i = 0; i < assembly->placements.count; i++) {
        const FbxNode *node = &fbx->nodes.at[assembly->placements.at[i].node];
        const Extent *own = &fbx->geometries.at[assembly->placements.at[i].geometry].extent;
        Matrix to_world = matrix_multiply(node->to_world, node->geometric);
        for (int corner = 0; corner < 8; corner++) {
            Point point;
            for (int axis = 0; axis < 3; axis++) point.at[axis] = (corner >> axis & 1 ? own->high : own->low).at[axis];
            extent_add(&extent, matrix_apply(to_world, point));
        }
    }
    Point origin = extent_origin(extent);
    report_origin(fbx->importer, origin);
    fbx->shift = matrix_translation(point_negate(origin));
}

static bool add_deformer_nodes(Fbx *fbx, Error *error) {
    Rig *rig = fbx->scene->rig;
    for (size_t i = 0; i < fbx->geometries.count; i++) {
        FbxGeometry *geometry = &fbx->geometries.at[i];
        if (!fbx_child(geometry->object, "Deformer", NULL)) continue;
        RigNode node = {.parent = fbx_rig_scaling(geometry->first_node), .first_weight = u32(rig->rest_weights.count)};
        rig_set_matrix(&node, matrix_to_transform(fbx->nodes.at[geometry->first_node].geometric));
        geometry->rig_node = u32(rig->nodes.count);
        if (!ARRAY_PUSH(&rig->nodes, error, node) || !fbx_read_channels(fbx, geometry, error)) return false;
    }
    return true;
}

static bool build_mesh(void *context, size_t index, Error *error) {
    const Assembly *assembly = context;
    const Fbx *fbx = assembly->fbx;
    Build *build = &assembly->builds.at[index];
    const FbxGeometry *geometry = &fbx->geometries.at[build->geometry];
    bool deforms = geometry->rig_node != NONE;
    Indices sources = {};
    bool ok = polygons_to_mesh(fbx->importer, &geometry->polygons, build->run, geometry->origin, &build->mesh,
                               deforms ? &sources : NULL, error);
    build->deformer = (RigDeformer){.node = geometry->rig_node, .source_count = build->mesh.vertex_count};
    ok = ok && polygons_finish_mesh(fbx->importer, build->run.name, &build->mesh, &build->deformer.origins, error) &&
         (!deforms || (fbx_read_skin(fbx, geometry, &sources, &build->deformer, error) &&
                       fbx_read_shapes(fbx, geometry, &sources, &build->mesh, &build->deformer, error)));
    free(sources.at);
    return ok || FAIL_WITHIN(error, "mesh \"%s\"", build->run.name);
}

static bool add_instance(const Assembly *assembly, const Placement *placement, Error *error) {
    const Fbx *fbx = assembly->fbx;
    Scene *scene = fbx->scene;
    const FbxNode *node = &fbx->nodes.at[placement->node];
    Matrix local = matrix_multiply(node->geometric, matrix_translation(fbx->geometries.at[placement->geometry].origin));
    Transform to_world = matrix_to_transform(matrix_multiply(fbx->shift, matrix_multiply(node->to_world, local)));
    RigAttachment attachment = {ATTACHED_INSTANCE, u32(scene->instances.count), fbx_rig_scaling(placement->node),
                                matrix_to_transform(local)};
    if (node->hidden)
        to_world = (Transform){};
    else if (assembly->builds.at[placement->build].deformer.joints.count)
        to_world = transform_identity();
    else if (node->moves && !ARRAY_PUSH(&scene->rig->attachments, error, attachment))
        return false;
    return scene_add_instance(scene, node->model->name, placement->build, to_world, error);
}

static int compare_placements(const void *first, const void *second, void *nodes) {
    const Placement *a = first, *b = second;
    u32 rank_a = ((const FbxNode *)nodes)[a->node].rank, rank_b = ((const FbxNode *)nodes)[b->node].rank;
    return rank_a != rank_b ? (rank_a > rank_b) - (rank_a < rank_b) : (a->order > b->order) - (a->order < b->order);
}

static bool assemble(Assembly *assembly, Error *error) {
    Fbx *fbx = assembly->fbx;
    if (!read_geometries(fbx, error) || !list_placements(assembly, error)) return false;
    for (size_t i = 0; i < assembly->placements.count; i++)
        if (!plan_build(assembly, &assembly->placements.at[i], error)) return false;
    move_origin(assembly);
    if (!maps_settle_materials(fbx->importer, fbx->glossy.at, error) || !fbx_build_rig(fbx, error) ||
        !add_deformer_nodes(fbx, error) ||
        !importer_parallel(fbx->importer, MESH_PROGRESS[0], MESH_PROGRESS[1], assembly->builds.count, build_mesh,
                           assembly, error))
        return false;
    if (assembly->placements.count)
        qsort_r(assembly->placements.at, assembly->placements.count, sizeof(Placement), compare_placements,
                fbx->nodes.at);
    for (size_t i = 0; i < assembly->placements.count; i++)
        if (!add_instance(assembly, &assembly->placements.at[i], error)) return false;
    for (u32 i = 0; i < assembly->builds.count; i++) {
        Build *build = &assembly->builds.at[i];
        if (!scene_add_mesh(fbx->scene, build->run.name, &build->mesh, error) ||
            !rig_take_deformer(fbx->scene->rig, &build->deformer, i, error))
            return false;
    }
    return true;
}

static void free_build(Build *build) {
    mesh_free(&build->mesh);
    rig_deformer_free(&build->deformer);
}

bool fbx_add_meshes(Fbx *fbx, Error *error) {
    Assembly assembly = {.fbx = fbx};
    bool ok = assemble(&assembly, error);
    free(assembly.placements.at);
    free(assembly.materials.at);
    ARRAY_FREE_EACH(&assembly.builds, free_build);
    names_free(&assembly.build_names);
    return ok;
}
