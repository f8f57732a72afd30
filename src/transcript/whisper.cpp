#include "transcript/whisper.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>
#include <stdexcept>

#include "transcript/punctuation.h"
#include "transcript/text.h"

namespace leeward {
namespace {

using Json = nlohmann::json;

// A recording is first read as pieces of its running text, spaces included. A piece may be a whole
// segment, a word, or part of one: " well", "-known".

std::optional<double> number_at(const Json& object, const char* key) {
    const auto found = object.find(key);
    return found == object.end() || found->is_null() ? std::nullopt
                                                     : std::optional(found->get<double>());
}

std::optional<Interval> time_of(const Json& entry) {
    if (entry.contains("offsets")) {  // whisper.cpp's, in milliseconds
        const double start = entry["offsets"].at("from");
        return checked_interval(start / 1000,
                                std::max<double>(start, entry["offsets"].at("to")) / 1000);
    }
    const auto start = number_at(entry, "start");
    const auto end = number_at(entry, "end");
    return start && end ? std::optional(checked_interval(*start, *end)) : std::nullopt;
}

std::string joined(const Words& pieces) {
    std::string all;
    std::ranges::for_each(pieces, [&](const Word& piece) { all += piece.text; });
    return all;
}

/// The segment's words or tokens, if it lists any.
Words listed_pieces(const Json& segment, bool is_cpp) {
    Words pieces;
    for (const Json& entry : segment.value(is_cpp ? "tokens" : "words", Json::array())) {
        Word piece{.text = entry.at(is_cpp ? "text" : "word"), .time = time_of(entry)};
        for (const char* key : {"probability", "score", "p"}) {
            piece.confidence = piece.confidence ? piece.confidence : number_at(entry, key);
        }
        if (!piece.text.starts_with("[_")) {  // [_BEG_] and other control tokens
            pieces.push_back(std::move(piece));
        }
    }
    return pieces;
}

/// WhisperX has no time for a numeral, which takes the gap that it stands in.
void fill_times(Words& pieces, std::optional<Interval> whole) {
    const auto is_timed = [](const Word& piece) { return piece.time.has_value(); };
    for (auto first = pieces.begin();
         (first = std::find_if_not(first, pieces.end(), is_timed)) != pieces.end();) {
        const auto last = std::find_if(first, pieces.end(), is_timed);
        if (!whole && first == pieces.begin() && last == pieces.end()) {
            return;
        }
        const double start = first != pieces.begin() ? first[-1].time->end
                             : whole                 ? whole->start
                                                     : last->time->start;
        const double end = std::max(start, last != pieces.end() ? last->time->start
                                           : whole              ? whole->end
                                                                : start);
        const double step = (end - start) / static_cast<double>(last - first);
        for (double at = start; first != last; ++first, at += step) {
            first->time = {at, at + step};
        }
    }
}

Words pieces_of(const Json& segment, bool is_cpp) {
    const std::string whole = segment.value("text", "");
    Words pieces = listed_pieces(segment, is_cpp);
    const bool spells_it = text::split(joined(pieces)) == text::split(whole);
    if (pieces.empty() || (is_cpp && !spells_it)) {  // its tokens may cut a character in two
        const bool is_one_word = text::split(whole).size() == 1 && is_cpp;
        pieces = {
            {.text = segment.at("text"), .time = is_one_word ? time_of(segment) : std::nullopt}};
    } else {
        const bool has_spaces = spells_it || std::ranges::any_of(pieces, [](const Word& piece) {
                                    return piece.text.starts_with(' ');
                                });
        std::ranges::for_each(pieces,
                              [&](Word& piece) { piece.text.insert(0, has_spaces ? 0 : 1, ' '); });
        fill_times(pieces, time_of(segment));
    }
    if (const auto mean_log = number_at(segment, "avg_logprob")) {
        for (Word& piece : pieces) {
            piece.confidence = piece.confidence.value_or(std::exp(std::min(*mean_log, 0.0)));
        }
    }
    pieces[0].text.insert(0, is_cpp ? 0 : 1, ' ');  // whisper.cpp's segments may be parts of a word
    return pieces;
}

/// A word spans its pieces, and is as sure as the least sure of them.
void extend(Word& word, const Word& piece, std::string_view part) {
    word.text += part;
    if (text::is_punctuation(part)) {
        return;
    }
    if (word.time && piece.time) {
        word.time->end = std::max(word.time->end, piece.time->end);
    }
    if (word.confidence && piece.confidence) {
        word.confidence = std::min(word.confidence, piece.confidence);
    }
}

Words words_of(const Words& pieces) {
    Words words;
    bool within_word = false;
    for (const Word& piece : pieces) {
        const std::string decoded = text::decode(piece.text);
        const char* end = decoded.data();
        const Word like{.time = piece.time, .confidence = piece.confidence};
        for (const std::string_view part : text::split(decoded)) {
            if (within_word && part.data() == decoded.data()) {
                extend(words.back(), piece, part);
            } else {
                append(words, like).text = part;
            }
            end = part.data() + part.size();
        }
        within_word = decoded.empty() ? within_word : end == decoded.data() + decoded.size();
    }
    std::erase_if(words, [](const Word& word) { return word.text == "[BLANK_AUDIO]"; });
    words = spoken_words(std::move(words));
    std::ranges::for_each(words,
                          [](Word& word) { word.text = text::without_punctuation(word.text); });
    return words;
}

}  // namespace

Words parse_whisper(std::string_view json) {
    try {
        const Json file = Json::parse(json);
        const bool is_cpp = file.contains("transcription");
        if (!is_cpp && !file.contains("segments")) {
            return words_of({{.text = file.at("text")}});
        }
        Words pieces;
        for (const Json& segment : file.at(is_cpp ? "transcription" : "segments")) {
            std::ranges::move(pieces_of(segment, is_cpp), std::back_inserter(pieces));
        }
        return words_of(pieces);
    } catch (const Json::exception& error) {
        throw std::runtime_error(fmt::format("is not Whisper's JSON: {}", error.what()));
    }
}

}  // namespace leeward
