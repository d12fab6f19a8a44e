#include "viewer/gui/fonts.h"

#include "base/file.h"
#include "base/memory.h"

#include <fontconfig/fontconfig.h>
#include <fribidi.h>

enum { FONT_FILE_LIMIT = 128 << 20, REORDERED_LIMIT = 2048 }; /* bytes */

static FcConfig *config;
static FcFontSet *installed; /* the best match for a plain sans serif first */
static ARRAY(Bytes) files;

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
        installed = FcFontSort(config, wanted, FcTrue, NULL, &result);
    }
    if (wanted) FcPatternDestroy(wanted);
}

/* Dear ImGui draws the outlines of TrueType and OpenType, and no bitmaps or colours. */
static bool can_draw(const FcPattern *font, uint32_t character) {
    FcCharSet *characters;
    FcChar8 *format;
    FcBool has_color = FcFalse;
    FcPatternGetBool(font, FC_COLOR, 0, &has_color);
    return FcPatternGetCharSet(font, FC_CHARSET, 0, &characters) == FcResultMatch &&
           FcCharSetHasChar(characters, character) && !has_color &&
           FcPatternGetString(font, FC_FONTFORMAT, 0, &format) == FcResultMatch &&
           (strcmp((char *)format, "TrueType") == 0 || strcmp((char *)format, "CFF") == 0);
}

FontFile font_with_character(uint32_t character) {
    enum { FACE_MASK = 0xffff }; /* the bits above name an instance of a variable font */
    if (!config) list_fonts();
    for (int i = 0; installed && i < installed->nfont; i++) {
        FcChar8 *path;
        int index = 0;
        Bytes file;
        Error error;
        if (!can_draw(installed->fonts[i], character) ||
            FcPatternGetString(installed->fonts[i], FC_FILE, 0, &path) != FcResultMatch ||
            !ARRAY_RESERVE(&files, files.count + 1, &error) ||
            !file_read((char *)path, NULL, FONT_FILE_LIMIT, &file, &error))
            continue;
        files.at[files.count++] = file;
        FcPatternGetInteger(installed->fonts[i], FC_INDEX, 0, &index);
        return (FontFile){file.at, file.size, index & FACE_MASK};
    }
    return (FontFile){};
}

void fonts_free(void) {
    for (size_t i = 0; i < files.count; i++) free(files.at[i].at);
    ARRAY_FREE(&files);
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
