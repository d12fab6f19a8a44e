/* Fills triangles and rectangles. A pixel belongs to a shape if its centre does, with the top and left edges inside. */
#include "viewer/gui/canvas.h"

static const u32 opaque = 0xff000000, even_bytes = 0x00ff00ff;

static u32 *row_of(Image *image, i32 y) { return (u32 *)image->pixels + (size_t)y * image->width; }
static i32 first_center_from(f32 x) { return i32(-floor(0.5f - clamp(x, -1e6f, 1e6f))); }

PixelBox pixel_box_overlap(PixelBox a, PixelBox b) {
    return (PixelBox){max(a.left, b.left), max(a.top, b.top), min(a.right, b.right), min(a.bottom, b.bottom)};
}

PixelBox pixel_box_between(vec2 low, vec2 high) {
    return (PixelBox){first_center_from(low.x), first_center_from(low.y), first_center_from(high.x),
                      first_center_from(high.y)};
}

/* All four bytes, two at a time. `weight` runs from 0 to 256. */
static u32 mix_bytes(u32 from, u32 to, u32 weight) {
    u32 even = (from & even_bytes) * (256 - weight) + (to & even_bytes) * weight;
    u32 odd = (from >> 8 & even_bytes) * (256 - weight) + (to >> 8 & even_bytes) * weight;
    return (even >> 8 & even_bytes) | (odd & ~even_bytes);
}

/* `under` and the result are premultiplied. */
static u32 over(u32 color, u32 alpha, u32 under) { return mix_bytes(under, color | opaque, alpha + (alpha >> 7)); }

static void blend_span(u32 *row, i32 from, i32 to, u32 color) {
    if (color >= opaque) {
        for (i32 x = from; x < to; x++) row[x] = color;
    } else {
        for (i32 x = from; x < to; x++) row[x] = over(color, color >> 24, row[x]);
    }
}

void raster_clear(Image *image, PixelBox clip, u32 color) {
    for (i32 y = clip.top; y < clip.bottom; y++) {
        u32 *row = row_of(image, y);
        for (i32 x = clip.left; x < clip.right; x++) row[x] = color;
    }
}

/* Two triangles that share an edge give it in the same order, and so agree on it exactly. */
static f32 edge_at(GuiPoint top, GuiPoint bottom, f32 y) {
    return top.x + (bottom.x - top.x) * ((y - top.y) / (bottom.y - top.y));
}

static void sort_pair(const GuiVertex **upper, const GuiVertex **lower) {
    const GuiVertex *first = *upper;
    if (first->place.y <= (*lower)->place.y) return;
    *upper = *lower;
    *lower = first;
}

void raster_triangle(Image *image, PixelBox clip, const GuiVertex *a, const GuiVertex *b, const GuiVertex *c) {
    sort_pair(&a, &b);
    sort_pair(&b, &c);
    sort_pair(&a, &b);
    clip.top = max(clip.top, first_center_from(a->place.y));
    clip.bottom = min(clip.bottom, first_center_from(c->place.y));
    if (clip.top >= clip.bottom) return;
    vec2 origin = vec2(a->place.x, a->place.y), ab = vec2(b->place.x, b->place.y) - origin,
         ac = vec2(c->place.x, c->place.y) - origin;
    f32 area = ab.x * ac.y - ab.y * ac.x;
    if (area == 0) return;
    bool is_flat = a->color == b->color && a->color == c->color;
    vec4 base = unpackUnorm4x8(a->color), to_b = unpackUnorm4x8(b->color) - base,
         to_c = unpackUnorm4x8(c->color) - base;
    vec4 along_x = (to_b * ac.y - to_c * ab.y) / area, along_y = (to_c * ab.x - to_b * ac.x) / area;
    for (i32 y = clip.top; y < clip.bottom; y++) {
        f32 center = f32(y) + 0.5f;
        f32 long_x = edge_at(a->place, c->place, center),
            short_x = center < b->place.y ? edge_at(a->place, b->place, center) : edge_at(b->place, c->place, center);
        i32 from = max(first_center_from(min(long_x, short_x)), clip.left),
            to = min(first_center_from(max(long_x, short_x)), clip.right);
        u32 *row = row_of(image, y);
        if (is_flat) blend_span(row, from, to, a->color);
        for (i32 x = from; !is_flat && x < to; x++) {
            u32 color = packUnorm4x8(base + along_x * (f32(x) + 0.5f - origin.x) + along_y * (center - origin.y));
            row[x] = over(color, color >> 24, row[x]);
        }
    }
}

/* Two neighbouring texels, and the weight of the second. */
typedef struct {
    u32 first, second, weight;
} Taps;

static Taps taps_at(f32 texel, u32 size) {
    u32 fixed = u32(clamp(texel - 0.5f, 0.0f, f32(size - 1)) * 256 + 0.5f);
    return (Taps){fixed >> 8, min((fixed >> 8) + 1, size - 1), fixed & 255};
}

/* Bilinear. `x` is the texel coordinate of the first pixel's centre. */
static void sample_span(const GuiTexture *texture, f32 x, f32 step, Taps rows, u32 *texels, u32 count) {
    const u32 *upper = texture->pixels + (size_t)rows.first * texture->width,
              *lower = texture->pixels + (size_t)rows.second * texture->width;
    Taps start = taps_at(x, texture->width);
    if (!rows.weight && !start.weight && abs(step - 1) < 1e-4f && start.first + count <= texture->width) {
        memcpy(texels, upper + start.first, count * sizeof *texels);
        return;
    }
    for (u32 i = 0; i < count; i++) {
        Taps columns = taps_at(x + f32(i) * step, texture->width);
        texels[i] = mix_bytes(mix_bytes(upper[columns.first], upper[columns.second], columns.weight),
                              mix_bytes(lower[columns.first], lower[columns.second], columns.weight), rows.weight);
    }
}

void raster_rectangle(Image *image, PixelBox clip, const GuiVertex *first, const GuiVertex *last,
                      const GuiTexture *texture) {
    if (first->uv.x == last->uv.x) {
        for (i32 y = clip.top; y < clip.bottom; y++) blend_span(row_of(image, y), clip.left, clip.right, first->color);
        return;
    }
    vec2 size = vec2(f32(texture->width), f32(texture->height)), corner = vec2(first->place.x, first->place.y),
         start = vec2(first->uv.x, first->uv.y) * size;
    vec2 step = (vec2(last->uv.x, last->uv.y) * size - start) / (vec2(last->place.x, last->place.y) - corner);
    u32 texels[IMAGE_SIZE_LIMIT], count = u32(clip.right - clip.left);
    for (i32 y = clip.top; y < clip.bottom; y++) {
        vec2 texel = start + (vec2(f32(clip.left), f32(y)) + 0.5f - corner) * step;
        u32 *row = row_of(image, y) + clip.left;
        sample_span(texture, texel.x, step.x, taps_at(texel.y, texture->height), texels, count);
        if (texture->kind == GUI_TEXTURE_GLYPHS) {
            for (u32 i = 0; i < count; i++)
                row[i] = over(first->color, (texels[i] >> 24) * (first->color >> 24) / 255, row[i]);
        } else {
            for (u32 i = 0; i < count; i++) row[i] = texels[i] | opaque;
        }
    }
}
