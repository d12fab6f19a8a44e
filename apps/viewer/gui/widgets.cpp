#include "viewer/gui/fonts.h"
#include "viewer/gui/style.h"

static void close_on_escape() {
    if (ImGui::IsKeyPressed(ImGuiKey_Escape, false)) ImGui::CloseCurrentPopup();
}

void gui_begin_pane(const char *label, GuiBox box, bool is_canvas) {
    ImGui::SetNextWindowPos({box.x, box.y});
    ImGui::SetNextWindowSize({box.width, box.height});
    ImGui::PushStyleVar(ImGuiStyleVar_WindowMinSize, {1, 1});
    ImGui::Begin(label, nullptr,
                 ImGuiWindowFlags_NoDecoration | ImGuiWindowFlags_NoMove | ImGuiWindowFlags_NoScrollWithMouse |
                     ImGuiWindowFlags_NoFocusOnAppearing | ImGuiWindowFlags_NoBringToFrontOnFocus |
                     (is_canvas ? ImGuiWindowFlags_NoBackground : 0));
    ImGui::PopStyleVar();
}

void gui_begin_overlay(const char *label, GuiBox box) {
    gui_begin_pane(label, box, false);
    ImGui::BringWindowToDisplayFront(ImGui::GetCurrentWindow());
}

void gui_end_pane() { ImGui::End(); }
void gui_begin_area(const char *label, float height, bool framed) {
    ImGui::BeginChild(label, {0, height}, framed ? ImGuiChildFlags_FrameStyle : 0);
}
void gui_begin_column(const char *label, float width) { ImGui::BeginChild(label, {width, 0}); }
void gui_end_area() { ImGui::EndChild(); }
bool gui_begin_menu_bar() { return ImGui::BeginMainMenuBar(); }
void gui_end_menu_bar() { ImGui::EndMainMenuBar(); }
bool gui_begin_menu(const char *label) { return ImGui::BeginMenu(label); }
void gui_end_menu() {
    close_on_escape();
    ImGui::EndMenu();
}
bool gui_menu_item(const char *label, const char *keys, bool checked, bool enabled) {
    return ImGui::MenuItem(label, keys, checked, enabled);
}
bool gui_begin_popup(const char *label, bool opens) {
    if (opens) ImGui::OpenPopup(label);
    return ImGui::BeginPopup(label);
}
void gui_end_popup() {
    close_on_escape();
    ImGui::EndPopup();
}
bool gui_begin_tabs(const char *label) { return ImGui::BeginTabBar(label); }
void gui_end_tabs() { ImGui::EndTabBar(); }
bool gui_begin_tab(const char *label, bool select) {
    return ImGui::BeginTabItem(label, nullptr, select ? ImGuiTabItemFlags_SetSelected : 0);
}
void gui_end_tab() { ImGui::EndTabItem(); }

bool gui_begin_dialog(const char *label, float width) {
    if (!ImGui::IsPopupOpen(label)) ImGui::OpenPopup(label);
    ImGui::SetNextWindowPos(ImGui::GetMainViewport()->GetCenter(), ImGuiCond_Always, {0.5f, 0.5f});
    ImGui::SetNextWindowSize({ImMin(width, ImGui::GetIO().DisplaySize.x), 0});
    return ImGui::BeginPopupModal(label, nullptr, ImGuiWindowFlags_NoResize | ImGuiWindowFlags_NoMove);
}

void gui_close_dialog() { ImGui::CloseCurrentPopup(); }
void gui_end_dialog() { ImGui::EndPopup(); }
bool gui_begin_choice(const char *label, const char *shown) {
    GuiBox box = gui_available();
    ImVec2 padding = ImGui::GetStyle().FramePadding;
    float width = ImGui::CalcItemWidth() - gui_row_height() - padding.x;
    ImGuiWindow *window = ImGui::GetCurrentWindow();
    bool open = ImGui::BeginCombo(label, "", ImGuiComboFlags_HeightLarge);
    ImVec2 place = {box.x + padding.x, box.y + padding.y}; // its own preview would end at a "##" in a name

    shown = text_in_visual_order(shown);
    if (!window->SkipItems)
        ImGui::RenderTextEllipsis(window->DrawList, place, {place.x + width, place.y + 2 * gui_unit()}, place.x + width,
                                  shown, shown + strlen(shown), nullptr);
    return open;
}
void gui_end_choice() {
    close_on_escape();
    ImGui::EndCombo();
}
void gui_begin_disabled(bool disabled) { ImGui::BeginDisabled(disabled); }
void gui_end_disabled() { ImGui::EndDisabled(); }
void gui_push_id(const void *id) { ImGui::PushID(id); }
void gui_push_number(size_t id) { ImGui::PushID(static_cast<int>(id)); }
void gui_pop_id() { ImGui::PopID(); }

