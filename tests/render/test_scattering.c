/* The samplers and the material model, as plain functions. */
#include "chi_square.h"
#include "random_material.h"
#include "studio.h"
#include "swatch.h"

#include "base/memory.h"

static void sobol_points_fill_every_elementary_interval(void **) {
    for (u32 dimension = 0; dimension < 20; dimension++) {
        for (u32 x_bits = 0; x_bits <= 8; x_bits++) {
            bool taken[256] = {};
            for (u32 i = 256; i < 512; i++) {
                vec2 point = sampler_pair(sampler_start(77, i), dimension);
                u32 cell =
                    (u32)(point.x * (f32)(1u << x_bits)) << (8 - x_bits) | (u32)(point.y * (f32)(256u >> x_bits));
                assert_false(taken[cell]);
                taken[cell] = true;
            }
        }
    }
}

static void dimensions_are_uncorrelated(void **) {
    double sum = 0;
    for (u32 i = 0; i < 16384; i++)
        sum += (sampler_pair(sampler_start(5, i), 3).x - 0.5f) * (sampler_pair(sampler_start(5, i), 4).x - 0.5f);
    assert_near(12 * sum / 16384, 0, 0.03);
}

static void packing_keeps_what_it_promises(void **) {
    for (u32 i = 0; i < 2000; i++) {
        f32 turn = unit_float(hash(i)), scale = exp2(80.0f * unit_float(hash(i + 7777)) - 40.0f);
        assert_near(length(unit_circle(turn) - vec2(cos(2.0f * PI * turn), sin(2.0f * PI * turn))), 0, 2e-6);
        vec3 direction = normalize(vec3(unit_circle(turn), unit_float(hash(i + 99)) * 4.0f - 2.0f)),
             color = abs(direction) * scale;
        assert_near(length(unpack_direction(pack_direction(direction)) - direction), 0, 1e-4);
        assert_near(max_component(abs(unpack_radiance(pack_radiance(color)) - color)) / max_component(color), 0, 0.004);
        assert_near(srgb_encode_quickly(vec3(turn * turn)).x, srgb_encode(turn * turn), 0.3 / 255);
    }
    assert_true(unpack_direction(pack_direction(vec3(0, -1, 0))).y == -1.0f);
}

static vec3 draw_cosine(const void *, vec3 u) { return sample_cosine(u.xy); }
static f32 cosine_density(const void *, vec3 w) { return max(w.z, 0.0f) * INVERSE_PI; }
static f32 uniform_density(const void *, vec3 w) { return w.z > 0 ? 0.5f * INVERSE_PI : 0; }

static void the_test_tells_a_right_density_from_a_wrong_one(void **) {
    assert_true(chi_square_excess((DirectionSampler){draw_cosine, cosine_density, NULL}) < CHI_SQUARE_LIMIT);
    assert_true(chi_square_excess((DirectionSampler){draw_cosine, uniform_density, NULL}) > 100);
}

static void fresnel_matches_known_values(void **) {
    assert_near(fresnel_dielectric(1, 1.5f), 0.04, 1e-6);
    assert_near(fresnel_dielectric(cos(atan2(1.5f, 1.0f)), 1.5f), 0.5 * square(1.25f / 3.25f),
                1e-6);                                      /* Brewster's angle */
    assert_near(fresnel_dielectric(0.74f, 1 / 1.5f), 1, 0); /* past the critical angle */
    assert_near(fresnel_conductor(0.3f, vec3(1.5f), vec3(0.0f)).x, fresnel_dielectric(0.3f, 1.5f), 1e-5);
    assert_near(fresnel_conductor(1, vec3(0.2f), vec3(3.0f)).x, (0.64 + 9) / (1.44 + 9), 1e-5);
    /* A film a quarter of a wave thick, whose index is the root of the base's, cancels green light's reflection. */
    assert_near(fresnel_thin_film(1, vec3(0.04f), sqrt(1.5f), 550.0f / 4.0f / sqrt(1.5f)).y, 0, 0.003);
}

