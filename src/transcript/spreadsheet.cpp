#include "transcript/spreadsheet.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <map>
#include <stdexcept>

#include "transcript/text.h"

namespace leeward::text {
namespace {

using Cells = std::vector<std::string_view>;
using Names = std::initializer_list<std::string_view>;

// Each in order of preference.
const Names kKeyNames{"id", "utterance_id", "utt_id", "uttid", "utt", "utterance", "recording"};
const Names kFileNames{"file",  "filename",   "file_name",      "wav_filename", "path",
                       "audio", "audio_path", "audio_filepath", "wav"};
const Names kTextNames{"text",  "transcript",      "transcription", "sentence",
                       "words", "normalized_text", "label"};
const Names kWordNames{"word", "words"};
const Names kPhoneNames{"phones", "phonemes", "pronunciation"};
const Names kOtherNames{"speaker", "channel", "start", "end", "duration", "confidence"};

Cells cells_of(std::string_view line) {
    Cells cells;
    for (std::size_t at = 0; at <= line.size(); at += cells.back().size() + 1) {
        cells.push_back(line.substr(at, line.find('\t', at) - at));
    }
    return cells;
}

class Header {
public:
    explicit Header(std::string_view line) {
        for (const std::string_view cell : cells_of(line.substr(0, 2000))) {
            names_.push_back(comparable(fmt::format("{}", fmt::join(split(cell), "_"))));
        }
    }

    std::optional<std::size_t> find(Names wanted) const {
        for (const std::string_view name : wanted) {
            if (const auto found = std::ranges::find(names_, name); found != names_.end()) {
                return found - names_.begin();
            }
        }
        return std::nullopt;
    }

