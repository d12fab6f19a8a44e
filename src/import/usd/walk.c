/* The walk over the prims that a final render shows. */
#include "import/usd/usd.h"

#include <string.h>

static bool visit(Usd *usd, const char *prim, Context context, Error *error);

static bool is_one_of(const char *type, const char *const *types) {
    while (*types && strcmp(type, *types) != 0) types++;
    return *types != NULL;
}

/* The objects of each of a point instancer's prototypes, and where the instances are. */
typedef struct {
    Objects *prototypes;
    size_t prototype_count, count;
    Times storage;
    UsdValue times;
    Transform *matrices; /* for each time and instance */
    Indices choices;     /* a prototype for each instance, or NONE */
} Instancer;

static bool read_prototypes(Usd *usd, const char *prim, Context context, Instancer *instancer, Error *error) {
    UsdValue targets = usd_ask(usd, QUERY_TARGETS, prim, "prototypes");
    if (!ALLOCATE(instancer->prototypes, targets.count, error)) return false;
    instancer->prototype_count = targets.count;
    context.frame = (Frame){0, transform_identity(), transform_identity()};
    context.in_prototype = true;
    Objects outer = usd->walk.objects;
    bool ok = true;
    for (size_t i = 0; ok && i < targets.count; i++) {
        usd->walk.objects = (Objects){};
        ok = visit(usd, targets.texts[i], context, error);
        instancer->prototypes[i] = usd->walk.objects;
    }
    usd->walk.objects = outer;
    return ok;
}

static bool read_choices(Usd *usd, const char *prim, Instancer *instancer, Error *error) {
    UsdValue indices = usd_numbers(usd, prim, "protoIndices", 1), mask = usd_ask(usd, QUERY_INSTANCE_MASK, prim, NULL);
    size_t object_count = usd->walk.objects.count;
    instancer->count = indices.count;
    for (size_t i = 0; i < indices.count; i++) {
        u32 choice = i < mask.count && !mask.numbers[i] ? NONE : value_index(indices, i, instancer->prototype_count);
        if (!ARRAY_PUSH(&instancer->choices, error, choice)) return false;
        if (choice != NONE) object_count += instancer->prototypes[choice].count;
    }
    return importer_spend(usd->importer, BUDGET_INSTANCES, object_count - usd->walk.objects.count, error);
}

static bool read_matrices(Usd *usd, const char *prim, bool may_move, Instancer *instancer, Error *error) {
    bool is_steady = usd_ask(usd, QUERY_TIMES, prim, "protoIndices").count < 2;
    if (!is_steady) usd_warn(usd, prim, "Its animation is ignored, since its instances come and go.");
    static const char *const moving[] = {"positions", "orientations", "scales"};
    for (size_t i = 0; may_move && is_steady && i < COUNT_OF(moving) && !instancer->times.count; i++)
        if (usd_ask(usd, QUERY_TIMES, prim, moving[i]).count > 1 &&
            !usd_sample_times(usd, prim, "", &instancer->storage, &instancer->times, error))
            return false;
    size_t time_count = instancer->times.count ? instancer->times.count : 1;
    if (!importer_spend(usd->importer, BUDGET_ANIMATION_VALUES, 12 * instancer->times.count * instancer->count,
                        error) ||
        !ALLOCATE(instancer->matrices, time_count * instancer->count, error))
        return false;
    for (size_t t = 0; t < time_count; t++) {
        UsdValue matrices = usd_ask_at(usd, QUERY_INSTANCES, prim, NULL,
                                       instancer->times.count ? instancer->times.numbers[t] : usd->start);
        for (size_t i = 0; i < matrices.count && i < instancer->count; i++)
            instancer->matrices[t * instancer->count + i] = usd_matrix(matrices.numbers + 16 * i);
        usd->module->forget();
    }
    return true;
}

static bool place_instances(Usd *usd, const char *prim, Frame outer, const Instancer *instancer, Error *error) {
    for (size_t i = 0; i < instancer->count; i++) {
        if (instancer->choices.at[i] == NONE) continue;
        Frame frame = instancer->times.count ? outer : frame_moved(outer, instancer->matrices[i]);
        if (instancer->times.count &&
            !usd_animate(usd, prim, instancer->times, instancer->matrices + i, instancer->count, &frame, error))
            return false;
        const Objects *prototype = &instancer->prototypes[instancer->choices.at[i]];
        for (size_t k = 0; k < prototype->count; k++) {
            Object object = prototype->at[k];
            object.frame = frame_moved(frame, object.frame.local);
            if (!ARRAY_PUSH(&usd->walk.objects, error, object)) return false;
        }
    }
    return true;
}

