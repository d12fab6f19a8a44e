#include "viewer/window/gui.h"

#include <imgui.h>
#include <imgui_impl_glfw.h>
#include <imgui_impl_vulkan.h>
#include <imgui_internal.h>

// The back end exports this, but does not declare it.
ImGuiKey ImGui_ImplGlfw_KeyToImGuiKey(int keycode, int scancode);

static ImVec4 color_of(uint32_t color) { return ImGui::ColorConvertU32ToFloat4(__builtin_bswap32(color)); }

static bool wants_light_theme, has_light_theme;

static ImVec4 color_of(GuiTone tone, bool on_light) {
    static const uint32_t on_dark_colors[] = {0xdededeff, 0x999999ff, 0x8fbfffff, 0xffb866ff};
    static const uint32_t on_light_colors[] = {0x000000ff, 0x606060ff, 0x1450a0ff, 0xa04a00ff};
    return color_of((on_light ? on_light_colors : on_dark_colors)[tone]);
}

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
        {ImGuiCol_Header, 0x3a4250ff},
        {ImGuiCol_HeaderHovered, 0x475266ff},
        {ImGuiCol_HeaderActive, 0x3d6296ff},
        {ImGuiCol_Tab, 0x303030ff},
        {ImGuiCol_TabHovered, 0x475266ff},
        {ImGuiCol_TabSelected, 0x3d6296ff},
        {ImGuiCol_SliderGrab, 0x3d6296ff},
        {ImGuiCol_SliderGrabActive, 0x4f7fc0ff},
        {ImGuiCol_CheckMark, 0x8fbfffff},
        {ImGuiCol_TitleBgActive, 0x3d6296ff},
        {ImGuiCol_Separator, 0x484848ff},
        {ImGuiCol_PlotHistogram, 0x3d6296ff},
        {ImGuiCol_ModalWindowDimBg, 0x00000080},
    };
    ImGuiStyle style;
    for (const auto &entry : colors) style.Colors[entry.what] = color_of(entry.color);
    if (has_light_theme) ImGui::StyleColorsLight(&style);
    style.WindowBorderSize = 0;
    style.FrameRounding = style.GrabRounding = style.TabRounding = style.PopupRounding = 3;
    style.FramePadding = {6, 3};
    style.ItemSpacing = {6, 4};
    style.ScrollbarSize = 11;
    style.ScaleAllSizes(scale);
    style.FontSizeBase = 15;
    style.FontScaleDpi = scale;
    return style;
}

bool gui_start(GLFWwindow *window, VulkanHandles vulkan, VkRenderPass pass, const void *font, size_t font_size) {
    ImGui::CreateContext();
    ImGui::GetIO().IniFilename = nullptr;
    ImGui::GetIO().ConfigDragClickToInputText = true;
    ImFontConfig borrowed;
    borrowed.FontDataOwnedByAtlas = false;
    ImGui::GetIO().Fonts->AddFontFromMemoryTTF(const_cast<void *>(font), static_cast<int>(font_size), 0, &borrowed);
    ImGui_ImplVulkan_InitInfo info = {};
    info.ApiVersion = VK_API_VERSION_1_2;
    info.Instance = vulkan.instance;
    info.PhysicalDevice = vulkan.physical_device;
    info.Device = vulkan.device;
    info.QueueFamily = vulkan.queue_family;
    info.Queue = vulkan.queue;
    info.DescriptorPoolSize = 128;
    info.MinImageCount = info.ImageCount = 2;
    info.PipelineInfoMain.RenderPass = pass;
    return ImGui_ImplGlfw_InitForVulkan(window, true) && ImGui_ImplVulkan_Init(&info);
}

void gui_stop() {
    if (!ImGui::GetCurrentContext()) return;
    if (ImGui::GetIO().BackendRendererUserData) ImGui_ImplVulkan_Shutdown();
    if (ImGui::GetIO().BackendPlatformUserData) ImGui_ImplGlfw_Shutdown();
    ImGui::DestroyContext();
}

bool gui_has_events() { return !ImGui::GetCurrentContext()->InputEventsQueue.empty(); }

