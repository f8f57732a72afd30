#include "media/folder.h"

#include <algorithm>

#include "media/input.h"
#include "media/pending_file.h"

namespace leeward::media {
namespace {

namespace fs = std::filesystem;

/// `closed` holds the excepted folders and those that the walk is inside, since a link can loop.
void walk(const Path& root, const Path& relative, std::vector<Path>& closed,
          std::vector<Path>& files) {
    closed.push_back(fs::canonical(root / relative));
    for (const fs::directory_entry& entry : fs::directory_iterator(root / relative)) {
        const Path name = relative / entry.path().filename();
        if (entry.is_directory()) {
            if (std::ranges::find(closed, fs::canonical(entry.path())) == closed.end()) {
                walk(root, name, closed, files);
            }
        } else if (!entry.is_other() && !PendingFile::is_scratch(name)) {
            files.push_back(name);
        }
    }
    closed.pop_back();
}

}  // namespace

std::vector<Path> list_files(const Path& folder, const std::vector<Path>& except) {
    std::vector<Path> closed;
    closed.reserve(except.size());
    for (const Path& path : except) {
        closed.push_back(fs::weakly_canonical((fs::absolute(path) / "").parent_path()));
    }
    std::vector<Path> files;
    naming_failures(folder, [&] { walk(folder, {}, closed, files); });
    std::ranges::sort(files);
    return files;
}

bool is_media(const Path& file) {
    if (file.filename().string().starts_with("._")) {  // macOS keeps attributes in these
        return false;
    }
    if (av_match_ext(file.c_str(),
                     "wav,bwf,rf64,w64,aif,aiff,aifc,caf,au,sph,flac,wv,ape,ogg,oga,opus,mp2,mp3,"
                     "m4a,m4b,aac,ac3,"
                     "wma,amr,mka,mp4,m4v,mov,mkv,webm,avi,mts,m2ts,3gp,mpg,wmv,mxf") != 0) {
        return true;
    }
    if (av_match_ext(file.c_str(), "txt,lab,phn,wrd,json,csv,xml,md,jpg,jpeg,png") != 0) {
        return false;
    }
    try {
        return Input(file).format().probe_score >= AVPROBE_SCORE_EXTENSION;
    } catch (const FileError&) {
        return false;
    }
}

std::vector<Path> list_media(const Path& folder) {
    std::vector<Path> files = list_files(folder);
    std::erase_if(files, [&](const Path& file) { return !is_media(folder / file); });
    if (files.empty()) {
        throw FileError(folder, "holds no audio or video");
    }
    return files;
}

std::vector<Path> with_folders_opened(const std::vector<Path>& paths) {
    std::vector<Path> files;
    for (const Path& path : paths) {
        if (std::filesystem::is_directory(path)) {
            std::ranges::transform(list_media(path), std::back_inserter(files),
                                   [&](const Path& name) { return path / name; });
        } else {
            files.push_back(path);
        }
    }
    return files;
}

}  // namespace leeward::media
