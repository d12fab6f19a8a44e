#include "viewer/gui/canvas.h"

#include "base/hash.h"
#include "base/memory.h"

static const u32 backdrop = 0xff121212;

/* A triangle, or an upright rectangle of one colour from `a` to `c`. */
typedef struct {
    const GuiVertex *a, *b, *c;
    bool is_rectangle;
    PixelBox box; /* clipped */
} Shape;

typedef struct {
    Canvas *canvas;
    void (*visit)(Canvas *canvas, const GuiBatch *batch, const Shape *shape);
} Walk;

static vec2 place_of(const GuiVertex *vertex) { return vec2(vertex->place.x, vertex->place.y); }

/* Dear ImGui gives a rectangle as the triangles (a, b, c) and (a, c, d). */
static bool starts_rectangle(const GuiBatch *batch, u32 first) {
    const uint16_t *index = batch->indices + first;
    if (first + 6 > batch->index_count || index[3] != index[0] || index[4] != index[2]) return false;
    const GuiVertex *a = &batch->vertices[index[0]], *b = &batch->vertices[index[1]], *c = &batch->vertices[index[2]],
                    *d = &batch->vertices[index[5]];
    return a->place.y == b->place.y && b->place.x == c->place.x && c->place.y == d->place.y &&
           d->place.x == a->place.x && a->color == b->color && a->color == c->color && a->color == d->color;
}

static void walk_batch(void *context, const GuiBatch *batch) {
    const Walk *walk = context;
    const Image *image = &walk->canvas->image;
    vec2 corner = vec2(batch->clip.x, batch->clip.y);
    PixelBox clip = pixel_box_overlap(pixel_box_between(corner, corner + vec2(batch->clip.width, batch->clip.height)),
                                      (PixelBox){0, 0, i32(image->width), i32(image->height)});
    for (u32 i = 0; i < batch->index_count;) {
        Shape shape = {&batch->vertices[batch->indices[i]], &batch->vertices[batch->indices[i + 1]],
                       &batch->vertices[batch->indices[i + 2]], .is_rectangle = starts_rectangle(batch, i)};
        vec2 a = place_of(shape.a), b = place_of(shape.b), c = place_of(shape.c);
        shape.box = pixel_box_overlap(clip, pixel_box_between(min(a, min(b, c)), max(a, max(b, c))));
        if (shape.box.left < shape.box.right && shape.box.top < shape.box.bottom && is_finite(dot(a + b + c, vec2(1))))
            walk->visit(walk->canvas, batch, &shape);
        i += shape.is_rectangle ? 6 : 3;
    }
}

static PixelBox tiles_under(PixelBox box) {
    return (PixelBox){box.left / CANVAS_TILE, box.top / CANVAS_TILE, (box.right - 1) / CANVAS_TILE + 1,
                      (box.bottom - 1) / CANVAS_TILE + 1};
}

static bool is_hole(const Canvas *canvas, const GuiBatch *batch) {
    return canvas->leaves_hole && batch->texture.kind == GUI_TEXTURE_LIVE;
}

static void hash_shape(Canvas *canvas, const GuiBatch *batch, const Shape *shape) {
    struct {
        GuiVertex corners[3];
        u32 kind;
        PixelBox box;
    } key = {{*shape->a, *shape->b, *shape->c}, 2 * batch->texture.kind + shape->is_rectangle, shape->box};
    uint64_t words[sizeof key / sizeof(uint64_t)], hash = is_hole(canvas, batch) ? 0 : batch->texture.serial;
    memcpy(words, &key, sizeof words);
    for (size_t i = 0; i < COUNT_OF(words); i++) hash = hash_number(hash, words[i]);
    PixelBox tiles = tiles_under(shape->box);
    for (i32 row = tiles.top; row < tiles.bottom; row++)
        for (i32 column = tiles.left; column < tiles.right; column++) {
            CanvasTile *tile = &canvas->tiles[u32(row) * canvas->columns + u32(column)];
            tile->hash = hash_number(tile->hash, hash);
        }
    if (batch->texture.kind != GUI_TEXTURE_LIVE) return;
    canvas->live = batch->texture;
    canvas->live_box = pixel_box_between(place_of(shape->a), place_of(shape->c));
}

PixelBox canvas_tile_box(u32 width, u32 height, u32 tile) {
    u32 columns = (width + CANVAS_TILE - 1) / CANVAS_TILE, x = tile % columns * CANVAS_TILE,
        y = tile / columns * CANVAS_TILE;
    return (PixelBox){i32(x), i32(y), i32(min(x + CANVAS_TILE, width)), i32(min(y + CANVAS_TILE, height))};
}

/* Changed tiles that lie side by side are drawn as one, for longer spans. */
static void draw_shape(Canvas *canvas, const GuiBatch *batch, const Shape *shape) {
    PixelBox tiles = tiles_under(shape->box);
    for (i32 row = tiles.top; row < tiles.bottom; row++) {
        const CanvasTile *line = &canvas->tiles[u32(row) * canvas->columns];
        for (i32 first = tiles.left, end; first < tiles.right; first = end + 1) {
            for (end = first; end < tiles.right && line[end].changed;) end++;
            if (end == first) continue;
            PixelBox clip = pixel_box_overlap(shape->box, (PixelBox){first * CANVAS_TILE, row * CANVAS_TILE,
                                                                     end * CANVAS_TILE, (row + 1) * CANVAS_TILE});
            if (is_hole(canvas, batch)) {
                raster_clear(&canvas->image, clip, 0);
            } else if (shape->is_rectangle) {
                raster_rectangle(&canvas->image, clip, shape->a, shape->c, &batch->texture);
            } else {
                raster_triangle(&canvas->image, clip, shape->a, shape->b, shape->c);
            }
        }
    }
}

static bool resize(Canvas *canvas, u32 width, u32 height, Error *error) {
    if (canvas->tiles && canvas->image.width == width && canvas->image.height == height) return true;
    canvas_free(canvas);
    canvas->columns = (width + CANVAS_TILE - 1) / CANVAS_TILE;
    canvas->rows = (height + CANVAS_TILE - 1) / CANVAS_TILE;
    return image_create(&canvas->image, width, height, PIXEL_RGBA8, error) &&
           ALLOCATE(canvas->tiles, (size_t)canvas->columns * canvas->rows, error);
}

bool canvas_draw(Canvas *canvas, u32 width, u32 height, Error *error) {
    if (!resize(canvas, width, height, error)) return false;
    u32 count = canvas->columns * canvas->rows;
    bool changed = false;
    for (u32 i = 0; i < count; i++) canvas->tiles[i].hash = 1;
    canvas->live = (GuiTexture){};
    canvas->live_box = (PixelBox){};
    gui_each_batch(walk_batch, &(Walk){canvas, hash_shape});
    for (u32 i = 0; i < count; i++) {
        CanvasTile *tile = &canvas->tiles[i];
        changed |= tile->changed = tile->hash != tile->drawn_hash;
        tile->drawn_hash = tile->hash;
        if (tile->changed) raster_clear(&canvas->image, canvas_tile_box(width, height, i), backdrop);
    }
    if (changed) gui_each_batch(walk_batch, &(Walk){canvas, draw_shape});
    return true;
}

void canvas_free(Canvas *canvas) {
    image_free(&canvas->image);
    free(canvas->tiles);
    *canvas = (Canvas){.leaves_hole = canvas->leaves_hole};
}