GuiInput gui_begin_frame(float scale) {
    if (ImGui::GetStyle().FontScaleDpi != scale || ImGui::GetFrameCount() == 0 ||
        has_light_theme != wants_light_theme) {
        has_light_theme = wants_light_theme;
        ImGui::GetStyle() = make_style(scale);
    }
    ImGui_ImplVulkan_NewFrame();
    ImGui_ImplGlfw_NewFrame();
    ImGui::NewFrame();
    const ImGuiIO &io = ImGui::GetIO();
    GuiInput input = {};
    input.mouse = {io.MousePos.x, io.MousePos.y};
    input.motion = {io.MouseDelta.x, io.MouseDelta.y};
    input.size = {io.DisplaySize.x, io.DisplaySize.y};
    input.wheel = io.MouseWheel;
    input.seconds = io.DeltaTime;
    for (int button = 0; button < GUI_BUTTON_COUNT; button++) {
        input.down[button] = io.MouseDown[button];
        input.pressed[button] = io.MouseClicked[button];
        input.released[button] = io.MouseReleased[button];
        input.dragged[button] = io.MouseDragMaxDistanceSqr[button] > 9 * scale * scale;
    }
    input.double_clicked = io.MouseDoubleClicked[0];
    input.shift = io.KeyShift;
    input.control = io.KeyCtrl;
    input.typing = io.WantTextInput;
    input.widget_is_active = ImGui::IsAnyItemActive();
    input.popup_is_open = ImGui::IsPopupOpen("", ImGuiPopupFlags_AnyPopup);
    return input;
}

void gui_use_light_theme(bool light) { wants_light_theme = light; }
void gui_end_frame() { ImGui::Render(); }
void gui_record(VkCommandBuffer commands) { ImGui_ImplVulkan_RenderDrawData(ImGui::GetDrawData(), commands); }
VkDescriptorSet gui_add_texture(VkImageView view) {
    return ImGui_ImplVulkan_AddTexture(view, VK_IMAGE_LAYOUT_SHADER_READ_ONLY_OPTIMAL);
}
void gui_remove_texture(VkDescriptorSet texture) { ImGui_ImplVulkan_RemoveTexture(texture); }
static void close_on_escape() {
    if (ImGui::IsKeyPressed(ImGuiKey_Escape, false)) ImGui::CloseCurrentPopup();
}

bool gui_key_is_down(int key) { return ImGui::IsKeyDown(ImGui_ImplGlfw_KeyToImGuiKey(key, 0)); }
bool gui_key_was_pressed(int key) { return ImGui::IsKeyPressed(ImGui_ImplGlfw_KeyToImGuiKey(key, 0), false); }

void gui_begin_pane(const char *label, GuiBox box, bool is_canvas) {
    ImGui::SetNextWindowPos({box.x, box.y});
    ImGui::SetNextWindowSize({box.width, box.height});
    ImGui::PushStyleVar(ImGuiStyleVar_WindowMinSize, {1, 1});
    ImGui::Begin(label, nullptr,
                 ImGuiWindowFlags_NoDecoration | ImGuiWindowFlags_NoMove | ImGuiWindowFlags_NoScrollWithMouse |
                     ImGuiWindowFlags_NoFocusOnAppearing | (is_canvas ? ImGuiWindowFlags_NoBackground : 0));
    ImGui::PopStyleVar();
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
    return ImGui::BeginCombo(label, shown, ImGuiComboFlags_HeightLarge);
}
void gui_end_choice() {
    close_on_escape();
    ImGui::EndCombo();
}
void gui_begin_disabled(bool disabled) { ImGui::BeginDisabled(disabled); }
void gui_end_disabled() { ImGui::EndDisabled(); }
void gui_push_id(const void *id) { ImGui::PushID(id); }
void gui_pop_id() { ImGui::PopID(); }

float gui_unit() { return ImGui::GetFontSize(); }
float gui_row_height() { return ImGui::GetFrameHeight(); }

GuiBox gui_available() {
    ImVec2 place = ImGui::GetCursorScreenPos(), size = ImGui::GetContentRegionAvail();
    return {place.x, place.y, size.x, size.y};
}

float gui_text_width(const char *text) { return ImGui::CalcTextSize(text).x; }
void gui_same_line(float x) { ImGui::SameLine(x); }
void gui_next_width(float width) { ImGui::SetNextItemWidth(width); }
void gui_focus_next() { ImGui::SetKeyboardFocusHere(); }
void gui_space(GuiPoint size) { ImGui::Dummy({size.x, size.y}); }
void gui_separator() { ImGui::Separator(); }

static void show_text(GuiTone tone, const char *text) {
    ImGui::PushStyleColor(ImGuiCol_Text, color_of(tone, has_light_theme));
    ImGui::TextUnformatted(text);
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
    return ImGui::CollapsingHeader(label);
}

