/* A still's sums for compositing: the light of each light group, and what covers each pixel. */
#ifndef KERNEL_FILM_COMPOSITING_H
#define KERNEL_FILM_COMPOSITING_H

#include "kernel/backdrop/background.h"
#include "kernel/path/radiance.h"

/* Each buffer has FrameData.light_group_count entries for each slot or pixel. */
STRUCT(AccumulateLightGroups) {
    Wave wave;
    WaveLevel level;
    Vec4Input totals;
    Vec4Input groups;
    Vec4Buffer sums;
};

/* Kernel, over the level's pixels. */
KERNEL_FN void accumulate_light_groups(AccumulateLightGroups pass, u32 number) {
    WavePixel own = level_pixel(pass.wave, pass.level, number);
    u32 pixel = slot_at(own.at), groups = FRAME.light_group_count;
    for (u32 slot = own.first_slot; slot < own.end_slot; slot++) {
        f32 total = average(pass.totals.at[slot].xyz);
        for (u32 group = 0u; group < groups && total > 0.0f && is_finite(total); group++)
            pass.sums.at[group * pixel_count() + pixel] += pass.groups.at[slot * groups + group] * own.weight;
    }
}

/* Marks an object's id as a device instance; else it is the scene's instance that went into the static batch. */
CONST u32 MATTE_OF_INSTANCE = 0x80000000u;

STRUCT(TallyMattes) {
    Wave wave;
    HitInput camera_hits;
    Uvec2Buffer objects, materials; /* for each pixel of the wave's rows */
};

/* In a full list the newcomer replaces the rarest, if that has only one sample. */
KERNEL_FN void tally_matte(Uvec2Buffer list, u32 first, u32 id) {
    u32 rarest = first;
    for (u32 i = first; i < first + MATTE_SLOTS; i++) {
        uvec2 entry = list.at[i];
        if (entry.x == id || entry.y == 0u) {
            list.at[i] = uvec2(id, entry.y + 1u);
            return;
        }
        if (entry.y < list.at[rarest].y) rarest = i;
    }
    if (list.at[rarest].y == 1u) list.at[rarest] = uvec2(id, 1u);
}

/* Kernel, over the wave's pixels. */
KERNEL_FN void tally_mattes(TallyMattes pass, u32 number) {
    u32 first = (slot_at(band_pixel(pass.wave, number)) - pass.wave.first_row * FRAME.width) * MATTE_SLOTS;
    for (u32 i = 0u; i < MATTE_SLOTS && pass.wave.first_sample == 0u; i++)
        pass.objects.at[first + i] = pass.materials.at[first + i] = uvec2(0u, 0u);
    for (u32 i = 0u; i < pass.wave.sample_count; i++) {
        Hit hit = pass.camera_hits.at[number * pass.wave.sample_count + i];
        if (hit.triangle == NONE || is_catcher(hit)) continue;
        Part part = SCENE.parts.at[SCENE.triangles.at[hit.triangle].w];
        tally_matte(pass.objects, first, hit.instance == STATIC_BATCH ? part.owner : hit.instance | MATTE_OF_INSTANCE);
        tally_matte(pass.materials, first, part.material);
    }
}

#endif