typedef enum {
    PLAIN,
    THIN_GLASS,
    SOLID_GLASS,
    FROM_INSIDE,
    COATED,
    SHEEN,
    ANISOTROPIC,
    IRIDESCENT,
    TRANSLUCENT,
    TINTED,
    DARKENED,
    ROUGH_DIFFUSE,
    FUZZ,
    OPENPBR_COAT,
    ANISOTROPIC_COAT,
    OPENPBR_ANISOTROPIC,
    OPENPBR_GLASS,
    SUBSURFACE,
    KIND_COUNT
} Kind;

static Bsdf bsdf_at(SceneMaterial material, f32 cosine, bool front) {
    return swatch_bsdf(material, vec3(0, 0, 1), vec3(safe_sqrt(1 - cosine * cosine), 0, cosine), front);
}

/* White, whatever the kind. */
static Bsdf white_bsdf(Kind kind, f32 roughness, f32 metallic, f32 cosine) {
    SceneMaterial material = metal(1, roughness);
    material.metallic = metallic;
    material.thickness = kind == SOLID_GLASS || kind == FROM_INSIDE ? 1.0f : 0.0f;
    material.internal_reflection = kind == DARKENED;
    material.transmission = kind >= THIN_GLASS && kind <= FROM_INSIDE ? 1.0f : 0.0f;
    material.clearcoat = kind == COATED || kind == OPENPBR_COAT || kind == ANISOTROPIC_COAT ? 1.0f : 0.0f;
    material.clearcoat_roughness = material.sheen_roughness = material.fuzz_roughness = roughness;
    vec3_store(material.sheen_color, vec3(kind == SHEEN));
    material.anisotropy = kind == ANISOTROPIC || kind == OPENPBR_ANISOTROPIC ? 0.7f : 0;
    material.anisotropy_rotation = 0.25f * PI;
    material.iridescence = kind == IRIDESCENT ? 1.0f : 0.0f;
    material.diffuse_transmission = kind == TRANSLUCENT ? 0.4f : 0.0f;
    material.specular = kind == TINTED ? 0.5f : 1;
    material.ior = kind == TINTED ? 2.2f : 1.5f;
    material.model = kind >= ROUGH_DIFFUSE ? MODEL_OPENPBR : MODEL_GLTF;
    material.diffuse_roughness = kind == ROUGH_DIFFUSE ? roughness : 0;
    material.fuzz = kind == FUZZ ? 1.0f : 0.0f;
    material.coat_darkening = kind == OPENPBR_COAT ? 1.0f : 0.0f;
    material.coat_anisotropy = kind == ANISOTROPIC_COAT ? 0.6f : 0;
    material.coat_rotation = 0.3f;
    material.subsurface = kind == SUBSURFACE ? 0.7f : 0;
    vec3_store(material.subsurface_color, vec3(1));
    if (kind == OPENPBR_GLASS) material.transmission = material.thickness = 1, material.specular = 1.6f;
    return bsdf_at(material, cosine, kind != FROM_INSIDE);
}

static vec3 draw_bsdf(const void *bsdf, vec3 u) {
    BsdfSample drawn = bsdf_sample(*(const Bsdf *)bsdf, u.z, u.xy);
    return drawn.pdf > 0 ? drawn.wi : vec3(0.0f);
}

static f32 bsdf_density(const void *bsdf, vec3 wi) { return bsdf_evaluate(*(const Bsdf *)bsdf, wi).pdf; }

static void each_lobe_is_sampled_with_its_density(void **) {
    for (Kind kind = PLAIN; kind < KIND_COUNT; kind++) {
        for (u32 i = 0; i < 2; i++) {
            Bsdf bsdf = white_bsdf(kind, i ? 0.8f : 0.5f, i ? 0.0f : 0.5f, i ? 0.3f : 0.85f);
            f32 excess = chi_square_excess((DirectionSampler){draw_bsdf, bsdf_density, &bsdf});
            if (!(excess < CHI_SQUARE_LIMIT)) fail_msg("kind %d, case %u: %.1f deviations", kind, i, excess);
        }
    }
    for (i32 i = -1; i <= 1; i++) {
        Bsdf phase = bsdf_of_medium(normalize(vec3(1, 2, 3)), 0.6f * (f32)i);
        assert_true(chi_square_excess((DirectionSampler){draw_bsdf, bsdf_density, &phase}) < CHI_SQUARE_LIMIT);
    }
}