void gui_tooltip(const char *text) {
    if (!ImGui::BeginItemTooltip()) return;
    ImGui::PushTextWrapPos(24 * gui_unit());
    ImGui::TextUnformatted(text);
    ImGui::PopTextWrapPos();
    ImGui::EndTooltip();
}

bool gui_was_right_clicked() { return ImGui::IsItemClicked(ImGuiMouseButton_Right); }
bool gui_is_hovered() { return ImGui::IsItemHovered(); }
bool gui_is_active() { return ImGui::IsItemActive(); }
bool gui_button(const char *label, float width) { return ImGui::Button(label, {width, 0}); }
bool gui_checkbox(const char *label, bool *value) { return ImGui::Checkbox(label, value); }

bool gui_slider(const char *label, float *value, float low, float high, const char *format, bool logarithmic) {
    return ImGui::SliderFloat(label, value, low, high, format, logarithmic ? ImGuiSliderFlags_Logarithmic : 0);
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

bool gui_row(size_t index, const char *text, const char *note, bool selected) {
    GuiBox area = gui_available();
    ImGui::PushID(static_cast<int>(index));
    bool clicked = ImGui::Selectable(
        "##row", selected,
        ImGui::GetCurrentWindow()->Flags & ImGuiWindowFlags_Modal ? ImGuiSelectableFlags_NoAutoClosePopups : 0);
    ImGui::PopID();
    float right = area.x + area.width - (*note ? gui_text_width(note) : 0);
    ImVec4 clip = {area.x, area.y, right - (*note ? gui_unit() / 2 : 0), area.y + 2 * gui_unit()};
    ImDrawList *list = ImGui::GetWindowDrawList();
    list->AddText(nullptr, 0, {area.x, area.y}, ImGui::GetColorU32(ImGuiCol_Text), text, nullptr, 0, &clip);
    list->AddText({right, area.y}, ImGui::GetColorU32(ImGuiCol_TextDisabled), note);
    return clicked;
}

void gui_rows(size_t count, void (*row)(void *context, size_t index), void *context) {
    ImGuiListClipper clipper;
    clipper.Begin(static_cast<int>(count), ImGui::GetTextLineHeightWithSpacing());
    while (clipper.Step())
        for (int i = clipper.DisplayStart; i < clipper.DisplayEnd; i++) row(context, static_cast<size_t>(i));
}

void gui_reveal_row(size_t index) {
    int *revealed = ImGui::GetStateStorage()->GetIntRef(ImGui::GetID("revealed"), -1);
    float line = ImGui::GetTextLineHeightWithSpacing(), top = static_cast<float>(index) * line,
          height = ImGui::GetWindowHeight();
    if (*revealed != static_cast<int>(index) &&
        (top < ImGui::GetScrollY() || top + line > ImGui::GetScrollY() + height))
        ImGui::SetScrollY(ImMax(top - 2 * line, 0.0f));
    *revealed = static_cast<int>(index);
}

void gui_progress(float fraction, float width) { ImGui::ProgressBar(fraction, {width, 0}); }

void gui_grip(const char *label, GuiBox box) {
    ImGui::SetCursorScreenPos({box.x, box.y});
    ImGui::InvisibleButton(label, {ImMax(box.width, 1.0f), ImMax(box.height, 1.0f)}, ImGuiButtonFlags_MouseButtonMask_);
}

void gui_show_resize_cursor(bool sideways) {
    ImGui::SetMouseCursor(sideways ? ImGuiMouseCursor_ResizeEW : ImGuiMouseCursor_ResizeNS);
}
void gui_copy(const char *text) { ImGui::SetClipboardText(text); }

void gui_draw_box(GuiBox box, uint32_t color) {
    ImGui::GetWindowDrawList()->AddRectFilled({box.x, box.y}, {box.x + box.width, box.y + box.height},
                                              __builtin_bswap32(color));
}

void gui_draw_texture(VkDescriptorSet texture, GuiBox box, float left, float right) {
    ImGui::GetWindowDrawList()->AddImage(reinterpret_cast<ImTextureID>(texture), {box.x + left * box.width, box.y},
                                         {box.x + right * box.width, box.y + box.height}, {left, 0}, {right, 1});
}

void gui_draw_text(GuiPoint place, GuiTone tone, const char *text) {
    ImVec2 size = ImGui::CalcTextSize(text);
    float margin = gui_unit() / 3;
    gui_draw_box({place.x - margin, place.y - margin, size.x + 2 * margin, size.y + 2 * margin}, 0x141414d8);
    ImGui::GetWindowDrawList()->AddText({place.x, place.y}, ImGui::GetColorU32(color_of(tone, false)), text);
}
