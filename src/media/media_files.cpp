#include "media/media_files.h"

#include <algorithm>

#include "io/folder.h"
#include "media/input.h"

namespace leeward::media {
namespace {

std::vector<Path> media_among(std::vector<Path> names, const Path& folder) {
    std::erase_if(names, [&](const Path& name) { return !is_media(folder / name); });
    if (names.empty()) {
        throw FileError(folder, "holds no audio or video");
    }
    return names;
}

}  // namespace

bool is_media(const Path& file) {
    if (file.filename().string().starts_with("._")) {  // macOS keeps attributes in these
        return false;
    }
    if (av_match_ext(file.c_str(),
                     "wav,bwf,rf64,w64,aif,aiff,aifc,caf,au,sph,flac,wv,ape,ogg,oga,opus,mp2,mp3,"
                     "m4a,m4b,aac,ac3,"
                     "wma,amr,mka,mp4,m4v,mov,mkv,webm,avi,mts,m2ts,3gp,mpg,wmv,mxf,"
                     "amb,eac3,3g2,mpeg,vob,m2t,flv,ogv,lrv,insv,360") != 0) {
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
    return media_among(io::list_files(folder), folder);
}

std::vector<Path> with_folders_opened(const std::vector<Path>& paths) {
    std::vector<Path> files;
    for (const Path& path : paths) {
        if (!io::is_folder(path)) {
            files.push_back(path);
            continue;
        }
        const io::Tree tree = io::list_tree(path);
        for (const std::vector<Path>& names : {media_among(tree.files, path), tree.unreadable}) {
            std::ranges::transform(names, std::back_inserter(files),
                                   [&](const Path& name) { return path / name; });
        }
    }
    return files;
}

}  // namespace leeward::media
