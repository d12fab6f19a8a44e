/* The outliner: all that can be selected, as one list that folds. A search lists every match, folded or not. */
#include "viewer/panels/panels.h"

#include "project/materials.h"

const char *selectable_name(const Document *document, Selectable item) {
    static const char *const names[] = {[SELECT_SCENE] = "Scene",
                                        [SELECT_CAMERA] = "Camera",
                                        [SELECT_ENVIRONMENT] = "Environment",
                                        [SELECT_STUDIO] = "Studio, ground and background",
                                        [SELECT_IMAGE] = "Exposure and colour",
                                        [SELECT_NODE] = "Unnamed part",
                                        [SELECT_MATERIAL] = "Unnamed material",
                                        [SELECT_VIEW] = "Unnamed view"};
    const char *name = item.kind == SELECT_NODE       ? document_node_name(document, selectable_node(item))
                       : item.kind == SELECT_LIGHT    ? light_name(document, item.index)
                       : item.kind == SELECT_MATERIAL ? document_material(document, item.index)->name
                       : item.kind == SELECT_VIEW     ? document_camera_at(document, item.index).name
                                                      : NULL;
    return name && *name ? name : names[item.kind];
}

static size_t opened_position(const Outliner *outliner, u32 object) {
    size_t i = 0;
    while (i < outliner->opened_objects.count && outliner->opened_objects.at[i] != object) i++;
    return i;
}

static bool is_open(const Outliner *outliner, const OutlinerRow *row) {
    return *outliner->search ||
           (row->is_heading ? !(outliner->closed_lists >> row->item.kind & 1)
                            : opened_position(outliner, row->item.index) < outliner->opened_objects.count);
}

static void set_object_open(Outliner *outliner, u32 object, bool open) {
    IndexList *list = &outliner->opened_objects;
    size_t position = opened_position(outliner, object);
    if (open && position == list->count) (void)ARRAY_PUSH(list, &(Error){}, object);
    if (!open && position < list->count) list->at[position] = list->at[--list->count];
}

/* Says whether what is below it is to be listed. */
static bool add_row(Viewer *viewer, OutlinerRow row) {
    Outliner *outliner = &viewer->outliner;
    if (!*outliner->search ||
        (!row.is_heading && name_contains(selectable_name(&viewer->status.document, row.item), outliner->search)))
        (void)ARRAY_PUSH(&outliner->rows, &(Error){}, row);
    return row.has_children && is_open(outliner, &row);
}

typedef struct {
    u32 parent;
    NodeId id;
} Link;
typedef ARRAY(Link) Links;

static int compare_links(const void *first, const void *second) {
    const Link *a = first, *b = second;
    u32 keys[2][3] = {{a->parent, a->id.object, a->id.part}, {b->parent, b->id.object, b->id.part}};
    for (int i = 0; i < 3; i++)
        if (keys[0][i] != keys[1][i]) return keys[0][i] < keys[1][i] ? -1 : 1;
    return 0;
}

/* Every node, sorted by its parent. */
static void link_nodes(const Document *document, Links *links) {
    Error error;
    TABLE_EACH(SceneObject, object, document->objects)
    (void)ARRAY_PUSH(links, &error, (Link){object->node.parent, node_of_object(object->id)});
    for (u32 i = 0; i < document->asset->scene->instances.count; i++) {
        if (!document_has_instance(document, i)) continue;
        NodeId id = document_node_of_instance(document, i);
        if (id.part != NONE) (void)ARRAY_PUSH(links, &error, (Link){document_node(document, id).parent, id});
    }
    if (links->count) qsort(links->at, links->count, sizeof *links->at, compare_links);
}

/* The position of its first child; the count if it has none. */
static size_t first_child(const Links *links, u32 parent) {
    size_t low = 0, high = links->count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (links->at[middle].parent < parent) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low < links->count && links->at[low].parent == parent ? low : links->count;
}

static void add_children(Viewer *viewer, const Links *links, u32 parent, u32 depth) {
    for (size_t i = first_child(links, parent); i < links->count && links->at[i].parent == parent; i++) {
        NodeId id = links->at[i].id;
        bool has_children = id.part == NONE && first_child(links, id.object) < links->count;
        if (add_row(viewer, (OutlinerRow){selectable_of_node(id), depth, false, has_children}))
            add_children(viewer, links, id.object, depth + 1);
    }
}

