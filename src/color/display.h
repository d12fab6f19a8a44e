/* OpenColorIO's views and look-up tables, as the program of a Display. Thread-safe. */
#ifndef COLOR_DISPLAY_H
#define COLOR_DISPLAY_H

#include "color/program.h"
#include "image/encodings.h"
#include "kernel/film/tonemap.h"

/* What the user chose, as symbols. 0 stands for the default, or for none. */
typedef struct {
    u32 config, display, view, look; /* these hold under TONE_MAPPER_OCIO */
    /* A look-up table. It takes the colour space `table_input` and replaces the view; with none, it follows the view.
     */
    u32 table, table_input;
} ViewChoice;

/* Both last as long as the process, and the same choice gives the same pointers. */
typedef struct {
    const HostProgram *program;
    Encoding encoding; /* of the pixels; it has no primaries if it is none that a file can state */
} PreparedView;

/* Gives the display its program, in the host's memory. */
bool display_prepare(Display *display, ViewChoice choice, PreparedView *prepared, Error *error);

#endif
