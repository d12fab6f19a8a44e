/* Run by the build: integrates the material model's lobes into the tables of kernel/optics/albedo_layout.h, and
 * writes them to the file that it is given. */
#include "kernel/optics/albedo_layout.h"
#include "kernel/optics/charlie.h"
#include "kernel/optics/fresnel.h"
#include "kernel/optics/ggx.h"

#include <stdio.h>

enum { POINT_COUNT = 610, LATTICE_STEP = 377 }; /* Fibonacci numbers, for a lattice that covers the square evenly */

/* The rough tail of GGX lies near u = 1, so the points crowd there. z is the weight. */
static vec3 lattice_point(u32 i) {
    f32 t = ((f32)i + 0.5f) / POINT_COUNT;
    return vec3(1.0f - t * t, ((f32)(i * LATTICE_STEP % POINT_COUNT) + 0.5f) / POINT_COUNT, 2.0f * t / POINT_COUNT);
}

static vec4 integrate_ggx(vec3 wo, vec2 roughness, f32 eta) {
    vec2 alpha = max(roughness * roughness, vec2(DELTA_ALPHA));
    vec4 sum = vec4(0.0f);
    for (u32 i = 0; i < POINT_COUNT; i++) {
        vec3 point = lattice_point(i), h = ggx_sample_visible(wo, alpha, point.xy), wi = reflect(-wo, h);
        f32 cosine = dot(wo, h), fresnel = fresnel_dielectric(cosine, eta);
        if (wi.z > 0) sum.xyz += vec3(1.0f, schlick_weight(cosine), fresnel) * (ggx_shadowing(wo, wi, alpha) * point.z);
        wi = refract_about(wo, h, eta);
        if (wi.z < 0) sum.w += (1.0f - fresnel) * ggx_shadowing(wo, wi, alpha) * point.z;
    }
    return sum;
}

static f32 integrate_sheen(vec3 wo, f32 roughness) {
    f32 sum = 0;
    for (u32 i = 0; i < POINT_COUNT; i++) {
        vec3 point = lattice_point(i);
        f32 z = 1.0f - point.x;
        sum +=
            charlie_sheen(wo, vec3(unit_circle(point.y) * safe_sqrt(1.0f - z * z), z), roughness) * 2.0f * PI * point.z;
    }
    return sum;
}

static vec4 table_entry(u32 slice, f32 root_cosine, f32 roughness) {
    f32 cosine = max(square(root_cosine), 1e-4f), sine = safe_sqrt(1.0f - cosine * cosine);
    if (slice >= SHEEN_FIRST_SLICE) return vec4(integrate_sheen(vec3(sine, 0.0f, cosine), roughness));
    if (slice < ANISOTROPIC_FIRST_SLICE) {
        f32 contrast = ((f32)slice / (ISOTROPIC_SLICES - 1) * 2.0f - 1.0f) * ALBEDO_ETA_CONTRAST;
        return integrate_ggx(vec3(sine, 0.0f, cosine), vec2(roughness), (1.0f + contrast) / (1.0f - contrast));
    }
    vec2 roughnesses = vec2(roughness, (f32)(slice - ANISOTROPIC_FIRST_SLICE) / (ANISOTROPIC_SLICES - 1));
    vec4 lanes = vec4(0.0f);
    for (u32 i = 0; i < 4; i++)
        lanes[i] = integrate_ggx(vec3(unit_circle((f32)i / 12.0f) * sine, cosine), roughnesses, 1.5f).x;
    return lanes;
}

int main(int argument_count, char **arguments) {
    static vec4 entries[ALBEDO_ENTRY_COUNT];
    for (u32 i = 0; i < ALBEDO_ENTRY_COUNT; i++) {
        u32 row = i / ALBEDO_SIDE;
        entries[i] = table_entry(row / ALBEDO_SIDE, (f32)(i % ALBEDO_SIDE) / (ALBEDO_SIDE - 1),
                                 (f32)(row % ALBEDO_SIDE) / (ALBEDO_SIDE - 1));
    }
    FILE *file = argument_count == 2 ? fopen(arguments[1], "wb") : NULL;
    bool written = file && fwrite(entries, sizeof entries, 1, file) == 1;
    if (file && fclose(file) == 0 && written) return 0;
    perror("Cannot write the albedo tables");
    return 1;
}
