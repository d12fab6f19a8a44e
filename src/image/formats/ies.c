/* IES light profiles (LM-63), as a map of candela. Rows run from the luminaire's axis to the opposite direction, and
 * columns once round that axis, from the horizontal angle 0 on. */
#include "base/memory.h"
#include "base/text.h"
#include "image/codec.h"

enum { ROWS = 720, COLUMNS = 180, ANGLE_LIMIT = 4096, HEADER_LIMIT = 1 << 16 };
enum { TYPE_C = 1, TYPE_B = 2, TYPE_A = 3 };

static constexpr f32 DEGREE = PI / 180, BRIGHTEST = 1e12f;

typedef struct {
    const char *start, *at, *end; /* a zero byte lies at the end */
} Reader;

typedef struct {
    f32 *at;
    u32 count;
} Angles;

typedef struct {
    u32 type;
    Angles vertical, horizontal; /* degrees */
    f32 *candelas;               /* a run over the vertical angles for each horizontal one */
} Profile;

static const char *find_tilt(const char *text, size_t size) {
    for (size_t i = 0; i + strlen("TILT=") <= size && i < HEADER_LIMIT; i++) {
        if (strncasecmp(text + i, "TILT", 4) != 0 || (i && !strchr("\r\n\t \xbf", text[i - 1]))) continue;
        size_t equals = i + 4;
        while (equals + 1 < size && text[equals] == ' ') equals++;
        if (text[equals] == '=') return text + equals + 1;
    }
    return NULL;
}

bool looks_like_ies(const uint8_t *data, size_t size) {
    return find_tilt((const char *)data, size) || memmem(data, size < 8 ? size : 8, "IES", 3);
}

static u32 line_of(const Reader *reader) {
    u32 line = 1;
    for (const char *letter = reader->start; letter < reader->at; letter++)
        line += *letter == '\n' || (*letter == '\r' && letter[1] != '\n');
    return line;
}

static bool read_number(Reader *reader, const char *what, double low, double high, f32 *value, Error *error) {
    reader->at += strspn(reader->at, " ,\t\r\n");
    char *after;
    double number = parse_number(reader->at, &after);
    if (reader->at == reader->end)
        return FAIL(error, ERROR_FORMAT, "line %u: The file ends before %s.", line_of(reader), what);
    if (after == reader->at || !(number >= low && number <= high))
        return FAIL(error, ERROR_FORMAT, "line %u: Expected %s, a number from %g to %g, but found \"%.*s\".",
                    line_of(reader), what, low, high, (int)min(u32(strcspn(reader->at, " ,\t\r\n")), 20u), reader->at);
    reader->at = after;
    *value = f32(number);
    return true;
}

static bool skip_numbers(Reader *reader, const char *what, u32 count, Error *error) {
    for (u32 i = 0; i < count; i++)
        if (!read_number(reader, what, -BRIGHTEST, BRIGHTEST, &(f32){}, error)) return false;
    return true;
}

/* How a lamp dims when it is tilted. */
static bool skip_tilt(Reader *reader, ImageNotes *notes, Error *error) {
    reader->at += strspn(reader->at, " ");
    bool is_included = strncasecmp(reader->at, "INCLUDE", strlen("INCLUDE")) == 0;
    if (strncasecmp(reader->at, "NONE", strlen("NONE")) != 0)
        warnings_add(&notes->omissions, "Its tilt factors are ignored.");
    reader->at += strcspn(reader->at, "\r\n");
    f32 count;
    return !is_included || (skip_numbers(reader, "the lamp's orientation", 1, error) &&
                            read_number(reader, "the count of tilt angles", 0, ANGLE_LIMIT, &count, error) &&
                            skip_numbers(reader, "a tilt angle or factor", 2 * u32(count), error));
}

/* Each is at least the one before. */
static bool read_angles(Reader *reader, const char *what, f32 count, Angles *angles, Error *error) {
    angles->count = u32(count);
    bool ok = ALLOCATE(angles->at, angles->count, error);
    for (u32 i = 0; ok && i < angles->count; i++)
        ok = read_number(reader, what, i ? angles->at[i - 1] : -180, 360, &angles->at[i], error);
    return ok;
}

