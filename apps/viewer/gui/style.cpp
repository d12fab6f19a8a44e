#include "viewer/gui/style.h"

static bool wants_light_theme, has_light_theme;

uint32_t tone_color(GuiTone tone, bool on_light) {
    static const uint32_t on_dark_colors[] = {0xdededeff, 0x999999ff, 0x8fbfffff, 0xffb866ff};
    static const uint32_t on_light_colors[] = {0x000000ff, 0x606060ff, 0x1450a0ff, 0xa04a00ff};
    return (on_light ? on_light_colors : on_dark_colors)[tone];
}

uint32_t gui_tone_color(GuiTone tone) { return tone_color(tone, has_light_theme); }
void gui_use_light_theme(bool light) { wants_light_theme = light; }

// Neutral greys, so that nothing tints the picture beside them.
static ImGuiStyle make_style(float scale) {
    static const struct {
        ImGuiCol what;
        uint32_t color;
    } colors[] = {
        {ImGuiCol_Text, 0xdededeff},
        {ImGuiCol_TextDisabled, 0x999999ff},
        {ImGuiCol_WindowBg, 0x282828ff},
        {ImGuiCol_PopupBg, 0x303030ff},
        {ImGuiCol_MenuBarBg, 0x1e1e1eff},
        {ImGuiCol_Border, 0x484848ff},
        {ImGuiCol_FrameBg, 0x191919ff},
        {ImGuiCol_FrameBgHovered, 0x202020ff},
        {ImGuiCol_FrameBgActive, 0x141414ff},
        {ImGuiCol_Button, 0x444444ff},
        {ImGuiCol_ButtonHovered, 0x555555ff},
        {ImGuiCol_ButtonActive, 0x3d6296ff},
        {ImGuiCol_Header, 0x3d5273ff},
        {ImGuiCol_HeaderHovered, 0x475266ff},
        {ImGuiCol_HeaderActive, 0x3d6296ff},
        {ImGuiCol_Tab, 0x282828ff},
        {ImGuiCol_TabHovered, 0x475266ff},
        {ImGuiCol_TabSelected, 0x444444ff},
        {ImGuiCol_DragDropTarget, 0xffa028ff},
        {ImGuiCol_SliderGrab, 0x35527aff},
        {ImGuiCol_SliderGrabActive, 0x3d6296ff},
        {ImGuiCol_CheckMark, 0x8fbfffff},
        {ImGuiCol_TitleBgActive, 0x3d6296ff},
        {ImGuiCol_Separator, 0x484848ff},
        {ImGuiCol_PlotHistogram, 0x3d6296ff},
        {ImGuiCol_ModalWindowDimBg, 0x00000080},
    };
    ImGuiStyle style;
    for (const auto &entry : colors) style.Colors[entry.what] = ImGui::ColorConvertU32ToFloat4(packed(entry.color));
    if (has_light_theme) ImGui::StyleColorsLight(&style);
    style.WindowBorderSize = 0;
    style.FrameRounding = style.GrabRounding = style.TabRounding = style.PopupRounding = 3;
    style.WindowPadding = {8, 5};
    style.FramePadding = {6, 3};
    style.ItemSpacing = {6, 4};
    style.ScrollbarSize = 11;
    style.AntiAliasedLinesUseTex = false;
    style.ScaleAllSizes(scale);
    style.FontSizeBase = 15;
    style.FontScaleDpi = scale;
    return style;
}

void update_style(float scale) {
    if (ImGui::GetStyle().FontScaleDpi == scale && ImGui::GetFrameCount() && has_light_theme == wants_light_theme)
        return;
    has_light_theme = wants_light_theme;
    ImGui::GetStyle() = make_style(scale);
}
