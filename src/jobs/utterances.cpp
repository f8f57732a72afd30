#include "jobs/utterances.h"

#include <fmt/format.h>
#include <tbb/task_arena.h>

#include <cmath>
#include <mutex>
#include <set>

#include "asr/pieces.h"
#include "corpus/mono_reader.h"
#include "jobs/some_of.h"
#include "jobs/voices.h"

namespace leeward::jobs {
namespace {

using io::FileError;

std::size_t samples_in(double seconds) {
    return static_cast<std::size_t>(std::llround(std::min(seconds, 1e9) * asr::kSampleRate));
}

/// Reads one recording's utterances in order, and hands over their pieces.
class PieceReader {
public:
    /// `ends` is whether the piece is its segment's last.
    using Take = std::function<void(Piece piece, bool ends)>;

    PieceReader(const corpus::Recording& recording, LongAudio long_audio, Take take)
        : recording_(recording), long_audio_(long_audio), take_(std::move(take)) {}

    void read() const {
        const std::vector<corpus::Segment>& segments = recording_.segments;
        std::optional<corpus::MonoReader> reader(recording_);
        for (std::size_t i = 0; i < segments.size(); ++i) {
            // Cutting moves through a segment, and the next may overlap it.
            if (i > 0 && is_cut(segments[i - 1]) &&
                segments[i].span.start < segments[i - 1].span.end) {
                reader.emplace(recording_);
            }
            read_segment(*reader, segments[i]);
        }
    }

private:
    bool is_cut(const corpus::Segment& segment) const {
        return long_audio_ == LongAudio::kCutAtPauses &&
               samples_in(segment.span.end - segment.span.start) > asr::kLongestPiece;
    }

    void read_segment(corpus::MonoReader& reader, const corpus::Segment& segment) const {
        const std::size_t longest = long_audio_ == LongAudio::kRefuse
                                        ? samples_in(60 * kLongestUtteranceMinutes)
                                        : asr::kLongestPiece;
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
            take_({&segment, start_seconds, {samples.begin(), samples.end()}}, !too_long);
            done += samples.size();
        } while (too_long);
    }

    const corpus::Recording& recording_;
    LongAudio long_audio_;
    Take take_;
};

/// The utterances that were read to their ends, and had no failure in any piece.
class Outcome {
public:
    explicit Outcome(const std::vector<corpus::Recording>& recordings) {
        for (const corpus::Recording& recording : recordings) {
            total_ += recording.segments.size();
        }
    }

    OnFailure on_failure() const { return total_ == 1 ? OnFailure::kThrow : OnFailure::kWarn; }

    void was_read(const corpus::Segment* segment) {
        const std::scoped_lock lock(mutex_);
        is_done_.emplace(segment, true);
    }
    void failed(const corpus::Segment* segment) {
        const std::scoped_lock lock(mutex_);
        is_done_[segment] = false;
    }

    Tally tally() const {
        const auto done = static_cast<std::size_t>(
            std::ranges::count_if(is_done_, [](const auto& entry) { return entry.second; }));
        return {.done = done, .failed = total_ - done};
    }

private:
    std::size_t total_ = 0;
    std::mutex mutex_;
    std::map<const corpus::Segment*, bool> is_done_;
};

/// Works on one recording's pieces, a few at a time.
void work_through(const corpus::Recording& recording, LongAudio long_audio,
                  const std::function<void(const Piece&)>& work, Outcome& outcome,
                  const io::Observer& observer) {
    std::vector<Piece> waiting;
    const auto catch_up = [&] {
        const std::vector<Piece> pieces = std::exchange(waiting, {});
        std::vector<Path> names;
        names.reserve(pieces.size());
        for (const Piece& piece : pieces) {
            names.emplace_back(io::about(recording.path, piece.segment->id));
        }
        const std::vector<std::string> failures = for_each_item(
            names, outcome.on_failure(),
            [&](std::size_t i, const io::Observer& /*observer*/) { work(pieces[i]); },
            observer.step(0, 0));
        for (std::size_t i = 0; i < pieces.size(); ++i) {
            if (!failures[i].empty()) {
                outcome.failed(pieces[i].segment);
            }
        }
    };
    const auto take = [&](Piece piece, bool ends) {
        if (ends) {
            outcome.was_read(piece.segment);
        }
        waiting.push_back(std::move(piece));
        if (std::ssize(waiting) >= std::ptrdiff_t{6} * tbb::this_task_arena::max_concurrency()) {
            catch_up();
        }
    };
    try {
        PieceReader(recording, long_audio, take).read();
    } catch (const FileError&) {
        catch_up();  // what came before the damage is still of use
        throw;
    }
    catch_up();
}

/// Gathers the pieces of a group of recordings by their speakers, and works on each sitting.
class Sittings {
public:
    Sittings(const VoiceGroup& group, const SittingWork& work, Outcome& outcome,
             const io::Observer& observer)
        : group_(group), work_(work), outcome_(outcome), observer_(observer) {
        for (const corpus::Recording* recording : group) {
            for (const corpus::Segment& segment : recording->segments) {
                ++speakers_[segment.speaker].segments_left;
            }
        }
    }

