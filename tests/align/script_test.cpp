#include "align/script.h"

#include <gtest/gtest.h>

#include "align/readings.h"

namespace leeward::aligning {
namespace {

using Texts = std::vector<std::string>;

Texts sentences_in(std::string_view text) {
    const Script script = parse_script(text);
    Texts sentences;
    for (std::size_t first = 0, end = 1; end <= script.size(); ++end) {
        if (end == script.size() || script[end].starts_sentence) {
            sentences.push_back(written(script, first, end));
            first = end;
        }
    }
    return sentences;
}

TEST(Script, EndsSentencesAtMarksButNotAtAbbreviations) {
    EXPECT_EQ(sentences_in("Dr. J. R. Hale saw No. 5 at 3 p.m. on Jan. 4. “Why?” she asked. No. "
                           "It rained… So did I. Well—no!"),
              (Texts{"Dr. J. R. Hale saw No. 5 at 3 p.m. on Jan. 4.", "“Why?” she asked.", "No.",
                     "It rained…", "So did I.", "Well—no!"}));
}

TEST(Script, TellsWrappedProseFromLinesThatStandAlone) {
    EXPECT_EQ(sentences_in("The Ridge\r\nWe set out early with our good friend\r\nAnna and\r\n"
                           "her dog.\r\n\r\nno stop\r\n\r\nhere"),
              (Texts{"The Ridge", "We set out early with our good friend Anna and her dog.",
                     "no stop", "here"}));
    EXPECT_EQ(sentences_in("one two\nthree four\n"), (Texts{"one two", "three four"}));
}

TEST(Script, KeepsLonePunctuationWithoutMakingItAWord) {
    const std::string text = "— Wait — « no » , yes...maybe";
    const Script script = parse_script(text);
    Texts words;
    std::ranges::transform(script, std::back_inserter(words), &ScriptWord::text);
    EXPECT_EQ(words, (Texts{"Wait", "no", "yes...", "maybe"}));
    EXPECT_EQ(written(script, 0, script.size()), text);
}

TEST(Script, TakesOnlyTheShownTextOfSubtitles) {
    EXPECT_EQ(
        sentences_in("WEBVTT\n\nNOTE 7\n\n1\n00:01.000 --> 00:02.000 line:0\n<i>Salt</i> &amp;"
                     "\n\n2\n00:02.000 --> 00:03.000\nPepper.\n"),
        Texts{"Salt & Pepper."});
}

TEST(Script, MarksNamesAndBracketsAsAsides) {
    std::string asides;
    for (const ScriptWord& word : parse_script("[00:12] ANNA LEE: Well [wind rises] it blew")) {
        asides += word.is_aside ? 'x' : '.';
    }
    EXPECT_EQ(asides, "xxx.xx..");
}

TEST(Readings, IncludeWhatPeopleSay) {
    for (const auto& [text, speech] : std::vector<std::pair<std::string, std::string>>{
             {"1984", "nineteen eighty four"},
             {"1905,", "nineteen oh five"},
             {"2007", "two thousand and seven"},
             {"1500", "fifteen hundred"},
             {"1,204,030", "one million two hundred four thousand thirty"},
             {"120", "a hundred and twenty"},
             {"007", "oh oh seven"},
             {"3.14", "three point one four"},
             {".5", "point five"},
             {"-4 °C", "minus four degrees celsius"},
             {"22nd", "twenty second"},
             {"1990s", "nineteen nineties"},
             {"’80s", "eighties"},
             {"$1", "one dollar"},
             {"$3.50.", "three dollars and fifty cents"},
             {"£0.99", "ninety nine pence"},
             {"$2.5 million", "two point five million dollars"},
             {"€40k", "forty thousand euros"},
             {"12.5%", "twelve point five percent"},
             {"9:05 a.m.", "nine oh five a m"},
             {"10:00", "ten o'clock"},
             {"17:45", "quarter to six"},
             {"7pm", "seven p m"},
             {"March 3, 2021", "march third twenty twenty one"},
             {"4 July", "the fourth of july"},
             {"Sept. 21st", "september twenty first"},
             {"2024-02-29", "february twenty ninth twenty twenty four"},
             {"25/12/1999", "the twenty fifth of december nineteen ninety nine"},
             {"3/4", "three quarters"},
             {"2½", "two and a half"},
             {"24/7", "twenty four seven"},
             {"10–15 km", "ten to fifteen kilometers"},
             {"80km/h", "eighty kilometers per hour"},
             {"555-0142", "five five five oh one four two"},
             {"Mr. Zoë St. John", "mister zoe saint john"},
             {"No. 10", "number ten"},
             {"#1", "number one"},
             {"e.g.,", "for example"},
             {"the BBC's MP3", "the b b c's m p three"},
             {"Henry VIII was", "henry the eighth was"},
             {"R&D", "r and d"},
             {"(well-known)", "well known"},
             {"ann@example.com", "ann at example dot com"}}) {
        const Script script = parse_script(text);
        Readings all{""};
        for (std::size_t i = 0; i < script.size(); ++i) {
            Readings own = read_aloud(script, i).usual;
            std::erase_if(own, [&speech = speech](const std::string& reading) {
                return speech.find(reading) == std::string::npos;
            });
            all = all * own;
        }
        EXPECT_GE(std::ranges::count(all, speech), 1) << text;
    }
}

TEST(Readings, ExpandUnitsOnlyAfterNumbers) {
    EXPECT_EQ(read_aloud(parse_script("came in"), 1).usual, Readings{"in"});
    EXPECT_EQ(read_aloud(parse_script("no way"), 0).usual, Readings{"no"});
    EXPECT_EQ(read_aloud(script_of({{"<unk>"}}), 0).usual, Readings());
}

}  // namespace
}  // namespace leeward::aligning
