#include "media/losses.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <set>

#include "media/format_choice.h"
#include "splice/matroska_census.h"
#include "splice/tags.h"

namespace leeward::media {
namespace {

using Tags = std::vector<std::pair<std::string, std::string>>;

std::span<AVChapter*> chapters(const AVFormatContext& format) {
    return {format.chapters, format.nb_chapters};
}

/// Containers differ in where they keep a tag, so those of all parts are taken together.
Tags all_tags(const AVFormatContext& format, std::span<const AVStream* const> of_streams) {
    Tags tags = tags_of(format.metadata);
    for (const AVStream* stream : of_streams) {
        std::ranges::copy(tags_of(stream->metadata), std::back_inserter(tags));
    }
    for (const AVChapter* chapter : chapters(format)) {
        std::ranges::copy(tags_of(chapter->metadata), std::back_inserter(tags));
    }
    return tags;
}

/// About the program that wrote the file, and not about the recording.
bool is_bookkeeping(const std::string& key, const std::string& value) {
    return value.empty() || value == "und" || is_stale_tag(key) ||
           av_match_name(key.c_str(),
                         "encoder,software,major_brand,minor_version,compatible_brands,"
                         "handler_name,vendor_id,iTunSMPB,WMFSDKVersion,WMFSDKNeeded,IsVBR,"
                         "DeviceConformanceTemplate,WAVEFORMATEXTENSIBLE_CHANNEL_MASK") != 0;
}

std::set<std::string> lost_tags(const Input& input, const Input& output,
                                std::span<const WrittenStream> written) {
    std::vector<const AVStream*> sources;
    for (const WrittenStream& stream : written) {
        if (!is_cover(*stream.source)) {
            sources.push_back(stream.source);
        }
    }
    const std::span<AVStream*> made = streams(output.format());
    const Tags kept =
        all_tags(output.format(), std::vector<const AVStream*>(made.begin(), made.end()));
    std::set<std::string> lost;
    for (const auto& [key, value] : all_tags(input.format(), sources)) {
        // FFmpeg spells a time in its own way.
        const bool is_respelt =
            key == "creation_time" &&
            av_dict_get(output.format().metadata, "creation_time", nullptr, 0) != nullptr;
        if (!is_respelt && !is_bookkeeping(key, value) &&
            std::ranges::count(kept, value, &Tags::value_type::second) == 0) {
            lost.insert(key);
        }
    }
    return lost;
}

std::span<const AVPacketSideData> side_data_of(const AVStream& stream) {
#if LIBAVFORMAT_VERSION_INT < AV_VERSION_INT(60, 15, 100)
    return {stream.side_data, static_cast<std::size_t>(stream.nb_side_data)};
#else
    return {stream.codecpar->coded_side_data,
            static_cast<std::size_t>(stream.codecpar->nb_coded_side_data)};
#endif
}

/// Readers may number streams otherwise, so this is the one of the same codec and rank.
const AVStream* counterpart(const WrittenStream& stream, std::span<const WrittenStream> written,
                            const Input& output) {
    const AVCodecID codec = stream.made->codecpar->codec_id;
    auto rank = std::count_if(written.data(), &stream, [&](const WrittenStream& earlier) {
        return earlier.made->codecpar->codec_id == codec;
    });
    for (const AVStream* found : streams(output.format())) {
        if (found->codecpar->codec_id == codec && rank-- == 0) {
            return found;
        }
    }
    return nullptr;
}

void check_audio(Input& output, std::span<const WrittenStream> written) {
    // Where audio is all there is, nothing else can have been taken for it or put in its way.
    const bool reads_packets = output.format().nb_streams > 1;
    std::map<int, std::int64_t> bytes;
    for (const AVStream* stream : streams(output.format())) {
        if (!is_audio(*stream)) {
            output.ignore(stream->index);
        }
    }
    for (Packet packet; reads_packets && (packet = output.read());) {
        bytes[packet->stream_index] += packet->size;
    }
    for (const WrittenStream& stream : written) {
        if (!is_audio(*stream.made) || stream.bytes == 0) {
            continue;
        }
        const AVStream* found = counterpart(stream, written, output);
        // An edit list may hide a packet, and a muxer may take ADTS headers off.
        if (found == nullptr ||
            (reads_packets && bytes[found->index] < stream.bytes * 9 / 10 - 4096)) {
            throw FileError(output.path(),
                            fmt::format("would lose the sound of {}; choose another format, as in "
                                        "-o NAME.mkv",
                                        describe(*stream.source)));
        }
    }
}

void add_stream_losses(const Input& output, std::span<const WrittenStream> written,
                       std::vector<std::string>& lost) {
    for (const WrittenStream& stream : written) {
        const AVStream* found = counterpart(stream, written, output);
        if (found == nullptr) {
            if (stream.bytes > 0) {
                lost.push_back(describe(*stream.source));
            }
            continue;
        }
        for (const AVPacketSideData& side : side_data_of(*stream.source)) {
            if (side.type != AV_PKT_DATA_REPLAYGAIN && side.type != AV_PKT_DATA_CPB_PROPERTIES &&
                side.type != AV_PKT_DATA_AUDIO_SERVICE_TYPE &&
                std::ranges::count(side_data_of(*found), side.type, &AVPacketSideData::type) == 0) {
                lost.push_back(fmt::format("{} of stream {}", av_packet_side_data_name(side.type),
                                           stream.source->index));
            }
        }
    }
}

void add_matroska_losses(const Input& input, const Input& output, std::vector<std::string>& lost) {
    auto kept = splice::matroska_census(splice::Source(output.bytes().file()));
    for (const auto& [name, count] :
         splice::matroska_census(splice::Source(input.bytes().file()))) {
        if (kept[name] < count) {
            lost.push_back(fmt::format("{} of {} {}", count - kept[name], count, name));
        }
    }
}

void add_wavpack_losses(const Input& input, std::vector<std::string>& lost) {
    if (input.bytes().file().bytes_at(0, 128).find("RIFF") != std::string::npos) {
        lost.emplace_back("the chunks of the WAV that it was packed from");
    }
    // Only the top bit of a block's flags tells DSD, which FFmpeg decodes to PCM.
    Input again(input.path());
    if (const Packet block = again.read();
        block && splice::little(bytes_of(*block), 24, 4) >> 31U != 0) {
        lost.emplace_back("its one-bit DSD, which became PCM");
    }
}

}  // namespace

Tags tags_of(const AVDictionary* tags) {
    Tags all;
    for (const AVDictionaryEntry* tag = nullptr;
         (tag = av_dict_get(tags, "", tag, AV_DICT_IGNORE_SUFFIX)) != nullptr;) {
        all.emplace_back(tag->key, tag->value);
    }
    return all;
}

bool is_stale_tag(const std::string& key) {
    // The rest are Matroska's statistics, which may have a language after their names.
    return splice::is_gain_tag(key) || key.starts_with("comment-iTunNORM") ||
           key.starts_with("_STATISTICS_") ||
           av_match_name(key.substr(0, key.find('-')).c_str(),
                         "BPS,DURATION,NUMBER_OF_FRAMES,NUMBER_OF_BYTES") != 0;
}

std::vector<std::string> find_losses(const Input& input, const io::PendingFile& output,
                                     std::span<const WrittenStream> written) {
    if (std::ranges::count(written, 0, &WrittenStream::bytes) == std::ssize(written)) {
        return {};  // few formats can be read back with nothing in them
    }
    std::optional<Input> result;
    try {
        result.emplace(output.scratch(), Framing::kAudible, output.path());
    } catch (const FileError& error) {
        throw FileError(input.path(),
                        fmt::format("what FFmpeg makes of it cannot be read back ({}); "
                                    "choose another format, as in -o NAME.mkv",
                                    error.what()));
    }
    check_audio(*result, written);
    std::vector<std::string> lost;
    add_stream_losses(*result, written, lost);
    if (const std::size_t had = input.format().nb_chapters; result->format().nb_chapters < had) {
        lost.push_back(fmt::format("{} of {} chapters", had - result->format().nb_chapters, had));
    }
    if (const std::set<std::string> tags = lost_tags(input, *result, written); !tags.empty()) {
        lost.push_back(
            fmt::format("the tag{} {}", tags.size() > 1 ? "s" : "", fmt::join(tags, ", ")));
    }
    if (input.is_file() && input.is_one_of("matroska") && result->is_one_of("matroska")) {
        add_matroska_losses(input, *result, lost);
    }
    if (input.is_file() && input.is_one_of("mov") && keeps_format(input.path(), output.path())) {
        lost.emplace_back("any box that FFmpeg does not know");
    }
    if (input.is_file() && input.is_one_of("wv")) {
        add_wavpack_losses(input, lost);
    }
    if (lost.empty()) {
        return {};
    }
    return {fmt::format("these did not survive in {}: {}", output.path().string(),
                        fmt::join(lost, "; "))};
}

}  // namespace leeward::media