static bool visit_instancer(Usd *usd, const char *prim, Context context, Error *error) {
    Instancer instancer = {};
    bool ok = read_prototypes(usd, prim, context, &instancer, error) &&
              ((read_choices(usd, prim, &instancer, error) &&
                read_matrices(usd, prim, !context.in_prototype, &instancer, error) &&
                place_instances(usd, prim, context.frame, &instancer, error)) ||
               FAIL_WITHIN(error, "%s", prim));
    for (size_t i = 0; i < instancer.prototype_count; i++) free(instancer.prototypes[i].at);
    free(instancer.prototypes);
    free(instancer.storage.at);
    free(instancer.matrices);
    free(instancer.choices.at);
    return ok;
}

static bool is_shown(Usd *usd, const char *prim) {
    return is_one_of(usd_text(usd, prim, "purpose", "default"), (const char *[]){"default", "render", NULL}) &&
           (!usd_text_is(usd, prim, "visibility", "invisible") ||
            usd_ask(usd, QUERY_TIMES, prim, "visibility").count > 1);
}

static bool read_prim(Usd *usd, const char *prim, const char *type, const Context *context, Error *error) {
    if (strcmp(type, "Mesh") == 0 || usd_is_shape(type)) return usd_add_geometry(usd, prim, type, context, error);
    if (strstr(type, "Light") && !context->in_prototype) return usd_add_light(usd, prim, type, context, error);
    if (strcmp(type, "Camera") == 0)
        return !usd->is_first_walk || context->in_prototype || usd_add_camera(usd, prim, context, error);
    if (!is_one_of(type, (const char *[]){"", "Xform", "Scope", "SkelRoot", "Skeleton", "Material", NULL}))
        usd_warn(usd, prim, "This %.60s is left out.", type);
    return true;
}

static bool visit(Usd *usd, const char *prim, Context context, Error *error) {
    /* What these hold is read where it is used. */
    static const char *const passive[] = {"Shader", "NodeGraph", "GeomSubset", "SkelAnimation", "BlendShape", NULL};
    const char *type = value_text(usd_ask(usd, QUERY_TYPE, prim, NULL), "");
    if (is_one_of(type, passive)) return true;
    if (++context.depth > NESTING_LIMIT)
        return FAIL(error, ERROR_LIMIT, "%.200s: Prims or prototypes are nested past the limit of %d.", prim,
                    NESTING_LIMIT);
    usd->walk.prim_count++;
    usd->module->forget();
    if (!importer_spend(usd->importer, BUDGET_PRIMS, 1, error) || !importer_progress(usd->importer, 0, error) ||
        (usd->is_first_walk && !usd_note_variants(usd, prim, error)))
        return false;
    if (!is_shown(usd, prim)) return true;
    if (usd_numbers(usd, prim, "primvars:displayColor", 3).count) context.colored = prim;
    context.skeleton = value_text(usd_ask(usd, QUERY_TARGETS, prim, "skel:skeleton"), context.skeleton);
    if (!usd_enter(usd, prim, !context.in_prototype, &context.frame, error)) return FAIL_WITHIN(error, "%s", prim);
    if (strcmp(type, "PointInstancer") == 0) return visit_instancer(usd, prim, context, error);
    if (!read_prim(usd, prim, type, &context, error)) return FAIL_WITHIN(error, "%s", prim);
    UsdValue children = usd_ask(usd, QUERY_CHILDREN, prim, NULL);
    for (size_t i = 0; i < children.count; i++)
        if (!visit(usd, children.texts[i], context, error)) return false;
    return true;
}

bool usd_walk(Usd *usd, Error *error) {
    usd->walk.objects.count = usd->walk.lights.count = usd->walk.prim_count = 0;
    names_free(&usd->walk.bindings);
    usd->walk.bindings = (Names){};
    UsdValue roots = usd_ask(usd, QUERY_CHILDREN, "/", NULL);
    for (size_t i = 0; i < roots.count; i++)
        if (!visit(usd, roots.texts[i], (Context){.frame = usd->root}, error)) return false;
    return !(usd->out_of_memory || usd->fault.id == ERROR_OUT_OF_MEMORY) || usd_check(usd, error);
}
