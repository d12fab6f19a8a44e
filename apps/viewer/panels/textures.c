/* The Textures tab of a material. */
#include "viewer/panels/panels.h"

#include "project/materials.h"

#include <stdio.h>

enum { THUMBNAIL_SIZE = 96 };

/* Within one asset an image's index is never used for another. */
static const GuiTexture *thumbnail_of(Viewer *viewer, u32 slot, u32 image_index, const Image *image) {
    Thumbnail *thumbnail = &viewer->thumbnails[slot];
    uint64_t scene = viewer->status.revisions.scene;
    if (thumbnail->image != image_index || thumbnail->scene != scene) {
        texture_free(&thumbnail->texture);
        *thumbnail = (Thumbnail){.image = image_index, .scene = scene};
        if (image->pixels) texture_of_image(image, THUMBNAIL_SIZE, &thumbnail->texture, &(Error){});
    }
    return thumbnail->texture.pixels ? &thumbnail->texture : NULL;
}

static json_t *subject(u32 material, u32 slot) { return json_pack("{s:i, s:i}", "index", material, "slot", slot); }

static void open_texture(Viewer *viewer, u32 material, u32 slot) {
    viewer->chooser.material = material;
    viewer->chooser.slot = viewer->selected_slot = slot;
    choose_file(viewer, DIALOG_TEXTURE);
}

static void draw_slot_heading(Viewer *viewer, u32 slot, u32 image_index) {
    const SceneImage *image = document_image(&viewer->status.document, image_index);
    GuiBox area = gui_available();
    f32 side = floor(3.6f * gui_unit());
    const GuiTexture *thumbnail = image ? thumbnail_of(viewer, slot, image_index, &image->image) : NULL;
    gui_draw_box((GuiBox){area.x, area.y, side, side}, 0x191919ff);
    if (thumbnail) gui_draw_texture(thumbnail, texture_fit(thumbnail, (GuiBox){area.x, area.y, side, side}));
    gui_space((GuiPoint){side, side});
    gui_same_line(0);
    char size[48] = "", text[256];
    if (image)
        snprintf(size, sizeof size, image->image.pixels ? "%u x %u" : "Cannot be read", image->image.width,
                 image->image.height);
    snprintf(text, sizeof text, "%s\n%.40s\n%s", slot_choices[slot].label, image ? path_name(image->path) : "Cleared",
             size);
    gui_text(image && image->failure ? GUI_WARNING : GUI_PLAIN, text);
    if (image) gui_tooltip(image->failure ? image->failure : image->path);
}

static void draw_slot(Viewer *viewer, u32 material, u32 slot, const TextureBinding *shown,
                      const TextureBinding *imported) {
    draw_slot_heading(viewer, slot, shown->image);
    bool placing = viewer->selected_slot == slot, has_image = shown->image != NONE;
    if (row_button("Open...", 0, 4, true, "Loads another image into this slot.")) open_texture(viewer, material, slot);
    if (row_button("Clear", 1, 4, has_image, "Leaves the slot's factor alone."))
        viewer_act(viewer, "set_material_texture", json_with(subject(material, slot), "clear", json_true()));
    if (row_button("Reset", 2, 4, true, "Goes back to the imported image and placement."))
        viewer_act(viewer, "set_material_texture", json_with(subject(material, slot), "resetToSource", json_true()));
    if (row_button(placing ? "Less###place" : "Place...###place", 3, 4, has_image,
                   "Tiling, offset, wrapping and channel."))
        viewer->selected_slot = placing ? NONE : slot;
    if (placing && has_image) {
        TextureBinding edited = *shown;
        Form form = {viewer, binding_fields, shown, &edited, imported};
        form_rows(form, "*");
        form_submit(viewer, form, "set_material_texture", subject(material, slot));
    }
    gui_separator();
}

void draw_texture_tab(Viewer *viewer, u32 material) {
    const Document *document = &viewer->status.document;
    const TextureBinding *bindings = document_material(document, material)->textures,
                         *imported = document->asset->scene->materials.at[material].textures;
    for (u32 slot = 0; slot < SLOT_COUNT; slot++) {
        if (bindings[slot].image == NONE && imported[slot].image == NONE) continue;
        gui_push_id(&slot_choices[slot]);
        draw_slot(viewer, material, slot, &bindings[slot], &imported[slot]);
        gui_pop_id();
    }
    gui_next_width(-1);
    if (!gui_begin_choice("##add", "Add a texture")) return;
    for (u32 slot = 0; slot < SLOT_COUNT; slot++)
        if (bindings[slot].image == NONE && gui_row(slot, slot_choices[slot].label, "", false))
            open_texture(viewer, material, slot);
    gui_end_choice();
}
