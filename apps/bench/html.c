#include "bench/html.h"

#include <nettle/base64.h>
#include <string.h>

void html_text(FILE *page, const char *text) {
    for (; text && *text; text++) fprintf(page, strchr("<>&\"'", *text) ? "&#%d;" : "%c", *text);
}

bool html_image(FILE *page, const Image *image, const char *suffix, const char *style_class, Error *error) {
    Bytes bytes;
    char *text = NULL;
    bool ok =
        image_encode(suffix, image, &bytes, error) && ALLOCATE(text, BASE64_ENCODE_RAW_LENGTH(bytes.size) + 1, error);
    if (ok) {
        base64_encode_raw(text, bytes.size, bytes.at);
        fprintf(page, "<img class=\"%s\" alt=\"\" src=\"data:image/%s;base64,%s\">", style_class, suffix + 1, text);
    }
    free(text);
    free(bytes.at);
    return ok;
}

/* Okabe and Ito's colours, which colour-blind readers can tell apart. */
const char *html_color(size_t index) {
    static const char *const colors[] = {"#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000"};
    return colors[index % COUNT_OF(colors)];
}

/* 1, 2 or 5 times a power of ten, that divides `span` into at most five steps. */
static double tick_step(double span) {
    double unit = pow(10.0, floor(log10(span / 5.0))), ratio = span / 5.0 / unit;
    return unit * (ratio <= 1.0 ? 1.0 : ratio <= 2.0 ? 2.0 : ratio <= 5.0 ? 5.0 : 10.0);
}

enum { LEFT = 56, TOP = 10, PLOT_WIDTH = 820, PLOT_HEIGHT = 200 };

void html_plot(FILE *page, const char *title, const Curve *curves, size_t count) {
    vec2 low = vec2(INFINITY), high = vec2(0.0f);
    for (size_t i = 0; i < count; i++) {
        for (size_t k = 0; k < curves[i].count; k++) {
            low = min(low, curves[i].at[k]);
            high = max(high, curves[i].at[k]);
        }
    }
    if (low.x > high.x) return;
    double span = fmax(high.x - low.x, 1.0), x_step = fmax(tick_step(span), 1.0),
           y_step = tick_step(fmax(high.y, 1e-9));
    int y_ticks = (int)fmax(ceil(high.y / y_step), 1.0);
    double x_scale = PLOT_WIDTH / span, y_scale = PLOT_HEIGHT / (y_ticks * y_step);
    fprintf(page, "<h2>%s</h2><svg viewBox=\"0 0 900 236\" role=\"img\">", title);
    for (int tick = 0; tick <= y_ticks; tick++) {
        double y = TOP + PLOT_HEIGHT - tick * y_step * y_scale;
        fprintf(page,
                "<path d=\"M%d %.1fh%d\" stroke=\"#ddd\"/><text x=\"%d\" y=\"%.1f\" text-anchor=\"end\">%g</text>",
                LEFT, y, PLOT_WIDTH, LEFT - 6, y + 4, tick * y_step);
    }
    for (int tick = 0; tick <= 5; tick++) {
        double frame = (ceil(low.x / x_step) + tick) * x_step;
        if (frame <= high.x)
            fprintf(page, "<text x=\"%.1f\" y=\"230\" text-anchor=\"middle\">%.0f</text>",
                    LEFT + (frame - low.x) * x_scale, frame);
    }
    for (size_t i = 0; i < count; i++) {
        fprintf(page,
                "<path fill=\"none\" stroke=\"%s\" stroke-width=\"2\" stroke-linecap=\"round\" "
                "stroke-linejoin=\"round\" d=\"",
                html_color(i));
        for (size_t k = 0; k < curves[i].count; k++)
            fprintf(page, k ? "L%.1f %.1f" : "M%.1f %.1fh0", LEFT + (curves[i].at[k].x - low.x) * x_scale,
                    TOP + PLOT_HEIGHT - curves[i].at[k].y * y_scale);
        fputs("\"/>", page);
    }
    fputs("</svg>\n", page);
}
