#include "result/color_tags.h"

#include "math/acescg.h"

#include <assert.h>
#include <libdeflate.h>
#include <stdio.h>

static constexpr f32 PNG_UNIT = 100000;

static void add(HeaderBytes *header, const void *data, size_t size) {
    assert(header->size + size <= sizeof header->bytes);
    memcpy(header->bytes + header->size, data, size);
    header->size += size;
}

static u32 big_endian(u32 value) { return __builtin_bswap32(value); }

void header_add_png_chunk(HeaderBytes *header, const char type[4], const void *data, size_t size) {
    add(header, &(u32){big_endian(u32(size))}, 4);
    add(header, type, 4);
    add(header, data, size);
    add(header, &(u32){big_endian(libdeflate_crc32(0, header->bytes + header->size - size - 4, size + 4))}, 4);
}

static void add_png_tags(HeaderBytes *header, Encoding encoding) {
    char text[200];
    int length = snprintf(text, sizeof text, "Color space%c%.150s", 0, encoding.name);
    if (*encoding.name) header_add_png_chunk(header, "tEXt", text, (size_t)length);
    if (strcmp(encoding.name, SRGB_ENCODING) == 0) {
        header_add_png_chunk(header, "sRGB", "", 1); /* the perceptual intent */
        return;
    }
    if (encoding.transfer_code)
        header_add_png_chunk(header, "cICP", (uint8_t[]){encoding.primaries_code, encoding.transfer_code, 0, true}, 4);
    if (!encoding.primaries || encoding.gamma < 0) return;
    /* For readers that lack cICP. */
    const Primaries *p = encoding.primaries;
    const f32 values[] = {p->white.x, p->white.y, p->red.x,
                          p->red.y,   p->green.x, p->green.y,
                          p->blue.x,  p->blue.y,  1 / (encoding.gamma > 0 ? encoding.gamma : 2.2f)};
    u32 words[9];
    for (size_t i = 0; i < 9; i++) words[i] = big_endian(u32(lroundf(values[i] * PNG_UNIT)));
    header_add_png_chunk(header, "cHRM", words, 8 * sizeof *words);
    header_add_png_chunk(header, "gAMA", words + 8, sizeof *words);
}

/* An APP2 segment, as the first of one. */
static bool add_jpeg_profile(HeaderBytes *header, Encoding encoding, Error *error) {
    static const char lead[] = "ICC_PROFILE\0\1\1";
    Bytes profile = {};
    if (!encoding.primaries || encoding.gamma < 0) return true;
    bool ok = encoding_profile(encoding, &profile, error);
    size_t length = 2 + sizeof lead - 1 + profile.size;
    if (ok) {
        add(header, (uint8_t[]){0xff, 0xe2, (uint8_t)(length >> 8), (uint8_t)length}, 4);
        add(header, lead, sizeof lead - 1);
        add(header, profile.at, profile.size);
    }
    free(profile.at);
    return ok;
}

static Primaries primaries_of(u32 working_space) {
    return working_space == WORKING_ACESCG ? AP1_PRIMARIES : REC709_PRIMARIES;
}

bool header_add_color_tags(HeaderBytes *header, const char *path, ColorTags tags, Error *error) {
    static const char *const hdr_lines[] = {[WORKING_REC709] = "PRIMARIES= 0.64 0.33 0.3 0.6 0.15 0.06 0.3127 0.329\n",
                                            [WORKING_ACESCG] =
                                                "PRIMARIES= 0.713 0.293 0.165 0.83 0.128 0.044 0.32168 0.33767\n"};
    if (path_has_suffix(path, ".png")) add_png_tags(header, tags.displayed);
    if (path_has_suffix(path, ".hdr"))
        add(header, hdr_lines[tags.working_space], strlen(hdr_lines[tags.working_space]));
    bool is_jpeg = path_has_suffix(path, ".jpg") || path_has_suffix(path, ".jpeg");
    return !is_jpeg || add_jpeg_profile(header, tags.displayed, error);
}

void exr_color_attributes(u32 working_space, ExrAttribute attributes[COLOR_ATTRIBUTE_COUNT]) {
    Primaries p = primaries_of(working_space);
    attributes[0] = (ExrAttribute){"colorInteropID",
                                   .text = working_space == WORKING_ACESCG ? "lin_ap1_scene" : "lin_rec709_scene"};
    attributes[1] =
        (ExrAttribute){"chromaticities", .count = 8,
                       .numbers = {p.red.x, p.red.y, p.green.x, p.green.y, p.blue.x, p.blue.y, p.white.x, p.white.y}};
}
