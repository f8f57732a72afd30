#include "asr/model.h"

#include <fmt/format.h>
#include <tbb/parallel_invoke.h>

#include <bit>
#include <cstring>
#include <nlohmann/json.hpp>
#include <stdexcept>

#include "transcript/text.h"

namespace leeward::asr {
namespace {

using Json = nlohmann::json;

static_assert(std::endian::native == std::endian::little, "arrays are saved as they lie in memory");

constexpr std::string_view kMagic = "leeward model ";
constexpr int kVersion = 1;

void require(bool holds, std::string_view what) {
    if (!holds) {
        throw std::runtime_error(fmt::format("the model is damaged: {}", what));
    }
}

std::string checksum(std::string_view bytes) {
    return fmt::format("{:016x}", derive_seed(0, bytes));
}

/// The arrays and long texts, one after another. The header has the [offset, size] of each.
class BodyWriter {
public:
    template <class Range>
    Json add(const Range& values) {
        const auto bytes = std::as_bytes(std::span(values));
        const std::size_t offset = body.size();
        body.append(reinterpret_cast<const char*>(bytes.data()), bytes.size());
        return {offset, bytes.size()};
    }

    Json add_member(const Member& member) {
        std::vector<std::uint16_t> sizes;
        std::vector<float> rows;
        for (const Mixture& mixture : member.mixtures) {
            sizes.push_back(static_cast<std::uint16_t>(mixture.rows()));
            rows.insert(rows.end(), mixture.values().begin(), mixture.values().end());
        }
        Json json{{"name", member.name},
                  {"removes_wind", member.treatment.removes_wind},
                  {"projection", add(member.projection.values())},
                  {"sizes", add(sizes)},
                  {"gaussians", add(rows)},
                  {"condition", add(member.condition.values())}};
        if (const std::optional<Mask>& mask = member.treatment.mask) {
            json["mask"] = {
                {"noise", add(std::vector<std::int16_t>(mask->noise->begin(), mask->noise->end()))},
                {"power", mask->power},
                {"snr_db", mask->snr_db}};
        }
        return json;
    }

    std::string body;
};

Matrix parse_matrix(std::span<const float> values, std::size_t columns, std::size_t most_rows) {
    require(values.size() % columns == 0 && values.size() <= most_rows * columns &&
                std::ranges::count_if(values, [](float x) { return !(std::abs(x) < 1e9F); }) == 0,
            "a matrix is malformed");
    Matrix matrix(values.size() / columns, columns);
    std::ranges::copy(values, matrix.values().begin());
    return matrix;
}

Mixture parse_mixture(std::span<const float> values) {
    return parse_matrix(values, kTerms, kMostGaussians);
}

class BodyReader {
public:
    explicit BodyReader(std::string_view body) : body_(body) {}

    std::string_view bytes(const Json& place) const {
        const auto [offset, size] = place.get<std::pair<std::size_t, std::size_t>>();
        require(offset <= body_.size() && size <= body_.size() - offset,
                "an array lies outside it");
        return body_.substr(offset, size);
    }

    template <class T>
    std::vector<T> array(const Json& place) const {
        const std::string_view from = bytes(place);
        std::vector<T> values(from.size() / sizeof(T));
        std::copy_n(from.data(), values.size() * sizeof(T), reinterpret_cast<char*>(values.data()));
        return values;
    }

    Hmm hmm(const Json& json) const {
        Hmm hmm{json.at("phones"), array<State>(json.at("tying")), array<float>(json.at("stay"))};
        require(hmm.phones.size() >= kFirstSpeechPhone && hmm.phones.size() <= kMostPhones &&
                    hmm.tying.size() == Place::count(hmm.phones.size()) &&
                    std::ranges::max(hmm.tying) < hmm.states() &&
                    std::ranges::all_of(hmm.stay, [](float p) { return p > 0 && p < 1; }),
                "its HMMs are malformed");
        return hmm;
    }

    Mask mask(const Json& json) const {
        const auto noise = array<std::int16_t>(json.at("noise"));
        Mask mask{std::make_shared<std::vector<float>>(noise.begin(), noise.end()),
                  json.at("power"), json.at("snr_db")};
        require(!noise.empty() && mask.power > 1e-9 && std::abs(mask.snr_db) <= 100,
                "a mask is malformed");
        return mask;
    }

