/* Where the interface is shown, and where its input comes from: a window, or a browser. For the interface's thread,
 * but for `wake`. */
#ifndef VIEWER_FRONTEND_FRONTEND_H
#define VIEWER_FRONTEND_FRONTEND_H

#include "base/memory.h"
#include "viewer/gui/canvas.h"

typedef struct Frontend Frontend;

/* Of all gamepads together. Sticks run from -1 to 1, to the right and forward. */
typedef struct {
    vec2 left_stick, right_stick;
    f32 triggers; /* the right one less the left one */
    bool fast;
} Gamepad;

typedef struct {
    char *path;
    GuiPoint place;
} DroppedFile;

/* What goes with a frame of the canvas. */
typedef struct {
    const char *title;
    bool vsync;
    bool picture_is_at_rest;
    /* The SessionStatus.serial after this frame's input, and the one that its picture shows. */
    uint64_t edit_serial, picture_edit_serial;
    double render_milliseconds; /* that the picture took */
} Presentation;

typedef struct {
    /* Hands the events so far to the interface. If there are none, waits at most that long for one, or for `wake`. */
    void (*take_events)(Frontend *frontend, double seconds);
    void (*wake)(Frontend *frontend);
    bool (*present)(Frontend *frontend, const Presentation *presentation, Error *error);
    /* Shows the window to a user who must answer a question. */
    void (*raise)(Frontend *frontend);
    /* Lets a user at another machine have a file that was written here. */
    void (*offer_file)(Frontend *frontend, const char *path);
    void (*close)(Frontend *frontend);
} FrontendCalls;

struct Frontend {
    const FrontendCalls *calls;
    Canvas canvas;
    u32 width, height; /* in pixels */
    f32 scale;         /* of the interface: 2 for HiDPI */
    f32 refresh_rate;
    u32 window_size[2]; /* to open the next window with; 0 in a browser */
    bool hidden, close_requested;
    bool damaged;        /* it must be drawn again */
    Gamepad gamepad;
    ARRAY(DroppedFile) dropped; /* until they are taken */
};

/* Each needs gui_start, gives NULL on failure, and is released with frontend_close. */

/* A size of 0 takes most of the screen. */
Frontend *frontend_open_window(u32 width, u32 height, Error *error);

enum { WEB_ADDRESS_SIZE = 128 };
/* Listens on that loopback port, and gives the address with its token. Uploads go below the first root. */
Frontend *frontend_open_web(u32 port, const Roots *roots, char address[WEB_ADDRESS_SIZE], Error *error);

void frontend_close(Frontend *frontend);
void frontend_note_drop(Frontend *frontend, const char *path, GuiPoint place);
void frontend_forget_drops(Frontend *frontend);

#endif
