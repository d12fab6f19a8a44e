/* A window on X11 or Wayland, through SDL. The canvas is copied into it, so it shares nothing with the renderer. */
#include "viewer/frontend/frontend.h"

#include <SDL3/SDL.h>

typedef struct {
    Frontend base;
    SDL_Window *sdl;
    SDL_Cursor *cursors[GUI_CURSOR_COUNT];
    char *clipboard;
    bool is_exposed; /* all of it must be copied again */
    bool vsync;
    ARRAY(SDL_Rect) changes;
} Window;

static bool fail_in_sdl(const char *doing, Error *error) {
    return FAIL(error, ERROR_DEVICE,
                "Cannot %s (%s). With no window, use `lookdev view --web` for a browser, `lookdev render` for pictures "
                "or `lookdev serve` for MCP.",
                doing, SDL_GetError());
}

static const char *key_name(SDL_Keycode key) {
    static const char *const renamed[][2] = {{"Return", "Enter"},     {"Keypad Enter", "Enter"}, {"Left", "LeftArrow"},
                                             {"Right", "RightArrow"}, {"Up", "UpArrow"},         {"Down", "DownArrow"}};
    const char *name = SDL_GetKeyName(key);
    for (size_t i = 0; i < COUNT_OF(renamed); i++)
        if (strcmp(name, renamed[i][0]) == 0) return renamed[i][1];
    return name;
}

static GuiPoint in_pixels(const Window *window, f32 x, f32 y) {
    f32 density = SDL_GetWindowPixelDensity(window->sdl);
    return (GuiPoint){x * density, y * density};
}

static void take_event(Window *window, const SDL_Event *event) {
    switch (event->type) {
    case SDL_EVENT_MOUSE_MOTION: gui_send_mouse(in_pixels(window, event->motion.x, event->motion.y)); break;
    case SDL_EVENT_MOUSE_BUTTON_DOWN:
    case SDL_EVENT_MOUSE_BUTTON_UP: {
        static const GuiButton buttons[] = {
            [SDL_BUTTON_LEFT] = GUI_LEFT, [SDL_BUTTON_MIDDLE] = GUI_MIDDLE, [SDL_BUTTON_RIGHT] = GUI_RIGHT};
        if (event->button.button < COUNT_OF(buttons))
            gui_send_button(buttons[event->button.button], event->button.down);
        break;
    }
    case SDL_EVENT_MOUSE_WHEEL: gui_send_wheel(event->wheel.y); break;
    case SDL_EVENT_KEY_DOWN:
    case SDL_EVENT_KEY_UP:
        gui_send_modifiers(event->key.mod & SDL_KMOD_CTRL, event->key.mod & SDL_KMOD_SHIFT,
                           event->key.mod & SDL_KMOD_LALT);
        if (!event->key.repeat) gui_send_key(key_name(event->key.key), event->key.down);
        break;
    case SDL_EVENT_TEXT_INPUT: gui_send_text(event->text.text); break;
    case SDL_EVENT_WINDOW_FOCUS_LOST: gui_send_focus_loss(); break;
    case SDL_EVENT_DROP_FILE:
        frontend_note_drop(&window->base, event->drop.data, in_pixels(window, event->drop.x, event->drop.y));
        break;
    case SDL_EVENT_WINDOW_EXPOSED:
    case SDL_EVENT_WINDOW_PIXEL_SIZE_CHANGED:
    case SDL_EVENT_WINDOW_DISPLAY_SCALE_CHANGED: window->base.damaged = window->is_exposed = true; break;
    case SDL_EVENT_WINDOW_CLOSE_REQUESTED: window->base.close_requested = true; break;
    case SDL_EVENT_GAMEPAD_ADDED: SDL_OpenGamepad(event->gdevice.which); break;
    case SDL_EVENT_GAMEPAD_REMOVED: SDL_CloseGamepad(SDL_GetGamepadFromID(event->gdevice.which)); break;
    default: break;
    }
}

static f32 axis_of(SDL_Gamepad *pad, SDL_GamepadAxis axis) {
    return f32(SDL_GetGamepadAxis(pad, axis)) / SDL_JOYSTICK_AXIS_MAX;
}

