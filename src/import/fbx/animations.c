/* FBX animates each number of a transform with a curve of its own. They are sampled into the rig's linear keys. */
#include "import/fbx/curves.h"
#include "import/fbx/fbx.h"

#include <string.h>

enum { PIECE_LIMIT = 4096, BLEND_ADDITIVE = 0 };
static constexpr double TICKS_PER_SECOND = 46186158000, NEWER_TICKS_PER_SECOND = 141120000, OLDER_TIME_CODE = 127;
/* Keys that are as close as a film's frames are kept as they are. A longer segment is cut into pieces. */
static constexpr double LONGEST_SEGMENT = 1.0 / 20, PIECE_SECONDS = 1.0 / 60, STEP_SECONDS = 1e-4;

/* One curve, and the number that it sets. */
typedef struct {
    FbxCurve curve;
    FbxPart part; /* PART_TRANSLATION for a blend shape channel */
    int axis;
    double weight; /* of its layer */
    bool adds;
} Track;

typedef ARRAY(Track) Tracks;

typedef struct {
    Fbx *fbx;
    double ticks_per_second, start, stop; /* the last two are seconds */
    Tracks *tracks;                       /* for each object */
    Indices tracked;                      /* the objects that have any */
    Numbers times;                        /* of the channel that is being made */
    RigAnimation *animation;
} Take;

static Tracks *tracks_of(const Take *take, const FbxObject *object) {
    return &take->tracks[object - take->fbx->objects.all.at];
}

static bool add_track(Take *take, const FbxLink *target, const FbxLink *link, Track track, Error *error) {
    const Fbx *fbx = take->fbx;
    bool is_weight = strcmp(target->property, "DeformPercent") == 0;
    track.part = is_weight ? PART_TRANSLATION : fbx_find_part(target->property);
    track.axis = strcmp(link->property, "d|Y") == 0 ? 1 : strcmp(link->property, "d|Z") == 0 ? 2 : 0;
    bool ok = fbx_read_curve(&fbx->objects.document, link->child, take->ticks_per_second, &track.curve, error) &&
              importer_spend(fbx->importer, BUDGET_ANIMATION_VALUES, track.curve.count, error);
    bool known = track.part != PART_COUNT && fbx_is(target->parent, is_weight ? "Deformer" : "Model", NULL);
    bool is_copy = fbx_is(target->parent, "Geometry", NULL); /* of a blend shape channel's curve */
    if (ok && !known && !is_copy && !fbx_curve_is_flat(&track.curve))
        fbx_warn(fbx, "The animation of \"%.80s\" is ignored.", target->property);
    FBX_EACH_CHILD(record, &fbx->objects.document, link->child->record) {
        if (strstr(record->name, "Extrapolation"))
            fbx_warn(fbx, "%.40s is ignored: a curve holds its first and last values.", record->name);
    }
    Tracks *tracks = tracks_of(take, target->parent);
    if (ok && known && track.curve.count) {
        ok = (tracks->count || ARRAY_PUSH(&take->tracked, error, u32(tracks - take->tracks))) &&
             ARRAY_PUSH(tracks, error, track);
        if (ok) return true;
    }
    free(track.curve.at);
    return ok;
}

static bool read_layer(Take *take, const FbxObject *layer, bool is_first, Error *error) {
    const FbxObjects *objects = &take->fbx->objects;
    if (fbx_number(objects, layer, "Mute", 0) != 0) return true;
    Track track = {.weight = is_first ? 1 : fbx_number(objects, layer, "Weight", 100) / 100,
                   .adds = !is_first && fbx_number(objects, layer, "BlendMode", BLEND_ADDITIVE) == BLEND_ADDITIVE};
    if (!is_first && layer->link_count)
        fbx_warn(take->fbx, "The AnimationLayer \"%s\" is blended number by number.", layer->name);
    FBX_EACH_LINK(node, layer) {
        if (!fbx_is(node->child, "AnimationCurveNode", NULL) || !node->child->target) continue;
        FBX_EACH_LINK(link, node->child) {
            if (fbx_is(link->child, "AnimationCurve", NULL) &&
                !add_track(take, node->child->target, link, track, error))
                return false;
        }
    }
    return true;
}

static double apply_track(const Track *track, double below, double seconds) {
    double value = fbx_curve_value(&track->curve, seconds);
    if (!track->adds) return track->weight == 1 ? value : below + (value - below) * track->weight;
    return track->part == PART_SCALING ? below * (1 + (value - 1) * track->weight) : below + value * track->weight;
}

static void sample_parts(const Take *take, const FbxNode *node, double seconds, bool only_scaling,
                         Point parts[PART_COUNT]) {
    const Tracks *tracks = tracks_of(take, node->model);
    memcpy(parts, node->parts, sizeof node->parts);
    for (size_t i = 0; i < tracks->count; i++) {
        const Track *track = &tracks->at[i];
        double *value = &parts[track->part].at[track->axis];
        if (!only_scaling || track->part == PART_SCALING) *value = apply_track(track, *value, seconds);
    }
}

