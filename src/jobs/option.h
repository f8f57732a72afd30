#pragma once

// A command's options, described once for every adapter.

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "dsp/interval.h"
#include "io/path.h"

namespace leeward::jobs {

/// A name with its type, range, default and help, bound to where its value goes.
struct Option {
    enum class Kind { kFlag, kWhole, kNumber, kText, kPath, kTimes };
    /// Of the kind's own type. Times come as an interval, or as text.
    using Value = std::variant<bool, std::uint64_t, double, std::string, Interval>;

    struct Range {
        double least;
        double most;
    };

    /// In capitals for one that is given by its place.
    std::string name;
    std::string help;
    Kind kind = Kind::kText;
    std::function<void(const Value&)> store;
    std::optional<Range> range;
    std::vector<std::string> choices;
    std::string usual;        ///< The default, if it is one value.
    std::string placeholder;  ///< For the value, in the help.
    std::string group;
    char letter = 0;
    bool required = false;
    bool repeats = false;

    bool is_positional() const { return name[0] >= 'A' && name[0] <= 'Z'; }
    /// Throws std::invalid_argument, with the name, on a value that it does not take.
    void set(const Value& value) const;
};

/// Its options refer to the job that it was made for.
struct OptionTable {
    std::string command;
    std::string description;
    std::vector<Option> options;

    Option& flag(std::string name, bool& on, std::string help);
    Option& text(std::string name, std::string& text, std::string help);
    Option& path(std::string name, Path& path, std::string help);
    Option& paths(std::string name, std::function<void(Path)> add_path, std::string help);
    Option& paths(std::string name, std::vector<Path>& all, std::string help);

    /// `T` is arithmetic. Its present value is the default.
    template <class T>
    Option& number(std::string name, T& value, Option::Range range, std::string help) {
        Option& option = number_of<T>(std::move(name), value, range, std::move(help));
        option.usual = printed(static_cast<double>(value));
        return option;
    }

    template <class T>
    Option& number(std::string name, std::optional<T>& value, Option::Range range,
                   std::string help) {
        return number_of<T>(std::move(name), value, range, std::move(help));
    }

    /// Words that each stand for a value. Its present one is the default.
    template <class T>
    Option& choice(std::string name, T& value, std::map<std::string, T> words, std::string help) {
        Option& option = add({std::move(name), std::move(help)});
        for (const auto& [word, meaning] : words) {
            option.choices.push_back(word);
            option.usual = meaning == value ? word : option.usual;
        }
        option.store = [&value, words](const Option::Value& word) {
            value = words.at(std::get<std::string>(word));
        };
        return option;
    }

    Option& add(Option option) { return options.emplace_back(std::move(option)); }

private:
    static std::string printed(double value);

    template <class T, class Target>
    Option& number_of(std::string name, Target& target, Option::Range range, std::string help) {
        using Given = std::conditional_t<std::is_integral_v<T>, std::uint64_t, double>;
        const auto store = [&target](const Option::Value& value) {
            target = static_cast<T>(std::get<Given>(value));
        };
        return add({std::move(name), std::move(help),
                    std::is_integral_v<T> ? Option::Kind::kWhole : Option::Kind::kNumber, store,
                    range});
    }
};

}  // namespace leeward::jobs
