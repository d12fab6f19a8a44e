/* Text in any script: the system's fonts for letters that the built-in one lacks, and the order of right-to-left text.
 */
#ifndef VIEWER_GUI_FONTS_H
#define VIEWER_GUI_FONTS_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct {
    void *data;
    size_t size;
    int index; /* within a collection */
} FontFile;

FontFile font_built_in(void);
/* An installed font with that character; its data is NULL if there is none. It lasts until fonts_free. */
FontFile font_with_character(uint32_t character);
void fonts_free(void);

/* The text as it is drawn from left to right, with Arabic letters joined. It lasts until the next call. */
const char *text_in_visual_order(const char *text);

#ifdef __cplusplus
}
#endif

#endif
