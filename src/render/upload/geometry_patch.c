/* Following a scene whose meshes or instances have changed, without laying it out anew. */
#include "render/upload/geometry_steps.h"

/* A place, in the order of its mesh's id. */
typedef struct {
    uint64_t mesh_id;
    u32 place;
} PlaceKey;

/* Boyer and Moore's majority vote, on which mesh a place's instances now have. */
typedef struct {
    u32 mesh, lead;
} Vote;

static int compare_keys(const void *a, const void *b) {
    const PlaceKey *first = a, *second = b;
    return first->mesh_id != second->mesh_id ? (first->mesh_id > second->mesh_id) - (first->mesh_id < second->mesh_id)
                                             : (first->place > second->place) - (first->place < second->place);
}

static bool is_light_shape(const Geometry *geometry, u32 place) {
    return place - geometry->first_shape < LIGHT_SHAPE_COUNT;
}

static void claim(Geometry *geometry, const Scene *scene, u32 mesh, u32 place) {
    geometry->places.at[place].mesh = &scene->meshes.at[mesh];
    geometry->mesh_places.at[mesh] = place;
}

/* Of the meshes that have one id, a place goes to that which lets most of its instances stay as they are. */
static void claim_by_votes(Geometry *geometry, const Scene *scene, Vote *votes) {
    for (u32 i = 0; i < scene->instances.count && i < geometry->standings.count; i++) {
        u32 place = geometry->standings.at[i].place, mesh = scene->instances.at[i].mesh;
        if (place == NONE || geometry->places.at[place].mesh_id != scene->meshes.at[mesh].id) continue;
        if (!votes[place].lead) votes[place].mesh = mesh;
        votes[place].lead += votes[place].mesh == mesh ? 1 : -1u;
    }
    for (u32 place = 0; place < geometry->places.count; place++)
        if (votes[place].lead && geometry->mesh_places.at[votes[place].mesh] == NONE)
            claim(geometry, scene, votes[place].mesh, place);
}

/* Takes a free place of the mesh's id, best one that is in the arrays already; else adds one. */
static bool claim_by_id(Geometry *geometry, const Scene *scene, u32 mesh, const PlaceKey *keys, u32 key_count,
                        Error *error) {
    uint64_t id = scene->meshes.at[mesh].id;
    u32 first = 0, free_place = NONE, original = NONE;
    for (u32 end = key_count; first < end;) {
        u32 middle = first + (end - first) / 2;
        if (keys[middle].mesh_id < id) {
            first = middle + 1;
        } else {
            end = middle;
        }
    }
    for (const PlaceKey *key = keys + first; key < keys + key_count && key->mesh_id == id; key++) {
        const MeshPlace *place = &geometry->places.at[key->place];
        if (!place->mesh && (free_place == NONE || place->blas != NONE)) free_place = key->place;
        if (place->blas != NONE && original == NONE) original = key->place;
    }
    if (free_place == NONE && !add_place(geometry, &scene->meshes.at[mesh], original, error)) return false;
    claim(geometry, scene, mesh, free_place != NONE ? free_place : (u32)geometry->places.count - 1);
    return true;
}

static bool match_meshes(Geometry *geometry, const Scene *scene, Error *error) {
    u32 place_count = (u32)geometry->places.count, key_count = 0;
    Vote *votes;
    PlaceKey *keys = NULL;
    bool ok = ALLOCATE(votes, place_count, error) && ALLOCATE(keys, place_count, error) &&
              ARRAY_RESERVE(&geometry->mesh_places, scene->meshes.count, error);
    if (ok) {
        geometry->mesh_places.count = scene->meshes.count;
        for (size_t i = 0; i < scene->meshes.count; i++) geometry->mesh_places.at[i] = NONE;
        for (u32 i = 0; i < place_count; i++) {
            if (is_light_shape(geometry, i)) continue;
            geometry->places.at[i].mesh = NULL;
            keys[key_count++] = (PlaceKey){geometry->places.at[i].mesh_id, i};
        }
        qsort(keys, key_count, sizeof *keys, compare_keys);
        claim_by_votes(geometry, scene, votes);
    }
    for (u32 i = 0; ok && i < scene->meshes.count; i++)
        ok = geometry->mesh_places.at[i] != NONE || claim_by_id(geometry, scene, i, keys, key_count, error);
    free(votes);
    free(keys);
    return ok;
}

static bool has_room_for_blas(const Geometry *geometry) {
    return geometry->traced.blas_count < geometry->traced.capacity.blases;
}

/* Its vertices stay in world space, and its instances undo that. Says whether there was room. */
static bool leave_batch(Geometry *geometry, MeshPlace *place) {
    if (!has_room_for_blas(geometry)) return false;
    allot_blas(geometry, place);
    geometry->changes.blases[STATIC_BATCH] |= BLAS_PARTS_CHANGED;
    geometry->changes.blases[place->blas] |= BLAS_PARTS_CHANGED;
    for (u32 i = 0; i < place->part_count; i++) geometry->traced_parts[place->first_part + i].left_batch = true;
    geometry->standings.at[place->owner].instance = SOME_MOVING_INSTANCE;
    return true;
}

static bool is_fixed(const Geometry *geometry, Standing standing) {
    return standing.instance < geometry->traced.first_moving;
}

