#include "image/encodings.h"

#include "base/memory.h"

#include <lcms2.h>

const Encoding encodings[] = {
    {SRGB_ENCODING, &REC709_PRIMARIES, 0, 1, 13},           {"g22_rec709_display", &REC709_PRIMARIES, 2.2f, 1, 4},
    {"g24_rec709_display", &REC709_PRIMARIES, 2.4f, 1, 1},  {"srgb_p3d65_display", &P3_PRIMARIES, 0, 12, 13},
    {"srgbe_p3d65_display", &P3_PRIMARIES, 0, 12, 13},      {"g26_p3d65_display", &P3_PRIMARIES, 2.6f, 0, 0},
    {"pq_p3d65_display", &P3_PRIMARIES, -1, 12, 16},        {"pq_rec2020_display", &REC2020_PRIMARIES, -1, 9, 16},
    {"hlg_rec2020_display", &REC2020_PRIMARIES, -1, 9, 18}, {},
};

static cmsCIExyY chromaticity(vec2 xy) { return (cmsCIExyY){xy.x, xy.y, 1}; }

bool encoding_profile(Encoding encoding, Bytes *profile, Error *error) {
    enum { SRGB_CURVE_TYPE = 4, DATE_AT = 24, DATE_SIZE = 12 };
    static const double srgb_curve[] = {2.4, 1 / 1.055, 0.055 / 1.055, 1 / 12.92, 0.04045};
    const Primaries *p = encoding.primaries;
    cmsToneCurve *curve = encoding.gamma > 0 ? cmsBuildGamma(NULL, encoding.gamma)
                                             : cmsBuildParametricToneCurve(NULL, SRGB_CURVE_TYPE, srgb_curve);
    cmsCIExyY white = chromaticity(p->white);
    cmsCIExyYTRIPLE corners = {chromaticity(p->red), chromaticity(p->green), chromaticity(p->blue)};
    cmsHPROFILE made = curve ? cmsCreateRGBProfile(&white, &corners, (cmsToneCurve *[]){curve, curve, curve}) : NULL;
    cmsUInt32Number size = 0;
    *profile = (Bytes){};
    bool ok = made && cmsSaveProfileToMem(made, NULL, &size) && ALLOCATE(profile->at, size, error) &&
              cmsSaveProfileToMem(made, profile->at, &size);
    profile->size = size;
    if (ok) memset(profile->at + DATE_AT, 0, DATE_SIZE); /* so that the same picture is the same file */
    if (made) cmsCloseProfile(made);
    cmsFreeToneCurve(curve);
    return ok || FAIL(error, ERROR_OUT_OF_MEMORY, "There is not enough memory for an ICC profile.");
}
