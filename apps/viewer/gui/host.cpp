#include "viewer/gui/host.h"

#include "viewer/gui/fonts.h"
#include "viewer/gui/style.h"

#include <initializer_list>

static_assert(sizeof(GuiVertex) == sizeof(ImDrawVert) && sizeof(ImDrawIdx) == sizeof(uint16_t));

static GuiClipboard clipboard;
static GuiInput pressed;     // the shortcuts since the last frame
static int held_modifiers;   // ImGuiMod_Ctrl and the like
static uint64_t font_serial; // grows when the glyphs' texture changes
static ImWchar missing[256]; // characters that the last frame had no glyph for
static size_t missing_count;
static bool sought[IM_UNICODE_CODEPOINT_MAX + 1];

// A loader that has no glyphs, and stands behind the built-in font to learn what that lacks.
static bool note_missing(ImFontAtlas *, ImFontConfig *, ImFontBaked *, void *, ImWchar character, ImFontGlyph *,
                         float *) {
    if (character <= 0x7f || sought[character] || missing_count == IM_ARRAYSIZE(missing)) return false;
    missing[missing_count++] = character;
    sought[character] = true;
    return false;
}

static void add_font(FontFile file, const ImFontLoader *loader) {
    ImFontAtlas *atlas = ImGui::GetIO().Fonts;
    ImFontConfig config;
    config.FontDataOwnedByAtlas = false;
    config.FontLoader = loader;
    config.FontNo = static_cast<ImU32>(file.index);
    config.MergeMode = !atlas->Fonts.empty();
    config.OversampleH = config.OversampleV = 1; // so that a glyph is copied pixel for pixel
    config.PixelSnapH = true;
    config.Flags = ImFontFlags_NoLoadError;
    atlas->AddFontFromMemoryTTF(file.data, static_cast<int>(file.size), 0, &config);
}

static void add_missing_fonts() {
    ImFont *font = ImGui::GetIO().Fonts->Fonts[0];
    while (missing_count) {
        ImWchar character = missing[--missing_count];
        FontFile file = font->IsGlyphInFont(character) ? FontFile{} : font_with_character(character);
        if (file.data) add_font(file, nullptr);
    }
}

void gui_start() {
    static ImFontLoader spy;
    spy.FontBakedLoadGlyph = note_missing;
    ImGui::CreateContext();
    ImGuiIO &io = ImGui::GetIO();
    io.IniFilename = nullptr;
    io.ConfigDragClickToInputText = true;
    io.ConfigErrorRecoveryEnableAssert = io.ConfigErrorRecoveryEnableTooltip = false; // for a font that is damaged
    io.BackendFlags |= ImGuiBackendFlags_RendererHasTextures | ImGuiBackendFlags_RendererHasVtxOffset;
    add_font(font_built_in(), nullptr);
    add_font(font_built_in(), &spy);
}

void gui_stop() {
    if (ImGui::GetCurrentContext()) ImGui::DestroyContext();
    missing_count = 0;
    memset(sought, 0, sizeof sought);
    fonts_free();
}

void gui_use_clipboard(GuiClipboard chosen) {
    clipboard = chosen;
    ImGuiPlatformIO &platform = ImGui::GetPlatformIO();
    platform.Platform_GetClipboardTextFn = [](ImGuiContext *) { return clipboard.get(clipboard.context); };
    platform.Platform_SetClipboardTextFn = [](ImGuiContext *, const char *text) {
        clipboard.set(clipboard.context, text);
    };
}

static ImGuiKey key_named(const char *name) {
    for (int key = ImGuiKey_NamedKey_BEGIN; key < ImGuiKey_GamepadStart; key++)
        if (strcmp(ImGui::GetKeyName(static_cast<ImGuiKey>(key)), name) == 0) return static_cast<ImGuiKey>(key);
    return ImGuiKey_None;
}

void gui_send_mouse(GuiPoint place) { ImGui::GetIO().AddMousePosEvent(place.x, place.y); }
void gui_send_button(GuiButton button, bool down) { ImGui::GetIO().AddMouseButtonEvent(button, down); }
void gui_send_wheel(float notches) { ImGui::GetIO().AddMouseWheelEvent(0, notches); }
void gui_send_text(const char *text) { ImGui::GetIO().AddInputCharactersUTF8(text); }

void gui_send_modifiers(bool control, bool shift, bool alt) {
    held_modifiers = (control ? ImGuiMod_Ctrl : 0) | (shift ? ImGuiMod_Shift : 0) | (alt ? ImGuiMod_Alt : 0);
    for (ImGuiKey modifier : {ImGuiMod_Ctrl, ImGuiMod_Shift, ImGuiMod_Alt})
        ImGui::GetIO().AddKeyEvent(modifier, held_modifiers & modifier);
}

