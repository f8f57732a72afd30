#include "splice/mp4_description.h"

namespace leeward::splice {
namespace {

constexpr std::string_view kDescriptions = "mdia/minf/stbl/stsd";

/// Opens `stsd` and the descriptions in it, whose fields grow with QuickTime's versions 1 and 2.
void open_descriptions(Box& stsd) {
    stsd.open(8);
    for (Box& entry : stsd.children) {
        const std::uint64_t version = stsd.version() == 0 ? big(entry.body, 8, 2) : 0;
        entry.open(version == 2 ? 64 : version == 1 ? 44 : 28);
        if (Box* wave = entry.find("wave")) {
            wave->open();
        }
    }
}

/// ISO 23003-5's `pcmC` becomes an `enda` of the same size.
void restate_pcm(Box& entry) {
    Box& config = entry.at("pcmC");
    const bool little_endian = (big(config.body, 4, 1) & 1U) != 0;
    const std::uint64_t bits = big(config.body, 5, 1);
    if (entry.type == "fpcm") {
        entry.type = bits == 64 ? "fl64" : "fl32";
    } else if (bits == 16) {
        entry.type = little_endian ? "sowt" : "twos";
    } else {
        entry.type = bits == 24 ? "in24" : "in32";
    }
    set_big(entry.body, 18, 2, bits);
    config.type = "enda";
    set_big(config.body, 0, 2, little_endian ? 1 : 0);
}

std::optional<double> start_seconds(const Box& moov, const Box& trak) {
    const Box* list = trak.find("edts/elst");
    if (list == nullptr) {
        return 0;
    }
    Fields fields(list->body, 4);
    std::uint64_t parts = fields.next(4);
    double delay = 0;
    if (parts > 1) {
        const auto duration = static_cast<double>(fields.next(list->width()));
        if (fields.next(4) == 0xFFFFFFFF) {  // a media time of -1 marks a part with nothing in it
            const Box& header = moov.at("mvhd");
            const std::uint64_t timescale = big(header.body, 4 + 2 * header.width(), 4);
            delay = duration / static_cast<double>(std::max<std::uint64_t>(timescale, 1));
            --parts;
        }
    }
    return parts > 1 ? std::nullopt : std::optional(delay);
}

/// One of ISO 14496-1's, which has a tag and then a size of seven bits to a byte.
struct Descriptor {
    std::string_view content;
    std::string_view after;

