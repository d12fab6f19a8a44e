/* Transforms, and the rig's nodes for those that vary. */
#include "base/hash.h"
#include "import/handedness.h"
#include "import/usd/usd.h"

enum { FRAME_SAMPLE_LIMIT = 10000 }; /* beside the keys of one prim */

Transform usd_matrix(const double numbers[16]) {
    f32 columns[16];
    for (int i = 0; i < 16; i++) columns[i] = fabs(numbers[i]) < FAR ? f32(numbers[i]) : NAN;
    Transform matrix = left_handed_matrix(columns);
    return transform_is_finite(matrix) ? matrix : (Transform){};
}

Frame frame_moved(Frame frame, Transform inner) {
    Frame moved = {frame.node, transform_multiply(frame.local, inner), transform_multiply(frame.to_world, inner)};
    return transform_is_finite(moved.local) && transform_is_finite(moved.to_world) ? moved
                                                                                   : (Frame){.node = frame.node};
}

uint64_t frame_hash(uint64_t hash, const Frame *frame) {
    return hash_bytes(hash_number(hash, frame->node), &frame->local, sizeof frame->local);
}

bool usd_add_node(Usd *usd, Frame frame, u32 *node, Error *error) {
    Rig *rig = usd->scene->rig;
    RigNode added = {.parent = frame.node, .first_weight = u32(rig->rest_weights.count)};
    rig_set_matrix(&added, frame.local);
    *node = u32(rig->nodes.count);
    return importer_spend(usd->importer, BUDGET_ANIMATION_VALUES, sizeof added / sizeof(f32), error) &&
           ARRAY_PUSH(&rig->nodes, error, added);
}

f32 *usd_add_channel(Usd *usd, u32 node, RigProperty property, UsdValue times, Error *error) {
    Rig *rig = usd->scene->rig;
    RigAnimation *animation = rig->animations.count ? rig->animations.at : rig_add_animation(rig, "Stage", error);
    RigChannel added = {
        .node = node, .property = property, .interpolation = INTERPOLATE_LINEAR, .key_count = u32(times.count)};
    size_t value_count = times.count * rig_channel_width(rig, &added);
    if (!animation || !importer_spend(usd->importer, BUDGET_ANIMATION_VALUES, times.count + value_count, error) ||
        !ARRAY_PUSH(&animation->channels, error, added))
        return NULL;
    RigChannel *channel = &animation->channels.at[animation->channels.count - 1];
    if (!ALLOCATE(channel->times, times.count, error) || !ALLOCATE(channel->values, value_count, error)) return NULL;
    for (size_t i = 0; i < times.count; i++)
        channel->times[i] = f32(fmin(fmax((times.numbers[i] - usd->start) / usd->rate, -FAR), FAR));
    return channel->values;
}

static bool is_sheared(const RigNode *node) {
    Transform nearest = rig_compose(node->rest);
    for (int i = 0; i < 3; i++)
        if (length(transform_column(nearest, i) - transform_column(node->local, i)) >
            1e-3f * length(transform_column(node->local, i)))
            return true;
    return false;
}

/* Gives a node under the frame, which then is that node's. */
static bool descend(Usd *usd, Transform local, Frame *frame, Error *error) {
    u32 parent, node;
    if (!usd_add_node(usd, *frame, &parent, error) ||
        !usd_add_node(usd, (Frame){.node = parent, .local = local}, &node, error))
        return false;
    *frame = (Frame){node, transform_identity(), frame_moved(*frame, local).to_world};
    return true;
}

bool usd_animate(Usd *usd, const char *prim, UsdValue times, const Transform *matrices, size_t stride, Frame *frame,
                 Error *error) {
    size_t first = 0;
    while (first + 1 < times.count && times.numbers[first] < usd->start) first++;
    if (!descend(usd, matrices[first * stride], frame, error)) return false;
    f32 *values[RIG_WEIGHTS];
    for (RigProperty property = 0; property < RIG_WEIGHTS; property++)
        if (!(values[property] = usd_add_channel(usd, frame->node, property, times, error))) return false;
    bool sheared = false;
    for (size_t i = 0; i < times.count; i++) {
        RigNode pose = {};
        rig_set_matrix(&pose, matrices[i * stride]);
        sheared |= is_sheared(&pose);
        for (RigProperty property = 0; property < RIG_WEIGHTS; property++) {
            size_t width = property == RIG_ROTATION ? 4 : 3;
            memcpy(values[property] + i * width, &pose.rest[property], width * sizeof(f32));
        }
    }
    if (sheared) usd_warn(usd, prim, "The shear in its animated transform is ignored.");
    return true;
}

static int compare_times(const void *first, const void *second) {
    double a = *(const double *)first, b = *(const double *)second;
    return (a > b) - (a < b);
}