static Gamepad read_gamepads(void) {
    Gamepad sum = {};
    SDL_JoystickID *ids = SDL_GetGamepads(NULL);
    for (SDL_JoystickID *id = ids; id && *id; id++) {
        SDL_Gamepad *pad = SDL_GetGamepadFromID(*id);
        sum.left_stick += vec2(axis_of(pad, SDL_GAMEPAD_AXIS_LEFTX), -axis_of(pad, SDL_GAMEPAD_AXIS_LEFTY));
        sum.right_stick += vec2(axis_of(pad, SDL_GAMEPAD_AXIS_RIGHTX), -axis_of(pad, SDL_GAMEPAD_AXIS_RIGHTY));
        sum.triggers += axis_of(pad, SDL_GAMEPAD_AXIS_RIGHT_TRIGGER) - axis_of(pad, SDL_GAMEPAD_AXIS_LEFT_TRIGGER);
        sum.fast |= SDL_GetGamepadButton(pad, SDL_GAMEPAD_BUTTON_LEFT_STICK) ||
                    SDL_GetGamepadButton(pad, SDL_GAMEPAD_BUTTON_RIGHT_SHOULDER);
    }
    SDL_free(ids);
    return sum;
}

static void take_events(Frontend *frontend, double seconds) {
    Window *window = (Window *)frontend;
    SDL_Event event;
    for (bool has_one = SDL_WaitEventTimeout(&event, (Sint32)ceil(1000 * seconds)); has_one;
         has_one = SDL_PollEvent(&event))
        take_event(window, &event);
    int width = 0, height = 0;
    SDL_GetWindowSize(window->sdl, &width, &height);
    frontend->window_size[0] = u32(width);
    frontend->window_size[1] = u32(height);
    SDL_GetWindowSizeInPixels(window->sdl, &width, &height);
    frontend->width = u32(clamp(width, 1, i32(IMAGE_SIZE_LIMIT)));
    frontend->height = u32(clamp(height, 1, i32(IMAGE_SIZE_LIMIT)));
    frontend->scale = max(SDL_GetWindowDisplayScale(window->sdl), 0.5f);
    const SDL_DisplayMode *mode = SDL_GetCurrentDisplayMode(SDL_GetDisplayForWindow(window->sdl));
    frontend->refresh_rate = mode ? mode->refresh_rate : 0;
    frontend->hidden =
        SDL_GetWindowFlags(window->sdl) & (SDL_WINDOW_MINIMIZED | SDL_WINDOW_HIDDEN | SDL_WINDOW_OCCLUDED);
    frontend->gamepad = read_gamepads();
}

static void wake(Frontend *) { SDL_PushEvent(&(SDL_Event){.type = SDL_EVENT_USER}); }

/* Copies the tiles that have changed, and joins those of a row. */
static bool copy_changes(Window *window, SDL_Surface *surface, Error *error) {
    const Canvas *canvas = &window->base.canvas;
    const Image *image = &canvas->image;
    window->changes.count = 0;
    for (u32 i = 0; i < canvas->columns * canvas->rows; i++) {
        PixelBox box = pixel_box_overlap(canvas_tile_box(image->width, image->height, i),
                                         (PixelBox){0, 0, surface->w, surface->h});
        SDL_Rect tile = {box.left, box.top, box.right - box.left, box.bottom - box.top};
        SDL_Rect *last = window->changes.count ? &window->changes.at[window->changes.count - 1] : NULL;
        if (!(canvas->tiles[i].changed || window->is_exposed) || SDL_RectEmpty(&tile)) continue;
        if (last && last->y == tile.y && last->x + last->w == tile.x) {
            last->w += tile.w;
        } else if (!ARRAY_PUSH(&window->changes, error, tile)) {
            return false;
        }
    }
    for (size_t i = 0; i < window->changes.count; i++) {
        SDL_Rect part = window->changes.at[i];
        SDL_ConvertPixels(
            part.w, part.h, SDL_PIXELFORMAT_RGBX32, (u32 *)image->pixels + (size_t)part.y * image->width + part.x,
            i32(4 * image->width), surface->format,
            (char *)surface->pixels + part.y * surface->pitch + part.x * SDL_BYTESPERPIXEL(surface->format),
            surface->pitch);
    }
    window->is_exposed = false;
    return true;
}

static void follow_typing(Window *window) {
    GuiBox caret;
    f32 density = SDL_GetWindowPixelDensity(window->sdl);
    bool typing = gui_caret(&caret);
    if (typing)
        SDL_SetTextInputArea(
            window->sdl, &(SDL_Rect){i32(caret.x / density), i32(caret.y / density), 1, i32(caret.height / density)},
            0);
    if (typing != SDL_TextInputActive(window->sdl)) (typing ? SDL_StartTextInput : SDL_StopTextInput)(window->sdl);
}