    Descriptor(std::string_view bytes, std::uint64_t tag) {
        Fields fields(bytes);
        if (fields.next(1) != tag) {
            throw Malformed("its sound's description cannot be read");
        }
        std::size_t size = 0;
        for (std::uint64_t byte = 0x80; (byte & 0x80U) != 0 && fields.at() < 5;) {
            byte = fields.next(1);
            size = size << 7U | (byte & 0x7FU);
        }
        content = bytes.substr(fields.at(), size);  // some writers overstate it
        after = bytes.substr(fields.at() + content.size());
    }
};

std::string descriptor(char tag, const std::string& content) {
    std::string bytes(1, tag);
    for (const unsigned shift : {21U, 14U, 7U, 0U}) {
        bytes += static_cast<char>((content.size() >> shift & 0x7FU) | (shift > 0 ? 0x80U : 0));
    }
    return bytes + content;
}

void renew_esds(Box& esds, const Mp4Codec& codec) {
    const Descriptor stream(slice(esds.body, 4, esds.body.size() - 4), 3);
    const std::uint64_t flags = big(stream.content, 2, 1);
    std::size_t fields = (flags & 0x80U) != 0 ? 5 : 3;  // a stream that it depends on,
    fields += (flags & 0x40U) != 0 ? 1 + big(stream.content, fields, 1) : 0;  // a URL,
    fields += (flags & 0x20U) != 0 ? 2 : 0;                                   // and a clock
    const std::string identity(slice(stream.content, 0, fields));
    const Descriptor decoder(stream.content.substr(fields), 4);

    std::string settings(slice(decoder.content, 0, 13));
    set_big(settings, 2, 3, std::max<std::uint64_t>(big(settings, 2, 3), codec.largest_packet));
    set_big(settings, 5, 4, std::max<std::uint64_t>(big(settings, 5, 4), codec.bit_rate));
    set_big(settings, 9, 4, codec.bit_rate);
    if (!codec.config.empty()) {
        settings[0] = 0x40;  // MPEG-4 audio, where the old may have been one of MPEG-2's profiles
        settings += descriptor(5, codec.config);
    }
    esds.body = esds.body.substr(0, 4) +
                descriptor(3, (identity + descriptor(4, settings)).append(decoder.after));
}

void renew_settings(Box& box, const Mp4Codec& codec) {
    const std::string& config = codec.config;
    if (box.type == "wave") {
        for (Box& child : box.children) {
            renew_settings(child, codec);
        }
    } else if (box.type == "esds") {
        renew_esds(box, codec);
    } else if (box.type == "alac" && box.body.size() >= 28) {  // the config is a whole box
        box.body.replace(0, 28, slice(config, 8, 28));
    } else if (box.type == "dfLa") {  // its first block is STREAMINFO
        box.body.replace(8, slice(box.body, 8, 34).size(), slice(config, 0, 34));
    } else if (box.type == "dOps") {  // its pre-skip stays, and its gain is now in the samples
        box.body = std::string(slice(box.body, 0, 8)) + as_big(0, 2) +
                   std::string(slice(config, 18, config.size() - 18));
    } else if (box.type == "dec3") {  // one substream, with no others that depend on it
        box.body = as_big(std::min(codec.bit_rate / 1000, 0x1FFFU) << 3U, 2) +
                   std::string(slice(box.body, 2, 2)) + '\0';
    } else if (box.type == "btrt") {
        set_big(box.body, 4, 4, std::max<std::uint64_t>(big(box.body, 4, 4), codec.bit_rate));
        set_big(box.body, 8, 4, codec.bit_rate);
    }
}

/// HE-AAC may state the rate and channels of its core, and becomes plain AAC at the full ones.
void renew_aac_format(Box& entry, const Mp4Codec& codec) {
    if (big(entry.body, 8, 2) < 2) {
        set_big(entry.body, 16, 2,
                std::max<std::uint64_t>(big(entry.body, 16, 2),
                                        std::min<std::size_t>(codec.channels, 2)));
        if (codec.sample_rate <= 0xFFFF) {
            set_big(entry.body, 24, 2, codec.sample_rate);
        }
    }
    if (entry.body.size() == 44 && big(entry.body, 28, 4) > 1) {
        set_big(entry.body, 28, 4, 1024);  // samples in a packet
    }
}

}  // namespace

std::uint32_t track_id(const Box& trak) {
    const Box& header = trak.at("tkhd");
    return static_cast<std::uint32_t>(big(header.body, 4 + 2 * header.width(), 4));
}

std::string_view track_kind(const Box& trak) { return slice(trak.at("mdia/hdlr").body, 8, 4); }

std::uint64_t track_timescale(const Box& trak) {
    const Box& header = trak.at("mdia/mdhd");
    return big(header.body, 4 + 2 * header.width(), 4);
}

std::optional<MovieFacts> inspect_movie(const Source& file) try {
    const std::vector<TopBox> boxes = top_boxes(file, "moov");
    if (boxes.empty() || boxes.back().type != "moov") {
        return std::nullopt;
    }
    Box moov = boxes.back().read(file);
    MovieFacts facts;
    bool restated = false;
    for (Box& trak : moov.children) {
        if (trak.type != "trak" || track_kind(trak) != "soun") {
            continue;
        }
        SoundFacts sound{.start_seconds = start_seconds(moov, trak)};
        Box& stsd = trak.at(kDescriptions);
        open_descriptions(stsd);
        for (Box& entry : stsd.children) {
            sound.ambisonic = sound.ambisonic || entry.find("SA3D") != nullptr;
            if (entry.type == "ipcm" || entry.type == "fpcm") {
                restate_pcm(entry);
                restated = true;
            }
        }
        if (!facts.sounds.emplace(track_id(trak), sound).second) {
            return std::nullopt;
        }
    }
    if (restated) {
        facts.repairs.push_back(overwrite(boxes.back().range.offset, moov.printed()));
    }
    return facts;
} catch (const Malformed&) {
    return std::nullopt;
}

void describe_new_sound(Box& stsd, const Mp4Codec& codec) {
    open_descriptions(stsd);
    for (Box& entry : stsd.children) {
        if (entry.type == "mp4a" && !codec.config.empty()) {
            renew_aac_format(entry, codec);
        }
        for (Box& box : entry.children) {
            renew_settings(box, codec);
        }
    }
}

}  // namespace leeward::splice