/* USD interpolates each angle on its own, so two keys can hold whole turns. */
bool usd_sample_times(Usd *usd, const char *prim, const char *prefix, Times *storage, UsdValue *times, Error *error) {
    UsdValue names = usd_ask(usd, QUERY_ATTRIBUTES, prim, NULL);
    double first = INFINITY, last = -INFINITY;
    for (size_t n = 0; n < names.count; n++) {
        if (strncmp(names.texts[n], prefix, strlen(prefix)) != 0) continue;
        UsdValue keys = usd_ask(usd, QUERY_TIMES, prim, names.texts[n]);
        for (size_t i = 0; keys.count > 1 && i < keys.count; i++) {
            double time = fmin(fmax(keys.numbers[i], usd->start), fmin(usd->end, FAR));
            first = fmin(first, time), last = fmax(last, time);
            if (!ARRAY_PUSH(storage, error, time)) return false;
        }
    }
    *times = (UsdValue){};
    if (!storage->at || !(last > first)) return true;
    double step = ceil((last - first) / FRAME_SAMPLE_LIMIT);
    for (int i = 1; i < FRAME_SAMPLE_LIMIT && floor(first) + i * step < last; i++)
        if (!ARRAY_PUSH(storage, error, floor(first) + i * step)) return false;
    qsort(storage->at, storage->count, sizeof *storage->at, compare_times);
    *times = (UsdValue){storage->at, NULL, 1, 1};
    for (size_t i = 1; i < storage->count; i++)
        if (storage->at[i] != storage->at[times->count - 1]) storage->at[times->count++] = storage->at[i];
    return true;
}

static Transform transform_at(Usd *usd, const char *prim, double time) {
    UsdValue matrix = usd_ask_at(usd, QUERY_TRANSFORM, prim, NULL, time);
    return matrix.count ? usd_matrix(matrix.numbers) : transform_identity();
}

static bool animate_transform(Usd *usd, const char *prim, UsdValue times, Frame *frame, Error *error) {
    Transform *matrices;
    if (!ALLOCATE(matrices, times.count, error)) return false;
    for (size_t i = 0; i < times.count; i++) matrices[i] = transform_at(usd, prim, times.numbers[i]);
    bool ok = usd_animate(usd, prim, times, matrices, 1, frame, error);
    free(matrices);
    return ok;
}

/* A scale of 0 hides what hangs from a node. */
static bool animate_visibility(Usd *usd, const char *prim, UsdValue times, Frame *frame, Error *error) {
    f32 shown = usd_text_is(usd, prim, "visibility", "invisible") ? 0 : 1;
    Transform to_world = frame->to_world;
    if (!descend(usd, transform_compose(vec3(0), vec4(0, 0, 0, 1), vec3(shown)), frame, error)) return false;
    frame->to_world = to_world;
    f32 *scales = usd_add_channel(usd, frame->node, RIG_SCALE, times, error);
    if (!scales) return false;
    RigAnimation *animation = usd->scene->rig->animations.at;
    animation->channels.at[animation->channels.count - 1].interpolation = INTERPOLATE_STEP;
    for (size_t i = 0; i < times.count; i++) {
        UsdValue state = usd_ask_at(usd, QUERY_VALUE, prim, "visibility", times.numbers[i]);
        vec3_store(scales + 3 * i, vec3(strcmp(value_text(state, ""), "invisible") != 0));
    }
    return true;
}

/* A later walk finds the nodes of an earlier one. */
static bool enter_moving(Usd *usd, const char *prim, UsdValue times, UsdValue blinks, Frame *frame, Error *error) {
    uint64_t key = usd_hash_attributes(usd, frame_hash(hash_text(0, prim), frame), prim, true);
    Frame still = frame_moved(*frame, transform_at(usd, prim, usd->start));
    u32 known = usd_find(usd, 'n', key);
    if (known != NONE) *frame = (Frame){known, transform_identity(), still.to_world};
    if (known != NONE) return true;
    if (!times.count) *frame = still;
    return (!times.count || animate_transform(usd, prim, times, frame, error)) &&
           (blinks.count < 2 || animate_visibility(usd, prim, blinks, frame, error)) &&
           usd_remember(usd, 'n', key, frame->node, error);
}

bool usd_enter(Usd *usd, const char *prim, bool may_move, Frame *frame, Error *error) {
    UsdValue order = usd_texts(usd, prim, "xformOpOrder"), blinks = usd_ask(usd, QUERY_TIMES, prim, "visibility"),
             times = {};
    for (size_t i = 0; i < order.count && may_move; i++)
        if (strcmp(order.texts[i], "!resetXformStack!") == 0) *frame = usd->root;
    Times storage = {};
    bool ok = !order.count || usd_sample_times(usd, prim, "xformOp:", &storage, &times, error);
    bool moves = times.count || blinks.count > 1;
    if (moves && !may_move)
        usd_warn(usd, prim, "Its animation is ignored, since it is in a point instancer's prototype.");
    if (moves && may_move)
        ok = ok && enter_moving(usd, prim, times, blinks, frame, error);
    else if (order.count)
        *frame = frame_moved(*frame, transform_at(usd, prim, usd->start));
    free(storage.at);
    return ok;
}

bool usd_attach(Usd *usd, AttachmentKind kind, size_t index, const Frame *frame, Error *error) {
    return !frame->node || ARRAY_PUSH(&usd->scene->rig->attachments, error,
                                      (RigAttachment){kind, u32(index), frame->node, frame->local});
}
