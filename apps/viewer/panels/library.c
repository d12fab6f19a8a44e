/* The Library tab: a grid of thumbnails to drag onto the picture. */
#include "viewer/panels/panels.h"

static const f32 tile_lines = 5; /* about as wide */

static bool starts_category(const Library *library, size_t i) {
    return !i || strcmp(library->items.at[i].category, library->items.at[i - 1].category) != 0;
}

static void choose_category(Library *library) {
    if (!gui_begin_choice("##category", *library->category ? library->category : "Everything")) return;
    if (gui_row(library->items.count, "Everything", "", !*library->category)) *library->category = '\0';
    for (size_t i = 0; i < library->items.count; i++) {
        const char *category = library->items.at[i].category;
        if (starts_category(library, i) && gui_row(i, category, "", strcmp(category, library->category) == 0))
            memcpy(library->category, category, sizeof library->category);
    }
    gui_end_choice();
}

static void draw_centered(const char *text, GuiPoint place, f32 width) {
    f32 indent = floor(max(width - gui_text_width(text), 0.0f) / 2);
    gui_draw_words((GuiPoint){place.x + indent, place.y}, width - indent, gui_tone_color(GUI_PLAIN), text);
}

/* On two lines, if it does not fit on one and has words to break between. */
static void draw_name(const char *name, GuiPoint place, f32 width) {
    char first[NAME_LIMIT + 1];
    size_t length = strlen(name);
    memcpy(first, name, length + 1);
    for (size_t i = length; i-- > 1 && gui_text_width(first) > width;)
        if (first[i] == ' ' || first[i] == '_') first[length = i] = '\0';
    draw_centered(first, place, width);
    if (name[length]) draw_centered(name + length + 1, (GuiPoint){place.x, place.y + gui_unit()}, width);
}

static void draw_tile(Viewer *viewer, LibraryItem *item, u32 index, GuiBox box) {
    GuiBox image = {box.x, box.y, box.width, box.width};
    gui_push_number(index);
    gui_grip("tile", box);
    gui_pop_id();
    if (gui_drag_from(GUI_DRAG_LIBRARY_ITEM, item->name)) {
        viewer->library.dragged = index;
    } else {
        gui_tooltip(item->name);
    }
    if (gui_is_hovered() && viewer->input.double_clicked) library_apply(viewer, item, NULL);
    if (!gui_is_in_view()) return;
    thumbnail_request(viewer, item);
    if (item->thumbnail.pixels) {
        gui_draw_texture(&item->thumbnail, image);
    } else {
        gui_draw_box(image, 0x80808030);
    }
    if (gui_is_hovered()) gui_draw_frame(image, selection_color, 2);
    draw_name(item->name, (GuiPoint){box.x, box.y + box.width + 2}, box.width);
}

static void draw_grid(Viewer *viewer) {
    const Library *library = &viewer->library;
    GuiBox area = gui_available();
    f32 unit = gui_unit(), gap = floor(unit / 3), columns = max(roundf(area.width / (tile_lines * unit + gap)), 1.0f);
    f32 width = floor((area.width + gap) / columns) - gap, y = 0;
    u32 column = 0;
    const char *heading = NULL;
    for (u32 i = 0; library->items.at && i < library->items.count; i++) {
        LibraryItem *item = &library->items.at[i];
        if ((*library->category && strcmp(item->category, library->category) != 0) ||
            !(name_contains(item->name, library->search) || name_contains(item->category, library->search)))
            continue;
        if (!heading || strcmp(heading, item->category) != 0) {
            gui_text(GUI_DIM, heading = item->category);
            column = 0;
        }
        if (!column) y = gui_available().y;
        draw_tile(viewer, item, i,
                  (GuiBox){area.x + f32(column) * (width + gap), y, width, width + floor(2.2f * unit)});
        column = (column + 1) % u32(columns);
    }
    if (!heading) gui_text(GUI_DIM, "Nothing has that name.");
    gui_text(GUI_DIM,
             "Drag one onto the picture, or double-click it for the selection. HDRIs come from the folders of those "
             "that you have opened.");
}

void draw_library(Viewer *viewer) {
    Library *library = &viewer->library;
    library_list(viewer);
    gui_next_width(floor(gui_available().width / 2));
    gui_input("##search", "Search", library->search, sizeof library->search, false);
    gui_same_line(0);
    gui_next_width(-1);
    choose_category(library);
    gui_begin_area("grid", 0, false);
    draw_grid(viewer);
    gui_end_area();
}