    void run() {
        for (; reading_ < group_.size(); ++reading_) {
            const PieceReader reader(*group_[reading_], LongAudio::kCutAtPauses,
                                     [&](Piece piece, bool ends) { take(std::move(piece), ends); });
            attempt([&](const io::Observer& /*observer*/) { reader.read(); });
        }
        --reading_;
        for (auto& [name, speaker] : speakers_) {  // what came before any damage is still of use
            hand_over(speaker, speaker.samples);
        }
    }

private:
    /// Once there is half as much again, this much goes, so that the rest is never short.
    static constexpr std::size_t kUsualSamples = std::size_t{240} * asr::kSampleRate;

    struct Speaker {
        std::size_t segments_left = 0;
        std::vector<Piece> waiting;
        std::size_t samples = 0;
    };

    /// Whether it worked. A failure has the name of the recording that was read last.
    bool attempt(const std::function<void(const io::Observer&)>& step) const {
        const double done = static_cast<double>(reading_) / static_cast<double>(group_.size());
        return for_each_item(
                   {group_[reading_]->path}, outcome_.on_failure(),
                   [&](std::size_t /*item*/, const io::Observer& shared) { step(shared); },
                   observer_.step(done, done))[0]
            .empty();
    }

    void take(Piece piece, bool ends) {
        Speaker& speaker = speakers_[piece.segment->speaker];
        if (ends) {
            outcome_.was_read(piece.segment);
            --speaker.segments_left;
        }
        speaker.samples += piece.samples.size();
        speaker.waiting.push_back(std::move(piece));
        if (2 * speaker.samples > 3 * kUsualSamples) {
            hand_over(speaker, kUsualSamples);
        }
        if (speaker.segments_left == 0) {
            hand_over(speaker, speaker.samples);
        }
    }

    /// The earliest pieces, up to so many samples.
    void hand_over(Speaker& speaker, std::size_t samples) {
        std::vector<Piece> pieces;
        for (Piece& piece : speaker.waiting) {
            if (piece.samples.size() > samples) {
                break;
            }
            samples -= piece.samples.size();
            speaker.samples -= piece.samples.size();
            pieces.push_back(std::move(piece));
        }
        speaker.waiting.erase(speaker.waiting.begin(),
                              speaker.waiting.begin() + std::ssize(pieces));
        if (!pieces.empty() &&
            !attempt([&](const io::Observer& shared) { work_(pieces, shared); })) {
            std::ranges::for_each(pieces,
                                  [&](const Piece& piece) { outcome_.failed(piece.segment); });
        }
    }

    const VoiceGroup& group_;
    const SittingWork& work_;
    Outcome& outcome_;
    const io::Observer& observer_;
    std::map<std::string, Speaker> speakers_;
    std::size_t reading_ = 0;  ///< In the group.
};

}  // namespace

Tally for_each_utterance(const std::vector<corpus::Recording>& recordings, LongAudio long_audio,
                         const std::function<void(const Piece&)>& work,
                         const io::Observer& observer) {
    Outcome outcome(recordings);
    std::vector<Path> files(recordings.size());
    std::ranges::transform(recordings, files.begin(), &corpus::Recording::path);
    for_each_item(
        files, outcome.on_failure(),
        [&](std::size_t i, const io::Observer& shared) {
            work_through(recordings[i], long_audio, work, outcome, shared);
        },
        observer);
    return outcome.tally();
}

Tally for_each_sitting(const std::vector<corpus::Recording>& recordings, const SittingWork& work,
                       const io::Observer& observer) {
    Outcome outcome(recordings);
    const std::vector<VoiceGroup> groups = group_by_speaker(recordings);
    std::vector<Path> files(groups.size());
    std::ranges::transform(groups, files.begin(),
                           [](const VoiceGroup& group) { return group[0]->path; });
    for_each_item(
        files, outcome.on_failure(),
        [&](std::size_t i, const io::Observer& shared) {
            Sittings(groups[i], work, outcome, shared).run();
        },
        observer);
    return outcome.tally();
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
