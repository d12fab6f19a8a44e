#include "image/compare.h"

#include "bench/metrics.h"
#include "cli/commands.h"
#include "result/render_result.h"

static bool compare_pair(const Options *options, Image pair[2], Comparison *result, Image *heatmap, Error *error) {
    bool same_size = pair[0].width == pair[1].width && pair[0].height == pair[1].height;
    if (options->given.crop && same_size &&
        !(image_crop(&pair[0], options->crop, error) && image_crop(&pair[1], options->crop, error)))
        return false;
    if (image_compare(&pair[0], &pair[1], result, options->heatmap ? heatmap : NULL, error)) return true;
    if (!same_size) error->id = ERROR_FORMAT; /* the files are at fault, not the command line */
    return FAIL_WITHIN(error, "%s against %s", options->operands.at[0], options->operands.at[1]);
}

bool run_compare(Invocation *invocation, Error *error) {
    const Options *options = &invocation->options;
    Image pair[2] = {}, heatmap = {};
    Comparison result;
    bool ok = image_read(options->operands.at[0], NULL, &pair[0], error) &&
              image_read(options->operands.at[1], NULL, &pair[1], error) &&
              (!options->heatmap || paths_prepare((Paths){&options->heatmap, 1}, error)) &&
              compare_pair(options, pair, &result, &heatmap, error) &&
              (!options->heatmap || image_write(options->heatmap, &heatmap, error)) &&
              print_result(options,
                           json_pack("{s:o, s:o, s:o, s:o, s:o, s:o, s:o, s:b, s:I}", "flip", json_figure(result.flip),
                                     "rmse", json_figure(result.rmse), "relMse", json_figure(result.rel_mse), "psnr",
                                     json_figure(result.psnr), "ssim", json_figure(result.ssim), "meanRatio",
                                     json_figure(result.mean_ratio), "maxError", json_figure(result.max_error), "hdr",
                                     result.hdr, "nonFinitePixels", (json_int_t)result.non_finite_pixels),
                           error);
    image_free(&pair[0]);
    image_free(&pair[1]);
    image_free(&heatmap);
    return ok;
}
