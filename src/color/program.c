/* Matrices, 3D tables and ACES 2 carry over as they are, and each run of steps that treat the channels apart becomes
 * one set of curves. Only a step that is none of these is approximated, by a 3D table. */
#include "color/program.h"

#include "image/primaries.h"

enum { BAKED_SIDE = 97 };

/* A baked table's axes and values are asinh(x / BAKED_TOE), from BAKED_LOW to BAKED_HIGH: a logarithm that passes 0. */
static constexpr f32 BAKED_TOE = 0.005f, BAKED_LOW = -0.25f, BAKED_HIGH = 512;

static const Primaries ACES2_CONES = {{0.8336f, 0.1735f}, {2.3854f, -1.4659f}, {0.087f, -0.125f}, {0.333f, 0.333f}};

/* The steps from `first` to before `end`. */
typedef struct {
    const OcioModule *module;
    const OcioSteps *steps;
    size_t first, end;
} Run;

/* Gives the step's entries, which are not set. */
static vec4 *add_step(HostProgram *program, ColorStep step, size_t entry_count, Error *error) {
    step.first = u32(program->table.count);
    if (!ARRAY_RESERVE(&program->table, program->table.count + entry_count + 1, error) ||
        !ARRAY_PUSH(&program->steps, error, step))
        return NULL;
    program->table.count += entry_count;
    return program->table.at + step.first;
}

static void apply(Run run, vec4 *entries, size_t count) {
    run.module->apply(run.steps, run.first, run.end, (float *)entries, count);
    for (size_t i = 0; i < 4 * count; i++) {
        f32 *value = (f32 *)entries + i;
        *value = isnan(*value) ? 0 : clamp(*value, -FAR, FAR);
    }
}

typedef f32 Curve(f32 x);

static f32 unchanged(f32 x) { return x; }

static f32 shape(f32 x) {
    f32 low = asinhf(BAKED_LOW / BAKED_TOE);
    return (asinhf(x / BAKED_TOE) - low) / (asinhf(BAKED_HIGH / BAKED_TOE) - low);
}

static f32 unshape(f32 t) {
    return BAKED_TOE * sinhf(mix(asinhf(BAKED_LOW / BAKED_TOE), asinhf(BAKED_HIGH / BAKED_TOE), clamp(t, -2.0f, 2.0f)));
}

static vec4 *add_curves(HostProgram *program, Curve *curve, Error *error) {
    vec4 *knots = add_step(program, (ColorStep){.kind = STEP_CURVES}, (size_t)2 * CURVE_KNOTS, error);
    for (u32 i = 0; knots && i < CURVE_KNOTS; i++) {
        f32 x = uintBitsToFloat(floatBitsToUint(CURVE_LEAST) + (i << CURVE_SHIFT)) - CURVE_LEAST;
        knots[i] = vec4(vec3(curve(x)), 1);
        knots[CURVE_KNOTS + i] = vec4(vec3(curve(-x)), 1);
    }
    return knots;
}

static vec4 *add_cube(HostProgram *program, Run run, u32 kind, u32 side, Curve *axis, Error *error) {
    size_t count = (size_t)side * side * side;
    vec4 *entries = add_step(program, (ColorStep){.kind = kind, .side = side}, count, error);
    if (!entries) return NULL;
    for (u32 i = 0; i < side; i++) entries[i].z = axis(f32(i) / f32(side - 1));
    for (size_t i = 0; i < count; i++)
        entries[i] = vec4(entries[i / side / side].z, entries[i / side % side].z, entries[i % side].z, 1);
    apply(run, entries, count);
    return entries;
}

static bool bake(HostProgram *program, Run run, Error *error) {
    vec4 *entries =
        add_curves(program, shape, error) ? add_cube(program, run, STEP_TETRAHEDRAL, BAKED_SIDE, unshape, error) : NULL;
    for (size_t i = 0; entries && i < (size_t)BAKED_SIDE * BAKED_SIDE * BAKED_SIDE; i++)
        entries[i] = vec4(shape(entries[i].x), shape(entries[i].y), shape(entries[i].z), 1);
    return entries && add_curves(program, unshape, error);
}

/* To the model's cones, which are adapted so that white gives ACES2_ADAPTATION in each. */
static bool to_adapted_cones(Primaries primaries, Transform *to_cones) {
    Transform to_xyz, cones_to_xyz, from_xyz;
    if (!primaries_to_xyz(primaries, &to_xyz) || !primaries_to_xyz(ACES2_CONES, &cones_to_xyz) ||
        !transform_invert(cones_to_xyz, &from_xyz))
        return false;
    Transform plain = transform_multiply(from_xyz, to_xyz);
    *to_cones = transform_multiply(
        transform_compose(vec3(0), vec4(0), ACES2_ADAPTATION / transform_vector(plain, vec3(1))), plain);
    return true;
}

