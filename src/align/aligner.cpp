#include "align/aligner.h"

#include <tbb/parallel_for.h>
#include <tbb/task_arena.h>

#include <cmath>
#include <utility>

#include "align/search.h"
#include "asr/pieces.h"

namespace leeward::aligning {
namespace {

constexpr std::size_t kPiecesPerThread = 3;
/// Less than this in a gap is a breath or a knock.
constexpr std::size_t kLeastUnscriptedPhones = 6;
/// A script fits if this share of it, or of the speech, is aligned;
constexpr double kLeastShare = 0.4;
/// or this share, in runs of words that chance does not give.
constexpr double kLeastShareInLongRuns = 0.1;
constexpr std::size_t kLongRunWords = 12;

constexpr double kConfidenceSlope = 4;
constexpr double kUnearnedAllowance = 20;  ///< It draws a short word's confidence towards a half.

double seconds_at(Index frame) { return frame * asr::kFrameSeconds; }

/// Follows a script through the pieces of a recording.
class Follower {
public:
    Follower(const asr::Hmm& hmm, const Script& script, const ScriptGraph& graph)
        : locator_(graph), search_(hmm, script, graph) {}

    /// Each piece waits for the next, whose phones help to place its end.
    void add(std::vector<Heard> pieces) {
        for (Heard& piece : pieces) {
            phones_.insert(phones_.end(), piece.phones.begin(), piece.phones.end());
            search_waiting_piece();
            waiting_ = std::move(piece);
        }
    }

    std::vector<Stay> finish() {
        search_waiting_piece();
        return search_.finish();
    }

    Index word() const { return search_.rearmost_word(); }
    const std::vector<HeardPhone>& phones() const { return phones_; }

private:
    void search_waiting_piece() {
        const std::size_t count = waiting_.phones.size();
        search_.advance(waiting_,
                        locator_.locate(std::span(phones_).subspan(searched_), count, word()));
        searched_ += count;
    }

