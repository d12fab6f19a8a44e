#include "import/polygons/refiner.h"

#include <opensubdiv/far/error.h>
#include <opensubdiv/far/primvarRefiner.h>
#include <opensubdiv/far/topologyDescriptor.h>

#include <cstring>
#include <memory>
#include <mutex>
#include <vector>

using namespace OpenSubdiv;

struct Refiner {
    std::unique_ptr<Far::TopologyRefiner> topology;
    bool to_limit = false;

    const Far::TopologyLevel &last() const { return topology->GetLevel(topology->GetMaxLevel()); }
};

namespace {

struct Value {
    double at[3];

    void Clear() { at[0] = at[1] = at[2] = 0; }
    void AddWithWeight(const Value &other, double weight) {
        for (int i = 0; i < 3; i++) at[i] += other.at[i] * weight;
    }
};

size_t value_count(const Far::TopologyLevel &level, int channel) {
    return channel ? level.GetNumFVarValues(channel - 1) : level.GetNumVertices();
}

/* OpenSubdiv would print. */
void silence() {
    Far::SetErrorCallback([](Far::ErrorType, const char *) {});
    Far::SetWarningCallback([](const char *) {});
}

Sdc::Options options_for(SubdivisionRules rules) {
    using Options = Sdc::Options;
    const Options::FVarLinearInterpolation linear[] = {
        Options::FVAR_LINEAR_BOUNDARIES,    Options::FVAR_LINEAR_NONE,          Options::FVAR_LINEAR_CORNERS_ONLY,
        Options::FVAR_LINEAR_CORNERS_PLUS1, Options::FVAR_LINEAR_CORNERS_PLUS2, Options::FVAR_LINEAR_ALL};
    Options options;
    options.SetVtxBoundaryInterpolation(rules.sharp_corners ? Options::VTX_BOUNDARY_EDGE_AND_CORNER
                                                            : Options::VTX_BOUNDARY_EDGE_ONLY);
    options.SetFVarLinearInterpolation(linear[rules.linear]);
    options.SetTriangleSubdivision(rules.smooth_triangles ? Options::TRI_SUB_SMOOTH : Options::TRI_SUB_CATMARK);
    return options;
}

} // namespace

Refiner *refiner_create(const ControlMesh *control, int level_count) try {
    static std::once_flag once;
    std::call_once(once, silence);
    Far::TopologyDescriptor::FVarChannel channels[REFINER_CHANNEL_LIMIT];
    for (int i = 1; i < control->channel_count; i++) {
        channels[i - 1].numValues = control->channels[i].value_count;
        channels[i - 1].valueIndices = control->channels[i].indices;
    }
    Far::TopologyDescriptor descriptor;
    descriptor.numVertices = control->channels[0].value_count;
    descriptor.numFaces = control->face_count;
    descriptor.numVertsPerFace = control->corner_counts;
    descriptor.vertIndicesPerFace = control->channels[0].indices;
    descriptor.numCreases = control->edge_crease_count;
    descriptor.creaseVertexIndexPairs = control->crease_edges;
    descriptor.creaseWeights = control->edge_sharpness;
    descriptor.numCorners = control->vertex_crease_count;
    descriptor.cornerVertexIndices = control->crease_vertices;
    descriptor.cornerWeights = control->vertex_sharpness;
    descriptor.numFVarChannels = control->channel_count - 1;
    descriptor.fvarChannels = channels;
    const Sdc::SchemeType schemes[] = {Sdc::SCHEME_CATMARK, Sdc::SCHEME_LOOP, Sdc::SCHEME_BILINEAR};
    auto refiner = std::make_unique<Refiner>();
    refiner->to_limit = control->rules.to_limit;
    refiner->topology.reset(Far::TopologyRefinerFactory<Far::TopologyDescriptor>::Create(
        descriptor, {schemes[control->rules.scheme], options_for(control->rules)}));
    if (!refiner->topology) return nullptr;
    Far::TopologyRefiner::UniformOptions options(level_count);
    options.fullTopologyInLastLevel = true;
    refiner->topology->RefineUniform(options);
    return refiner.release();
} catch (const std::exception &) {
    return nullptr;
}

void refiner_free(Refiner *refiner) { delete refiner; }

size_t refiner_face_count(const Refiner *refiner) { return refiner->last().GetNumFaces(); }

size_t refiner_value_count(const Refiner *refiner, int channel) { return value_count(refiner->last(), channel); }

const int *refiner_face_values(const Refiner *refiner, int channel, size_t face) {
    const Far::TopologyLevel &level = refiner->last();
    return (channel ? level.GetFaceFVarValues(int(face), channel - 1) : level.GetFaceVertices(int(face))).begin();
}

size_t refiner_control_face(const Refiner *refiner, size_t face) {
    for (int level = refiner->topology->GetMaxLevel(); level > 0; level--)
        face = refiner->topology->GetLevel(level).GetFaceParentFace(int(face));
    return face;
}

bool refiner_vertex_is_sharp(const Refiner *refiner, size_t vertex) {
    const Far::TopologyLevel &level = refiner->last();
    for (int edge : level.GetVertexEdges(int(vertex)))
        if (level.GetEdgeSharpness(edge) > 0 && !level.IsEdgeBoundary(edge)) return true;
    return level.GetVertexSharpness(int(vertex)) > 0 && !level.IsVertexBoundary(int(vertex));
}

bool refiner_interpolate(const Refiner *refiner, int channel, const double *control, double *refined) try {
    const Far::TopologyRefiner &topology = *refiner->topology;
    const Far::PrimvarRefinerReal<double> interpolator(topology);
    std::vector<Value> coarse(value_count(topology.GetLevel(0), channel));
    std::memcpy(coarse.data(), control, coarse.size() * sizeof(Value));
    for (int level = 1; level <= topology.GetMaxLevel(); level++) {
        std::vector<Value> fine(value_count(topology.GetLevel(level), channel));
#ifndef __clang_analyzer__ /* which misjudges the buffers that OpenSubdiv keeps on the stack */
        if (channel)
            interpolator.InterpolateFaceVarying(level, coarse, fine, channel - 1);
        else
            interpolator.Interpolate(level, coarse, fine);
#endif
        coarse.swap(fine);
    }
    std::memcpy(refined, coarse.data(), coarse.size() * sizeof(Value));
#ifndef __clang_analyzer__
    Value *limit = reinterpret_cast<Value *>(refined);
    if (refiner->to_limit && channel) interpolator.LimitFaceVarying(coarse, limit, channel - 1);
    if (refiner->to_limit && !channel) interpolator.Limit(coarse, limit);
#endif
    return true;
} catch (const std::exception &) {
    return false;
}