/* Whether a fixed instance is still as it was laid out. */
static bool stays_fixed(const Geometry *geometry, const Scene *scene, u32 index) {
    const SceneInstance *instance = &scene->instances.at[index];
    Standing standing = geometry->standings.at[index];
    if (instance->moves || geometry->mesh_places.at[instance->mesh] != standing.place) return false;
    return standing.instance == STATIC_BATCH
               ? transforms_are_equal(instance->to_world, geometry->places.at[standing.place].baked)
               : transforms_are_equal(instance_transform(geometry, scene, geometry->sources[standing.instance]),
                                      geometry->traced_instances[standing.instance].to_world);
}

/* Makes an instance a moving one, or none, unless it can stay fixed. The scene may no longer have it. */
static bool review_instance(Geometry *geometry, const Scene *scene, u32 index, bool *fits, Error *error) {
    Standing old = geometry->standings.at[index];
    const SceneInstance *instance = index < scene->instances.count ? &scene->instances.at[index] : NULL;
    if (is_fixed(geometry, old)) {
        if (instance && stays_fixed(geometry, scene, index)) return true;
        if (old.instance == STATIC_BATCH) {
            *fits &= leave_batch(geometry, &geometry->places.at[old.place]);
        } else {
            geometry->traced_instances[old.instance].visible = false;
            if (!ARRAY_PUSH(&geometry->changes.vanished, error, old.instance)) return false;
        }
    }
    u32 place = instance && instance_is_shown(scene, instance) ? geometry->mesh_places.at[instance->mesh] : NONE;
    if (place != NONE && geometry->places.at[place].blas == STATIC_BATCH)
        *fits &= leave_batch(geometry, &geometry->places.at[place]);
    if (place == NONE || old.place == NONE ||
        geometry->places.at[place].mesh_id != geometry->places.at[old.place].mesh_id)
        geometry->shifts.at[index] = vec3(0.0f);
    geometry->standings.at[index] = (Standing){place, place == NONE ? NONE : SOME_MOVING_INSTANCE};
    return true;
}

static bool review_all(Geometry *geometry, const Scene *scene, bool *fits, Error *error) {
    size_t count = scene->instances.count;
    if (!match_meshes(geometry, scene, error) || !ARRAY_RESERVE(&geometry->standings, count, error) ||
        !ARRAY_RESERVE(&geometry->shifts, count, error))
        return false;
    while (geometry->standings.count < count)
        geometry->standings.at[geometry->standings.count++] = (Standing){NONE, NONE};
    for (u32 i = 0; *fits && i < geometry->standings.count; i++)
        if (!review_instance(geometry, scene, i, fits, error)) return false;
    geometry->standings.count = geometry->shifts.count = count;
    return true;
}

/* Gives a place that is wanted its stretches of the arrays, if it has none. Says whether they fit. The vertices of
 * meshes that deform must come first, and so cannot be added. */
static bool allot_place(Geometry *geometry, u32 index) {
    MeshPlace *place = &geometry->places.at[index];
    const TracedScene *traced = &geometry->traced;
    if (place->blas != NONE) return true;
    size_t vertex_count =
        place->original == NONE ? (size_t)place->mesh->vertex_count + geometry->lifts.at[index].copy_count : 0;
    if (place->mesh->deforms || (place->mesh->uvs[1] && !geometry->has_second_uvs) || !has_room_for_blas(geometry) ||
        vertex_count > traced->capacity.vertices - traced->vertex_count ||
        place->triangle_count > traced->capacity.triangles - traced->triangle_count ||
        place->part_count > traced->capacity.parts - traced->part_count)
        return false;
    allot_triangles(geometry, place);
    allot_blas(geometry, place);
    geometry->changes.blases[place->blas] |= BLAS_PARTS_CHANGED;
    if (place->original == NONE) {
        allot_vertices(geometry, index);
    } else {
        const MeshPlace *original = &geometry->places.at[place->original];
        place->is_baked = original->is_baked;
        place->baked = original->baked;
        geometry->blases[place->blas].copy_of = original->blas;
    }
    return true;
}

static bool allot_wanted_places(Geometry *geometry, const Scene *scene) {
    for (size_t i = 0; i < geometry->standings.count; i++)
        if (!is_fixed(geometry, geometry->standings.at[i]) && geometry->standings.at[i].place != NONE &&
            !allot_place(geometry, geometry->standings.at[i].place))
            return false;
    for (size_t i = 0; i < scene->lights.count; i++)
        if (light_has_shape(&scene->lights.at[i]) &&
            !allot_place(geometry, shape_place(geometry, &scene->lights.at[i])))
            return false;
    return true;
}

bool geometry_patch(Geometry *geometry, Device *device, const Scene *scene, PatchScope scope, bool *fits,
                    Error *error) {
    TracedScene before = geometry->traced;
    *fits = geometry->takes_patches && geometry->acceleration;
    if (*fits && scope.all && !review_all(geometry, scene, fits, error)) return false;
    for (size_t i = 0; *fits && !scope.all && i < scope.count; i++)
        if (!review_instance(geometry, scene, scope.instances[i], fits, error)) return false;
    if (!*fits) return true;
    geometry_set_materials(geometry, scene);
    if (!separate_new_places(geometry, scene, error)) return false;
    *fits = allot_wanted_places(geometry, scene) && list_moving_instances(geometry, scene);
    geometry->is_patched = geometry->changes.has_regrouped = true;
    return !*fits || (upload_meshes(geometry, device, &before, error) &&
                      upload_instances(geometry, device, geometry->traced.first_moving, error));
}