/* The largest channel of the light that comes back, with refraction's change of radiance undone. */
static f32 furnace(Bsdf bsdf) {
    const u32 count = has_flag(bsdf.closures, CLOSURE_SHEEN) ? 65536 : 4096; /* smooth sheen is a thin ring */
    vec3 sum = vec3(0.0f);
    for (u32 i = 0; i < count; i++) {
        BsdfSample drawn = bsdf_sample(bsdf, ((f32)i + 0.5f) / (f32)count, sampler_pair(sampler_start(1, i), 0));
        bool refracted = has_flag(drawn.flags, SAMPLE_IS_TRANSMITTED) && bsdf_has(bsdf, LOBE_REFRACTS);
        sum += (drawn.diffuse + drawn.specular) * (refracted ? square(bsdf.microfacet.facet.eta) : 1.0f);
    }
    return max_component(sum) / (f32)count;
}

static void white_materials_return_all_light(void **) {
    const f32 roughnesses[] = {0, 0.05f, 0.2f, 0.45f, 0.7f, 1}, cosines[] = {0.2f, 0.6f, 1};
    u32 failures = 0;
    for (Kind kind = PLAIN; kind < KIND_COUNT; kind++) {
        for (size_t i = 0; i < COUNT_OF(roughnesses) * 9; i++) {
            f32 roughness = roughnesses[i / 9], metallic = 0.5f * (f32)(i % 3), cosine = cosines[i / 3 % 3];
            f32 returned = furnace(white_bsdf(kind, roughness, metallic, cosine));
            if (abs(returned - 1) <= 0.01f) continue;
            print_error("kind %d, roughness %g, metallic %g, cosine %g: %.4f\n", kind, roughness, metallic, cosine,
                        returned);
            failures++;
        }
    }
    assert_int_equal(failures, 0);
}

static void no_material_gains_energy(void **) {
    u32 failures = 0;
    for (u32 seed = 0; seed < 600; seed++) {
        f32 cosine = 0.05f + 0.95f * unit_float(hash(~seed));
        f32 returned = furnace(bsdf_at(random_material(hash(seed)), cosine, seed % 4));
        if (returned <= 1.015f) continue; /* the estimate's noise and the albedo tables' error */
        print_error("seed %u, cosine %g: %.4f\n", seed, cosine, returned);
        failures++;
    }
    assert_int_equal(failures, 0);
}

/* Any mix of layers, with every colour white, and rough enough for a histogram to resolve. */
static SceneMaterial random_white_material(u32 seed) {
    SceneMaterial material = random_material(seed);
#define MAKE_WHITE(member, ...) vec3_store(material.member, vec3(1));
    LAYER_PARAMETERS(MAKE_WHITE, SKIP_PARAMETER)
    vec3_store(material.base_color, vec3(1));
    vec3_store(material.sheen_color, vec3(seed % 4 == 0));
    material.iridescence = 0; /* a film is never white */
    material.specular = max(material.specular, 1.0f);
    material.ior = max(material.ior, 1.3f);
    material.anisotropy *= 0.7f, material.coat_anisotropy *= 0.7f;
    f32 *roughnesses[] = {&material.roughness, &material.clearcoat_roughness, &material.sheen_roughness,
                          &material.fuzz_roughness};
    for (size_t i = 0; i < COUNT_OF(roughnesses); i++) *roughnesses[i] = mix(0.5f, 1.0f, *roughnesses[i]);
    return material;
}

