#include "import/fbx/curves.h"

/* From the FBX SDK's FbxAnimCurveDef. */
enum {
    KEY_CONSTANT = 0x2,
    KEY_CUBIC = 0x8,
    KEY_CONSTANT_NEXT = 0x100,
    TANGENT_USER = 0x400,
    TANGENT_CLAMPED = 0x5000,
    WEIGHTED_START = 0x1000000,
    WEIGHTED_END = 0x2000000,
};

enum { DATA_FOR_A_KEY = 4, BISECTION_STEPS = 30 };
static constexpr double WEIGHT_UNIT = 9999, PLAIN_HANDLE = 1.0 / 3, VALUE_LIMIT = 1e18;

enum { TIMES, VALUES, FLAGS, DATA, REPEATS, ARRAY_COUNT };

static u32 to_bits(double integer) { return fabs(integer) <= NONE ? u32((int64_t)integer) : 0; }

/* Text holds the bits of these floats, as integers. */
static u32 data_bits(const FbxDocument *document, double stored) {
    return document->binary || stored != trunc(stored) ? floatBitsToUint(f32(stored)) : to_bits(stored);
}

static void read_attributes(const FbxDocument *document, const Numbers *arrays, size_t index, FbxKey *key) {
    key->handles[0] = key->handles[1] = PLAIN_HANDLE;
    if (index >= arrays[FLAGS].count || (index + 1) * DATA_FOR_A_KEY > arrays[DATA].count) return;
    const double *data = arrays[DATA].at + index * DATA_FOR_A_KEY;
    key->flags = to_bits(arrays[FLAGS].at[index]);
    for (int end = 0; end < 2; end++) {
        f32 slope = uintBitsToFloat(data_bits(document, data[end]));
        key->slopes[end] = is_finite(slope) ? slope : 0;
        if (key->flags & (end ? WEIGHTED_END : WEIGHTED_START))
            key->handles[end] = fmin((data_bits(document, data[2]) >> 16 * end & 0xffff) / WEIGHT_UNIT, 1);
    }
}

static double chord(const FbxKey *from, const FbxKey *to) {
    return to->seconds > from->seconds ? (to->value - from->value) / (to->seconds - from->seconds) : 0;
}

/* Catmull and Rom's tangent. A clamped one is limited so that the curve does not overshoot (Fritsch and Carlson 1980).
 */
static double automatic_slope(const FbxCurve *curve, size_t index) {
    const FbxKey *key = &curve->at[index], *before = key - (index > 0), *after = key + (index + 1 < curve->count);
    double slope = chord(before, after), in = chord(before, key), out = chord(key, after);
    if (!(key->flags & TANGENT_CLAMPED)) return slope;
    return in * out > 0 ? copysign(fmin(fabs(slope), 3 * fmin(fabs(in), fabs(out))), slope) : 0;
}

static bool is_automatic(const FbxKey *key) { return key->flags & KEY_CUBIC && !(key->flags & TANGENT_USER); }

static bool read_keys(const FbxDocument *document, const Numbers *arrays, double ticks_per_second, FbxCurve *curve,
                      Error *error) {
    if (arrays[TIMES].count != arrays[VALUES].count)
        return FAIL(error, ERROR_FORMAT, "A curve has more times than values, or fewer.");
    double repeats = 0;
    for (size_t i = 0, attribute = 0; i < arrays[TIMES].count; i++) {
        FbxKey key = {.seconds = arrays[TIMES].at[i] / ticks_per_second, .value = arrays[VALUES].at[i]};
        if (!(fabs(key.seconds) < VALUE_LIMIT && fabs(key.value) < VALUE_LIMIT))
            return FAIL(error, ERROR_FORMAT, "Key %zu is not finite.", i);
        if (i) key.seconds = fmax(key.seconds, curve->at[i - 1].seconds);
        read_attributes(document, arrays, attribute, &key);
        if (attribute < arrays[REPEATS].count && ++repeats >= arrays[REPEATS].at[attribute]) attribute++, repeats = 0;
        if (!ARRAY_PUSH(curve, error, key)) return false;
    }
    for (size_t i = 0; i < curve->count; i++) {
        if (!is_automatic(&curve->at[i])) continue;
        curve->at[i].slopes[0] = automatic_slope(curve, i);
        if (i) curve->at[i - 1].slopes[1] = curve->at[i].slopes[0];
    }
    return true;
}

bool fbx_read_curve(const FbxDocument *document, const FbxObject *object, double ticks_per_second, FbxCurve *curve,
                    Error *error) {
    static const char *const names[ARRAY_COUNT] = {"KeyTime", "KeyValueFloat", "KeyAttrFlags", "KeyAttrDataFloat",
                                                   "KeyAttrRefCount"};
    Numbers arrays[ARRAY_COUNT] = {};
    bool ok = true;
    for (int i = 0; i < ARRAY_COUNT; i++)
        ok = ok && fbx_child_array(document, object->record, names[i], &arrays[i], error);
    ok = ok && read_keys(document, arrays, ticks_per_second, curve, error);
    for (int i = 0; i < ARRAY_COUNT; i++) free(arrays[i].at);
    return ok;
}

bool fbx_key_is_step(const FbxKey *key) { return key->flags & KEY_CONSTANT; }

bool fbx_segment_is_flat(const FbxKey *key) {
    return key[0].value == key[1].value && (!(key->flags & KEY_CUBIC) || (key->slopes[0] == 0 && key->slopes[1] == 0));
}

bool fbx_curve_is_flat(const FbxCurve *curve) {
    for (size_t i = 0; i + 1 < curve->count; i++)
        if (!fbx_segment_is_flat(&curve->at[i])) return false;
    return true;
}

static double bezier(double a, double b, double c, double d, double t) {
    double s = 1 - t;
    return s * s * (s * a + 3 * t * b) + t * t * (3 * s * c + t * d);
}

static double cubic_value(const FbxKey *key, double share) {
    double span = key[1].seconds - key[0].seconds, t = share;
    if (key->flags & (WEIGHTED_START | WEIGHTED_END)) {
        double step = 0.25;
        t = 0.5;
        for (int i = 0; i < BISECTION_STEPS; i++, step /= 2)
            t += bezier(0, key->handles[0], 1 - key->handles[1], 1, t) < share ? step : -step;
    }
    return bezier(key[0].value, key[0].value + key->slopes[0] * key->handles[0] * span,
                  key[1].value - key->slopes[1] * key->handles[1] * span, key[1].value, t);
}

double fbx_curve_value(const FbxCurve *curve, double seconds) {
    const FbxKey *key = curve->at;
    for (size_t count = curve->count; count > 1; count -= count / 2)
        if (key[count / 2].seconds <= seconds) key += count / 2;
    if (seconds <= key->seconds || key == curve->at + curve->count - 1) return key->value;
    if (fbx_key_is_step(key)) return key[(key->flags & KEY_CONSTANT_NEXT) != 0].value;
    double share = (seconds - key[0].seconds) / (key[1].seconds - key[0].seconds);
    return key->flags & KEY_CUBIC ? cubic_value(key, share) : key[0].value + (key[1].value - key[0].value) * share;
}
