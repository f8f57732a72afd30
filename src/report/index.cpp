#include "report/index.h"

#include <fmt/format.h>

#include <cctype>

namespace leeward::report {
namespace {

constexpr std::string_view kIndexHead = R"(<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="generator" content="Leeward's index of reports">
)";

constexpr std::string_view kIndexTop = R"(<meta name="viewport" content="width=device-width">
<title>Leeward: recordings</title>
<style>
:root { color-scheme: light dark; font-family: system-ui, sans-serif }
th, td { padding: .3em 1.5em .3em 0; text-align: left; vertical-align: top }
</style>
<h1>Recordings</h1>
<table>
<tr><th>File<th>Result
)";

std::string as_html(std::string_view text) {
    std::string escaped;
    for (const char c : text) {
        escaped += c == '<' ? "&lt;" : c == '&' ? "&amp;" : std::string(1, c);
    }
    return escaped;
}

std::string as_link(std::string_view path) {
    std::string escaped;
    for (const unsigned char c : path) {
        const bool plain = (c < 128 && std::isalnum(c) != 0) || c == '/' || c == '.';
        escaped += plain ? std::string(1, static_cast<char>(c)) : fmt::format("%{:02X}", c);
    }
    return escaped;
}

}  // namespace

std::string make_index(const std::vector<IndexRow>& rows) {
    std::string page = std::string(kIndexHead).append(kIndexTop);
    for (const auto& [name, link, summary, notes] : rows) {
        page += link.empty()
                    ? "<tr><td>" + as_html(name)
                    : fmt::format(R"(<tr><td><a href="{}">{}</a>)", as_link(link), as_html(name));
        page += "<td>" + as_html(summary);
        for (const std::string& note : notes) {
            page += "<br>" + as_html(note);
        }
        page += '\n';
    }
    return page + "</table>\n";
}

bool is_index(std::string_view start) { return start.starts_with(kIndexHead); }

}  // namespace leeward::report