float gui_unit() { return ImGui::GetFontSize(); }
float gui_row_height() { return ImGui::GetFrameHeight(); }
float gui_bar_height() { return gui_row_height() + 2 * ImGui::GetStyle().WindowPadding.y; }

GuiBox gui_available() {
    ImVec2 place = ImGui::GetCursorScreenPos(), size = ImGui::GetContentRegionAvail();
    return {place.x, place.y, size.x, size.y};
}

float gui_text_width(const char *text) { return ImGui::CalcTextSize(text).x; }
void gui_same_line(float x) { ImGui::SameLine(x); }
void gui_next_width(float width) { ImGui::SetNextItemWidth(width); }
void gui_focus_next() { ImGui::SetKeyboardFocusHere(); }
void gui_space(GuiPoint size) { ImGui::Dummy({size.x, size.y}); }
void gui_move_to(GuiPoint place) { ImGui::SetCursorScreenPos(point_of(place)); }
void gui_separator() { ImGui::Separator(); }

static void show_text(GuiTone tone, const char *text) {
    ImGui::PushStyleColor(ImGuiCol_Text, packed(gui_tone_color(tone)));
    ImGui::TextUnformatted(text_in_visual_order(text));
    ImGui::PopStyleColor();
}

void gui_text(GuiTone tone, const char *text) {
    ImGui::PushTextWrapPos();
    show_text(tone, text);
    ImGui::PopTextWrapPos();
}

void gui_caption(GuiTone tone, const char *text) {
    ImGui::AlignTextToFramePadding();
    show_text(tone, text);
}

bool gui_section(const char *label, bool open_at_first) {
    if (open_at_first) ImGui::SetNextItemOpen(true, ImGuiCond_Once); /* and stays open if that ceases to hold */
    ImGui::PushStyleColor(ImGuiCol_Header, ImGui::GetColorU32(ImGuiCol_Button, 0.55f));
    bool open = ImGui::CollapsingHeader(label);
    ImGui::PopStyleColor();
    return open;
}

void gui_tooltip(const char *text) {
    if (!ImGui::BeginItemTooltip()) return;
    ImGui::PushTextWrapPos(24 * gui_unit());
    show_text(GUI_PLAIN, text);
    ImGui::PopTextWrapPos();
    ImGui::EndTooltip();
}

bool gui_was_right_clicked() { return ImGui::IsItemClicked(ImGuiMouseButton_Right); }
bool gui_is_hovered() { return ImGui::IsItemHovered(); }
bool gui_is_in_view() { return ImGui::IsItemVisible(); }
bool gui_was_edited() { return ImGui::IsItemDeactivatedAfterEdit(); }
bool gui_is_active() { return ImGui::IsItemActive(); }
bool gui_button(const char *label, float width) { return ImGui::Button(label, {width, 0}); }
bool gui_checkbox(const char *label, bool *value) { return ImGui::Checkbox(label, value); }

// A bar behind the digits shows the value, where Dear ImGui would put a handle on top of them.
bool gui_slider(const char *label, float *value, float low, float high, const char *format, bool logarithmic) {
    ImGuiSliderFlags flags = logarithmic ? ImGuiSliderFlags_Logarithmic : 0;
    GuiBox box = gui_available();
    box.width = ImGui::CalcItemWidth();
    box.height = gui_row_height();
    ImDrawList *list = ImGui::GetWindowDrawList();
    float rounding = ImGui::GetStyle().FrameRounding;
    float least = ImMax(low, ImPow(0.1f, static_cast<float>(ImParseFormatPrecision(format, 3))));
    float filled =
        logarithmic ? ImLog(ImMax(*value, least) / least) / ImLog(high / least) : (*value - low) / (high - low);
    list->AddRectFilled(start_of(box), end_of(box), ImGui::GetColorU32(ImGuiCol_FrameBg), rounding);
    float origin = low < 0 ? -low / (high - low) : 0, end = ImSaturate(high > low ? filled : 0);
    if (!ImGui::TempInputIsActive(ImGui::GetID(label)) && ImAbs(end - origin) * box.width >= 1)
        list->AddRectFilled({box.x + ImMin(origin, end) * box.width, box.y},
                            {box.x + ImMax(origin, end) * box.width, box.y + box.height},
                            ImGui::GetColorU32(ImGuiCol_SliderGrab), rounding);
    static const ImGuiCol hidden[] = {ImGuiCol_FrameBg, ImGuiCol_FrameBgHovered, ImGuiCol_FrameBgActive,
                                      ImGuiCol_SliderGrab, ImGuiCol_SliderGrabActive};
    for (ImGuiCol color : hidden) ImGui::PushStyleColor(color, 0u);
    ImGui::PushStyleVar(ImGuiStyleVar_GrabMinSize, 1);
    bool changed = ImGui::SliderFloat(label, value, low, high, format, flags);
    ImGui::PopStyleVar();
    ImGui::PopStyleColor(IM_ARRAYSIZE(hidden));
    return changed;
}