static Point sample_whole_scale(const Take *take, u32 node, double seconds) {
    Point scale = {{1, 1, 1}}, parts[PART_COUNT];
    for (; node != NONE; node = take->fbx->nodes.at[node].scale_source) {
        sample_parts(take, &take->fbx->nodes.at[node], seconds, true, parts);
        scale = point_scale(scale, parts[PART_SCALING]);
    }
    return scale;
}

static bool add_time(Take *take, double seconds, Error *error) {
    return ARRAY_PUSH(&take->times, error, fmin(fmax(seconds, take->start), take->stop));
}

static bool add_curve_times(Take *take, const FbxCurve *curve, Error *error) {
    size_t before = take->times.count;
    for (const FbxKey *key = curve->at; key + 1 < curve->at + curve->count; key++) {
        if (fbx_segment_is_flat(key)) continue;
        double span = key[1].seconds - key[0].seconds;
        if (fbx_key_is_step(key) && span > 2 * STEP_SECONDS &&
            !(add_time(take, key[0].seconds + STEP_SECONDS, error) &&
              add_time(take, key[1].seconds - STEP_SECONDS, error)))
            return false;
        int pieces =
            span > LONGEST_SEGMENT && !fbx_key_is_step(key) ? (int)fmin(ceil(span / PIECE_SECONDS), PIECE_LIMIT) : 1;
        for (int i = 0; i <= pieces; i++)
            if (!add_time(take, i == pieces ? key[1].seconds : key[0].seconds + span * i / pieces, error)) return false;
    }
    return importer_spend(take->fbx->importer, BUDGET_ANIMATION_VALUES, (take->times.count - before) / 2, error) &&
           add_time(take, curve->at[curve->count - 1].seconds, error);
}

static bool add_times(Take *take, const FbxObject *object, bool only_scaling, Error *error) {
    const Tracks *tracks = tracks_of(take, object);
    for (size_t i = 0; i < tracks->count; i++)
        if ((!only_scaling || tracks->at[i].part == PART_SCALING) &&
            !add_curve_times(take, &tracks->at[i].curve, error))
            return false;
    return true;
}

static int compare_times(const void *first, const void *second) {
    double a = *(const double *)first, b = *(const double *)second;
    return (a > b) - (a < b);
}

static void sort_times(Numbers *times) {
    qsort(times->at, times->count, sizeof *times->at, compare_times);
    size_t kept = 1;
    for (size_t i = 1; i < times->count; i++)
        if (times->at[i] > times->at[kept - 1]) times->at[kept++] = times->at[i];
    times->count = kept;
}

/* Gives the values of a new channel with a key at each time, or NULL on failure. */
static f32 *add_channel(Take *take, u32 node, RigProperty property, Error *error) {
    RigChannel empty = {
        .node = node, .property = property, .interpolation = INTERPOLATE_LINEAR, .key_count = u32(take->times.count)};
    size_t count = take->times.count * rig_channel_width(take->fbx->scene->rig, &empty);
    if (!importer_spend(take->fbx->importer, BUDGET_ANIMATION_VALUES, count + take->times.count, error) ||
        !ARRAY_PUSH(&take->animation->channels, error, empty))
        return NULL;
    RigChannel *channel = &take->animation->channels.at[take->animation->channels.count - 1];
    if (!ALLOCATE(channel->times, take->times.count, error) || !ALLOCATE(channel->values, count, error)) return NULL;
    for (size_t i = 0; i < take->times.count; i++) channel->times[i] = f32(take->times.at[i] - take->start);
    return channel->values;
}

static bool sample_node(Take *take, u32 index, Error *error) {
    const FbxNode *nodes = take->fbx->nodes.at, *node = &nodes[index];
    bool follows_scale = node->inheritance != INHERIT_WHOLE;
    take->times.count = 0;
    if (!add_times(take, node->model, false, error)) return false;
    for (u32 above = node->parent; follows_scale && above != NONE; above = nodes[above].scale_source)
        if (!add_times(take, nodes[above].model, true, error)) return false;
    if (!take->times.count) return true;
    sort_times(&take->times);
    f32 *translations = add_channel(take, fbx_rig_placement(index), RIG_TRANSLATION, error);
    f32 *rotations = translations ? add_channel(take, fbx_rig_placement(index), RIG_ROTATION, error) : NULL;
    f32 *scales = rotations ? add_channel(take, fbx_rig_scaling(index), RIG_SCALE, error) : NULL;
    for (size_t i = 0; scales && i < take->times.count; i++) {
        double seconds = take->times.at[i];
        Point parts[PART_COUNT];
        RigNode placed;
        sample_parts(take, node, seconds, false, parts);
        Point parent_scale = sample_whole_scale(take, follows_scale ? node->parent : NONE, seconds);
        rig_set_matrix(&placed, matrix_to_transform(fbx_placement(node, parts, parent_scale)));
        vec3_store(translations + 3 * i, placed.rest[RIG_TRANSLATION].xyz);
        memcpy(rotations + 4 * i, &placed.rest[RIG_ROTATION], 4 * sizeof(f32));
        Transform scaling = matrix_to_transform(matrix_scaling(sample_whole_scale(take, index, seconds)));
        vec3_store(scales + 3 * i, vec3(scaling.x.x, scaling.y.y, scaling.z.z));
    }
    return scales != NULL;
}

