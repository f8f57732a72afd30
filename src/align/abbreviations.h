#pragma once

#include <string_view>

namespace leeward::aligning {

enum class Use {
    kAnywhere,
    kTitle,         ///< Something follows, so its period ends no sentence.
    kBeforeNumber,  ///< Likewise, and it is short for something only there.
    kAfterNumber,   ///< A unit. It is short for something only there.
};

struct Abbreviation {
    std::string_view spelling;  ///< In lower case, without its last period.
    std::string_view readings;  ///< With `|` between them.
    Use use = Use::kAnywhere;
};

/// Of English. Null if there is none.
const Abbreviation* find_abbreviation(std::string_view spelling);

}  // namespace leeward::aligning
