#include "transcript/timit.h"

#include <stdexcept>

#include "transcript/text.h"

namespace leeward::timit {
namespace {

using Folding = std::map<std::string, std::string>;

std::string folded(const Folding& folding, const std::string& phone) {
    const auto found = folding.find(phone);
    return found == folding.end() ? phone : found->second;
}

std::string fold_for_training(const std::string& phone) {
    static const Folding folding{{"ax-h", "ax"}, {"axr", "er"},  {"em", "m"},    {"eng", "ng"},
                                 {"hv", "hh"},   {"nx", "n"},    {"ux", "uw"},   {"bcl", "vcl"},
                                 {"dcl", "vcl"}, {"gcl", "vcl"}, {"pcl", "cl"},  {"tcl", "cl"},
                                 {"kcl", "cl"},  {"h#", "sil"},  {"pau", "sil"}, {"q", "sil"}};
    return folded(folding, text::comparable(phone));
}

}  // namespace

Words parse_words(std::string_view text) {
    Words words;
    text::for_each_line(text, [&](text::Fields line) {
        if (line.size() != 3 || !text::number(line[0]) || !text::number(line[1])) {
            throw std::runtime_error("expected START END LABEL");
        }
        words.push_back({.text = std::string(line[2])});
    });
    return words;
}

Words parse_phones(std::string_view text) {
    Words phones = parse_words(text);
    for (Word& phone : phones) {
        phone.text = fold_for_training(phone.text);
    }
    std::erase_if(phones, [](const Word& phone) { return phone.text == "sil"; });
    return phones;
}

std::string fold_for_scoring(const std::string& phone) {
    static const Folding folding{{"ao", "aa"},  {"ax", "ah"},   {"ix", "ih"},
                                 {"el", "l"},   {"en", "n"},    {"zh", "sh"},
                                 {"cl", "sil"}, {"vcl", "sil"}, {"epi", "sil"}};
    return folded(folding, fold_for_training(phone));
}

}  // namespace leeward::timit
