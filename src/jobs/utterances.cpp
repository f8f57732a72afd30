#include "jobs/utterances.h"

#include <fmt/core.h>
#include <tbb/parallel_for_each.h>
#include <tbb/task_arena.h>

#include <cmath>
#include <mutex>
#include <set>

#include "asr/pieces.h"
#include "jobs/mono_reader.h"
#include "jobs/text_files.h"

namespace leeward::jobs {
namespace {

using media::FileError;

std::size_t samples_in(double seconds) {
    return static_cast<std::size_t>(std::llround(std::min(seconds, 1e9) * asr::kSampleRate));
}

class Run {
public:
    Run(const std::vector<Recording>& recordings, LongAudio long_audio,
        const std::function<void(const Piece&)>& work, const media::Observer& observer)
        : long_audio_(long_audio), work_(work), observer_(observer) {
        std::ranges::for_each(
            recordings, [&](const Recording& recording) { total_ += recording.segments.size(); });
    }

    void run(const Recording& recording) {
        std::size_t read = 0;
        std::vector<Piece> waiting;
        try {
            std::optional<MonoReader> reader(recording);
            for (; read < recording.segments.size(); ++read) {
                // Cutting moves through a segment, and the next may overlap it.
                if (read > 0 && cut(recording.segments[read - 1]) &&
                    recording.segments[read].span.start < recording.segments[read - 1].span.end) {
                    reader.emplace(recording);
                }
                read_segment(*reader, recording, recording.segments[read], waiting);
            }
        } catch (const FileError& error) {
            fail(error, std::span(recording.segments).subspan(read));
        }
        work_through(recording, waiting);
        report(recording.segments.size());
    }

    Tally tally() const { return {.done = total_ - failed_.size(), .failed = failed_.size()}; }

private:
    bool cut(const Segment& segment) const {
        return long_audio_ == LongAudio::kCutAtPauses &&
               samples_in(segment.span.end - segment.span.start) > asr::kLongestPiece;
    }

    void read_segment(MonoReader& reader, const Recording& recording, const Segment& segment,
                      std::vector<Piece>& waiting) {
        const std::size_t longest = long_audio_ == LongAudio::kRefuse
                                        ? samples_in(60 * kLongestUtteranceMinutes)
                                        : asr::kLongestPiece;
        const std::size_t start = samples_in(segment.span.start);
        const std::size_t length = samples_in(segment.span.end) - start;
        for (std::size_t done = 0, more = 1; more > 0;) {
            std::span<const float> samples =
                reader.read(start + done, std::min(length - done, longest + 1));
            if (samples.empty() && start > 0 && length > 0) {
                throw FileError(recording.path, fmt::format("ends before {} starts", segment.id));
            }
            if (more = samples.size() > longest ? 1 : 0; more > 0) {
                if (long_audio_ == LongAudio::kRefuse) {
                    throw FileError(recording.path,
                                    fmt::format("{} is longer than the limit of {} minutes; cut "
                                                "it, or give a Kaldi segments file",
                                                segment.id, kLongestUtteranceMinutes));
                }
                samples = samples.first(asr::first_piece_length(samples));
            }
            waiting.push_back({&segment,
                               static_cast<double>(done) / asr::kSampleRate,
                               {samples.begin(), samples.end()}});
            done += samples.size();
            if (waiting.size() >=
                6 * static_cast<std::size_t>(tbb::this_task_arena::max_concurrency())) {
                work_through(recording, waiting);
            }
        }
    }

    void work_through(const Recording& recording, std::vector<Piece>& waiting) {
        tbb::parallel_for_each(waiting, [&](const Piece& piece) {
            try {
                tbb::this_task_arena::isolate([&] { work_(piece); });
            } catch (const std::system_error&) {
                throw;
            } catch (const std::runtime_error& error) {
                fail({recording.path, piece.segment->id + ": " + error.what()}, {piece.segment, 1});
            }
            report(0);
        });
        waiting.clear();
    }

    void fail(const FileError& error, std::span<const Segment> segments) {
        if (total_ == 1) {
            throw error;
        }
        const std::scoped_lock lock(mutex_);
        observer_.warn(error.what());
        std::ranges::for_each(segments, [&](const Segment& segment) { failed_.insert(&segment); });
    }

    void report(std::size_t newly_finished) {
        const std::scoped_lock lock(mutex_);
        finished_ += newly_finished;
        observer_.progress(static_cast<double>(finished_) / static_cast<double>(total_));
    }

    LongAudio long_audio_;
    const std::function<void(const Piece&)>& work_;
    const media::Observer& observer_;
    std::size_t total_ = 0;
    std::mutex mutex_;
    std::size_t finished_ = 0;
    std::set<const Segment*> failed_;
};

}  // namespace

Tally for_each_utterance(const std::vector<Recording>& recordings, LongAudio long_audio,
                         const std::function<void(const Piece&)>& work,
                         const media::Observer& observer) {
    Run run(recordings, long_audio, work, observer);
    tbb::parallel_for_each(recordings, [&](const Recording& recording) {
        tbb::this_task_arena::isolate([&] { run.run(recording); });
    });
    return run.tally();
}

void keep_transcribed(const Path& corpus, std::vector<Recording>& recordings,
                      const Transcript& text, const media::Observer& observer) {
    std::vector<std::string> untranscribed;
    std::set<std::string> heard;
    for (Recording& recording : recordings) {
        std::erase_if(recording.segments, [&](const Segment& segment) {
            if (heard.insert(segment.id); !text.contains(segment.id)) {
                untranscribed.push_back(segment.id);
            }
            return !text.contains(segment.id);
        });
    }
    std::erase_if(recordings,
                  [](const Recording& recording) { return recording.segments.empty(); });
    if (recordings.empty()) {
        throw FileError(corpus, std::filesystem::exists(corpus)
                                    ? "is not a folder of recordings with their text"
                                    : "does not exist");
    }
    std::vector<std::string> unheard;
    for (const auto& [id, words] : text) {
        if (!heard.contains(id)) {
            unheard.push_back(id);
        }
    }
    for (const auto& [ids, lack] : {std::pair(&untranscribed, "text"), {&unheard, "audio"}}) {
        if (!ids->empty()) {
            observer.warn(fmt::format("{}: left out for lack of {}: {}", corpus.string(), lack,
                                      some_of(*ids)));
        }
    }
}

}  // namespace leeward::jobs