// A shortcut is noted with what is held just then, which a slow frame would miss.
void gui_send_key(const char *name, bool down) {
    ImGuiKey key = key_named(name);
    if (key == ImGuiKey_None) return;
    ImGui::GetIO().AddKeyEvent(key, down);
    if (down && pressed.shortcut_count < GUI_SHORTCUT_LIMIT)
        ImFormatString(pressed.shortcuts[pressed.shortcut_count++], sizeof *pressed.shortcuts, "%s%s%s%s",
                       held_modifiers & ImGuiMod_Ctrl ? "Ctrl+" : "", held_modifiers & ImGuiMod_Shift ? "Shift+" : "",
                       held_modifiers & ImGuiMod_Alt ? "Alt+" : "", name);
}

void gui_send_focus_loss() {
    gui_send_modifiers(false, false, false);
    for (int key = ImGuiKey_NamedKey_BEGIN; key < ImGuiKey_GamepadStart; key++)
        ImGui::GetIO().AddKeyEvent(static_cast<ImGuiKey>(key), false);
    for (GuiButton button : {GUI_LEFT, GUI_RIGHT, GUI_MIDDLE}) gui_send_button(button, false);
}

bool gui_has_events() {
    return !ImGui::GetCurrentContext()->InputEventsQueue.empty() || pressed.shortcut_count || missing_count;
}
bool gui_key_is_down(const char *key) { return ImGui::IsKeyDown(key_named(key)); }
bool gui_key_was_pressed(const char *key) { return ImGui::IsKeyPressed(key_named(key), false); }

GuiInput gui_begin_frame(GuiPoint size, float scale, float seconds) {
    ImGuiIO &io = ImGui::GetIO();
    io.DisplaySize = point_of(size);
    io.DeltaTime = ImMax(seconds, 1e-4f);
    update_style(scale);
    add_missing_fonts();
    ImGui::NewFrame();
    ImGui::GetCurrentContext()->DimBgRatio = 1; // a fade behind a dialog would redraw every pixel many times
    GuiInput input = pressed;
    pressed = {};
    input.mouse = {io.MousePos.x, io.MousePos.y};
    input.motion = {io.MouseDelta.x, io.MouseDelta.y};
    input.size = size;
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
    input.alt = io.KeyAlt;
    input.typing = io.WantTextInput;
    input.widget_is_active = ImGui::IsAnyItemActive();
    input.popup_is_open = ImGui::IsPopupOpen("", ImGuiPopupFlags_AnyPopup);
    return input;
}

// The glyphs are read where Dear ImGui keeps them, so there is nothing to upload.
void gui_end_frame() {
    ImGui::Render();
    for (ImTextureData *texture : ImGui::GetPlatformIO().Textures) {
        if (texture->Status == ImTextureStatus_OK || texture->Status == ImTextureStatus_Destroyed) continue;
        bool ends = texture->Status == ImTextureStatus_WantDestroy;
        font_serial += texture->Status == ImTextureStatus_WantCreate;
        texture->SetStatus(ends ? ImTextureStatus_Destroyed : ImTextureStatus_OK);
    }
}

GuiCursor gui_cursor() {
    switch (ImGui::GetMouseCursor()) {
    case ImGuiMouseCursor_TextInput: return GUI_CURSOR_TEXT;
    case ImGuiMouseCursor_ResizeEW: return GUI_CURSOR_SIDEWAYS;
    case ImGuiMouseCursor_ResizeNS: return GUI_CURSOR_UP_DOWN;
    default: return GUI_CURSOR_ARROW;
    }
}

bool gui_caret(GuiBox *caret) {
    const ImGuiPlatformImeData &ime = ImGui::GetCurrentContext()->PlatformImeData;
    *caret = {ime.InputPos.x, ime.InputPos.y, 1, ime.InputLineHeight};
    return ime.WantTextInput;
}

static GuiTexture texture_of(ImTextureRef reference) {
    const ImTextureData *glyphs = reference._TexData;
    if (!glyphs) return *reinterpret_cast<const GuiTexture *>(reference._TexID);
    return {reinterpret_cast<uint32_t *>(glyphs->Pixels), static_cast<uint32_t>(glyphs->Width),
            static_cast<uint32_t>(glyphs->Height), font_serial, GUI_TEXTURE_GLYPHS};
}

void gui_each_batch(void (*visit)(void *context, const GuiBatch *batch), void *context) {
    for (const ImDrawList *list : ImGui::GetDrawData()->CmdLists)
        for (const ImDrawCmd &command : list->CmdBuffer) {
            if (!command.ElemCount) continue;
            ImVec4 clip = command.ClipRect;
            GuiBatch batch = {reinterpret_cast<const GuiVertex *>(list->VtxBuffer.Data + command.VtxOffset),
                              list->IdxBuffer.Data + command.IdxOffset,
                              command.ElemCount,
                              {clip.x, clip.y, clip.z - clip.x, clip.w - clip.y},
                              texture_of(command.TexRef)};
            visit(context, &batch);
        }
}
