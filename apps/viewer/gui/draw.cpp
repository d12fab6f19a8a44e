// Shapes and text that are no widgets.
#include "viewer/gui/fonts.h"
#include "viewer/gui/style.h"

void gui_draw_box(GuiBox box, uint32_t color) {
    ImGui::GetWindowDrawList()->AddRectFilled(start_of(box), end_of(box), packed(color));
}

void gui_draw_frame(GuiBox box, uint32_t color, float width) {
    gui_draw_box({box.x, box.y, box.width, width}, color);
    gui_draw_box({box.x, box.y + box.height - width, box.width, width}, color);
    gui_draw_box({box.x, box.y + width, width, box.height - 2 * width}, color);
    gui_draw_box({box.x + box.width - width, box.y + width, width, box.height - 2 * width}, color);
}

static ImDrawList *trace(const GuiPoint *points, size_t count) {
    ImDrawList *list = ImGui::GetWindowDrawList();
    for (size_t i = 0; i < count; i++) list->PathLineTo(point_of(points[i]));
    return list;
}

void gui_draw_line(const GuiPoint *points, size_t count, uint32_t color, float width) {
    trace(points, count)->PathStroke(packed(color), width, ImDrawFlags_None);
}

void gui_draw_polygon(const GuiPoint *points, size_t count, uint32_t color) {
    trace(points, count)->PathFillConvex(packed(color));
}

void gui_draw_circle(GuiPoint center, float radius, uint32_t color, float width) {
    ImDrawList *list = ImGui::GetWindowDrawList();
    if (width > 0) {
        list->AddCircle(point_of(center), radius, packed(color), 0, width);
    } else {
        list->AddCircleFilled(point_of(center), radius, packed(color));
    }
}

void gui_draw_texture(const GuiTexture *texture, GuiBox box) {
    ImGui::GetWindowDrawList()->AddImage(reinterpret_cast<ImTextureID>(texture), start_of(box), end_of(box));
}

void gui_begin_clip(GuiBox box) { ImGui::GetWindowDrawList()->PushClipRect(start_of(box), end_of(box), true); }
void gui_end_clip() { ImGui::GetWindowDrawList()->PopClipRect(); }

void gui_draw_words(GuiPoint place, float width, uint32_t color, const char *text) {
    text = text_in_visual_order(text);
    ImGui::PushStyleColor(ImGuiCol_Text, packed(color));
    ImGui::RenderTextEllipsis(ImGui::GetWindowDrawList(), point_of(place), {place.x + width, place.y + 2 * gui_unit()},
                              place.x + width, text, text + strcspn(text, "\n"), nullptr);
    ImGui::PopStyleColor();
}

void gui_draw_text(GuiPoint place, GuiTone tone, const char *text) {
    text = text_in_visual_order(text);
    ImVec2 size = ImGui::CalcTextSize(text);
    float margin = ImFloor(gui_unit() / 3);
    gui_draw_box({place.x - margin, place.y - margin, size.x + 2 * margin, size.y + 2 * margin}, 0x141414d8);
    ImGui::GetWindowDrawList()->AddText(point_of(place), packed(tone_color(tone, false)), text);
}