static bool present(Frontend *frontend, const Presentation *presentation, Error *error) {
    Window *window = (Window *)frontend;
    SDL_Surface *surface = SDL_GetWindowSurface(window->sdl);
    if (!surface) return fail_in_sdl("draw in the window", error);
    if (window->vsync != presentation->vsync) SDL_SetWindowSurfaceVSync(window->sdl, presentation->vsync);
    window->vsync = presentation->vsync;
    if (!copy_changes(window, surface, error)) return false;
    /* This fails while the window changes its size, after which all is drawn again. */
    if (window->changes.count)
        SDL_UpdateWindowSurfaceRects(window->sdl, window->changes.at, (int)window->changes.count);
    if (strcmp(SDL_GetWindowTitle(window->sdl), presentation->title) != 0)
        SDL_SetWindowTitle(window->sdl, presentation->title);
    if (SDL_GetCursor() != window->cursors[gui_cursor()]) SDL_SetCursor(window->cursors[gui_cursor()]);
    follow_typing(window);
    return true;
}

static void raise_window(Frontend *frontend) {
    SDL_Window *sdl = ((Window *)frontend)->sdl;
    if (frontend->hidden) SDL_RestoreWindow(sdl);
    SDL_FlashWindow(sdl, SDL_FLASH_BRIEFLY);
}

static void keep_file(Frontend *, const char *) {}

static void close_window(Frontend *frontend) {
    Window *window = (Window *)frontend;
    SDL_free(window->clipboard);
    if (window->sdl) SDL_DestroyWindow(window->sdl);
    SDL_Quit();
    ARRAY_FREE(&window->changes);
    free(window);
}

static const char *get_clipboard(void *context) {
    Window *window = context;
    SDL_free(window->clipboard);
    return window->clipboard = SDL_GetClipboardText();
}

static void set_clipboard(void *, const char *text) { SDL_SetClipboardText(text); }

static bool start_sdl(Error *error) {
    SDL_SetAppMetadata("Lookdev", LOOKDEV_VERSION, "lookdev");
    /* XWayland first: on Wayland itself SDL needs a driver to show pixels, and GNOME gives it no title bar. */
    SDL_SetHint(SDL_HINT_VIDEO_DRIVER, "x11,wayland");
    SDL_SetHint(SDL_HINT_NO_SIGNAL_HANDLERS, "1");
    SDL_SetHint(SDL_HINT_VIDEO_ALLOW_SCREENSAVER, "1");
    SDL_SetHint(SDL_HINT_MOUSE_FOCUS_CLICKTHROUGH, "1");
    SDL_SetHint(SDL_HINT_VIDEO_X11_NET_WM_BYPASS_COMPOSITOR, "0");
    SDL_SetHint("SDL_VIDEO_X11_XINPUT2", "0"); /* with it, a quick click comes twice if the window manager replays it */
    if (!SDL_Init(SDL_INIT_VIDEO)) return fail_in_sdl("open a display", error);
    if (strcmp(SDL_GetCurrentVideoDriver(), "x11") == 0) /* shared memory, which needs no driver */
        SDL_SetHint(SDL_HINT_FRAMEBUFFER_ACCELERATION, "0");
    SDL_InitSubSystem(SDL_INIT_GAMEPAD);
    return true;
}

static bool create_window(Window *window, u32 width, u32 height, Error *error) {
    static const SDL_SystemCursor shapes[GUI_CURSOR_COUNT] = {SDL_SYSTEM_CURSOR_DEFAULT, SDL_SYSTEM_CURSOR_TEXT,
                                                              SDL_SYSTEM_CURSOR_EW_RESIZE, SDL_SYSTEM_CURSOR_NS_RESIZE};
    SDL_Rect screen = {0, 0, 1440, 900};
    SDL_GetDisplayUsableBounds(SDL_GetPrimaryDisplay(), &screen);
    if (!width || !height) {
        f32 scale = max(SDL_GetDisplayContentScale(SDL_GetPrimaryDisplay()), 1.0f);
        width = u32(min(1760 * scale, 0.94f * f32(screen.w)));
        height = u32(min(1000 * scale, 0.92f * f32(screen.h)));
    }
    window->sdl = SDL_CreateWindow("Lookdev", min(i32(width), screen.w), min(i32(height), screen.h),
                                   SDL_WINDOW_RESIZABLE | SDL_WINDOW_HIGH_PIXEL_DENSITY);
    if (!window->sdl) return fail_in_sdl("open a window", error);
    for (size_t i = 0; i < COUNT_OF(shapes); i++) window->cursors[i] = SDL_CreateSystemCursor(shapes[i]);
    return true;
}

Frontend *frontend_open_window(u32 width, u32 height, Error *error) {
    static const FrontendCalls calls = {take_events, wake, present, raise_window, keep_file, close_window};
    Window *window = NULL;
    if (!ALLOCATE(window, 1, error)) return NULL;
    window->base.calls = &calls;
    if (!start_sdl(error) || !create_window(window, width, height, error)) {
        close_window(&window->base);
        return NULL;
    }
    gui_use_clipboard((GuiClipboard){get_clipboard, set_clipboard, window});
    take_events(&window->base, 0);
    window->base.damaged = true;
    return &window->base;
}