static bool sample_weights(Take *take, const FbxGeometry *geometry, Error *error) {
    const FbxChannel *channels = take->fbx->channels.at + geometry->first_channel;
    take->times.count = 0;
    for (u32 i = 0; i < geometry->channel_count; i++)
        if (!add_times(take, channels[i].object, false, error)) return false;
    if (!take->times.count) return true;
    sort_times(&take->times);
    f32 *weights = add_channel(take, geometry->rig_node, RIG_WEIGHTS, error);
    size_t width = take->fbx->scene->rig->nodes.at[geometry->rig_node].weight_count;
    for (u32 i = 0; weights && i < geometry->channel_count; i++) {
        const Tracks *tracks = tracks_of(take, channels[i].object);
        double rest = fbx_channel_percent(take->fbx, &channels[i]);
        for (size_t key = 0; key < take->times.count; key++) {
            double percent = rest;
            for (size_t k = 0; k < tracks->count; k++)
                percent = apply_track(&tracks->at[k], percent, take->times.at[key]);
            fbx_channel_weights(&channels[i], percent, weights + key * width);
        }
    }
    return weights != NULL;
}

/* Time starts at the stack's LocalStart, or if it states no span, at its first key. */
static void find_span(Take *take, const FbxObject *stack) {
    take->start = fbx_number(&take->fbx->objects, stack, "LocalStart", 0) / take->ticks_per_second;
    take->stop = fbx_number(&take->fbx->objects, stack, "LocalStop", 0) / take->ticks_per_second;
    if (take->stop > take->start) return;
    take->start = take->stop = INFINITY;
    for (size_t i = 0; i < take->tracked.count; i++) {
        const Tracks *tracks = &take->tracks[take->tracked.at[i]];
        for (size_t k = 0; k < tracks->count; k++) take->start = fmin(take->start, tracks->at[k].curve.at[0].seconds);
    }
}

static bool read_stack(Take *take, const FbxObject *stack, Error *error) {
    const Fbx *fbx = take->fbx;
    const FbxObject *first_layer = fbx_child(stack, "AnimationLayer", NULL);
    FBX_EACH_LINK(link, stack) {
        if (fbx_is(link->child, "AnimationLayer", NULL) &&
            !read_layer(take, link->child, link->child == first_layer, error))
            return false;
    }
    if (!take->tracked.count) return true;
    find_span(take, stack);
    take->animation = rig_add_animation(fbx->scene->rig, stack->name, error);
    bool ok = take->animation != NULL;
    for (u32 i = 0; ok && i < fbx->nodes.count; i++) ok = !fbx->nodes.at[i].moves || sample_node(take, i, error);
    for (size_t i = 0; ok && i < fbx->geometries.count; i++)
        ok = !fbx->geometries.at[i].channel_count || sample_weights(take, &fbx->geometries.at[i], error);
    return ok;
}

static double find_ticks_per_second(const FbxDocument *document) {
    const FbxRecord *flags =
        fbx_find(document, fbx_find(document, document->records.at, "FBXHeaderExtension"), "OtherFlags");
    return fbx_child_number(document, flags, "TCDefinition", OLDER_TIME_CODE) == OLDER_TIME_CODE
               ? TICKS_PER_SECOND
               : NEWER_TICKS_PER_SECOND;
}

static void free_track(Track *track) { free(track->curve.at); }

bool fbx_read_animations(Fbx *fbx, Error *error) {
    Take take = {.fbx = fbx, .ticks_per_second = find_ticks_per_second(&fbx->objects.document)};
    bool ok = ALLOCATE(take.tracks, fbx->objects.all.count, error);
    for (size_t i = 0; ok && i < fbx->objects.all.count; i++) {
        const FbxObject *stack = &fbx->objects.all.at[i];
        if (!fbx_is(stack, "AnimationStack", NULL)) continue;
        ok = read_stack(&take, stack, error) || FAIL_WITHIN(error, "animation \"%s\"", stack->name);
        for (; take.tracked.count; take.tracked.count--)
            ARRAY_FREE_EACH(&take.tracks[take.tracked.at[take.tracked.count - 1]], free_track);
    }
    free(take.tracks);
    free(take.tracked.at);
    free(take.times.at);
    return ok;
}
