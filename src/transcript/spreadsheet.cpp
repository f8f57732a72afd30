#include "transcript/spreadsheet.h"

#include <algorithm>
#include <array>
#include <map>

#include "transcript/text.h"

namespace leeward::text {
namespace {

constexpr std::array<std::string_view, 20> kColumnNames{
    "id",    "utterance", "recording",  "file",          "filename", "speaker",      "channel",
    "start", "end",       "duration",   "confidence",    "text",     "word",         "words",
    "label", "sentence",  "transcript", "transcription", "phones",   "pronunciation"};

bool is_header(std::string_view line) {
    if (line.size() >= 200 || line.find('\t') == std::string_view::npos) {
        return false;
    }
    const std::vector<std::string_view> names = split(line);
    return names.size() > 1 && std::ranges::all_of(names, [](std::string_view name) {
               return std::ranges::count(kColumnNames, comparable(name)) > 0;
           });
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
    if (const std::string_view first(table.data(), std::min(kept, table.find_first_of("\r\n")));
        is_header(first)) {
        table.erase(0, first.size());
    }
    return table;
}

}  // namespace leeward::text
