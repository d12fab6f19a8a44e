#include "image/srgb.h"

#include "kernel/film/tonemap.h"

#include <pthread.h>

static CodeTables tables;

static void fill_tables(void) {
    for (int code = 0, step = 0; code < 256; code++) {
        tables.from_srgb[code] = srgb_decode(f32(code) / 255.0f);
        f32 end = srgb_decode((f32(code) + 0.5f) / 255.0f) * SRGB_STEPS;
        while (step <= SRGB_STEPS && f32(step) < end) tables.to_srgb[step++] = (uint8_t)code;
    }
}

const CodeTables *code_tables(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, fill_tables);
    return &tables;
}

static float from_srgb16[UINT16_MAX + 1];

static void fill_srgb16_table(void) {
    for (int code = 0; code <= UINT16_MAX; code++) from_srgb16[code] = srgb_decode(f32(code) / UINT16_MAX);
}

const float *srgb16_table(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, fill_srgb16_table);
    return from_srgb16;
}
