/* Path guiding: its sampler, its sums, and the stills that it guides. */
#include "chi_square.h"
#include "studio.h"
#include "swatch.h"

#include "base/parallel.h"
#include "kernel/guiding/guide.h"
#include "kernel/guiding/train.h"

static u32 tallies[2 * TALLY_COUNT];
static f32 cdfs[CDF_COUNT * HISTOGRAM_SIDE];
static GuidingCell cell;
static const GuidingField field = {{&cell}, {cdfs}};

/* Builds cell 0 from a histogram with holes and with one bright bin. */
static void teach(void) {
    for (u32 bin = 0; bin < HISTOGRAM_BIN_COUNT; bin++)
        tally_add((U32Buffer){tallies}, tally_index(0, TALLY_FIRST_BIN + bin),
                  bin == 77                   ? 20.0f
                  : bin / HISTOGRAM_SIDE > 12 ? 0.0f
                                              : unit_float(hash(bin)));
    tallies[tally_index(0, TALLY_VISITS)] = LEAST_VISITS;
    static const Parameters unlit = {};
    kernel_thread.parameters = &unlit;
    build_guiding_field((BuildGuidingField){{tallies}, {&cell}, {cdfs}, 1}, 0, 0);
}

static void sums_carry_from_word_to_word(void **) {
    for (int i = 0; i < 1000; i++)
        tally_add((U32Buffer){tallies}, tally_index(0, TALLY_INDIRECT), i % 2 ? 200.25f : 3000.5f);
    assert_true(tally_fade((U32Buffer){tallies}, tally_index(0, TALLY_INDIRECT), 1) == 500 * 3200.75f);
}

static vec3 draw_from_table(const void *, vec3 u) { return field_sample(field, 0, u.xy); }
static f32 table_density(const void *, vec3 direction) { return field_pdf(field, 0, direction); }

static void a_table_follows_its_density(void **) {
    teach();
    f32 excess = chi_square_excess((DirectionSampler){draw_from_table, table_density, NULL});
    if (!(excess < CHI_SQUARE_LIMIT)) fail_msg("%.1f deviations", excess);
}

static void a_guided_surface_keeps_its_albedo(void **) {
    enum { SIDE = 512 };
    teach();
    vec3 normal = normalize(vec3(1, -2, 2));
    Bsdf bsdf = swatch_bsdf(matte(0.6f), normal, normal, true);
    double sum = 0;
    for (u32 i = 0; i < SIDE * SIDE; i++) {
        vec2 u = sampler_pair(sampler_start(1, i), 0);
        sum += guided_sample(field, (Guide){.probability = GUIDED_FRACTION}, bsdf, 0, u).diffuse.x;
    }
    if (!(fabs(sum / (SIDE * SIDE) - 0.6) < 1e-3)) fail_msg("an albedo of %g", sum / (SIDE * SIDE));
}

/* An integrating sphere of radius 1 and albedo 0.5. A spot at its centre lights a patch that the camera does not see.
 */
static Studio integrating_sphere(void) {
    Studio studio = studio_open(32, 32);
    add_ball(&studio, matte(0.5f), vec3(0.0f), 1, 48);
    add_light(&studio, (SceneLight){.type = LIGHT_SPOT,
                                    .direction = {1, -1, -2},
                                    .intensity = 10,
                                    .inner_angle = 0.2999f,
                                    .outer_angle = 0.3f});
    look(&studio, vec3(0, 0, -0.5f), vec3(0, 0, 1), 30);
    studio.settings.path_tracing.bounce_limit = 0;
    return studio;
}

static Image samples_from(Studio *studio, Tracer tracer, u32 first, u32 count) {
    studio->request.first_sample = first;
    return studio_still(studio, tracer, count);
}

/* Over the wall's true radiance. Frees the image. */
typedef struct {
    double mean, variance;
} Moments;

static Moments moments_of(Image image) {
    double flux = 10 * 2 * M_PI * (1 - cos(0.3f)), radiance = 0.5 / M_PI * flux / (4 * M_PI);
    Moments moments = {image_mean(&image) / radiance, 0};
    for (u32 i = 0; i < 32 * 32; i++)
        moments.variance += square((f32)(pixel_of(&image, i % 32, i / 32).x / radiance - 1)) / (32 * 32);
    image_free(&image);
    return moments;
}

static void guiding_keeps_the_mean_and_cuts_the_noise(void **) {
    Studio studio = integrating_sphere();
    Moments plain = moments_of(samples_from(&studio, TRACER_EMBREE, 0, 16));
    const Tracer tracers[] = {TRACER_EMBREE, TRACER_BVH};
    for (size_t i = 0; i < COUNT_OF(tracers); i++) {
        Moments guided = moments_of(samples_from(&studio, tracers[i], 64, 16));
        if (!(fabs(guided.mean - 1) < 0.04 && guided.variance < 0.5 * plain.variance))
            fail_msg("a mean of %g and a variance of %g against %g", guided.mean, guided.variance, plain.variance);
    }
    assert_near(moments_of(samples_from(&studio, TRACER_EMBREE, 0, 512)).mean, 1, 0.008);
    studio_close(&studio);
}

static void a_guided_sample_depends_on_its_index_alone(void **) {
    Studio studio = integrating_sphere();
    parallel_set_thread_count(1);
    Image whole = samples_from(&studio, TRACER_EMBREE, 0, 48), parts = {};
    parallel_set_thread_count(3);
    add_image(&parts, samples_from(&studio, TRACER_EMBREE, 0, 21), 21.0f / 48);
    add_image(&parts, samples_from(&studio, TRACER_EMBREE, 21, 14), 14.0f / 48);
    add_image(&parts, samples_from(&studio, TRACER_EMBREE, 35, 13), 13.0f / 48);
    assert_near(relative_difference(&parts, &whole), 0, 1e-6);

    studio.request = (FrameRequest){.width = 32, .height = 32, .samples = 6};
    studio_start(&studio, TRACER_EMBREE);
    for (studio.request.sample_limit = 12; studio.request.sample_limit <= 48; studio.request.sample_limit += 12)
        studio_frames(&studio, 2);
    Image extended = studio_read(&studio, LAYER_BEAUTY);
    parallel_set_thread_count(0);
    assert_memory_equal(whole.pixels, extended.pixels, sizeof(vec4) * 32 * 32);
    image_free(&whole);
    image_free(&parts);
    image_free(&extended);
    studio_close(&studio);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(sums_carry_from_word_to_word),
        cmocka_unit_test(a_table_follows_its_density),
        cmocka_unit_test(a_guided_surface_keeps_its_albedo),
        cmocka_unit_test(guiding_keeps_the_mean_and_cuts_the_noise),
        cmocka_unit_test(a_guided_sample_depends_on_its_index_alone),
    };
    return cmocka_run_group_tests(tests, NULL, studio_tear_down);
}