    Locator locator_;
    Search search_;
    std::vector<HeardPhone> phones_;
    std::size_t searched_ = 0;  ///< Of those.
    Heard waiting_;
};

struct RawPiece {
    Index first_frame;
    std::vector<float> samples;
};

/// Cut at pauses. `position` moves past them.
std::vector<RawPiece> read_pieces(const AudioSource& audio, std::size_t& position) {
    const auto threads = static_cast<std::size_t>(tbb::this_task_arena::max_concurrency());
    std::vector<RawPiece> pieces;
    while (pieces.size() < kPiecesPerThread * threads) {
        std::span<const float> samples = audio(position, asr::kLongestPiece + 1);
        if (samples.size() > asr::kLongestPiece) {
            samples = samples.first(asr::first_piece_length(samples));
        }
        const auto first_frame = static_cast<Index>(asr::frame_count(position));
        position += samples.size();
        if (asr::frame_count(samples.size()) == 0) {
            break;
        }
        pieces.push_back({first_frame, {samples.begin(), samples.end()}});
    }
    return pieces;
}

/// One half where the script fits no better than unscripted speech would.
double confidence_of(std::span<const Stay> stays) {
    double gain = 0;
    double allowance = kUnearnedAllowance;
    for (const Stay& stay : stays) {
        gain += stay.gain;
        allowance += stay.allowance;
    }
    return 1 / (1 + std::exp(-kConfidenceSlope * gain / allowance));
}

std::vector<TimedWord> words_along(std::span<const Stay> path, const ScriptGraph& graph,
                                   const asr::Hmm& hmm) {
    std::vector<TimedWord> words;
    std::size_t first = 0;
    for (std::size_t i = 0; i < path.size(); ++i) {
        if (path[i].arc == kNoIndex || graph.arcs()[path[i].arc].is_between_words()) {
            continue;
        }
        const ScriptGraph::Arc& arc = graph.arcs()[path[i].arc];
        const Interval time{seconds_at(path[i].first_frame), seconds_at(path[i].end_frame)};
        if (words.empty() || words.back().number != arc.word) {
            words.push_back({arc.word, time});
            first = i;
        }
        TimedWord& word = words.back();
        word.time.end = time.end;
        word.confidence = confidence_of(path.subspan(first, i + 1 - first));
        if (arc.phone != asr::kSilence) {
            word.phones.push_back({hmm.phones[arc.phone], time, confidence_of(path.subspan(i, 1))});
        }
    }
    return words;
}

/// Those that lie wholly within some frames.
std::span<const HeardPhone> phones_within(std::span<const HeardPhone> phones, Index first_frame,
                                          Index end_frame) {
    const auto first = std::ranges::lower_bound(phones, first_frame, {}, &HeardPhone::first_frame);
    return {first, std::partition_point(first, phones.end(), [&](const HeardPhone& phone) {
                return phone.first_frame + phone.frames <= end_frame;
            })};
}

/// The gaps between two words count as one.
std::vector<Interval> unscripted_along(std::span<const Stay> path, const ScriptGraph& graph,
                                       std::span<const HeardPhone> heard) {
    std::vector<Interval> stretches;
    Interval stretch{};
    std::size_t count = 0;
    for (const Stay& stay : path) {
        const auto phones = phones_within(heard, stay.first_frame, stay.end_frame);
        if (stay.arc == kNoIndex && !phones.empty()) {
            stretch = {count == 0 ? seconds_at(phones[0].first_frame) : stretch.start,
                       seconds_at(phones.back().first_frame + phones.back().frames)};
            count += phones.size();
        }
        const bool is_word = stay.arc != kNoIndex && !graph.arcs()[stay.arc].is_between_words();
        if ((is_word || &stay == &path.back()) &&
            std::exchange(count, 0) >= kLeastUnscriptedPhones) {
            stretches.push_back(stretch);
        }
    }
    return stretches;
}

/// Only words of known sound count, and only where they fit better than unscripted speech.
bool fits(const TimedScript& timed, const ScriptGraph& graph, std::span<const HeardPhone> heard) {
    const auto is_known = [&](std::size_t word) {
        return graph.phones()[graph.first_phones()[word]] != asr::kGarbage;
    };
    double all_words = 0;
    for (std::size_t word = 0; word < timed.script.size(); ++word) {
        all_words += is_known(word) && !timed.script[word].is_aside ? 1 : 0;
    }
    double all_seconds = 0;
    std::ranges::for_each(heard, [&](const HeardPhone& x) { all_seconds += seconds_at(x.frames); });
    const auto share_in_runs = [&](std::size_t shortest) {
        double words = 0;
        double seconds = 0;
        for (std::size_t first = 0, end = 1; end <= timed.words.size(); ++end) {
            if (end < timed.words.size() &&
                timed.words[end].number == timed.words[end - 1].number + 1 &&
                timed.words[end].time.start < timed.words[end - 1].time.end + 1) {
                continue;
            }
            for (std::size_t i = first; i < end && end - first >= shortest; ++i) {
                if (const TimedWord& word = timed.words[i];
                    is_known(word.number) && word.confidence > 0.5) {
                    ++words;
                    seconds += word.time.end - word.time.start;
                }
            }
            first = end;
        }
        return std::max(words / std::max(all_words, 1.0), seconds / std::max(all_seconds, 1.0));
    };
    return share_in_runs(1) >= kLeastShare || share_in_runs(kLongRunWords) >= kLeastShareInLongRuns;
}

}  // namespace

std::optional<TimedScript> Aligner::align(Script script, const AudioSource& audio,
                                          const std::function<void(double)>& progress) const {
    TimedScript timed{std::move(script)};
    const ScriptGraph graph(timed.script, vocabulary_);
    Follower follower(hmm_, timed.script, graph);
    std::size_t position = 0;
    std::vector<RawPiece> read = read_pieces(audio, position);
    std::vector<Heard> heard;
    // One batch is read while the last is heard, and the one before that is searched.
    while (!read.empty() || !heard.empty()) {
        std::vector<RawPiece> to_hear = std::exchange(read, {});
        std::vector<Heard> to_search = std::exchange(heard, std::vector<Heard>(to_hear.size()));
        tbb::parallel_for(std::size_t{0}, to_hear.size() + 2, [&](std::size_t task) {
            if (task == 0) {
                follower.add(std::move(to_search));
            } else if (task == 1) {
                read = read_pieces(audio, position);
            } else {
                RawPiece& piece = to_hear[task - 2];
                heard[task - 2] = listener_.hear(std::move(piece.samples), piece.first_frame);
            }
        });
        progress(follower.word() / (graph.words() + 1.0));
    }
    const std::vector<Stay> path = follower.finish();
    timed.seconds = static_cast<double>(position) / asr::kSampleRate;
    timed.words = words_along(path, graph, hmm_);
    timed.unscripted = unscripted_along(path, graph, follower.phones());
    if (!timed.script.empty() && !fits(timed, graph, follower.phones())) {
        return std::nullopt;
    }
    return timed;
}

}  // namespace leeward::aligning
