/* Edits of the scene's structure, mostly of the selection. Those that rebuild the scene run as tasks. */
#include "viewer/viewer.h"

#include "project/arrange.h"
#include "project/sources.h"

static const f32 new_shape_share = 0.3f; /* of the scene's diagonal */

void select_item(Viewer *viewer, Selectable item, bool extends) {
    selection_choose(&viewer->selection, &viewer->status.document, item, extends);
    viewer->outliner.reveals_selection = true;
    if (item.kind == SELECT_MATERIAL) select_material(viewer, item.index);
}

void select_material(Viewer *viewer, u32 material) {
    if (material != viewer->status.document.settings.view.selected_material)
        viewer_act_unrecorded(viewer, "set_material_view", json_pack("{s:i}", "selectedMaterial", material));
}

void select_nothing(Viewer *viewer) { viewer->selection.items.count = 0; }

static void select_made(Viewer *viewer, json_t *result) {
    const json_t *one = json_object_get(result, "object"), *several = json_object_get(result, "objects");
    select_nothing(viewer);
    for (size_t i = 0; i < (one ? 1 : json_array_size(several)); i++) {
        NodeId id;
        if (document_find_node(&viewer->status.document, one ? one : json_array_get(several, i), &id, &(Error){}))
            select_item(viewer, selectable_of_node(id), true);
    }
}

static json_t *selected_nodes(const Viewer *viewer) {
    return json_pack("{s:o}", "objects", selection_nodes_json(&viewer->selection));
}

bool has_selected_nodes(const Viewer *viewer) { return selection_count(&viewer->selection, SELECT_NODE); }
bool has_movable_selection(const Viewer *viewer) {
    return has_selected_nodes(viewer) || selection_count(&viewer->selection, SELECT_LIGHT);
}

void add_model(Viewer *viewer, const char *path) {
    start_task(viewer, "Adding the model", "add_model", json_pack("{s:o}", "path", json_string_nocheck(path)),
               select_made);
}

/* It stands beside the scene, on the camera's right. */
void add_shape(Viewer *viewer, u32 shape) {
    Bounds bounds = bounds_are_empty(viewer->bounds) ? (Bounds){vec3(0), vec3(1)} : viewer->bounds;
    vec3 extent = bounds.high - bounds.low, right = camera_axes(&viewer->status.document.settings.camera).right;
    f32 size = new_shape_share * length(extent);
    vec3 place = (bounds.low + bounds.high) * 0.5f + right * (0.5f * dot(abs(right), extent) + 0.6f * size);
    place.y = bounds.low.y;
    start_task(viewer, "Adding the shape", "add_shape",
               json_pack("{s:s, s:o, s:o}", "shape", shape_choices[shape].name, "translation", json_vec3(place),
                         "scale", json_vec3(vec3(size))),
               select_made);
}

/* Takes the parameters. */
static void add_and_select_light(Viewer *viewer, json_t *params) {
    u32 index = document_next_light(&viewer->status.document, 0);
    if (viewer_act(viewer, "add_light", params)) select_item(viewer, (Selectable){SELECT_LIGHT, index, 0}, false);
}

void add_light(Viewer *viewer, u32 type) {
    add_and_select_light(viewer, json_pack("{s:s}", "type", light_fields->choices[type].name));
}

void add_material(Viewer *viewer) { give_material(viewer, "New material", "set_material", json_object(), NULL); }

void duplicate_selection(Viewer *viewer) {
    Selection *selection = &viewer->selection;
    Selectable active = selection_active(selection);
    if (has_selected_nodes(viewer)) {
        start_task(viewer, "Duplicating", "duplicate_objects", selected_nodes(viewer), select_made);
    } else if (active.kind == SELECT_LIGHT) {
        LightEdit light = document_light_edit(&viewer->status.document, active.index);
        add_and_select_light(viewer, light_write(&viewer->status.document, &light, true));
    }
}

void delete_selection(Viewer *viewer) {
    const Selection *selection = &viewer->selection;
    for (size_t i = 0; i < selection->items.count; i++)
        if (selection->items.at[i].kind == SELECT_LIGHT)
            viewer_act(viewer, "remove_light", json_pack("{s:i}", "light", selection->items.at[i].index));
    if (has_selected_nodes(viewer)) start_task(viewer, "Deleting", "delete_objects", selected_nodes(viewer), NULL);
    select_nothing(viewer);
}

