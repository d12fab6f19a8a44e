extern "C" {
#include "color/module/module.h"
}

#include <OpenColorIO/OpenColorIO.h>

#include <algorithm>
#include <cstring>
#include <filesystem>
#include <sstream>

namespace ocio = OCIO_NAMESPACE;

struct OcioConfig {
    ocio::ConstConfigRcPtr config;
};

struct OcioSteps {
    struct Step {
        ocio::ConstTransformRcPtr transform;
        ocio::ConstProcessorRcPtr processor;
        ocio::ConstCPUProcessorRcPtr cpu;
    };
    std::vector<Step> all;
};

namespace {

constexpr auto EXACT = ocio::OptimizationFlags(ocio::OPTIMIZATION_LOSSLESS | ocio::OPTIMIZATION_NO_DYNAMIC_PROPERTIES);

/* Why a table was not handed over. After a std::exception from its proxy, OpenColorIO would open the file itself, so
 * the proxy throws something else, and leaves the reason here. */
thread_local std::string refusal;
struct Refused {};

/* Gives what `work` gives, or zero after an exception. */
template <typename Work> auto guarded(OcioMessage *message, Work work) -> decltype(work()) {
    std::string text;
    refusal.clear();
    try {
        return work();
    } catch (const std::exception &exception) {
        std::istringstream words(exception.what());
        for (std::string word; words >> word;) text += (text.empty() ? "" : " ") + word;
    } catch (Refused) {
        text = refusal;
    }
    if (!refusal.empty()) { /* OpenColorIO has turned it into an unknown error, which it would remember */
        text = refusal;
        ocio::ClearAllCaches();
    }
    if (message) snprintf(message->text, sizeof message->text, "%s", text.c_str());
    return {};
}

struct Proxy : ocio::ConfigIOProxy {
    OcioFiles files;
    std::string text;

