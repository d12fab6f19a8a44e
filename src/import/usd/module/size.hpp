/* How large a stage would be, told from its layers before it is composed. */
#ifndef IMPORT_USD_MODULE_SIZE_HPP
#define IMPORT_USD_MODULE_SIZE_HPP

#include "import/usd/module/host.hpp"

#include <pxr/usd/sdf/layer.h>

/* Counts of prim specs, once for each place that an arc brings them to. Of each variant set, the largest counts. */
struct StageSize {
    double composed = 0; /* what lies inside instances only once, as OpenUSD composes it */
    double expanded = 0;
};

/* Takes time in proportion to the layers, however often they refer to each other. Adds each layer that it opens. */
StageSize stage_size(const PXR_NS::SdfLayerRefPtr &root, std::vector<PXR_NS::SdfLayerRefPtr> &layers);

#endif
