#include "align/printing.h"

#include <fmt/format.h>

#include <cmath>
#include <nlohmann/json.hpp>

namespace leeward::aligning {
namespace {

using Json = nlohmann::ordered_json;

/// Praat refuses a grid that takes no time.
constexpr double kShortestGridSeconds = 0.01;

double thousandths(double value) { return std::round(value * 1000) / 1000; }

std::string praat_text(std::string_view text) {
    std::string quoted = "\"";
    for (const char c : text) {
        quoted.append(c == '"' ? 2 : 1, c);
    }
    return quoted + '"';
}

/// Empty intervals fill the time between the labels.
std::string print_tier(const std::string& name, const Words& labels, double seconds) {
    std::string intervals;
    std::size_t count = 0;
    double reached = 0;
    const auto reach = [&](double end, std::string_view text) {
        if (thousandths(end) > reached) {
            intervals += fmt::format(
                "        intervals [{}]:\n            xmin = {}\n            xmax = {}\n"
                "            text = {}\n",
                ++count, reached, thousandths(end), praat_text(text));
            reached = thousandths(end);
        }
    };
    for (const Word& label : labels) {
        reach(label.time->start, "");
        reach(label.time->end, label.text);
    }
    reach(seconds, "");
    return fmt::format(
        "        class = \"IntervalTier\"\n        name = {}\n        xmin = 0\n        xmax = {}\n"
        "        intervals: size = {}\n{}",
        praat_text(name), seconds, count, intervals);
}

std::string dumped(const Json& json) {
    return json.dump(-1, ' ', false, Json::error_handler_t::replace);
}

Json with_time(Json json, Interval time) {
    json["start"] = thousandths(time.start);
    json["end"] = thousandths(time.end);
    return json;
}

Json sentence_json(const TimedScript& timed, std::span<const TimedWord> words) {
    Json sentence = with_time({{"text", timed.text_of(words)}},
                              {words.front().time.start, words.back().time.end});
    for (const TimedWord& word : words) {
        Json entry = with_time({{"word", timed.script[word.number].text}}, word.time);
        entry["confidence"] = thousandths(word.confidence);
        entry["index"] = word.number;
        entry["phones"] = Json::array();
        for (const TimedPhone& phone : word.phones) {
            entry["phones"].push_back(with_time({{"phone", phone.name}}, phone.time));
        }
        sentence["words"].push_back(std::move(entry));
    }
    return sentence;
}

}  // namespace

std::string print_textgrid(const TimedScripts& all) {
    double seconds = kShortestGridSeconds;
    for (const auto& [id, timed] : all) {
        seconds = std::max(seconds, thousandths(timed.seconds));
    }
    std::string tiers;
    std::size_t count = 0;
    for (const auto& [id, timed] : all) {
        const std::string prefix = all.size() == 1 ? "" : id + " - ";
        const auto add = [&](const std::string& name, const Words& labels) {
            tiers += fmt::format("    item [{}]:\n", ++count);
            tiers += print_tier(prefix + name, labels, seconds);
        };
        Words words = timed.transcript(false);
        add("words", words);
        add("phones", timed.transcript(true));
        for (Word& word : words) {
            word.text = fmt::format("{:.2f}", *word.confidence);
        }
        add("confidence", words);
    }
    return fmt::format(
        "File type = \"ooTextFile\"\nObject class = \"TextGrid\"\n\nxmin = 0\nxmax = {}\n"
        "tiers? <exists>\nsize = {}\nitem []:\n{}",
        seconds, count, tiers);
}

std::string print_json(const std::string& id, const TimedScript& timed) {
    // A sentence at a time: a tree of hours would take several times the memory of its text.
    std::string sentences;
    for (const std::span<const TimedWord> words : timed.sentences()) {
        sentences += (sentences.empty() ? "\n" : ",\n") + dumped(sentence_json(timed, words));
    }
    Json unsaid = Json::array();
    for (const auto& [first, end] : timed.unsaid()) {
        unsaid.push_back({{"text", written(timed.script, first, end)}, {"index", first}});
    }
    Json unscripted = Json::array();
    for (const Interval time : timed.unscripted) {
        unscripted.push_back(with_time({}, time));
    }
    return fmt::format(
        "{{\"id\":{},\"duration\":{},\"segments\":[{}\n],\n\"unsaid\":{},\n\"unscripted\":{}}}\n",
        dumped(id), thousandths(timed.seconds), sentences, dumped(unsaid), dumped(unscripted));
}

std::string print_json(const TimedScripts& all) {
    std::string list;
    for (const auto& [id, timed] : all) {
        list += (list.empty() ? "" : ",") + print_json(id, timed);
    }
    return '[' + list + "]\n";
}

}  // namespace leeward::aligning