    Proxy(OcioFiles given_files, const char *given_text) : files(given_files), text(given_text) {}
    std::string getConfigData() const override { return text; }
    std::string getFastLutFileHash(const char *path) const override { return files.exists(path) ? path : ""; }
    std::vector<uint8_t> getLutData(const char *path) const override {
        size_t size = 0;
        OcioMessage message;
        std::unique_ptr<char, decltype(&free)> data(files.read(files.context, path, &size, &message), free);
        if (data && size) return {data.get(), data.get() + size};
        refusal = data ? std::string(path) + " is empty." : message.text;
        throw Refused{};
    }
};

void start() {
    ocio::SetLoggingLevel(ocio::LOGGING_LEVEL_NONE);
    ocio::ClearAllCaches(); /* it knows files by their paths alone */
}

OcioConfig *open(const char *path, const char *text, OcioFiles files, OcioMessage *message) {
    return guarded(message, [&] {
        start();
        if (!text) return new OcioConfig{ocio::Config::CreateFromFile(path)};
        auto config = ocio::Config::CreateFromConfigIOProxy(std::make_shared<Proxy>(files, text))->createEditableCopy();
        config->setWorkingDir(std::filesystem::path(path).parent_path().c_str());
        return new OcioConfig{config};
    });
}

const char *name(const OcioConfig *owner, OcioList list, const char *display, int index) {
    const ocio::Config &config = *owner->config;
    const char *found = guarded(nullptr, [&] {
        return list == OCIO_SPACES     ? config.getColorSpaceNameByIndex(index)
               : list == OCIO_DISPLAYS ? config.getDisplay(index)
               : list == OCIO_VIEWS    ? config.getView(display, index)
                                       : config.getLookNameByIndex(index);
    });
    return found && *found ? found : nullptr;
}

bool has_space(const OcioConfig *owner, const char *name) { return bool(owner->config->getColorSpace(name)); }

const char *space_of_file(const OcioConfig *owner, const char *path) {
    const char *space = guarded(nullptr, [&] {
        return owner->config->filepathOnlyMatchesDefaultRule(path) ? ""
                                                                   : owner->config->getColorSpaceFromFilepath(path);
    });
    return space ? space : "";
}

const char *encoding(const OcioConfig *owner, const char *display, const char *view) {
    const char *found = guarded(nullptr, [&] {
        const char *space = owner->config->getDisplayViewColorSpaceName(display, view);
        auto described =
            owner->config->getColorSpace(strcmp(space, ocio::OCIO_VIEW_USE_DISPLAY_NAME) ? space : display);
        return !described ? "" : *described->getInteropID() ? described->getInteropID() : described->getName();
    });
    return found ? found : "";
}

OcioSteps *take_apart(const ocio::ConstProcessorRcPtr &whole) {
    auto steps = std::make_unique<OcioSteps>();
    auto group = whole->getOptimizedProcessor(EXACT)->createGroupTransform();
    auto raw = ocio::Config::CreateRaw();
    for (int i = 0; i < group->getNumTransforms(); i++) {
        auto processor = raw->getProcessor(group->getTransform(i));
        steps->all.push_back({group->getTransform(i), processor, processor->getOptimizedCPUProcessor(EXACT)});
    }
    return steps.release();
}

/* Between the working space and the role scene_linear. A configuration in which OpenColorIO recognises no known space
 * is taken to work in ours. */
void append_bridge(ocio::GroupTransform &group, const ocio::ConstConfigRcPtr &config, const char *working,
                   bool is_inward) {
    auto bridge = guarded(nullptr, [&] {
        return is_inward ? ocio::Config::GetProcessorToBuiltinColorSpace(config, ocio::ROLE_SCENE_LINEAR, working)
                         : ocio::Config::GetProcessorFromBuiltinColorSpace(working, config, ocio::ROLE_SCENE_LINEAR);
    });
    if (bridge) group.appendTransform(bridge->createGroupTransform());
}

OcioSteps *chain(const OcioConfig *owner, OcioChain ends, OcioMessage *message) {
    return guarded(message, [&] {
        const auto &config = owner->config;
        if (!config->hasRole(ocio::ROLE_SCENE_LINEAR)) throw ocio::Exception("It has no role scene_linear.");
        auto group = ocio::GroupTransform::Create();
        auto append = [&](const ocio::ConstProcessorRcPtr &part) {
            group->appendTransform(part->createGroupTransform());
        };
        if (*ends.source) {
            append(config->getProcessor(ends.source, ocio::ROLE_SCENE_LINEAR));
            auto space = config->getColorSpace(ends.source);
            if (!space || !space->isData()) append_bridge(*group, config, ends.working, true);
        } else {
            append_bridge(*group, config, ends.working, false);
            auto look = ocio::LookTransform::Create();
            look->setSrc(ocio::ROLE_SCENE_LINEAR), look->setDst(ocio::ROLE_SCENE_LINEAR), look->setLooks(ends.look);
            if (*ends.look) append(config->getProcessor(look));
            append(*ends.target ? config->getProcessor(ocio::ROLE_SCENE_LINEAR, ends.target)
                                : config->getProcessor(ocio::ROLE_SCENE_LINEAR, ends.display, ends.view,
                                                       ocio::TRANSFORM_DIR_FORWARD));
        }
        return take_apart(ocio::Config::CreateRaw()->getProcessor(group));
    });
}

OcioSteps *table(const char *path, OcioFiles files, OcioMessage *message) {
    return guarded(message, [&] {
        start();
        auto config = ocio::Config::CreateRaw()->createEditableCopy();
        config->setConfigIOProxy(std::make_shared<Proxy>(files, ""));
        auto file = ocio::FileTransform::Create();
        file->setSrc(path);
        file->setInterpolation(ocio::INTERP_BEST);
        return take_apart(config->getProcessor(file));
    });
}

OcioStep step(const OcioSteps *steps, size_t index) {
    const auto &source = steps->all[index];
    OcioStep described = {source.processor->hasChannelCrosstalk() ? OCIO_OTHER : OCIO_SEPARABLE, {}, 0};
    if (source.transform->getDirection() != ocio::TRANSFORM_DIR_FORWARD) return described;
    if (auto matrix = ocio::DynamicPtrCast<const ocio::MatrixTransform>(source.transform)) {
        double rows[16], offsets[4];
        matrix->getMatrix(rows), matrix->getOffset(offsets);
        for (int i = 0; i < 12; i++) described.values[i] = i % 4 == 3 ? offsets[i / 4] : rows[i];
        described.kind = OCIO_MATRIX;
    } else if (auto cube = ocio::DynamicPtrCast<const ocio::Lut3DTransform>(source.transform)) {
        bool is_tetrahedral =
            cube->getInterpolation() == ocio::INTERP_TETRAHEDRAL || cube->getInterpolation() == ocio::INTERP_BEST;
        described.kind = is_tetrahedral ? OCIO_TETRAHEDRAL : OCIO_TRILINEAR;
        described.side = unsigned(cube->getGridSize());
    } else if (auto function = ocio::DynamicPtrCast<const ocio::FixedFunctionTransform>(source.transform);
               function && function->getStyle() == ocio::FIXED_FUNCTION_ACES_OUTPUT_TRANSFORM_20) {
        function->getParams(described.values);
        described.kind = OCIO_ACES2;
    }
    return described;
}

void apply(const OcioSteps *steps, size_t first, size_t end, float *pixels, size_t count) {
    ocio::PackedImageDesc image(pixels, long(count), 1, 4);
    for (size_t i = first; i < end; i++) steps->all[i].cpu->apply(image);
}

/* OpenColorIO hands these out only as parts of a shader: two textures, and the hues as an array in its text. */
bool aces2_tables(const OcioSteps *steps, size_t index, float *entries, size_t size, OcioMessage *message) {
    return guarded(message, [&] {
        auto shader = ocio::GpuShaderDesc::CreateShaderDesc();
        shader->setLanguage(ocio::GPU_LANGUAGE_GLSL_4_0);
        steps->all[index].processor->getOptimizedGPUProcessor(EXACT)->extractGpuShaderInfo(shader);
        const char *array = strstr(shader->getShaderText(), "hues_array[");
        std::istringstream hues(array ? strchr(array, '(') : "");
        for (unsigned t = 0; t < shader->getNumTextures(); t++) {
            const char *texture, *sampler;
            unsigned width, height;
            ocio::GpuShaderDesc::TextureType channels;
            ocio::GpuShaderDesc::TextureDimensions dimensions;
            ocio::Interpolation interpolation;
            const float *values;
            shader->getTexture(t, texture, sampler, width, height, channels, dimensions, interpolation);
            shader->getTextureValues(t, values);
            if (size_t(width) * height != size) hues.setstate(std::ios::failbit);
            for (size_t i = 0; hues && i < size; i++) {
                if (channels == ocio::GpuShaderDesc::TEXTURE_RED_CHANNEL) {
                    entries[4 * (size + i)] = values[i];
                } else {
                    std::copy_n(values + 3 * i, 3, entries + 4 * i);
                    hues.ignore() >> entries[4 * i + 3];
                }
            }
        }
        if (!hues || shader->getNumTextures() != 2)
            throw ocio::Exception("This OpenColorIO's ACES 2 tables are not understood.");
        return true;
    });
}

} // namespace

extern "C" __attribute__((visibility("default")))
const OcioModule lookdev_ocio_module = {open,
                                        name,
                                        has_space,
                                        space_of_file,
                                        encoding,
                                        chain,
                                        table,
                                        [](OcioSteps *steps) { delete steps; },
                                        [](const OcioSteps *steps) { return steps->all.size(); },
                                        step,
                                        apply,
                                        aces2_tables};
