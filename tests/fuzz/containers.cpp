#include "tests/fuzz/containers.h"

#include "splice/bare_stream.h"
#include "splice/flac.h"
#include "splice/matroska_census.h"
#include "splice/mp4.h"
#include "splice/mp4_samples.h"
#include "splice/mxf.h"
#include "splice/ogg.h"
#include "splice/tags.h"
#include "splice/transport_stream.h"
#include "splice/wave.h"

namespace leeward::fuzz {
namespace {

using splice::Source;

constexpr std::int64_t kNewPackets = 4;
constexpr std::int64_t kPacketSamples = 1024;

void require(bool holds, const char* what) {
    if (!holds) {
        throw std::logic_error(what);
    }
}

/// The first is "a", the second "bb", and so on.
const splice::Spool& new_packets() {
    static const splice::Spool packets = [] {
        const Path folder = std::filesystem::temp_directory_path();
        splice::Spool spool(io::File::temporary(folder, folder),
                            io::File::temporary(folder, folder));
        for (std::int64_t i = 0; i < kNewPackets; ++i) {
            spool.add(std::string(i + 1, static_cast<char>('a' + i)), i * kPacketSamples,
                      kPacketSamples);
        }
        return spool;
    }();
    return packets;
}

std::string spliced(const Source& file, const std::function<void(splice::Splicer&)>& edit) {
    std::string result;
    splice::Splicer splicer(file, [&](std::string_view bytes) { result += bytes; });
    edit(splicer);
    splicer.finish();
    return result;
}

std::string edited(const Source& file, const splice::Edits& edits) {
    return spliced(file, [&](splice::Splicer& splicer) {
        std::ranges::for_each(edits, [&](const splice::Edit& edit) { splicer.apply(edit); });
    });
}

/// A track's packets, end to end.
std::string packets_of(const Source& file, std::uint32_t id) {
    const auto most = static_cast<std::size_t>(file.size());
    const std::vector<splice::TopBox> first = splice::top_boxes(file, "moov");
    const splice::Box moov = first.empty() ? splice::Box() : first.back().read(file);
    std::string bytes;
    const auto add = [&](const splice::Packets& packets) {
        for (const splice::Run& run : packets.runs) {
            bytes += file.at(run.range.offset, run.range.size);
        }
    };
    for (const splice::Box& trak : moov.children) {
        if (trak.type == "trak" && splice::track_id(trak) == id) {
            add(splice::read_chunks(trak.at("mdia/minf/stbl"), most));
        }
    }
    for (const splice::TopBox& top : splice::top_boxes(file)) {
        splice::Box moof = top.type == "moof" ? top.read(file) : splice::Box();
        for (const auto& fragment : splice::read_fragment(moof, top.range.offset, moov, most)) {
            if (fragment.track_id == id) {
                add(fragment.packets);
            }
        }
    }
    return bytes;
}

}  // namespace

void mp4(std::string_view bytes) {
    const Source file(bytes);
    const std::optional<splice::MovieFacts> facts = splice::inspect_movie(file);
    if (!facts || facts->sounds.empty()) {
        throw splice::Malformed("it has no sound");
    }
    require(edited(file, facts->repairs).size() == bytes.size(), "a repair moves bytes");
    const std::uint32_t id = facts->sounds.begin()->first;
    const std::int64_t size = std::ssize(packets_of(file, id));
    const splice::NewMp4Sound sound{
        id,
        &new_packets(),
        {std::string(36, '\x11'), 48000, 2},
        {{0, 0}, {size / 2, kPacketSamples}, {size, kNewPackets * kPacketSamples}}};
    const std::string result = edited(file, splice::splice_mp4(file, {sound}, {}));
    if (packets_of(Source(result), id) != "abbcccdddd") {
        throw splice::Malformed("its tracks' tables contradict each other");
    }
}

void wave(std::string_view bytes) {
    const Source file(bytes);
    splice::inspect_piped_wave(file);
    const std::string result = edited(file, splice::renew_chunks(file));
    require(result.size() == bytes.size(), "renewing chunks moves bytes");
    if (const auto found = splice::inspect_wave(file); found && found->samples) {
        require(found->samples->size >= 0 && found->samples->end() <= file.size(),
                "the samples lie outside the file");
    }
}

void tagged(std::string_view bytes) {
    const Source file(bytes);
    const splice::Range stream = splice::between_tags(file);
    require(stream.size >= 0 && stream.end() <= file.size(), "tags overlap");
    if (splice::is_flac(file)) {
        edited(file, splice::splice_flac(file, std::string(34, '\0'), new_packets()));
    } else if (splice::find_ogg_pages(file).streams == 1) {
        const std::string result = spliced(file, [&](splice::Splicer& splicer) {
            splice::splice_ogg(file, std::string(34, '\2'), new_packets(), splicer);
        });
        require(result.find("dddd") != std::string::npos, "the last packet is lost");
    } else {  // all but the last byte may be an information frame
        edited(file, splice::splice_bare_stream(file, {stream.end() - 1, 1}, new_packets()));
    }
}

void walked(std::string_view bytes) {
    const Source file(bytes);
    splice::matroska_census(file);
    for (const std::size_t packet_bytes : {188, 192}) {
        std::size_t written = 0;
        const bool whole =
            splice::overwrite_payloads(file, packet_bytes, {{0x100, {&new_packets(), 3, 0}}},
                                       [&](std::string_view block) { written += block.size(); });
        require(!whole || written == bytes.size(), "a transport stream changes its size");
    }
    splice::check_mxf(file);
}

}  // namespace leeward::fuzz