static bool add_heading(Viewer *viewer, SelectableKind kind, u32 count) {
    return count && add_row(viewer, (OutlinerRow){{kind, NONE, NONE}, 0, true, true});
}

static void add_catalog(Viewer *viewer, SelectableKind kind, Catalog catalog) {
    const Document *document = &viewer->status.document;
    bool is_listed = add_heading(viewer, kind, catalog.count);
    for (u32 i = 0; is_listed && i < catalog.count; i++) {
        u32 index = catalog.index_at ? catalog.index_at(document, i) : i;
        if (index != NONE && (kind != SELECT_MATERIAL || catalog.name_at(document, i)))
            add_row(viewer, (OutlinerRow){{kind, index, 0}, .depth = 1});
    }
}

static void list_rows(Viewer *viewer) {
    const Document *document = &viewer->status.document;
    Outliner *outliner = &viewer->outliner;
    uint64_t signs[] = {document->revision, (uintptr_t)document->asset, outliner->closed_lists};
    uint64_t key = hash_text(hash_bytes(hash_bytes(0, signs, sizeof signs), outliner->opened_objects.at,
                                        outliner->opened_objects.count * sizeof(u32)),
                             outliner->search);
    if (key == outliner->key) return;
    outliner->key = key;
    outliner->rows.count = 0;
    for (SelectableKind kind = SELECT_SCENE; kind < SELECT_NODE; kind++)
        add_row(viewer, (OutlinerRow){.item.kind = kind});
    if (add_heading(viewer, SELECT_NODE, table_count(document->objects))) {
        Links links = {};
        link_nodes(document, &links);
        add_children(viewer, &links, NONE, 1);
        ARRAY_FREE(&links);
    }
    add_catalog(viewer, SELECT_LIGHT, light_catalog(document));
    add_catalog(viewer, SELECT_VIEW, camera_catalog(document));
    add_catalog(viewer, SELECT_MATERIAL, material_catalog(document));
}

static void draw_arrow(vec2 center, bool is_down, uint32_t color) {
    f32 size = 0.27f * gui_unit();
    vec2 along = is_down ? vec2(0, size) : vec2(size, 0), across = vec2(-along.y, along.x);
    vec2 corners[] = {center + along, center - along * 0.7f + across, center - along * 0.7f - across};
    gui_draw_polygon(
        (GuiPoint[]){{corners[0].x, corners[0].y}, {corners[1].x, corners[1].y}, {corners[2].x, corners[2].y}}, 3,
        color);
}

static void draw_eye(GuiPoint center, bool is_open, uint32_t color) {
    enum { LID_POINTS = 9 };
    f32 unit = gui_unit();
    for (int lid = is_open ? -1 : 1; lid <= 1; lid += 2) {
        GuiPoint points[LID_POINTS];
        for (int i = 0; i < LID_POINTS; i++) {
            f32 across = 2 * f32(i) / (LID_POINTS - 1) - 1;
            points[i] =
                (GuiPoint){center.x + 0.45f * unit * across, center.y + 0.27f * unit * f32(lid) * (1 - square(across))};
        }
        gui_draw_line(points, LID_POINTS, color, unit / 13);
    }
    if (is_open) gui_draw_circle(center, 0.14f * unit, color, 0);
}

static const char *note_of(const Document *document, Selectable item) {
    if (item.kind == SELECT_LIGHT)
        return light_fields->choices[document_light_edit(document, item.index).light.type].name;
    if (item.kind == SELECT_VIEW) return item.index < document->asset->scene->cameras.count ? "" : "saved";
    if (item.kind != SELECT_MATERIAL) return "";
    return !document->asset->material_uses[item.index].is_used ? "unused"
           : table_find(document->materials, item.index)       ? "edited"
                                                               : "";
}

static void move_selection_under(Viewer *viewer, u32 parent) {
    const Selection *selection = &viewer->selection;
    for (size_t i = 0; i < selection->items.count; i++)
        if (selection->items.at[i].kind == SELECT_NODE)
            viewer_act(viewer, "set_object",
                       json_pack("{s:o, s:o}", "object", node_id_json(selectable_node(selection->items.at[i])),
                                 "parent", parent == NONE ? json_string("") : json_integer(parent)));
    viewer->outliner.reveals_selection = true;
}

static void take_drags(Viewer *viewer, const OutlinerRow *row, const char *name) {
    Selectable item = row->item;
    if (item.kind != SELECT_NODE) return;
    if (!row->is_heading && gui_drag_from(GUI_DRAG_NODE, name) && !selection_has(&viewer->selection, item))
        selection_choose(&viewer->selection, &viewer->status.document, item, false);
    if (item.part == NONE && gui_dropped_on(GUI_DRAG_NODE)) move_selection_under(viewer, item.index);
}

