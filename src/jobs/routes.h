#pragma once

// Where each file of a job comes from, and where its results go.

#include <vector>

#include "io/part.h"
#include "io/path.h"

namespace leeward::jobs {

/// Each destination is a file if the input is one file, and otherwise a folder. A folder that is
/// the only input has its tree right in the destination; one of several keeps its own name there.
struct RewritePaths {
    std::vector<Path> inputs;  ///< Files and folders, or one pipe.
    Path output;               ///< Empty for `default_output` of each input.
    Path removed;              ///< For input minus output. Empty for none.
    bool replace = false;
    io::Part part;

    bool is_one_file() const { return inputs.size() == 1 && !io::is_folder(inputs[0]); }
    /// Whether the sound goes to standard output, which then has no room for text.
    bool fills_standard_output() const;
};

/// NAME.clean.EXT beside a file, NAME.clean beside a folder, and a pipe for a pipe.
Path default_output(const Path& input);

struct Route {
    Path input;
    Path name;  ///< Its path within a destination folder. Empty if the file came alone.
    Path output;
    Path removed;         ///< Empty for none.
    Path page;            ///< Empty for none.
    bool listed = false;  ///< Found in a folder, and so perhaps no recording.
};

struct Routes {
    std::vector<Route> files;    ///< Of all parts.
    std::vector<Route> folders;  ///< Each comes before those within it.
};

/// `pages` is a third destination, or empty. In a folder, a page is named NAME.EXT.html.
Routes find_routes(const RewritePaths& paths, const Path& pages);

}  // namespace leeward::jobs
