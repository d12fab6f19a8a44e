/* The extent of a document's scene, and of its nodes. */
#include "project/hierarchy.h"

/* A deforming mesh may be posed at any time by whoever has the viewport, so its vertices are not read. */
static Bounds mesh_bounds(const Mesh *mesh, u32 material) {
    Bounds bounds = material == NONE ? mesh->bounds : bounds_empty();
    for (size_t p = 0; material != NONE && p < mesh->parts.count; p++) {
        MeshPart part = mesh->parts.at[p];
        if (part.material != material) continue;
        if (mesh->deforms || mesh->parts.count == 1) return mesh->bounds;
        for (u32 t = part.first_triangle; t < part.first_triangle + part.triangle_count; t++)
            for (int corner = 0; corner < 3; corner++)
                bounds = bounds_add(bounds, vec3_load(mesh->positions[mesh->triangles[t][corner]]));
    }
    return bounds;
}

static bool place_shown(InstancePlacer *placer, u32 index, Transform *to_world) {
    const SceneInstance *instance = &placer->document->asset->scene->instances.at[index];
    *to_world = place_instance(placer, index, instance->to_world).to_world;
    return !instance->hidden && transform_invert(*to_world, &(Transform){});
}

Bounds document_bounds(const Document *document, u32 material) {
    const SceneAsset *asset = document->asset;
    if (material == NONE && !table_count(document->instances) && document->objects == asset->objects)
        return asset->bounds;
    const Scene *scene = asset->scene;
    Bounds bounds = bounds_empty(), local = bounds_empty();
    InstancePlacer placer = {.document = document};
    for (u32 i = 0, mesh = NONE; i < scene->instances.count; i++) {
        Transform to_world;
        if (!place_shown(&placer, i, &to_world)) continue;
        if (scene->instances.at[i].mesh != mesh)
            local = mesh_bounds(&scene->meshes.at[mesh = scene->instances.at[i].mesh], material);
        if (!bounds_are_empty(local)) bounds = bounds_join(bounds, bounds_transform(local, to_world));
    }
    return bounds;
}

static bool bounds_contain(Bounds outer, Bounds inner) {
    return max_component(max(outer.low - inner.low, inner.high - outer.high)) < 0;
}

/* Whether it takes the bounds of some points to those of their images. */
static bool keeps_axes(Transform transform) {
    const vec4 rows[] = {transform.x, transform.y, transform.z};
    for (size_t i = 0; i < COUNT_OF(rows); i++)
        if ((rows[i].x != 0) + (rows[i].y != 0) + (rows[i].z != 0) > 1) return false;
    return true;
}

typedef struct {
    InstancePlacer placer;
    /* Set if only the vertices' bounds are wanted: those so far. Instances that lie within them are left out. */
    const Bounds *known;
    void (*visit)(void *context, vec3 point);
    void *context;
    size_t visited;
} VertexTour;

static void visit_instance(VertexTour *tour, u32 index) {
    /* Past this many vertices, instances count as their boxes: a forest must not take seconds. */
    enum { VERTEX_BUDGET = 1 << 24 };
    const Scene *scene = tour->placer.document->asset->scene;
    const Mesh *mesh = &scene->meshes.at[scene->instances.at[index].mesh];
    Transform to_world;
    if (!mesh->triangle_count || !place_shown(&tour->placer, index, &to_world) ||
        (tour->known && bounds_contain(*tour->known, bounds_transform(mesh->bounds, to_world))))
        return;
    bool is_boxed = mesh->deforms || tour->visited > VERTEX_BUDGET || (tour->known && keeps_axes(to_world));
    for (u32 v = 0; v < (is_boxed ? 8 : mesh->vertex_count); v++, tour->visited++)
        tour->visit(tour->context,
                    transform_point(to_world, is_boxed ? mix(mesh->bounds.low, mesh->bounds.high,
                                                             vec3(f32(v & 1), f32(v >> 1 & 1), f32(v >> 2)))
                                                       : vec3_load(mesh->positions[v])));
}

/* An instance hangs from its own object, unless an edit names its parent. */
static void visit_vertices(const Document *document, NodeId id, const Bounds *known,
                           void (*visit)(void *context, vec3 point), void *context) {
    VertexTour tour = {{.document = document}, known, visit, .context = context};
    if (id.part != NONE) {
        visit_instance(&tour, document_instance_of_node(document, id));
        return;
    }
    TABLE_EACH(SceneObject, object, document->objects) {
        if (object->id != id.object && !document_node_contains(document, id, node_of_object(object->node.parent)))
            continue;
        for (u32 i = object->first_instance; i < object->first_instance + object->instance_count; i++)
            if (!table_find(document->instances, i)) visit_instance(&tour, i);
    }
    TABLE_EACH(InstanceEdit, edit, document->instances) {
        if (!edit->removed && document_node_contains(document, id, node_of_object(edit->node.parent)))
            visit_instance(&tour, edit->index);
    }
}

void document_visit_vertices(const Document *document, NodeId id, void (*visit)(void *context, vec3 point),
                             void *context) {
    visit_vertices(document, id, NULL, visit, context);
}

static void add_to_bounds(void *context, vec3 point) { *(Bounds *)context = bounds_add(*(Bounds *)context, point); }

Bounds document_node_bounds(const Document *document, NodeId id) {
    Bounds bounds = bounds_empty();
    visit_vertices(document, id, &bounds, add_to_bounds, &bounds);
    return bounds;
}