    /// Whether it has two names or more, and only those of the columns that are read.
    bool is_all_known() const {
        const auto is_known = [](const std::string& name) {
            return std::ranges::any_of(
                std::array{kKeyNames, kFileNames, kTextNames, kWordNames, kPhoneNames, kOtherNames},
                [&](Names names) { return std::ranges::count(names, name) > 0; });
        };
        const auto known = std::ranges::count_if(names_, is_known);
        return known > 1 && known + std::ranges::count(names_, "") == std::ssize(names_);
    }

private:
    std::vector<std::string> names_;
};

/// A file's name or path as the ID of its recording.
std::string id_of_file(std::string_view path) {
    path.remove_prefix(path.find_last_of("/\\") + 1);
    const std::size_t dot = path.rfind('.');
    const bool has_extension =
        dot != std::string_view::npos && dot + 5 >= path.size() && !number(path.substr(dot + 1));
    return as_id(has_extension ? path.substr(0, dot) : path);
}

/// Lines of KEY VALUE, one for each of the table's, so that they keep their numbers.
std::string two_columns(std::string_view rows, std::size_t key, std::size_t value, bool key_is_file,
                        bool value_is_last) {
    std::string lines;
    for (std::size_t at = 0; at < rows.size();) {
        const std::size_t end = std::min(rows.find_first_of("\r\n", at), rows.size());
        Cells cells = cells_of(rows.substr(at, end - at));
        cells.resize(std::max({cells.size(), key + 1, value + 1}));
        const Cells fields = split(cells[key]);
        const std::string_view name =
            fields.empty() ? "" : std::string_view(fields[0].begin(), fields.back().end());
        const std::string id = key_is_file ? id_of_file(name) : as_id(name);
        // Nobody quotes the commas in a last column by hand.
        const std::string words = fmt::format(
            "{}",
            fmt::join(std::span(cells).subspan(value, value_is_last ? std::dynamic_extent : 1),
                      " "));
        if (id.empty() && !split(words).empty()) {
            throw std::runtime_error(
                fmt::format("line {}: this row has no ID", 1 + std::ranges::count(lines, '\n')));
        }
        const bool is_trn = id.starts_with('(') && id.ends_with(')');
        lines += is_trn ? fmt::format("{} {}", words, id) : fmt::format("{} {}", id, words);
        lines += rows.substr(end, 1);
        at = end + 1;
    }
    return lines;
}

/// Nothing unless the table's first line names a key and a value.
std::optional<std::string> named_columns(std::string_view table, std::size_t lines_before) {
    const std::string_view first = table.substr(0, table.find_first_of("\r\n"));
    const Header header(first);
    auto key = header.find(kKeyNames);
    const auto file = key ? std::nullopt : header.find(kFileNames);
    key = key ? key : file;
    auto value = header.find(kTextNames);
    if (!key) {
        key = header.find(kWordNames);
        value = header.find(kPhoneNames);
    }
    const bool is_nist = header.find({"channel"}) && header.find({"start"});
    if (!key || !value || is_nist) {
        return std::nullopt;
    }
    return two_columns(std::string(lines_before, '\n').append(table.substr(first.size())), *key,
                       *value, file.has_value(), *value + 1 == cells_of(first).size());
}

/// A title, or Excel's `sep=` line, may stand above the names.
std::string without_header(std::string table) {
    constexpr std::size_t kMostTitleLines = 8;
    for (std::size_t line = 0, at = 0; line <= kMostTitleLines && at < table.size(); ++line) {
        if (auto columns = named_columns(std::string_view(table).substr(at), line)) {
            return std::move(*columns);
        }
        at = std::min(table.find('\n', at), table.size()) + 1;
    }
    const std::string_view first = std::string_view(table).substr(0, table.find_first_of("\r\n"));
    table.erase(0, Header(first).is_all_known() ? first.size() : 0);
    return table;
}

/// Of comma, semicolon and tab, the one that the most lines have outside quotes, or else the first.
char separator_of(std::string_view csv) {
    std::string candidates;
    std::string in_line;
    std::map<char, std::size_t> lines;
    bool quoted = false;
    for (const char c : csv.substr(0, 100000)) {
        quoted = quoted != (c == '"');
        if (!quoted && (c == '\n' || c == '\r')) {
            in_line.clear();
        } else if (!quoted && (c == ',' || c == ';' || c == '\t') &&
                   in_line.find(c) == std::string::npos) {
            in_line += c;
            if (++lines[c] == 1) {
                candidates += c;
            }
        }
    }
    return std::ranges::max(candidates + '\t', {}, [&](char c) { return lines[c]; });
}

bool ends_cell(char c, char separator) { return c == separator || c == '\n' || c == '\r'; }

/// The length of a leading "cell" whose inner quotes are all doubled, or 0. Words and phones may
/// have quotes of their own, so only a CSV's cells may hold the separator or a line's end.
std::size_t quoted_length(std::string_view rest, char separator, bool is_csv) {
    for (std::size_t i = 1; rest[0] == '"' && i < rest.size(); ++i) {
        if (rest[i] == '"' && (++i == rest.size() || rest[i] != '"')) {
            return i == rest.size() || ends_cell(rest[i], separator) ? i : 0;
        }
        if (!is_csv && ends_cell(rest[i], separator)) {
            break;
        }
    }
    return 0;
}

}  // namespace

std::string from_spreadsheet(std::string table, bool is_csv) {
    const char separator = is_csv ? separator_of(table) : '\t';
    std::size_t kept = 0;
    for (std::size_t at = 0; at < table.size();) {
        const std::size_t end =
            at + quoted_length(std::string_view(table).substr(at), separator, is_csv);
        for (std::size_t i = at + 1; i + 1 < end; i += table[i] == '"' ? 2 : 1) {
            table[kept++] = table[i] == '\n' || table[i] == '\r' ? ' ' : table[i];
        }
        for (at = end; at < table.size() && !ends_cell(table[at], separator);) {
            table[kept++] = table[at++];
        }
        if (at < table.size()) {
            const char mark = table[at++];
            table[kept++] = mark == separator ? '\t' : mark;
        }
    }
    table.resize(kept);
    return without_header(std::move(table));
}

}  // namespace leeward::text