static void random_white_mixes_return_all_light_and_are_sampled_with_their_density(void **) {
    u32 failures = 0;
    for (u32 seed = 0; seed < 200; seed++) {
        Bsdf bsdf = bsdf_at(random_white_material(hash(seed + 1000)), 0.2f + 0.8f * unit_float(hash(~seed)), true);
        f32 returned = furnace(bsdf);
        f32 excess = seed < 12 ? chi_square_excess((DirectionSampler){draw_bsdf, bsdf_density, &bsdf}) : 0;
        if (abs(returned - 1) <= 0.01f && excess < CHI_SQUARE_LIMIT) continue;
        print_error("seed %u: %.4f, and %.1f deviations\n", seed, returned, excess);
        failures++;
    }
    assert_int_equal(failures, 0);
}

static vec3 mirror_reflectance(SceneMaterial material, f32 cosine) {
    return facet_response(bsdf_at(material, cosine, true).microfacet.facet, cosine).reflected;
}

/* Each expected value is worked out from the specification's equations. */
static void openpbr_inputs_mean_what_the_specification_says(void **) {
    SceneMaterial edged = metal(0.6f, 0);
    vec3_store(edged.metal_edge_color, vec3(0.5f));
    assert_near(mirror_reflectance(edged, 1).x, 0.6, 1e-5);
    assert_near(mirror_reflectance(edged, 1.0f / 7).x, 0.5 * (0.6 + 0.4 * 0.462664), 1e-4);

    SceneMaterial plastic = material_default();
    plastic.model = MODEL_OPENPBR;
    plastic.roughness = 0;
    plastic.specular = 0.25f; /* an index of 11 / 9, which still reflects all at the horizon */
    assert_near(mirror_reflectance(plastic, 1).x, 0.01, 1e-5);
    assert_true(mirror_reflectance(plastic, 1e-4f).x > 0.99f);

    plastic.specular = plastic.clearcoat = 1; /* a coat of the base's own index hides its reflection */
    assert_near(mirror_reflectance(plastic, 0.7f).x, 0, 1e-6);
    vec3_store(plastic.coat_color, vec3(0.5f));
    assert_near(bsdf_at(plastic, 1, true).diffuse_albedo.x, 0.96 * 0.5, 1e-4);
    vec3_store(plastic.coat_color, vec3(1));
    vec3_store(plastic.base_color, vec3(0.5f));
    plastic.coat_darkening = 1; /* glass sends 0.596 of diffuse light back in */
    assert_near(bsdf_at(plastic, 1, true).diffuse_albedo.x, 0.96 * 0.5 * (1 - 0.596) / (1 - 0.5 * 0.596), 2e-3);
    plastic.clearcoat_roughness = 0.5f;
    assert_near(bsdf_at(plastic, 1, true).coat.lobe.alpha.x, 0.25, 1e-6);
    plastic.ior = 2;
    assert_near(bsdf_at(plastic, 1, true).microfacet.lobe.alpha.x, 0.25 * M_SQRT2, 1e-5);
}

static void one_scattering_loses_what_ggx_is_known_to(void **) {
    swatch_parameters.frame.flags = 0;
    f32 returned = furnace(white_bsdf(PLAIN, 1, 1, 1));
    swatch_parameters.frame.flags = FRAME_COMPENSATES_ENERGY;
    assert_near(returned, 1 - M_LN2, 0.003); /* the closed form at alpha 1 and normal incidence */
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(sobol_points_fill_every_elementary_interval),
        cmocka_unit_test(dimensions_are_uncorrelated),
        cmocka_unit_test(packing_keeps_what_it_promises),
        cmocka_unit_test(the_test_tells_a_right_density_from_a_wrong_one),
        cmocka_unit_test(fresnel_matches_known_values),
        cmocka_unit_test(each_lobe_is_sampled_with_its_density),
        cmocka_unit_test(white_materials_return_all_light),
        cmocka_unit_test(no_material_gains_energy),
        cmocka_unit_test(random_white_mixes_return_all_light_and_are_sampled_with_their_density),
        cmocka_unit_test(openpbr_inputs_mean_what_the_specification_says),
        cmocka_unit_test(one_scattering_loses_what_ggx_is_known_to),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
