#include "viewer/gui/fonts.h"

#include "base/file.h"
#include "base/memory.h"

#include <fontconfig/fontconfig.h>
#include <fribidi.h>

enum { FONT_FILE_LIMIT = 128 << 20, REORDERED_LIMIT = 2048 }; /* bytes */
enum { FACE_MASK = 0xffff }; /* the bits of an index above these name an instance of a variable font */

static FcConfig *config;
static FcFontSet *installed; /* the best match for a plain sans serif first */
static Bytes *files;         /* for each of those, once it has been read */

FontFile font_built_in(void) {
    static const unsigned char font[] = {
#embed VIEWER_FONT
    };
    return (FontFile){(void *)font, sizeof font, 0};
}

/* The library that we ship would look for its settings where it was built, so it is given the system's. */
static void list_fonts(void) {
    config = FcConfigCreate();
    FcPattern *wanted = FcNameParse((const FcChar8 *)"sans-serif");
    FcResult result;
    if (config && wanted && FcConfigParseAndLoad(config, (const FcChar8 *)"/etc/fonts/fonts.conf", FcFalse) &&
        FcConfigBuildFonts(config) && FcConfigSubstitute(config, wanted, FcMatchPattern)) {
        FcDefaultSubstitute(wanted);
        installed = FcFontSort(config, wanted, FcFalse, NULL, &result);
    }
    if (installed) (void)ALLOCATE(files, (size_t)installed->nfont, &(Error){});
    if (wanted) FcPatternDestroy(wanted);
}

static int index_of(const FcPattern *font) {
    int index = 0;
    FcPatternGetInteger(font, FC_INDEX, 0, &index);
    return index;
}

/* Dear ImGui draws the outlines of TrueType and OpenType, and no bitmaps, colours or variable CFF outlines. */
static bool can_draw(const FcPattern *font, uint32_t character) {
    FcCharSet *characters;
    FcChar8 *format;
    FcBool has_color = FcFalse, is_variable = FcFalse;
    FcPatternGetBool(font, FC_COLOR, 0, &has_color);
    FcPatternGetBool(font, FC_VARIABLE, 0, &is_variable);
    return FcPatternGetCharSet(font, FC_CHARSET, 0, &characters) == FcResultMatch &&
           FcCharSetHasChar(characters, character) && !has_color &&
           FcPatternGetString(font, FC_FONTFORMAT, 0, &format) == FcResultMatch &&
           (strcmp((char *)format, "TrueType") == 0 ||
            (strcmp((char *)format, "CFF") == 0 && !is_variable && index_of(font) <= FACE_MASK));
}

/* Each font is given once, so one that turns out to be of no use is not read again. */
FontFile font_with_character(uint32_t character) {
    if (!config) list_fonts();
    for (int i = 0; files && i < installed->nfont; i++) {
        FcChar8 *path;
        if (!files[i].at && can_draw(installed->fonts[i], character) &&
            FcPatternGetString(installed->fonts[i], FC_FILE, 0, &path) == FcResultMatch &&
            file_read((char *)path, NULL, FONT_FILE_LIMIT, &files[i], &(Error){}))
            return (FontFile){files[i].at, files[i].size, index_of(installed->fonts[i]) & FACE_MASK};
    }
    return (FontFile){};
}

void fonts_free(void) {
    for (int i = 0; files && i < installed->nfont; i++) free(files[i].at);
    free(files);
    files = NULL;
    if (installed) FcFontSetDestroy(installed);
    if (config) FcConfigDestroy(config);
    installed = NULL;
    config = NULL;
}

const char *text_in_visual_order(const char *text) {
    static const char right_to_left_leads[] = "\xd6\xd7\xd8\xd9\xda\xdb\xdc\xdd\xde\xdf"; /* of U+0580 to U+07FF */
    static char result[4 * REORDERED_LIMIT + 1];
    if (!strpbrk(text, right_to_left_leads) || strlen(text) > REORDERED_LIMIT) return text;
    FriBidiChar logical[REORDERED_LIMIT + 1], visual[REORDERED_LIMIT + 1];
    FriBidiParType direction = FRIBIDI_PAR_LTR;
    FriBidiStrIndex count = fribidi_charset_to_unicode(FRIBIDI_CHAR_SET_UTF8, text, (int)strlen(text), logical);
    if (!fribidi_log2vis(logical, count, &direction, visual, NULL, NULL, NULL)) return text;
    count = fribidi_remove_bidi_marks(visual, count, NULL, NULL, NULL);
    fribidi_unicode_to_charset(FRIBIDI_CHAR_SET_UTF8, visual, count, result);
    return result;
}
