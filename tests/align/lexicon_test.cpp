#include <gtest/gtest.h>

#include <utility>

#include "align/letter_to_sound.h"
#include "asr/model.h"
#include "jobs/align.h"

namespace leeward::aligning {
namespace {

std::vector<std::string> phones_after_silence(std::string_view lexicon) {
    const std::vector<std::string> phones = asr::Lexicon(lexicon).phones();
    return {phones.begin() + asr::kFirstSpeechPhone, phones.end()};
}

TEST(LexiconColumns, AreProbabilitiesInKaldisAndMfasForms) {
    for (const char* text : {"a 1 x y\nb 1 y\n", "a 1 x y\nb 0.5 y\nc 1e-05 x\n",
                             "a 1 0.2 1 2 x y\nb 1 1 1 1 y\n", "a x y\nb\t1\t0.04\t1\t1.13\ty\n"}) {
        EXPECT_EQ(phones_after_silence(text), (std::vector<std::string>{"x", "y"})) << text;
    }
}

TEST(LexiconColumns, ArePhonesWhereOnlySomeWordsStartWithANumber) {
    EXPECT_EQ(phones_after_silence("a 1 x\nb x 2\n"), (std::vector<std::string>{"1", "x", "2"}));
    EXPECT_EQ(phones_after_silence("a 1 7\nb 7 1\n"), (std::vector<std::string>{"1", "7"}));
}

TEST(LetterToSound, GuessesMostWordsThatItWasNotShown) {
    const asr::Model model = asr::parse_model(jobs::built_in_english());
    std::string rest;
    std::vector<std::string> held_out;
    std::string_view last;
    std::size_t count = 0;
    asr::LexiconText(model.lexicon)
        .for_each_entry([&](std::string_view word, std::string_view tail) {
            count += std::exchange(last, word) != word ? 1 : 0;
            if (count % 500 != 0) {
                rest.append(word).append(tail) += '\n';
            } else if (held_out.size() < count / 500) {
                held_out.emplace_back(word);
            }
        });
    const asr::Lexicon truth(model.lexicon, model.hmm.phones, held_out);
    const LetterToSound letters(rest, model.hmm.phones);
    double first = 0;
    double any = 0;
    for (const std::string& word : held_out) {
        const std::vector<asr::Pronunciation> guesses = letters.guess(word);
        const auto right = std::ranges::find_first_of(guesses, truth.find(word));
        first += right != guesses.end() && right == guesses.begin() ? 1 : 0;
        any += right != guesses.end() ? 1 : 0;
    }
    const auto total = static_cast<double>(held_out.size());
    std::printf("of %zu words, %.0f%% at first and %.0f%% among the guesses\n", held_out.size(),
                100 * first / total, 100 * any / total);
    EXPECT_GT(first / total, 0.5);
    EXPECT_GT(any / total, 0.7);
    EXPECT_TRUE(letters.guess("風").empty());
    EXPECT_TRUE(LetterToSound("cat K AE T\n", model.hmm.phones).guess("tac").empty());
}

}  // namespace
}  // namespace leeward::aligning
