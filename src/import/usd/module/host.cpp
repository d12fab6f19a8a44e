#include "import/usd/module/host.hpp"

#include <pxr/base/arch/symbols.h>
#include <pxr/base/tf/diagnosticMgr.h>
#include <pxr/base/tf/pathUtils.h>
#include <pxr/usd/ar/defineResolver.h>
#include <pxr/usd/ar/inMemoryAsset.h>
#include <pxr/usd/sdf/fileFormat.h>
#include <pxr/usd/sdf/layer.h>

#include <map>
#include <mutex>

PXR_NAMESPACE_OPEN_SCOPE
/* Exported, but its header is not installed. It replaces the folders that OpenUSD searches for plug-ins. */
void Plug_SetPaths(const std::vector<std::string> &paths, const std::vector<std::string> &messages, bool ordered);
PXR_NAMESPACE_CLOSE_SCOPE

PXR_NAMESPACE_USING_DIRECTIVE

namespace {

struct Link {
    std::mutex lock;
    const UsdHost *host = nullptr;
    std::map<std::string, std::shared_ptr<ArAsset>> files; /* a package is opened once for each file in it */
    std::string first_complaint;
};

Link &link() {
    static Link only;
    return only;
}

std::string take(char *text) { return text ? std::unique_ptr<char, decltype(&free)>(text, free).get() : ""; }

/* OpenUSD would print. */
struct Diagnostics : TfDiagnosticMgr::Delegate {
    static void pass_on(const std::string &message) {
        std::lock_guard guard(link().lock);
        if (link().first_complaint.empty()) link().first_complaint = message;
        if (link().host) link().host->warn(link().host->context, message.c_str());
    }
    void IssueError(const TfError &error) override { pass_on(error.GetCommentary()); }
    void IssueWarning(const TfWarning &warning) override { pass_on(warning.GetCommentary()); }
    void IssueFatalError(const TfCallContext &, const std::string &message) override { pass_on(message); }
    void IssueStatus(const TfStatus &) override {}
};

} // namespace

/* plugInfo.json names these two. */
class LookdevResolver : public ArResolver {
    std::string _CreateIdentifier(const std::string &path, const ArResolvedPath &anchor) const override {
        std::lock_guard guard(link().lock);
        const UsdHost *host = link().host;
        return host && !path.empty() ? take(host->locate(host->context, anchor.GetPathString().c_str(), path.c_str()))
                                     : path;
    }
    std::string _CreateIdentifierForNewAsset(const std::string &path, const ArResolvedPath &) const override {
        return path;
    }
    ArResolvedPath _Resolve(const std::string &path) const override { return ArResolvedPath(path); }
    ArResolvedPath _ResolveForNewAsset(const std::string &) const override { return {}; }
    std::shared_ptr<ArWritableAsset> _OpenAssetForWrite(const ArResolvedPath &, WriteMode) const override { return {}; }
    std::shared_ptr<ArAsset> _OpenAsset(const ArResolvedPath &path) const override {
        std::lock_guard guard(link().lock);
        const UsdHost *host = link().host;
        std::shared_ptr<ArAsset> &file = link().files[path];
        size_t size = 0;
        if (char *data = host && !file ? host->read(host->context, path.GetPathString().c_str(), &size) : nullptr)
            file = ArInMemoryAsset::FromBuffer(std::shared_ptr<const char>(std::shared_ptr<char>(data, free)), size);
        return file;
    }
};

class LookdevMaterialX : public SdfFileFormat {
  public:
    LookdevMaterialX() : SdfFileFormat(TfToken("mtlx"), TfToken("1.0"), TfToken("usd"), "mtlx") {}
    bool CanRead(const std::string &) const override { return true; }
    bool Read(SdfLayer *layer, const std::string &path, bool) const override {
        std::shared_ptr<ArAsset> file = ArGetResolver().OpenAsset(ArResolvedPath(path));
        if (!file) return false;
        std::shared_ptr<const char> data = file->GetBuffer();
        std::unique_lock guard(link().lock);
        std::string text =
            take(link().host->translate(link().host->context, path.c_str(), data.get(), file->GetSize()));
        guard.unlock();
        return !text.empty() && FindById(TfToken("usda"))->ReadFromString(layer, text);
    }
};

namespace {

std::string folder_of(void *function) {
    std::string library;
    ArchGetAddressInfo(function, &library, nullptr, nullptr, nullptr);
    return TfGetPathName(library);
}

/* Only these plug-ins are known, whatever the environment says, so no stage can have another one loaded. */
void set_up() {
    std::vector<std::string> paths = {folder_of(reinterpret_cast<void *>(&set_up)) + "usd/lookdev/"};
    std::string installed = folder_of(reinterpret_cast<void *>(&ArGetResolver));
    for (const char *name : {"ar", "sdf", "usd", "usdGeom", "usdShade"})
        paths.push_back(installed + "usd/" + name + "/resources/");
    Plug_SetPaths(paths, {}, true);
    TfDiagnosticMgr::GetInstance().AddDelegate(new Diagnostics);
    Ar_DefineResolver<LookdevResolver, ArResolver>();
    SdfDefineFileFormat<LookdevMaterialX, SdfFileFormat>();
    ArSetPreferredResolver("LookdevResolver");
}

} // namespace

void host_attach(const UsdHost *host) {
    static std::once_flag once;
    if (host) std::call_once(once, set_up);
    std::lock_guard guard(link().lock);
    link().host = host;
    link().files.clear();
    link().first_complaint.clear();
}

std::string host_first_complaint() {
    std::lock_guard guard(link().lock);
    return link().first_complaint;
}
