#include "jobs/option.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <stdexcept>

namespace leeward::jobs {

void Option::set(const Value& value) const {
    try {
        if (range) {
            const double number = kind == Kind::kWhole
                                      ? static_cast<double>(std::get<std::uint64_t>(value))
                                      : std::get<double>(value);
            if (!(number >= range->least && number <= range->most)) {
                throw std::invalid_argument(fmt::format("{:g} is not a number from {:g} to {:g}",
                                                        number, range->least, range->most));
            }
        }
        if (!choices.empty() && std::ranges::count(choices, std::get<std::string>(value)) == 0) {
            throw std::invalid_argument(fmt::format(
                "{} is not one of {}", std::get<std::string>(value), fmt::join(choices, ", ")));
        }
        store(value);
    } catch (const std::invalid_argument& error) {
        throw std::invalid_argument(fmt::format("--{}: {}", name, error.what()));
    }
}

std::string OptionTable::printed(double value) { return fmt::format("{:g}", value); }

Option& OptionTable::flag(std::string name, bool& on, std::string help) {
    return add({std::move(name), std::move(help), Option::Kind::kFlag,
                [&on](const Option::Value& value) { on = std::get<bool>(value); }});
}

Option& OptionTable::text(std::string name, std::string& text, std::string help) {
    return add({std::move(name), std::move(help), Option::Kind::kText,
                [&text](const Option::Value& value) { text = std::get<std::string>(value); }});
}

Option& OptionTable::path(std::string name, Path& path, std::string help) {
    Option& option = paths(
        std::move(name), [&path](Path given) { path = std::move(given); }, std::move(help));
    option.repeats = false;
    return option;
}

Option& OptionTable::paths(std::string name, std::function<void(Path)> add_path, std::string help) {
    Option& option = add({std::move(name), std::move(help), Option::Kind::kPath,
                          [add_path = std::move(add_path)](const Option::Value& value) {
                              add_path(std::get<std::string>(value));
                          }});
    option.placeholder = "PATH";
    option.required = option.is_positional();
    option.repeats = true;
    return option;
}

Option& OptionTable::paths(std::string name, std::vector<Path>& all, std::string help) {
    return paths(
        std::move(name), [&all](Path given) { all.push_back(std::move(given)); }, std::move(help));
}

}  // namespace leeward::jobs
