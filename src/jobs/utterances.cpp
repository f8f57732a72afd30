#include "jobs/utterances.h"

#include <fmt/format.h>
#include <tbb/task_arena.h>

#include <cmath>
#include <set>

#include "asr/pieces.h"
#include "corpus/mono_reader.h"
#include "jobs/some_of.h"

namespace leeward::jobs {
namespace {

using io::FileError;

std::size_t samples_in(double seconds) {
    return static_cast<std::size_t>(std::llround(std::min(seconds, 1e9) * asr::kSampleRate));
}

/// Reads one recording's utterances, and hands out their pieces a few at a time.
class RecordingRun {
public:
    RecordingRun(const corpus::Recording& recording, LongAudio long_audio, OnFailure on_failure,
                 const std::function<void(const Piece&)>& work)
        : recording_(recording), long_audio_(long_audio), on_failure_(on_failure), work_(work) {}

    void run(const io::Observer& observer) {
        const std::vector<corpus::Segment>& segments = recording_.segments;
        try {
            std::optional<corpus::MonoReader> reader(recording_);
            for (; read_ < segments.size(); ++read_) {
                // Cutting moves through a segment, and the next may overlap it.
                if (read_ > 0 && is_cut(segments[read_ - 1]) &&
                    segments[read_].span.start < segments[read_ - 1].span.end) {
                    reader.emplace(recording_);
                }
                read_segment(*reader, segments[read_], observer);
            }
        } catch (const FileError&) {
            work_through(observer);  // what came before the damage is still of use
            throw;
        }
        work_through(observer);
    }

    std::size_t utterances_done() const {
        const corpus::Segment* unread = recording_.segments.data() + read_;
        return read_ - static_cast<std::size_t>(
                           std::distance(failed_.begin(), failed_.lower_bound(unread)));
    }

private:
    bool is_cut(const corpus::Segment& segment) const {
        return long_audio_ == LongAudio::kCutAtPauses &&
               samples_in(segment.span.end - segment.span.start) > asr::kLongestPiece;
    }

    void read_segment(corpus::MonoReader& reader, const corpus::Segment& segment,
                      const io::Observer& observer) {
        const std::size_t longest = long_audio_ == LongAudio::kRefuse
                                        ? samples_in(60 * kLongestUtteranceMinutes)
                                        : asr::kLongestPiece;
        const std::size_t most_waiting =
            6 * static_cast<std::size_t>(tbb::this_task_arena::max_concurrency());
        const std::size_t start = samples_in(segment.span.start);
        const std::size_t length = samples_in(segment.span.end) - start;
        std::size_t done = 0;
        bool too_long = false;
        do {
            // One sample past the longest piece shows whether another piece follows.
            const std::size_t wanted = std::min(length - done, longest + 1);
            std::span<const float> samples = reader.read(start + done, wanted);
            if (samples.empty() && start > 0 && length > 0) {
                throw FileError(recording_.path, fmt::format("ends before {} starts", segment.id));
            }
            too_long = samples.size() > longest;
            if (too_long && long_audio_ == LongAudio::kRefuse) {
                throw FileError(recording_.path,
                                fmt::format("{} is longer than the limit of {} minutes; cut "
                                            "it, or give a Kaldi segments file",
                                            segment.id, kLongestUtteranceMinutes));
            }
            if (too_long) {
                samples = samples.first(asr::first_piece_length(samples));
            }
            const double start_seconds = static_cast<double>(done) / asr::kSampleRate;
            waiting_.push_back({&segment, start_seconds, {samples.begin(), samples.end()}});
            done += samples.size();
            if (waiting_.size() >= most_waiting) {
                work_through(observer);
            }
        } while (too_long);
    }

    void work_through(const io::Observer& observer) {
        const std::vector<Piece> pieces = std::exchange(waiting_, {});
        std::vector<Path> names;
        names.reserve(pieces.size());
        for (const Piece& piece : pieces) {
            names.emplace_back(io::about(recording_.path, piece.segment->id));
        }
        const std::vector<std::string> failures = for_each_item(
            names, on_failure_,
            [&](std::size_t i, const io::Observer& /*observer*/) { work_(pieces[i]); },
            observer.step(0, 0));
        for (std::size_t i = 0; i < pieces.size(); ++i) {
            if (!failures[i].empty()) {
                failed_.insert(pieces[i].segment);
            }
        }
    }

    const corpus::Recording& recording_;
    LongAudio long_audio_;
    OnFailure on_failure_;
    const std::function<void(const Piece&)>& work_;
    std::size_t read_ = 0;  ///< Segments.
    std::vector<Piece> waiting_;
    std::set<const corpus::Segment*> failed_;
};

}  // namespace

Tally for_each_utterance(const std::vector<corpus::Recording>& recordings, LongAudio long_audio,
                         const std::function<void(const Piece&)>& work,
                         const io::Observer& observer) {
    std::size_t total = 0;
    std::vector<Path> files;
    for (const corpus::Recording& recording : recordings) {
        total += recording.segments.size();
        files.push_back(recording.path);
    }
    const OnFailure on_failure = total == 1 ? OnFailure::kThrow : OnFailure::kWarn;
    std::vector<RecordingRun> runs;
    runs.reserve(recordings.size());
    for (const corpus::Recording& recording : recordings) {
        runs.emplace_back(recording, long_audio, on_failure, work);
    }
    for_each_item(
        files, on_failure, [&](std::size_t i, const io::Observer& shared) { runs[i].run(shared); },
        observer);
    std::size_t done = 0;
    for (const RecordingRun& run : runs) {
        done += run.utterances_done();
    }
    return {.done = done, .failed = total - done};
}

void keep_transcribed(const Path& corpus, std::vector<corpus::Recording>& recordings,
                      const Transcript& text, const io::Observer& observer) {
    std::vector<std::string> untranscribed;
    std::set<std::string> heard;
    for (corpus::Recording& recording : recordings) {
        std::erase_if(recording.segments, [&](const corpus::Segment& segment) {
            if (heard.insert(segment.id); !text.contains(segment.id)) {
                untranscribed.push_back(segment.id);
            }
            return !text.contains(segment.id);
        });
    }
    std::erase_if(recordings,
                  [](const corpus::Recording& recording) { return recording.segments.empty(); });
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