void group_selection(Viewer *viewer) {
    start_task(viewer, "Grouping", "group_objects", selected_nodes(viewer), select_made);
}
void ungroup_selection(Viewer *viewer) {
    start_task(viewer, "Ungrouping", "ungroup_objects", selected_nodes(viewer), NULL);
}
void ground_selection(Viewer *viewer) {
    start_task(viewer, "Dropping", "drop_to_ground", selected_nodes(viewer), NULL);
}

bool is_shown(const Document *document, Selectable item) {
    return item.kind == SELECT_NODE ? document_node(document, selectable_node(item)).visible
                                    : document_light_edit(document, item.index).options.enabled;
}

void set_shown(Viewer *viewer, Selectable item, bool shown) {
    if (item.kind == SELECT_NODE)
        viewer_act(viewer, "set_object",
                   json_pack("{s:o, s:b}", "object", node_id_json(selectable_node(item)), "visible", shown));
    if (item.kind == SELECT_LIGHT)
        viewer_act(viewer, "set_light", json_pack("{s:i, s:b}", "light", item.index, "enabled", shown));
}

void hide_selection(Viewer *viewer) {
    const Selection *selection = &viewer->selection;
    bool shown = !is_shown(&viewer->status.document, selection_active(selection));
    for (size_t i = 0; i < selection->items.count; i++) set_shown(viewer, selection->items.at[i], shown);
}

static void select_made_material(Viewer *viewer, json_t *) {
    const Document *document = &viewer->status.document;
    const json_t *steps = json_object_get(viewer->task.params, "actions");
    const char *name = json_text_or(json_object_get(json_array_get(steps, 0), "params"), "name", "");
    u32 material = catalog_match(document, material_catalog(document), name, NONE);
    if (material == NONE) return;
    select_material(viewer, material);
    if (json_array_size(steps) < 3) select_item(viewer, (Selectable){SELECT_MATERIAL, material, 0}, false);
}

static json_t *step(const char *action, json_t *params) {
    return json_pack("{s:s, s:o}", "method", action, "params", params);
}

/* Makes Viewer.look a material, in one undo step. Takes `target`, the parameters that assign it, or NULL. */
static void make_look(Viewer *viewer, json_t *target) {
    const Document *document = &viewer->status.document;
    char name[NAME_LIMIT + 1];
    unique_name(document, material_catalog(document), json_text_or(viewer->look, "name", ""), name);
    json_t *steps =
        json_pack("[oo]", step("create_material", json_pack("{s:s}", "name", name)),
                  step(viewer->look_action,
                       json_with(json_deep_copy(json_object_get(viewer->look, "params")), "name", json_string(name))));
    if (target) steps = json_plus(steps, step("assign_material", json_with(target, "material", json_string(name))));
    start_task(viewer, "Making the material", "run_actions", json_pack("{s:o}", "actions", steps),
               select_made_material);
}

static void restyle(Viewer *viewer, u32 material) {
    start_task(viewer, "Changing the material", viewer->look_action,
               json_with(json_deep_copy(json_object_get(viewer->look, "params")), "index", json_integer(material)),
               NULL);
}

void give_material(Viewer *viewer, const char *name, const char *action, json_t *params, const GuiPoint *place) {
    Selectable active = selection_active(&viewer->selection);
    bool has_look = json_object_size(params);
    json_decref(viewer->look);
    viewer->look =
        json_pack("{s:o, s:o, s:b}", "name", json_text(name), "params", params, "restyles", viewer->input.shift);
    viewer->look_action = action;
    if (place) {
        render_thread_ask(&viewer->render_thread, PROBE_DROP, *place);
    } else if (active.kind == SELECT_MATERIAL && has_look) {
        restyle(viewer, active.index);
    } else {
        make_look(viewer, has_selected_nodes(viewer) ? selected_nodes(viewer) : NULL);
    }
}

bool probe_hits_part(const Viewer *viewer, const Probe *probe) {
    const Document *document = &viewer->status.document;
    return probe->hit && probe->light == NONE && probe->instance < document->asset->scene->instances.count &&
           probe->material < document->asset->scene->materials.count &&
           document_has_instance(document, probe->instance);
}

void finish_material_drop(Viewer *viewer, const Probe *probe) {
    if (!probe_hits_part(viewer, probe)) {
        show_notice(viewer, "Drop a material on a part of a model.");
        return;
    }
    NodeId node = document_node_of_instance(&viewer->status.document, probe->instance);
    select_item(viewer, selectable_of_node(node), false);
    if (json_flag_or(viewer->look, "restyles", false)) {
        select_material(viewer, probe->material);
        restyle(viewer, probe->material);
    } else {
        make_look(viewer, json_pack("{s:[o], s:i}", "objects", node_id_json(node), "slot", probe->part));
    }
}