static void draw_row(void *context, size_t position) {
    static const char *const headings[] = {
        [SELECT_NODE] = "Models", [SELECT_LIGHT] = "Lights", [SELECT_MATERIAL] = "Materials", [SELECT_VIEW] = "Views"};
    Viewer *viewer = context;
    Outliner *outliner = &viewer->outliner;
    const Document *document = &viewer->status.document;
    const GuiInput *input = &viewer->input;
    OutlinerRow row = outliner->rows.at[position];
    Selectable item = row.item;
    GuiBox area = gui_available();
    f32 unit = gui_unit(), left = area.x + floor(f32(*outliner->search ? 0 : min(row.depth, 10u)) * 0.9f * unit),
        right = area.x + area.width;
    bool has_eye = !row.is_heading && (item.kind == SELECT_NODE || item.kind == SELECT_LIGHT),
         shown = !has_eye || is_shown(document, item);
    const char *name = row.is_heading ? headings[item.kind] : selectable_name(document, item),
               *note = row.is_heading ? "" : note_of(document, item);
    bool clicked = gui_line(position, selection_has(&viewer->selection, item));
    if (row.has_children)
        draw_arrow(vec2(left + 0.4f * unit, area.y + 0.55f * unit), is_open(outliner, &row), gui_tone_color(GUI_DIM));
    if (has_eye) draw_eye((GuiPoint){right - 0.8f * unit, area.y + 0.55f * unit}, shown, gui_tone_color(GUI_DIM));
    f32 note_left = right - (has_eye ? 1.8f : 0.3f) * unit - gui_text_width(note), name_left = left + 1.1f * unit;
    gui_draw_words((GuiPoint){name_left, area.y}, note_left - name_left - unit / 2,
                   gui_tone_color(row.is_heading || !shown ? GUI_DIM : GUI_PLAIN), name);
    gui_draw_words((GuiPoint){note_left, area.y}, area.width, gui_tone_color(GUI_DIM), note);
    take_drags(viewer, &row, name);
    if (has_eye && gui_was_right_clicked() && !selection_has(&viewer->selection, item))
        select_item(viewer, item, false);
    outliner->opens_menu |= has_eye && gui_was_right_clicked();
    if (!clicked) return;
    if (row.is_heading) {
        outliner->closed_lists ^= 1u << item.kind;
    } else if (row.has_children && input->mouse.x < name_left) {
        set_object_open(outliner, item.index, !is_open(outliner, &row));
    } else if (has_eye && input->mouse.x > right - 1.6f * unit) {
        set_shown(viewer, item, !shown);
    } else {
        select_item(viewer, item, input->shift || input->control);
    }
}

static void open_down_to(Viewer *viewer, Selectable item) {
    const Document *document = &viewer->status.document;
    viewer->outliner.closed_lists &= ~(1u << item.kind);
    if (item.kind != SELECT_NODE) return;
    for (u32 parent = document_node(document, selectable_node(item)).parent; parent != NONE;
         parent = document_object(document, parent)->node.parent)
        set_object_open(&viewer->outliner, parent, true);
}

void draw_outliner(Viewer *viewer) {
    Outliner *outliner = &viewer->outliner;
    Selectable active = selection_active(&viewer->selection);
    f32 button_width = floor(4 * gui_unit());
    bool reveals = outliner->reveals_selection;
    outliner->reveals_selection = outliner->opens_menu = false;
    gui_next_width(-button_width - gui_unit() / 2);
    gui_input("##search", "Search", outliner->search, sizeof outliner->search, false);
    gui_same_line(0);
    if (gui_begin_popup("add", gui_button("Add", -1))) {
        draw_menu_items(viewer, "Add");
        gui_end_popup();
    }
    if (reveals) open_down_to(viewer, active);
    list_rows(viewer);
    gui_begin_area("rows", 0, true);
    for (size_t i = 0; reveals && i < outliner->rows.count; i++)
        if (selectables_match(outliner->rows.at[i].item, active)) gui_reveal_row(i);
    gui_rows(outliner->rows.count, draw_row, viewer);
    gui_end_area();
    if (gui_begin_popup("edit", outliner->opens_menu)) {
        draw_menu_items(viewer, "Edit");
        gui_end_popup();
    }
}