bool gui_toggle(const char *label, bool on, float width) {
    ImGui::PushStyleColor(ImGuiCol_Button, on ? ImGui::GetColorU32(ImGuiCol_ButtonActive) : 0);
    ImGui::PushStyleColor(ImGuiCol_ButtonHovered, ImGui::GetColorU32(on ? ImGuiCol_ButtonActive : ImGuiCol_Button));
    bool pressed = ImGui::Button(label, {width, 0});
    ImGui::PopStyleColor(2);
    return pressed;
}

bool gui_drag(const char *label, float *values, int count, float speed, float low, float high, const char *format) {
    return ImGui::DragScalarN(label, ImGuiDataType_Float, values, count, speed, &low, &high, format,
                              ImGuiSliderFlags_NoRoundToFormat);
}

bool gui_color(const char *label, float srgb[3]) {
    return ImGui::ColorEdit3(
        label, srgb, ImGuiColorEditFlags_NoInputs | ImGuiColorEditFlags_NoLabel | ImGuiColorEditFlags_NoOptions);
}

bool gui_input(const char *label, const char *hint, char *text, size_t size, bool on_enter) {
    return ImGui::InputTextWithHint(label, hint, text, size,
                                    on_enter ? ImGuiInputTextFlags_EnterReturnsTrue | ImGuiInputTextFlags_AutoSelectAll
                                             : 0);
}

bool gui_line(size_t index, bool selected) {
    ImGui::PushID(static_cast<int>(index));
    bool clicked = ImGui::Selectable(
        "##row", selected,
        ImGui::GetCurrentWindow()->Flags & ImGuiWindowFlags_Modal ? ImGuiSelectableFlags_NoAutoClosePopups : 0);
    ImGui::PopID();
    return clicked;
}

bool gui_row(size_t index, const char *text, const char *note, bool selected) {
    GuiBox area = gui_available();
    bool clicked = gui_line(index, selected);
    float note_width = *note ? gui_text_width(note) : 0;
    gui_draw_words({area.x, area.y}, area.width - (*note ? note_width + gui_unit() / 2 : 0),
                   __builtin_bswap32(ImGui::GetColorU32(ImGuiCol_Text)), text);
    gui_draw_words({area.x + area.width - note_width, area.y}, note_width, gui_tone_color(GUI_DIM), note);
    return clicked;
}

void gui_rows(size_t count, void (*row)(void *context, size_t index), void *context) {
    ImGuiListClipper clipper;
    clipper.Begin(static_cast<int>(count), ImGui::GetTextLineHeightWithSpacing());
    while (clipper.Step())
        for (int i = clipper.DisplayStart; i < clipper.DisplayEnd; i++) row(context, static_cast<size_t>(i));
}

void gui_reveal_row(size_t index) {
    float line = ImGui::GetTextLineHeightWithSpacing(), top = static_cast<float>(index) * line,
          height = ImGui::GetWindowHeight();
    if (top < ImGui::GetScrollY() || top + line > ImGui::GetScrollY() + height)
        ImGui::SetScrollY(ImMax(top - 2 * line, 0.0f));
}

void gui_progress(float fraction, float width) { ImGui::ProgressBar(fraction, {width, 0}); }

void gui_grip(const char *label, GuiBox box) {
    gui_move_to({box.x, box.y});
    ImGui::InvisibleButton(label, {ImMax(box.width, 1.0f), ImMax(box.height, 1.0f)}, ImGuiButtonFlags_MouseButtonMask_);
}

void gui_show_resize_cursor(bool sideways) {
    ImGui::SetMouseCursor(sideways ? ImGuiMouseCursor_ResizeEW : ImGuiMouseCursor_ResizeNS);
}
void gui_copy(const char *text) { ImGui::SetClipboardText(text); }

static const char *const drag_kinds[] = {"library item", "node"};

bool gui_drag_from(GuiDragKind kind, const char *text) {
    if (!ImGui::BeginDragDropSource()) return false;
    ImGui::SetDragDropPayload(drag_kinds[kind], nullptr, 0);
    show_text(GUI_PLAIN, text);
    ImGui::EndDragDropSource();
    return true;
}

bool gui_dropped_on(GuiDragKind kind) {
    if (!ImGui::BeginDragDropTarget()) return false;
    bool dropped = ImGui::AcceptDragDropPayload(drag_kinds[kind]);
    ImGui::EndDragDropTarget();
    return dropped;
}
