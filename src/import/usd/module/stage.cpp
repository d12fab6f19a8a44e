#include "import/usd/module/size.hpp"

#include <pxr/usd/ar/asset.h>
#include <pxr/usd/ar/resolver.h>
#include <pxr/usd/pcp/errors.h>
#include <pxr/usd/sdf/layer.h>
#include <pxr/usd/sdf/primSpec.h>
#include <pxr/usd/usd/stage.h>
#include <pxr/usd/usd/variantSets.h>
#include <pxr/usd/usdGeom/pointInstancer.h>
#include <pxr/usd/usdShade/materialBindingAPI.h>
#include <pxr/usd/usdShade/utils.h>

#include <cmath>
#include <deque>
#include <mutex>
#include <unordered_set>

PXR_NAMESPACE_USING_DIRECTIVE

namespace {

struct Open {
    SdfLayerRefPtr root;
    UsdStageRefPtr stage;
    std::vector<SdfLayerRefPtr> layers; /* so that a variant does not make OpenUSD read one twice */
    std::string prim_path;
    UsdPrim prim; /* the last that was asked about */
    std::unordered_set<std::string> texts;
    std::deque<std::vector<const char *>> text_lists;
    std::deque<std::vector<double>> number_lists;
    std::vector<std::shared_ptr<const char>> files;
};

std::mutex turn;
Open *current;

std::string text_of(const std::string &text) { return text; }
const std::string &text_of(const TfToken &token) { return token.GetString(); }
std::string text_of(const SdfPath &path) { return path.GetAsString(); }
std::string text_of(const UsdPrim &prim) { return prim.GetPath().GetAsString(); }
const std::string &text_of(const UsdAttribute &attribute) { return attribute.GetName().GetString(); }
const std::string &text_of(const SdfAssetPath &asset) {
    return asset.GetResolvedPath().empty() ? asset.GetAssetPath() : asset.GetResolvedPath();
}

template <class List> UsdValue texts(const List &items) {
    std::vector<const char *> &list = current->text_lists.emplace_back();
    for (const auto &item : items) list.push_back(current->texts.insert(text_of(item)).first->c_str());
    return {nullptr, list.data(), list.size(), 0};
}

template <class Item> UsdValue text(const Item &item) { return texts(std::initializer_list<Item>{item}); }

template <class Scalar> UsdValue numbers(const void *data, size_t count, size_t width) {
    const Scalar *first = static_cast<const Scalar *>(data);
    return {current->number_lists.emplace_back(first, first + count * width).data(), nullptr, count, width};
}

/* Each says whether the value is one of the types, or an array of one. */
template <class Scalar, class... Types> bool as_numbers(const VtValue &value, UsdValue &answer) {
    auto take = [&](const auto *data, size_t count) {
        constexpr size_t element_size = sizeof *data;
        answer = numbers<Scalar>(data, count, element_size / sizeof(Scalar));
        return true;
    };
    return (((value.IsHolding<Types>() && take(&value.UncheckedGet<Types>(), 1)) ||
             (value.IsHolding<VtArray<Types>>() &&
              take(value.UncheckedGet<VtArray<Types>>().cdata(), value.GetArraySize()))) ||
            ...);
}

template <class Type> bool as_texts(const VtValue &value, UsdValue &answer) {
    if (value.IsHolding<Type>()) answer = text(value.UncheckedGet<Type>());
    if (value.IsHolding<VtArray<Type>>()) answer = texts(value.UncheckedGet<VtArray<Type>>());
    return answer.count;
}

UsdValue convert(const VtValue &value) {
    UsdValue answer = {};
    bool known = as_numbers<float, float, GfVec2f, GfVec3f, GfVec4f, GfQuatf>(value, answer) ||
                 as_numbers<double, double, GfVec2d, GfVec3d, GfVec4d, GfQuatd, GfMatrix4d>(value, answer) ||
                 as_numbers<GfHalf, GfHalf, GfVec2h, GfVec3h, GfVec4h, GfQuath>(value, answer) ||
                 as_numbers<int, int>(value, answer) || as_numbers<unsigned, unsigned>(value, answer) ||
                 as_numbers<bool, bool>(value, answer) || as_texts<TfToken>(value, answer) ||
                 as_texts<std::string>(value, answer) || as_texts<SdfAssetPath>(value, answer);
    return known ? answer : UsdValue{};
}

UsdValue faults() {
    if (!current->stage) return text(host_first_complaint());
    std::vector<std::string> found;
    for (const PcpErrorBasePtr &error : current->stage->GetCompositionErrors())
        for (PcpErrorType type : {PcpErrorType_ArcCycle, PcpErrorType_SublayerCycle, PcpErrorType_InvalidAssetPath,
                                  PcpErrorType_InvalidSublayerPath, PcpErrorType_IndexCapacityExceeded,
                                  PcpErrorType_ArcCapacityExceeded, PcpErrorType_ArcNamespaceDepthCapacityExceeded})
            if (error->errorType == type) found.push_back(error->ToString());
    for (const SdfLayerHandle &layer : current->stage->GetUsedLayers()) /* OpenUSD would search its samples for ever */
        if (!std::isnormal(layer->GetTimeCodesPerSecond()) || layer->GetTimeCodesPerSecond() < 0)
            found.push_back("The timeCodesPerSecond of " + layer->GetIdentifier() + " must be above 0.");
    return texts(found);
}

UsdValue ask_property(const UsdPrim &prim, const UsdQuestion &question) {
    TfToken name(question.name ? question.name : "");
    VtValue value;
    if (question.query == QUERY_METADATA) {
        UsdObject object = name.IsEmpty() ? UsdObject(prim) : prim.GetProperty(name);
        return object && object.GetMetadata(TfToken(question.key), &value) ? convert(value) : UsdValue{};
    }
    if (question.query == QUERY_TARGETS) {
        SdfPathVector targets;
        if (UsdRelationship relationship = prim.GetRelationship(name)) relationship.GetForwardedTargets(&targets);
        return texts(targets);
    }
    UsdAttribute attribute = prim.GetAttribute(name);
    if (!attribute) return {};
    if (question.query == QUERY_VALUE) return attribute.Get(&value, question.time) ? convert(value) : UsdValue{};
    if (question.query == QUERY_TIMES) {
        std::vector<double> times;
        attribute.GetTimeSamples(&times);
        return numbers<double>(times.data(), times.size(), 1);
    }
    if (question.query == QUERY_ORIGIN) {
        std::string origin;
        for (const SdfPropertySpecHandle &spec : attribute.GetPropertyStack(question.time))
            origin += spec->GetLayer()->GetIdentifier() + spec->GetPath().GetAsString();
        return text(origin);
    }
    UsdShadeAttributeVector producers = UsdShadeInput::IsInput(attribute)
                                            ? UsdShadeUtils::GetValueProducingAttributes(UsdShadeInput(attribute))
                                            : UsdShadeUtils::GetValueProducingAttributes(UsdShadeOutput(attribute));
    if (producers.empty()) return {};
    return texts(std::vector{text_of(producers[0].GetPrimPath()), text_of(producers[0])});
}

UsdValue ask_prim(const UsdPrim &prim, const UsdQuestion &question) {
    switch (question.query) {
    case QUERY_CHILDREN: return texts(prim.GetFilteredChildren(UsdTraverseInstanceProxies()));
    case QUERY_TYPE: return text(prim.GetTypeName());
    case QUERY_ATTRIBUTES: return texts(prim.GetAuthoredAttributes());
    case QUERY_APPLIED_SCHEMAS: return texts(prim.GetPrimTypeInfo().GetAppliedAPISchemas());
    case QUERY_VARIANT_SETS: return prim.IsInstanceProxy() ? UsdValue{} : texts(prim.GetVariantSets().GetNames());
    case QUERY_VARIANTS: return texts(prim.GetVariantSet(question.name).GetVariantNames());
    case QUERY_SELECTION: return text(prim.GetVariantSet(question.name).GetVariantSelection());
    case QUERY_TRANSFORM: {
        GfMatrix4d matrix(1);
        bool resets;
        UsdGeomXformable(prim).GetLocalTransformation(&matrix, &resets, question.time);
        return numbers<double>(matrix.data(), 1, 16);
    }
    case QUERY_MATERIAL: {
        UsdPrim material = UsdShadeMaterialBindingAPI(prim).ComputeBoundMaterial(TfToken(question.name)).GetPrim();
        return material ? text(material) : UsdValue{};
    }
    case QUERY_INSTANCES: {
        VtMatrix4dArray matrices;
        UsdGeomPointInstancer(prim).ComputeInstanceTransformsAtTime(&matrices, question.time, question.time,
                                                                    UsdGeomPointInstancer::ExcludeProtoXform,
                                                                    UsdGeomPointInstancer::IgnoreMask);
        return numbers<double>(matrices.cdata(), matrices.size(), 16);
    }
    case QUERY_INSTANCE_MASK: {
        std::vector<bool> mask = UsdGeomPointInstancer(prim).ComputeMaskAtTime(question.time);
        return numbers<char>(std::vector<char>(mask.begin(), mask.end()).data(), mask.size(), 1);
    }
    default: return ask_property(prim, question);
    }
}

template <class Work> bool attempt(Work work) try {
    work();
    return true;
} catch (const std::exception &) {
    return false;
}

bool open_stage(const UsdHost *host, const char *path, UsdSpecCounts *specs) {
    turn.lock();
    return attempt([&] {
        host_attach(host);
        current = new Open;
        current->root = SdfLayer::FindOrOpen(path);
        StageSize size = current->root ? stage_size(current->root, current->layers) : StageSize{};
        *specs = {size.composed, size.expanded};
    });
}

bool compose() {
    return attempt([] { current->stage = current->root ? UsdStage::Open(current->root) : nullptr; });
}

void close_stage() {
    delete current;
    current = nullptr;
    host_attach(nullptr);
    turn.unlock();
}

bool ask(const UsdQuestion *question, UsdValue *answer) {
    *answer = {};
    return attempt([&] {
        if (question->query == QUERY_FAULTS) {
            *answer = faults();
            return;
        }
        if (current->prim_path != question->prim) {
            current->prim_path = question->prim;
            current->prim = current->stage->GetPrimAtPath(SdfPath(current->prim_path));
        }
        if (current->prim) *answer = ask_prim(current->prim, *question);
    });
}

void forget() { current->number_lists.clear(); }

bool select_variant(const char *const *prims, size_t count, const char *set, const char *variant) {
    return attempt([&] {
        for (const SdfLayerHandle &layer : current->stage->GetUsedLayers()) current->layers.emplace_back(layer);
        current->prim_path.clear();
        SdfLayerHandle session = current->stage->GetSessionLayer();
        SdfChangeBlock all_at_once;
        session->Clear();
        for (size_t i = 0; i < count; i++)
            if (SdfPrimSpecHandle spec = SdfCreatePrimInLayer(session, SdfPath(prims[i])))
                spec->SetVariantSelection(set, variant);
    });
}

const char *read_file(const char *path, size_t *size) {
    const char *data = nullptr;
    attempt([&] {
        std::shared_ptr<ArAsset> file = ArGetResolver().OpenAsset(ArResolvedPath(path));
        if (!file) return;
        *size = file->GetSize();
        data = current->files.emplace_back(file->GetBuffer()).get();
    });
    return data;
}

} // namespace

extern "C" [[gnu::visibility("default")]] const UsdModule lookdev_usd_module = {
    open_stage, compose, close_stage, ask, forget, select_variant, read_file};
