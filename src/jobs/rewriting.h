#pragma once

#include "jobs/items.h"
#include "jobs/routes.h"
#include "media/rewrite.h"

namespace leeward::jobs {

enum class Action {
    kRewritten,
    kCopiedUnchanged,  ///< Its sound needed no change.
    kCopiedMute,       ///< It has no audio track.
    kCopiedOther,      ///< It is no recording.
    kKept,             ///< Its output was there already.
    kFailed,
};

struct FileResult {
    Path input;
    Path output;
    Action action = Action::kFailed;
    std::vector<std::string> notes;  ///< What was left alone or lost. The observer hears them too.
    std::string error;               ///< Why it failed.
};

Tally tally_of(const std::vector<FileResult>& results);

/// A job that writes each of its inputs again. Unless a file came alone, a failure goes to
/// `observer.warn` and the rest go on, files without sound are copied, and an output that an
/// earlier run made of the same input is kept, so that the job can be resumed.
class Rewriting {
public:
    /// Writes the outputs of the route with that number.
    using Work = std::function<media::Written(std::size_t route, const media::RewriteFiles& files,
                                              const io::Observer& observer)>;

    /// `also_read` are the job's other inputs. `pages` is as `find_routes` takes it.
    Rewriting(const RewritePaths& paths, const std::vector<Path>& also_read,
              const Path& pages = {});

    /// Those of this part.
    const std::vector<Route>& routes() const { return routes_.files; }
    const io::OutputPlan& plan() const { return plan_; }
    /// Whether an earlier run left this output of the route, which is then not written again.
    bool resumes(const Route& route, const Path& output) const;

    /// A result for each route, in order.
    std::vector<FileResult> run(const Work& work, const io::Observer& observer) const;

private:
    Action write(std::size_t number, const Work& work, const io::Observer& observer) const;

    bool alone_;
    Routes routes_;
    io::OutputPlan plan_;
};

}  // namespace leeward::jobs