static bool read_profile(Reader *reader, Profile *profile, Error *error) {
    f32 multiplier, vertical, horizontal, type, ballast;
    if (!skip_numbers(reader, "the count of lamps and their lumens", 2, error) ||
        !read_number(reader, "the candela multiplier", 0, BRIGHTEST, &multiplier, error) ||
        !read_number(reader, "the count of vertical angles", 1, ANGLE_LIMIT, &vertical, error) ||
        !read_number(reader, "the count of horizontal angles", 1, ANGLE_LIMIT, &horizontal, error) ||
        !read_number(reader, "the photometric type", TYPE_C, TYPE_A, &type, error) ||
        !skip_numbers(reader, "the units and the luminaire's size", 4, error) ||
        !read_number(reader, "the ballast factor", 0, BRIGHTEST, &ballast, error) ||
        !skip_numbers(reader, "the lamp factor and the watts", 2, error) ||
        !read_angles(reader, "a vertical angle", vertical, &profile->vertical, error) ||
        !read_angles(reader, "a horizontal angle", horizontal, &profile->horizontal, error))
        return false;
    profile->type = u32(type);
    size_t count = (size_t)profile->vertical.count * profile->horizontal.count,
           left = (size_t)(reader->end - reader->at);
    bool ok =
        ALLOCATE(profile->candelas, (count < left ? count : left) + 1, error); /* a number takes a byte at least */
    reader->at += strspn(reader->at, " ,\t\r\n");
    u32 first_line = line_of(reader);
    f32 peak = 0;
    for (size_t i = 0; ok && i < count; i++) {
        f32 candela = 0; /* measurements hold small negative ones */
        ok = read_number(reader, "a candela value", -BRIGHTEST, BRIGHTEST, &candela, error);
        profile->candelas[i] = clamp(candela * multiplier * (ballast > 0 ? ballast : 1), 0.0f, BRIGHTEST);
        peak = max(peak, profile->candelas[i]);
    }
    return ok &&
           (peak > 0 ||
            FAIL(
                error, ERROR_FORMAT,
                "line %u: The profile gives no light: every candela value from here on, times the multiplier, is zero.",
                first_line));
}

/* Between two of the angles. */
typedef struct {
    u32 below, above;
    f32 t; /* negative outside them all */
} Interval;

static Interval interval_of(Angles angles, f32 angle) {
    Interval found = {0, angles.count - 1, -1};
    if (angle < angles.at[0] || angle > angles.at[found.above]) return found;
    while (found.above > found.below + 1) {
        u32 middle = (found.below + found.above) / 2;
        *(angles.at[middle] <= angle ? &found.below : &found.above) = middle;
    }
    found.t = ratio(angle - angles.at[found.below], angles.at[found.above] - angles.at[found.below]);
    return found;
}

/* The range of the horizontal angles says which symmetry the luminaire has. */
static Interval interval_round_axis(Angles angles, f32 angle) {
    f32 first = angles.at[0], last = angles.at[angles.count - 1];
    if (first == last) return (Interval){};
    angle = first + fmodf(angle - first + 720, 360);
    if (last - first <= 180 && angle > first + 180) angle = 2 * first + 360 - angle;
    if (last - first <= 90 && angle > first + 90) angle = 2 * first + 180 - angle;
    if (angle <= last || last - first <= 180) return interval_of(angles, clamp(angle, first, last));
    return (Interval){angles.count - 1, 0, ratio(angle - last, first + 360 - last)};
}

static f32 candela_towards(const Profile *profile, f32 polar, f32 azimuth) {
    Interval vertical = interval_of(profile->vertical, polar),
             horizontal = interval_round_axis(profile->horizontal, azimuth);
    if (profile->type != TYPE_C) {
        /* Both count from the axis. Type A's horizontal angle is a longitude, and type B's a latitude. */
        vec3 w = vec3(vec2(cos(azimuth * DEGREE), sin(azimuth * DEGREE)) * sin(polar * DEGREE), cos(polar * DEGREE));
        f32 across = atan2(w.x, profile->type == TYPE_A ? w.z : length(w.yz)) / DEGREE;
        f32 up = atan2(w.y, profile->type == TYPE_A ? length(w.xz) : w.z) / DEGREE;
        vertical = interval_of(profile->vertical, profile->vertical.at[0] == 0 ? abs(up) : up);
        horizontal = interval_of(profile->horizontal, profile->horizontal.at[0] == 0 ? abs(across) : across);
    }
    if (vertical.t < 0 || horizontal.t < 0) return 0;
    const f32 *a = profile->candelas + (size_t)horizontal.below * profile->vertical.count;
    const f32 *b = profile->candelas + (size_t)horizontal.above * profile->vertical.count;
    return mix(mix(a[vertical.below], a[vertical.above], vertical.t),
               mix(b[vertical.below], b[vertical.above], vertical.t), horizontal.t);
}

static bool draw(const Profile *profile, Image *image, Error *error) {
    u32 columns = profile->type == TYPE_C && profile->horizontal.count == 1 ? 1 : COLUMNS;
    if (!image_create(image, columns, ROWS, PIXEL_RGBA32F, error)) return false;
    for (u32 y = 0; y < ROWS; y++)
        for (u32 x = 0; x < columns; x++)
            ((vec4 *)image->pixels)[y * columns + x] = vec4(
                vec3(candela_towards(profile, 180 * (f32(y) + 0.5f) / ROWS, 360 * (f32(x) + 0.5f) / f32(columns))), 1);
    return true;
}

bool decode_ies(const uint8_t *data, size_t size, Image *image, ImageNotes *notes, Error *error) {
    char *text;
    if (!ALLOCATE(text, size + 1, error)) return false;
    memcpy(text, data, size);
    Reader reader = {text, find_tilt(text, size), text + size};
    Profile profile = {};
    bool ok = (reader.at || FAIL(error, ERROR_FORMAT, "The IES profile has no line that starts with TILT=.")) &&
              skip_tilt(&reader, notes, error) && read_profile(&reader, &profile, error) &&
              draw(&profile, image, error);
    free(profile.vertical.at);
    free(profile.horizontal.at);
    free(profile.candelas);
    free(text);
    return ok;
}
