#include "import/usd/module/size.hpp"

#include <pxr/base/tf/errorMark.h>
#include <pxr/usd/sdf/layerUtils.h>
#include <pxr/usd/sdf/payload.h>
#include <pxr/usd/sdf/primSpec.h>
#include <pxr/usd/sdf/reference.h>
#include <pxr/usd/sdf/variantSetSpec.h>
#include <pxr/usd/sdf/variantSpec.h>

#include <map>
#include <set>

PXR_NAMESPACE_USING_DIRECTIVE

namespace {

constexpr int DEPTH_LIMIT = 1024;

void operator+=(StageSize &sum, StageSize more) {
    sum.composed += more.composed;
    sum.expanded += more.expanded;
}

/* A prim in the layer stack that starts at `root`. */
struct Site {
    SdfLayerHandle root;
    SdfPath path;
    bool operator<(const Site &other) const { return std::tie(root, path) < std::tie(other.root, other.path); }
};

struct Measurer {
    std::vector<SdfLayerRefPtr> &layers;
    std::map<std::string, SdfLayerHandle> opened{};
    std::map<std::pair<SdfLayerHandle, Site>, StageSize> known{}; /* one that is being measured counts as empty */
    std::set<Site> prototypes{};
    double prototype_specs = 0;
    int depth = 0;

    SdfLayerHandle open(const SdfLayerHandle &anchor, const std::string &asset) {
        auto [entry, is_new] = opened.try_emplace(SdfComputeAssetPathRelativeToLayer(anchor, asset));
        /* The registry's handle is no new weak pointer, which the static analyser would take for a leak. */
        if (SdfLayerRefPtr layer = is_new ? SdfLayer::FindOrOpen(entry->first) : nullptr)
            entry->second = SdfLayer::Find(layers.emplace_back(layer)->GetIdentifier());
        return entry->second;
    }

    /* What the spec's arcs bring to its descendant `below`. */
    StageSize of_arcs(const SdfLayerHandle &root, const SdfPrimSpecHandle &spec, const SdfPath &below) {
        StageSize size;
        auto follow = [&](const std::string &asset, SdfPath path) {
            SdfLayerHandle target = asset.empty() ? root : open(spec->GetLayer(), asset);
            if (target && path.IsEmpty()) path = target->GetDefaultPrimAsPath();
            if (!target || path.IsEmpty()) return;
            Site site = {target, path.MakeAbsolutePath(spec->GetPath().StripAllVariantSelections()).AppendPath(below)};
            StageSize more = of_layer(target, site);
            if (spec->GetInstanceable() && prototypes.insert(site).second) prototype_specs += more.composed;
            size += {spec->GetInstanceable() ? 1 : more.composed, more.expanded};
        };
        if (spec->HasReferences())
            for (const SdfReference &arc : spec->GetReferenceList().GetAppliedItems())
                follow(arc.GetAssetPath(), arc.GetPrimPath());
        if (spec->HasPayloads())
            for (const SdfPayload &arc : spec->GetPayloadList().GetAppliedItems())
                follow(arc.GetAssetPath(), arc.GetPrimPath());
        if (spec->HasInheritPaths())
            for (const SdfPath &path : spec->GetInheritPathList().GetAppliedItems()) follow("", path);
        if (spec->HasSpecializes())
            for (const SdfPath &path : spec->GetSpecializesList().GetAppliedItems()) follow("", path);
        return size;
    }

    StageSize of_spec(const SdfLayerHandle &root, const SdfPrimSpecHandle &spec) {
        StageSize size = {1, 1};
        if (!spec->GetActive() || depth > DEPTH_LIMIT) return size;
        depth++;
        size += of_arcs(root, spec, SdfPath::ReflexiveRelativePath());
        for (const SdfPrimSpecHandle &child : spec->GetNameChildren()) size += of_spec(root, child);
        for (const auto &[name, held] : spec->GetVariantSets()) {
            SdfVariantSetSpecHandle set = held;
            StageSize most;
            for (const SdfVariantSpecHandle &variant : set->GetVariantList()) {
                StageSize one = of_spec(root, variant->GetPrimSpec());
                most = {std::max(most.composed, one.composed), std::max(most.expanded, one.expanded)};
            }
            size += most;
        }
        depth--;
        return size;
    }

    /* What one layer of the site's stack, with its sublayers, has there. */
    StageSize of_layer(const SdfLayerHandle &layer, const Site &site) {
        auto [entry, is_new] = known.try_emplace({layer, site});
        if (!is_new || depth > DEPTH_LIMIT) return entry->second;
        depth++;
        StageSize size = {1, 1};
        if (site.path.IsAbsoluteRootPath()) {
            for (const SdfPrimSpecHandle &spec : layer->GetRootPrims()) size += of_spec(site.root, spec);
        } else if (SdfPrimSpecHandle spec = layer->GetPrimAtPath(site.path)) {
            size = of_spec(site.root, spec);
        }
        for (SdfPath above = site.path.GetParentPath(); above.IsPrimPath(); above = above.GetParentPath())
            if (SdfPrimSpecHandle spec = layer->GetPrimAtPath(above))
                size += of_arcs(site.root, spec, site.path.MakeRelativePath(above));
        for (const std::string asset : layer->GetSubLayerPaths())
            if (SdfLayerHandle sublayer = open(layer, asset)) size += of_layer(sublayer, site);
        depth--;
        return entry->second = size;
    }
};

} // namespace

StageSize stage_size(const SdfLayerRefPtr &root, std::vector<SdfLayerRefPtr> &layers) {
    TfErrorMark errors; /* composition reports those that matter */
    Measurer measurer = {layers};
    StageSize size = measurer.of_layer(root, {root, SdfPath::AbsoluteRootPath()});
    errors.Clear();
    return {size.composed + measurer.prototype_specs, size.expanded};
}
