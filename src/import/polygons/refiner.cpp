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
    Sdc::Options rules;
    rules.SetVtxBoundaryInterpolation(control->sharp_corners ? Sdc::Options::VTX_BOUNDARY_EDGE_AND_CORNER
                                                             : Sdc::Options::VTX_BOUNDARY_EDGE_ONLY);
    rules.SetFVarLinearInterpolation(Sdc::Options::FVAR_LINEAR_BOUNDARIES);
    auto refiner = std::make_unique<Refiner>();
    refiner->topology.reset(
        Far::TopologyRefinerFactory<Far::TopologyDescriptor>::Create(descriptor, {Sdc::SCHEME_CATMARK, rules}));
    if (!refiner->topology) return nullptr;
    Far::TopologyRefiner::UniformOptions options(level_count);
    options.fullTopologyInLastLevel = control->channel_count > 1;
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
    return true;
} catch (const std::exception &) {
    return false;
}
