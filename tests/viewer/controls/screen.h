/* The viewer's real interface over the fixture's session, with no window, and what is where on it. */
#ifndef TESTS_VIEWER_CONTROLS_SCREEN_H
#define TESTS_VIEWER_CONTROLS_SCREEN_H

#include "viewer/controls/input.h"
#include "viewer/viewer.h"

typedef enum {
    ITEM_CHECKBOX,
    ITEM_SLIDER,
    ITEM_DRAG,
    ITEM_CHOICE,
    ITEM_ROW,
    ITEM_OPTION,
    ITEM_CLOSED_SECTION,
    ITEM_TAB,
    ITEM_BUTTON,
    ITEM_WORDS,
} ItemKind;

typedef struct {
    ItemKind kind;
    const void *owner; /* the innermost gui_push_id: for a control, its Field */
    char label[64];
    GuiBox box;
    u32 id; /* Dear ImGui's, or 0 for an item that is not known by its label */
} Item;

extern Viewer *viewer;
extern GuiPoint screen_size;

int screen_open(void **state);
int screen_close(void **state);
/* Draws until all input has been taken, any task has ended, and the layout has settled. */
void screen_settle(void);
/* Each gives NULL if that is not in view. The item lasts until the screen is drawn again. */
const Item *find_item(ItemKind kind, const char *label);
const Item *find_control(const Field *field, const char *label);
/* `across` runs from 0 at the item's left edge to 1. Fails the test if there is no item. */
void click(const Item *item, f32 across, GuiButton button);
/* With Enter after it. */
void type_line(const char *text);

#endif