/* The inverse of the tone scale's flare. */
static f32 before_flare(f32 luminance) { return 0.5f * (luminance + sqrt(luminance * (luminance + 4 * ACES2_FLARE))); }

/* The constants are the Academy's. `peak` is in units of 100 nits. */
static Aces2 aces2_for_peak(f32 peak) {
    f32 decades = log10f(peak), roof = before_flare(peak), white = (128 + 384 * decades) / roof;
    f32 grey = 0.10013f * (1 + 0.14f * log2(peak)); /* where 0.18 lands */
    f32 fraction = pow(before_flare(grey) / roof, 1 / ACES2_TONE_CONTRAST) * white / (white + 1);
    f32 middle = 0.18f * (1 - fraction) / (roof * fraction);
    return (Aces2){.tone_height = roof / pow(white / (white + middle), ACES2_TONE_CONTRAST),
                   .tone_middle = middle * roof,
                   .peak_lightness = aces2_lightness(achromatic_of_grey(peak)),
                   .middle_lightness = aces2_lightness(achromatic_of_grey(grey)),
                   .saturation = max(1.3f * (1 - 0.69f * decades), 0.2f),
                   .saturation_threshold = 0.005f / peak,
                   .compression = 2.4f * (1 + 3.3f * decades),
                   .chroma_scale = pow(3.379f * peak, 0.30596f) - 0.45135f,
                   .focus_distance = 1.35f * (1 + 1.75f * decades),
                   .lower_hull_exponent = 1 / (1.14f + 0.07f * decades)};
}

static bool add_aces2(HostProgram *program, Run run, const double *values, Error *error) {
    ColorStep step = {.kind = STEP_ACES2, .aces = aces2_for_peak(f32(values[0] / 100))};
    Primaries display = {{f32(values[1]), f32(values[2])},
                         {f32(values[3]), f32(values[4])},
                         {f32(values[5]), f32(values[6])},
                         {f32(values[7]), f32(values[8])}};
    Transform to_cones;
    if (!to_adapted_cones(AP0_PRIMARIES, &step.aces.to_cones) || !to_adapted_cones(display, &to_cones) ||
        !transform_invert(to_cones, &step.aces.from_cones))
        return FAIL(error, ERROR_FORMAT, "The primaries of an ACES 2 transform span no colour space.");
    step.aces.first_cusp = u32(program->table.count);
    step.aces.first_reach = step.aces.first_cusp + ACES2_TABLE_SIZE;
    vec4 *entries = add_step(program, step, (size_t)2 * ACES2_TABLE_SIZE, error);
    OcioMessage message;
    return entries && (run.module->aces2_tables(run.steps, run.first, (float *)entries, ACES2_TABLE_SIZE, &message) ||
                       FAIL(error, ERROR_UNSUPPORTED, "%s", message.text));
}

static bool add_run(HostProgram *program, Run run, OcioStep step, Error *error) {
    switch (step.kind) {
    case OCIO_MATRIX: {
        ColorStep matrix = {.kind = STEP_MATRIX};
        for (int i = 0; i < 4; i++)
            matrix.matrix.x[i] = f32(step.values[i]), matrix.matrix.y[i] = f32(step.values[4 + i]),
            matrix.matrix.z[i] = f32(step.values[8 + i]);
        return add_step(program, matrix, 0, error);
    }
    case OCIO_SEPARABLE: {
        vec4 *knots = add_curves(program, unchanged, error);
        if (knots) apply(run, knots, (size_t)2 * CURVE_KNOTS);
        return knots;
    }
    case OCIO_TETRAHEDRAL: return add_cube(program, run, STEP_TETRAHEDRAL, step.side, unchanged, error);
    case OCIO_TRILINEAR: return add_cube(program, run, STEP_TRILINEAR, step.side, unchanged, error);
    case OCIO_ACES2: return add_aces2(program, run, step.values, error);
    default: return bake(program, run, error);
    }
}

bool program_append(HostProgram *program, const OcioModule *module, const OcioSteps *steps, Error *error) {
    for (Run run = {module, steps, 0, 0}; run.end < module->step_count(steps); run.first = run.end) {
        OcioStep step = module->step(steps, run.end++);
        bool joins = step.kind == OCIO_SEPARABLE || step.kind == OCIO_OTHER;
        while (joins && run.end < module->step_count(steps) && module->step(steps, run.end).kind == step.kind)
            run.end++;
        if (!add_run(program, run, step, error)) return false;
    }
    return true;
}

void program_free(HostProgram *program) {
    ARRAY_FREE(&program->steps);
    ARRAY_FREE(&program->table);
}