    Member member(const Json& json, std::size_t states) const {
        Member member{
            .name = json.at("name"),
            .treatment = {.removes_wind = json.at("removes_wind")},
            .projection = parse_matrix(array<float>(json.at("projection")), kFeatures, kSpliced),
            .condition = parse_mixture(array<float>(json.at("condition")))};
        require(member.projection.rows() % kSpliced == 0, "a projection is malformed");
        if (json.contains("mask")) {
            member.treatment.mask = mask(json["mask"]);
        }
        const auto gaussians = array<float>(json.at("gaussians"));
        std::span<const float> rest = gaussians;
        for (const std::size_t size : array<std::uint16_t>(json.at("sizes"))) {
            require(size > 0 && size * kTerms <= rest.size(), "a mixture is missing");
            member.mixtures.push_back(parse_mixture(rest.first(size * kTerms)));
            rest = rest.subspan(size * kTerms);
        }
        require(member.mixtures.size() == states, "a member has another number of states");
        return member;
    }

private:
    std::string_view body_;
};

std::string_view take_line(std::string_view& bytes) {
    const std::string_view line = bytes.substr(0, bytes.find('\n'));
    bytes.remove_prefix(std::min(line.size() + 1, bytes.size()));
    return line;
}

Model parse_header_and_body(std::string_view bytes) try {
    const Json header = Json::parse(take_line(bytes));
    const BodyReader reader(bytes);
    Model model{.hmm = reader.hmm(header),
                .lexicon = std::string(reader.bytes(header.at("lexicon"))),
                .phone_bigram = std::string(reader.bytes(header.at("phone_bigram"))),
                .word_bigram = std::string(reader.bytes(header.at("word_bigram"))),
                .seed = header.at("seed")};
    const Json& members = header.at("members");
    require(!members.empty() && members.size() <= kMostMembers, "it has no members, or too many");
    for (const Json& json : members) {
        model.members.push_back(reader.member(json, model.hmm.states()));
        require((model.members.back().condition.rows() > 0) == model.chooses(),
                "a member lacks its condition");
    }
    return model;
} catch (const Json::exception& error) {
    throw std::runtime_error(fmt::format("the model is damaged: {}", error.what()));
}

}  // namespace

std::string serialise(const Model& model) {
    BodyWriter writer;
    Json header{{"seed", model.seed},
                {"phones", model.hmm.phones},
                {"tying", writer.add(model.hmm.tying)},
                {"stay", writer.add(model.hmm.stay)},
                {"lexicon", writer.add(model.lexicon)},
                {"phone_bigram", writer.add(model.phone_bigram)},
                {"word_bigram", writer.add(model.word_bigram)}};
    for (const Member& member : model.members) {
        header["members"].push_back(writer.add_member(member));
    }
    const std::string rest =
        header.dump(-1, ' ', false, Json::error_handler_t::replace) + '\n' + writer.body;
    const std::string first = fmt::format("{}{} {}\n", kMagic, kVersion, checksum(rest));
    if (first.size() + rest.size() > kLargestModelBytes) {
        throw std::runtime_error(fmt::format(
            "the model passes the limit of {} MiB; train fewer states, Gaussians or masks",
            kLargestModelBytes >> 20U));
    }
    return first + rest;
}

Model parse_model(std::string_view bytes) {
    if (!bytes.starts_with(kMagic)) {
        throw std::runtime_error("this is not a Leeward model");
    }
    const std::vector<std::string_view> first = text::split(take_line(bytes));
    require(first.size() >= 4 && text::number(first[2]) >= 1, "its first line is malformed");
    if (text::number(first[2]) > kVersion) {
        throw std::runtime_error(fmt::format(
            "the model has version {}, and this release reads up to {}; upgrade Leeward", first[2],
            kVersion));
    }
    Model model;
    tbb::parallel_invoke([&] { require(first[3] == checksum(bytes), "its checksum is wrong"); },
                         [&] { model = parse_header_and_body(bytes); });
    return model;
}

}  // namespace leeward::asr
