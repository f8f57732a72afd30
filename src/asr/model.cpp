#include "asr/model.h"

#include <fmt/format.h>
#include <tbb/parallel_invoke.h>

#include <bit>
#include <cmath>
#include <cstring>
#include <nlohmann/json.hpp>
#include <stdexcept>

#include "transcript/text.h"

namespace leeward::asr {
namespace {

using Json = nlohmann::json;

static_assert(std::endian::native == std::endian::little, "arrays are saved as they lie in memory");

constexpr std::string_view kMagic = "leeward model ";
constexpr int kVersion = 2;
constexpr float kWildest = 1e9F;  ///< No number in a matrix is as large.

void require(bool holds, std::string_view what) {
    if (!holds) {
        throw std::runtime_error(fmt::format("the model is damaged: {}", what));
    }
}

/// Version 1 has FNV-1a. Later ones take eight bytes at a step, and turn the high bits down.
std::string checksum(std::string_view bytes, double version) {
    std::uint64_t hash = 0;
    for (std::uint64_t word = 0; version > 1 && bytes.size() >= sizeof word;
         bytes.remove_prefix(sizeof word)) {
        std::memcpy(&word, bytes.data(), sizeof word);
        hash = std::rotl((hash ^ word) * 0x9E3779B97F4A7C15, 32) + 1;
    }
    return fmt::format("{:016x}", derive_seed(hash, bytes));
}

/// A Gaussian in bfloat16, the upper halves of floats. Its constant keeps its lower half too.
using ShortGaussian = std::array<std::uint16_t, kTerms + 1>;

float widened(std::uint16_t upper, std::uint16_t lower = 0) {
    return std::bit_cast<float>(std::uint32_t{upper} << 16U | lower);
}

ShortGaussian shortened(std::span<const float> gaussian) {
    ShortGaussian halves{};
    for (std::size_t i = 0; i < 2 * kFeatures; ++i) {
        halves[i] = (std::bit_cast<std::uint32_t>(gaussian[i]) + 0x8000U) >> 16U;
    }
    // The constant changes so that the weight does not.
    const auto log_area = [](double linear, double square) {
        return square < 0 ? -linear * linear / (4 * square) - 0.5 * std::log(-square) : 0;
    };
    double constant = gaussian.back();
    for (std::size_t i = 0; i < kFeatures; ++i) {
        constant += log_area(gaussian[i], gaussian[kFeatures + i]) -
                    log_area(widened(halves[i]), widened(halves[kFeatures + i]));
    }
    const auto bits = std::bit_cast<std::uint32_t>(static_cast<float>(constant));
    halves[kTerms - 1] = bits >> 16U;
    halves[kTerms] = bits & 0xFFFFU;
    return halves;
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

    Json add_mixtures(std::span<const Mixture> mixtures, bool in_short) {
        std::vector<std::uint16_t> sizes;
        const std::size_t offset = body.size();
        for (const Mixture& mixture : mixtures) {
            sizes.push_back(static_cast<std::uint16_t>(mixture.rows()));
            for (std::size_t g = 0; g < mixture.rows(); ++g) {
                in_short ? add(shortened(mixture[g])) : add(mixture[g]);
            }
        }
        const Json place{offset, body.size() - offset};
        return {{in_short ? "short_gaussians" : "gaussians", place}, {"sizes", add(sizes)}};
    }

    Json add_member(const Member& member, bool in_short) {
        Json json{{"name", member.name},
                  {"removes_wind", member.treatment.removes_wind},
                  {"projection", add(member.projection.values())},
                  {"condition", add(member.condition.values())}};
        json.update(add_mixtures(member.mixtures.by_state(), in_short));
        if (!member.adapted.empty()) {
            json["adapted"] = add_mixtures(member.adapted.by_state(), in_short);
        }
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

void require_tame_floats(std::string_view bytes) {
    unsigned wild = 0;
    for (std::size_t i = 0; i < bytes.size() / sizeof(float); ++i) {
        float x = 0;
        std::memcpy(&x, &bytes[i * sizeof x], sizeof x);
        wild |= std::abs(x) < kWildest ? 0U : 1U;
    }
    require(wild == 0, "a matrix is malformed");
}

void require_tame_shorts(std::string_view bytes) {
    constexpr std::uint16_t kLimit = std::bit_cast<std::uint32_t>(kWildest) >> 16U;
    std::int16_t largest = 0;  // without their signs, floats are in the order of their bits
    for (std::size_t first = 0; first < bytes.size(); first += sizeof(ShortGaussian)) {
        for (std::size_t i = 0; i < kTerms; ++i) {
            std::uint16_t half = 0;
            std::memcpy(&half, &bytes[first + i * sizeof half], sizeof half);
            largest = std::max(largest, static_cast<std::int16_t>(half & 0x7FFFU));
        }
    }
    require(largest < kLimit, "a matrix is malformed");
}

Matrix unpack_floats(std::string_view bytes, std::size_t columns) {
    Matrix matrix(bytes.size() / sizeof(float) / columns, columns, Unset());
    std::ranges::copy(bytes, reinterpret_cast<char*>(matrix.values().data()));
    return matrix;
}

Mixture unpack_shorts(std::string_view bytes) {
    Mixture mixture(bytes.size() / sizeof(ShortGaussian), kTerms, Unset());
    for (std::size_t g = 0; g < mixture.rows(); ++g) {
        ShortGaussian halves;
        std::memcpy(halves.data(), &bytes[g * sizeof halves], sizeof halves);
        std::transform(halves.begin(), halves.end() - 2, mixture[g].begin(),
                       [](std::uint16_t half) { return widened(half); });
        mixture[g].back() = widened(halves[kTerms - 1], halves[kTerms]);
    }
    return mixture;
}

Matrix parse_matrix(std::string_view bytes, std::size_t columns, std::size_t most_rows) {
    const std::size_t row_bytes = columns * sizeof(float);
    require(bytes.size() % row_bytes == 0 && bytes.size() <= most_rows * row_bytes,
            "a matrix is malformed");
    require_tame_floats(bytes);
    return unpack_floats(bytes, columns);
}

class BodyReader {
public:
    /// `body` lies within `file`.
    BodyReader(std::shared_ptr<const std::string> file, std::string_view body)
        : file_(std::move(file)), body_(body) {}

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

    Mixtures mixtures(const Json& json, std::size_t states) const {
        const bool in_short = json.contains("short_gaussians");
        const std::size_t each = in_short ? sizeof(ShortGaussian) : kTerms * sizeof(float);
        std::string_view rest = bytes(json.at(in_short ? "short_gaussians" : "gaussians"));
        std::vector<std::string_view> packed;
        for (const std::size_t size : array<std::uint16_t>(json.at("sizes"))) {
            require(size > 0 && size <= kMostGaussians && size * each <= rest.size(),
                    "a mixture is missing");
            packed.push_back(rest.substr(0, size * each));
            in_short ? require_tame_shorts(packed.back()) : require_tame_floats(packed.back());
            rest.remove_prefix(size * each);
        }
        require(packed.size() == states, "a member has another number of states");
        return Mixtures([file = file_, packed, in_short] {
            std::vector<Mixture> by_state(packed.size());
            std::ranges::transform(packed, by_state.begin(), [=](std::string_view own) {
                return in_short ? unpack_shorts(own) : unpack_floats(own, kTerms);
            });
            return by_state;
        });
    }

    Member member(const Json& json, std::size_t states) const {
        Member member{
            .name = json.at("name"),
            .treatment = {.removes_wind = json.at("removes_wind")},
            .projection = parse_matrix(bytes(json.at("projection")), kFeatures, kSpliced),
            .mixtures = mixtures(json, states),
            .condition = parse_matrix(bytes(json.at("condition")), kTerms, kMostGaussians)};
        require(member.projection.rows() % kSpliced == 0, "a projection is malformed");
        if (json.contains("mask")) {
            member.treatment.mask = mask(json["mask"]);
        }
        if (json.contains("adapted")) {
            member.adapted = mixtures(json["adapted"], states);
        }
        return member;
    }

private:
    std::shared_ptr<const std::string> file_;
    std::string_view body_;
};

std::string_view take_line(std::string_view& bytes) {
    const std::string_view line = bytes.substr(0, bytes.find('\n'));
    bytes.remove_prefix(std::min(line.size() + 1, bytes.size()));
    return line;
}

Model parse_header_and_body(const std::shared_ptr<const std::string>& file,
                            std::string_view bytes) try {
    const Json header = Json::parse(take_line(bytes));
    const BodyReader reader(file, bytes);
    Model model{.hmm = reader.hmm(header),
                .lexicon = std::string(reader.bytes(header.at("lexicon"))),
                .phone_bigram = std::string(reader.bytes(header.at("phone_bigram"))),
                .word_bigram = std::string(reader.bytes(header.at("word_bigram"))),
                .seed = header.at("seed"),
                .adapts = header.value("adapts", false)};
    if (header.contains("phone_trigram")) {
        model.phone_trigram = reader.bytes(header["phone_trigram"]);
    }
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

Mixtures::Mixtures(std::vector<Mixture> by_state) : shared_(std::make_shared<Shared>()) {
    shared_->by_state = std::move(by_state);
}

Mixtures::Mixtures(std::function<std::vector<Mixture>()> unpack)
    : shared_(std::make_shared<Shared>()) {
    shared_->unpack = std::move(unpack);
}

const std::vector<Mixture>& Mixtures::by_state() const {
    const std::scoped_lock lock(shared_->mutex);
    if (shared_->unpack) {
        shared_->by_state = shared_->unpack();
        shared_->unpack = nullptr;
    }
    return shared_->by_state;
}

std::string serialise(const Model& model) {
    BodyWriter writer;
    Json header{{"seed", model.seed},
                {"adapts", model.adapts},
                {"phones", model.hmm.phones},
                {"tying", writer.add(model.hmm.tying)},
                {"stay", writer.add(model.hmm.stay)},
                {"lexicon", writer.add(model.lexicon)},
                {"phone_bigram", writer.add(model.phone_bigram)},
                {"phone_trigram", writer.add(model.phone_trigram)},
                {"word_bigram", writer.add(model.word_bigram)}};
    for (const Member& member : model.members) {
        header["members"].push_back(writer.add_member(member, model.adapts));
    }
    const std::string rest =
        header.dump(-1, ' ', false, Json::error_handler_t::replace) + '\n' + writer.body;
    const std::string first = fmt::format("{}{} {}\n", kMagic, kVersion, checksum(rest, kVersion));
    if (first.size() + rest.size() > kLargestModelBytes) {
        throw std::runtime_error(fmt::format(
            "the model passes the limit of {} MiB; train fewer states, Gaussians or masks",
            kLargestModelBytes >> 20U));
    }
    return first + rest;
}

Model parse_model(std::string_view bytes) {
    return parse_model(std::make_shared<const std::string>(bytes));
}

Model parse_model(const std::shared_ptr<const std::string>& file) {
    std::string_view bytes = *file;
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
    tbb::parallel_invoke(
        [&] {
            require(first[3] == checksum(bytes, *text::number(first[2])), "its checksum is wrong");
        },
        [&] { model = parse_header_and_body(file, bytes); });
    return model;
}

}  // namespace leeward::asr
